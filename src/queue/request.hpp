// What the queue knows of a request, whichever primitive made it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <typeindex>
#include <utility>

#include "engine/workload.hpp"
#include "gpucrypt/queue.hpp"
#include "gpucrypt/results.hpp"

namespace gpucrypt::detail {

/// Requests of one kind can share a register or a launch, and so a batch.
struct Kind {
  /// A type that stands for the batch call.
  std::type_index call;
  std::size_t size_class;
  /// The length of the exponents, rounded up to a power of two.
  std::size_t exponent_bytes = 0;
  /// Tells a power's method, or a private operation's options, from the others.
  std::size_t method = 0;

  bool operator==(const Kind&) const = default;
  bool operator<(const Kind& other) const {
    return std::tie(size_class, exponent_bytes, method, call) <
           std::tie(other.size_class, other.exponent_bytes, other.method, other.call);
  }
};

/// What a batch call gives for its requests.
struct Outputs {
  Results results{};
  /// Result::secret() of each item. Empty unless the requests are a KEM's.
  Results secrets{};
};

/// Its input and key are secret. make_request.hpp has the one class that derives from it.
class RequestState {
 public:
  RequestState(const Kind& kind, std::size_t result_room) : kind_(kind), result_room_(result_room) {}
  RequestState(const RequestState&) = delete;
  RequestState& operator=(const RequestState&) = delete;
  virtual ~RequestState() = default;

  [[nodiscard]] const Kind& kind() const { return kind_; }
  /// The room that Results has for it. Unlike the length of a decrypted message, that is public.
  /// A Result's buffer is that long, and the provider's masked copy reads all of it.
  [[nodiscard]] std::size_t result_room() const { return result_room_; }
  /// Of a batch of `count` requests like this one.
  [[nodiscard]] virtual Workload workload(std::size_t count) const = 0;
  /// Makes the batch call for requests that are all of this one's kind.
  virtual void compute(const Engine& engine, std::span<const RequestState* const> batch, Outputs& outputs) const = 0;

 private:
  Kind kind_;
  std::size_t result_room_;
};

/// Empty unless one of the inputs is a failed item of some Results.
std::optional<Request> request_for_failed(std::initializer_list<ByteView> inputs);

/// The way into the public classes.
struct QueueAccess {
  static Request request(std::shared_ptr<const RequestState> state) { return Request(std::move(state)); }
  template <class Handle>
  static const auto& state(const Handle& handle) {
    return handle.state_;
  }
  template <class Handle>
  static Handle handle(std::shared_ptr<Submission> submission) {
    Handle handle;
    handle.state_ = std::move(submission);
    return handle;
  }

  /// The item's bytes and their length are secret.
  static Result result(const Outputs& outputs, std::size_t item, std::size_t room);
  /// The detail is left out if there is no memory for it.
  static Result failure(Status status, std::string_view detail = {}) noexcept;
};

}  // namespace gpucrypt::detail
