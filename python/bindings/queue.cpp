#include "gpucrypt/queue.hpp"

#include <chrono>
#include <cstdint>
#include <utility>

#include "python/bindings/items.hpp"

namespace gpucrypt::python {
namespace {

// The queue's own threads never meet Python. Results wait in a mailbox, under the numbers that their requests were
// given, until Python asks for them. The GIL guards `arrived_`.
class NumberedQueue {
 public:
  NumberedQueue(const Engine& engine, std::int64_t max_wait_us, std::size_t max_batch, std::size_t capacity,
                bool linger)
      : queue_(engine, {std::chrono::microseconds(max_wait_us), max_batch, capacity, linger}) {}

  std::optional<Ticket> try_submit(const Request& request, std::uint64_t number) {
    return queue_.try_submit(request, mailbox_,
                             [this, number](Result result) { arrived_.emplace_back(number, std::move(result)); });
  }
  [[nodiscard]] int fd() const { return mailbox_.fd(); }
  std::vector<std::pair<std::uint64_t, Result>> take_results() {
    mailbox_.deliver();
    return std::exchange(arrived_, {});
  }
  void close() {
    run_without_gil([&] { queue_.close(); });
  }
  [[nodiscard]] std::vector<std::uint64_t> counters() const {
    const QueueCounters all = queue_.counters();
    return {all.accepted, all.completed, all.abandoned, all.batches};
  }

 private:
  std::vector<std::pair<std::uint64_t, Result>> arrived_;
  Mailbox mailbox_;
  Queue queue_;
};

void bind_queue(nb::module_& module) {
  const nb::class_<Request> request(module, "Request");
  nb::class_<Ticket>(module, "Ticket").def("abandon", &Ticket::abandon);
  nb::class_<Result>(module, "Result")
      .def("is_bad_signature", [](const Result& result) { return result.status() == Status::bad_signature; })
      .def("exception",
           [](const Result& result) {
             return result.ok() ? nb::none() : exception_of(result.status(), result.message());
           })
      .def("value", [](const Result& result) { return bytes_of(result.bytes()); })
      .def("secret", [](const Result& result) {
        const SecretBytes secret = result.secret();
        return bytes_of(secret);
      });
  nb::class_<NumberedQueue>(module, "Queue")
      .def(nb::init<const Engine&, std::int64_t, std::size_t, std::size_t, bool>())
      .def("try_submit", &NumberedQueue::try_submit)
      .def("fd", &NumberedQueue::fd)
      .def("take_results", &NumberedQueue::take_results)
      .def("close", &NumberedQueue::close)
      .def("counters", &NumberedQueue::counters);
}

const Binding kQueueBinding("queue", bind_queue);

}  // namespace
}  // namespace gpucrypt::python
