#include "gpucrypt/queue.hpp"

#include <chrono>
#include <memory>
#include <optional>

#include "capi/boundary.hpp"

struct gpucrypt_future {
  gpucrypt::Future future;
};
struct gpucrypt_ticket {
  gpucrypt::Ticket ticket;
};
struct gpucrypt_mailbox {
  gpucrypt::Mailbox mailbox;
};
struct gpucrypt_queue {
  gpucrypt::Queue queue;
  bool refuses_when_full;
};

namespace gpucrypt::capi {
namespace {

// A gpucrypt_result is a Result under another name, so that nothing can fail between a result and its callback.
const gpucrypt_result* handle_of(const Result& result) { return reinterpret_cast<const gpucrypt_result*>(&result); }
const Result& result_of(const gpucrypt_result* result) {
  return required(reinterpret_cast<const Result*>(result), "result");
}

gpucrypt_queue queue_with(const Engine& engine, std::span<const gpucrypt_option> options) {
  QueueOptions chosen;
  bool refuses_when_full = false;
  for (const gpucrypt_option& option : options) {
    switch (option.name) {
      case GPUCRYPT_QUEUE_MAX_WAIT_US:
        chosen.max_wait = std::chrono::microseconds(value_of<std::int64_t>(option));
        break;
      case GPUCRYPT_QUEUE_MAX_BATCH:
        chosen.max_batch = value_of(option);
        break;
      case GPUCRYPT_QUEUE_CAPACITY:
        chosen.capacity = value_of(option);
        break;
      case GPUCRYPT_QUEUE_LINGER:
        chosen.linger = value_of<bool>(option);
        break;
      case GPUCRYPT_QUEUE_MAX_IDLE_MS:
        chosen.max_idle = std::chrono::milliseconds(value_of<std::int64_t>(option));
        break;
      case GPUCRYPT_QUEUE_REFUSE_WHEN_FULL:
        refuses_when_full = value_of<bool>(option);
        break;
      default:
        refuse_option(option, "a queue");
    }
  }
  return {Queue(engine, chosen), refuses_when_full};
}

// The caller allocates the handle's memory beforehand, so that no accepted request is reported as a failure.
template <class Accepted, class... Arguments>
gpucrypt_error submit(gpucrypt_queue* queue, const gpucrypt_request* request, Accepted& accepted,
                      Arguments&&... arguments) {
  Queue& own = required(queue, "queue").queue;
  const Request& item = required(request, "request").request;
  std::optional<Accepted> outcome = queue->refuses_when_full
                                        ? own.try_submit(item, std::forward<Arguments>(arguments)...)
                                        : own.submit(item, std::forward<Arguments>(arguments)...);
  if (!outcome) return fail(GPUCRYPT_ERROR_QUEUE_FULL, "the queue is full");
  accepted = std::move(*outcome);
  return GPUCRYPT_OK;
}

}  // namespace

extern "C" {

void gpucrypt_request_free(gpucrypt_request* request) { destroy(request); }

gpucrypt_status gpucrypt_result_status(const gpucrypt_result* result) {
  return static_cast<gpucrypt_status>(result != nullptr ? reinterpret_cast<const Result*>(result)->status()
                                                        : Status::engine_failure);
}

gpucrypt_error gpucrypt_result_bytes(const gpucrypt_result* result, const std::uint8_t** data, std::size_t* size) {
  return guarded([&] {
    required(data, "data") = nullptr;
    required(size, "size") = 0;
    const ByteView bytes = result_of(result).bytes();
    *data = bytes.data();
    *size = bytes.size();
  });
}

gpucrypt_error gpucrypt_result_secret(const gpucrypt_result* result, void* secret, std::size_t size) {
  return guarded([&] {
    const SecretBytes bytes = result_of(result).secret();
    if (size != bytes.size())
      refuse("the secret has " + std::to_string(bytes.size()) + " bytes, not " + std::to_string(size));
    std::ranges::copy(bytes, &required(static_cast<std::uint8_t*>(secret), "secret"));
  });
}

gpucrypt_error gpucrypt_future_wait(const gpucrypt_future* future, std::int64_t timeout_us,
                                    const gpucrypt_result** result) {
  return guarded([&]() -> gpucrypt_error {
    required(result, "result") = nullptr;
    const Future& awaited = required(future, "future").future;
    // Any longer, and it would not fit in nanoseconds.
    const std::chrono::microseconds timeout(std::min(timeout_us, std::chrono::nanoseconds::max().count() / 1000));
    if (timeout_us >= 0 && !awaited.wait_for(timeout))
      return fail(GPUCRYPT_ERROR_TIMEOUT, "the result has not come yet");
    const Result& outcome = awaited.get();
    *result = handle_of(outcome);
    return outcome.ok() ? GPUCRYPT_OK : fail(GPUCRYPT_ERROR_ITEM_FAILED, outcome.message());
  });
}

void gpucrypt_future_free(gpucrypt_future* future) { destroy(future); }

void gpucrypt_ticket_abandon(const gpucrypt_ticket* ticket) {
  if (ticket != nullptr) ticket->ticket.abandon();
}

void gpucrypt_ticket_free(gpucrypt_ticket* ticket) { destroy(ticket); }

gpucrypt_error gpucrypt_mailbox_new(gpucrypt_mailbox** mailbox) {
  return create(mailbox, [] { return Mailbox(); });
}

int gpucrypt_mailbox_fd(const gpucrypt_mailbox* mailbox) { return mailbox != nullptr ? mailbox->mailbox.fd() : -1; }

gpucrypt_error gpucrypt_mailbox_deliver(gpucrypt_mailbox* mailbox, std::size_t* delivered) {
  return guarded([&] {
    if (delivered != nullptr) *delivered = 0;
    const std::size_t count = required(mailbox, "mailbox").mailbox.deliver();
    if (delivered != nullptr) *delivered = count;
  });
}

void gpucrypt_mailbox_free(gpucrypt_mailbox* mailbox) { destroy(mailbox); }

gpucrypt_error gpucrypt_queue_new(const gpucrypt_engine* engine, const gpucrypt_option* options,
                                  std::size_t option_count, gpucrypt_queue** queue) {
  return create(queue, [&] { return queue_with(engine_of(engine), array_of(options, option_count, "options")); });
}

gpucrypt_error gpucrypt_queue_submit(gpucrypt_queue* queue, const gpucrypt_request* request, gpucrypt_future** future) {
  return guarded([&] {
    required(future, "future") = nullptr;
    auto handle = std::make_unique<gpucrypt_future>();
    const gpucrypt_error error = submit(queue, request, handle->future);
    if (error == GPUCRYPT_OK) *future = handle.release();
    return error;
  });
}

gpucrypt_error gpucrypt_queue_submit_callback(gpucrypt_queue* queue, const gpucrypt_request* request,
                                              gpucrypt_mailbox* mailbox, gpucrypt_callback callback, void* context,
                                              gpucrypt_ticket** ticket) {
  return guarded([&] {
    if (ticket != nullptr) *ticket = nullptr;
    if (callback == nullptr) refuse("callback is NULL");
    const auto call = [callback, context](const Result& result) { callback(handle_of(result), context); };
    auto handle = std::make_unique<gpucrypt_ticket>();
    const gpucrypt_error error = mailbox != nullptr ? submit(queue, request, handle->ticket, mailbox->mailbox, call)
                                                    : submit(queue, request, handle->ticket, call);
    if (error == GPUCRYPT_OK && ticket != nullptr) *ticket = handle.release();
    return error;
  });
}

void gpucrypt_queue_close(gpucrypt_queue* queue) {
  if (queue != nullptr) queue->queue.close();
}

void gpucrypt_queue_free(gpucrypt_queue* queue) { destroy(queue); }

}  // extern "C"
}  // namespace gpucrypt::capi
