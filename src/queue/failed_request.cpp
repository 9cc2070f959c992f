// A request whose input is a failed item of an earlier call. It fails in the same way, as in a batch call.
#include <memory>

#include "base/failed_input.hpp"
#include "queue/request.hpp"

namespace gpucrypt::detail {
namespace {

class FailedRequest final : public RequestState {
 public:
  explicit FailedRequest(Status status) : status_(status) {}

  [[nodiscard]] Kind kind() const override {
    return {.call = typeid(FailedRequest), .size_class = 0, .method = static_cast<std::size_t>(status_)};
  }
  [[nodiscard]] Workload workload(std::size_t count) const override {
    return {.items = count, .item_seconds = 1e-7, .has_cuda_kernel = false};
  }
  [[nodiscard]] std::size_t result_room() const override { return 0; }

  void compute(const Engine& /*engine*/, std::span<const RequestState* const> batch, Outputs& outputs) const override {
    ResultsWriter writer(outputs.results, batch.size(), [](std::size_t /*item*/) { return std::size_t{0}; });
    for (std::size_t item = 0; item < batch.size(); ++item) writer.fail(item, status_, failed_input_message(status_));
  }

 private:
  Status status_;
};

}  // namespace

std::optional<Request> request_for_failed(std::initializer_list<ByteView> inputs) {
  for (const ByteView input : inputs) {
    const Status status = status_of(input);
    if (status != Status::ok) return QueueAccess::request(std::make_shared<FailedRequest>(status));
  }
  return std::nullopt;
}

}  // namespace gpucrypt::detail
