// For servers: single requests from any threads go in, and are computed in batches. docs/queue.md is the manual.
//
//   gpucrypt::Queue queue(engine);
//   const gpucrypt::Result signature = queue.submit(rsa::sign_request(key, rsa::Pss{}, message)).get();
#pragma once

#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/error.hpp"
#include "gpucrypt/export.hpp"
#include "gpucrypt/mlkem.hpp"
#include "gpucrypt/modexp.hpp"
#include "gpucrypt/ntru.hpp"
#include "gpucrypt/rsa.hpp"

namespace gpucrypt {

namespace detail {
struct QueueAccess;
class MailboxState;
class QueueState;
class RequestState;
class Submission;
}  // namespace detail

/// One item of a batch call. It has its own copy of the input, which it wipes, and its own handle to the key.
/// Copies are handles to the same request, which never changes and may be submitted any number of times.
class Request {
 public:
  // No moves are declared, so no handle is ever empty.
  Request(const Request&) = default;
  Request& operator=(const Request&) = default;
  ~Request() = default;

 private:
  friend struct detail::QueueAccess;
  explicit Request(std::shared_ptr<const detail::RequestState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::RequestState> state_;
};

// Each of these makes a request for the call of the same name in its primitive's header. Whatever is wrong with
// the input or the key becomes the status of its Result. A message to sign or verify is hashed here, and not kept.

namespace rsa {
[[nodiscard]] GPUCRYPT_API Request sign_request(const PrivateKey& key, const SignatureScheme& scheme,
                                                ByteArgument message, const Options& options = {});
[[nodiscard]] GPUCRYPT_API Request sign_digest_request(const PrivateKey& key, const SignatureScheme& scheme,
                                                       ByteArgument digest, const Options& options = {});
[[nodiscard]] GPUCRYPT_API Request sign_raw_request(const PrivateKey& key, ByteArgument block,
                                                    const Options& options = {});
[[nodiscard]] GPUCRYPT_API Request verify_request(const PublicKey& key, const SignatureScheme& scheme,
                                                  ByteArgument message, ByteArgument signature);
[[nodiscard]] GPUCRYPT_API Request verify_digest_request(const PublicKey& key, const SignatureScheme& scheme,
                                                         ByteArgument digest, ByteArgument signature);
[[nodiscard]] GPUCRYPT_API Request encrypt_request(const PublicKey& key, const EncryptionScheme& scheme,
                                                   ByteArgument message);
[[nodiscard]] GPUCRYPT_API Request decrypt_request(const PrivateKey& key, const EncryptionScheme& scheme,
                                                   ByteArgument ciphertext, const Options& options = {});
}  // namespace rsa

namespace modexp {
[[nodiscard]] GPUCRYPT_API Request power_request(ByteArgument base, const Exponent& exponent, const Modulus& modulus,
                                                 const Options& options = {});

/// The same with plain bytes for either or both. A modulus that comes again is faster as a Modulus.
template <class E, class M>
  requires std::constructible_from<Exponent, const E&> && std::constructible_from<Modulus, const M&>
[[nodiscard]] Request power_request(ByteArgument base, const E& exponent, const M& modulus,
                                    const Options& options = {}) {
  return power_request(base, Exponent(exponent), Modulus(modulus), options);
}
/// "497" is not the number 497.
template <class E, class M>
Request power_request(const char* digits, const E& exponent, const M& modulus, const Options& options = {}) = delete;
}  // namespace modexp

namespace ntru {
/// Result::bytes() is the ciphertext, to send, and Result::secret() the secret, to keep. Each submission makes new
/// ones.
[[nodiscard]] GPUCRYPT_API Request encapsulate_request(const PublicKey& key);
/// Result::bytes() and Result::secret() are both the secret.
[[nodiscard]] GPUCRYPT_API Request decapsulate_request(const PrivateKey& key, ByteArgument ciphertext);
}  // namespace ntru

namespace mlkem {
/// Result::bytes() is the public key, and Result::secret() the private key's seed. Each submission makes a new key.
[[nodiscard]] GPUCRYPT_API Request generate_request(Params params);
/// These give what NTRU's do.
[[nodiscard]] GPUCRYPT_API Request encapsulate_request(const PublicKey& key);
[[nodiscard]] GPUCRYPT_API Request encapsulate_request(Params params, ByteArgument encoded_key);
[[nodiscard]] GPUCRYPT_API Request decapsulate_request(const PrivateKey& key, ByteArgument ciphertext);
}  // namespace mlkem

/// What became of a request. Besides the statuses of its batch call, it may have Status::abandoned or
/// Status::engine_failure. It wipes itself.
class GPUCRYPT_API Result {
 public:
  [[nodiscard]] Status status() const noexcept { return status_; }
  [[nodiscard]] bool ok() const noexcept { return status_ == Status::ok; }
  /// The status in words, with what detail there is.
  [[nodiscard]] std::string message() const;

  /// Throws unless ok(). A temporary gives a copy, since a view would outlive it.
  [[nodiscard]] ByteView bytes() const&;
  [[nodiscard]] SecretBytes bytes() const&&;
  /// The shared secret of an encapsulation or a decapsulation, or the seed of a new key. Throws for any other request,
  /// and unless ok().
  [[nodiscard]] SecretBytes secret() const;

 private:
  friend struct detail::QueueAccess;
  Result() = default;

  SecretBytes buffer_;
  SecretBytes secret_;
  std::size_t length_ = 0;
  Status status_ = Status::ok;
  std::string detail_;
};

/// A result to wait for. Destroying it, or assigning to it, abandons the request. Threads may share it.
class GPUCRYPT_API Future {
 public:
  /// Without a request, as after a move. Waiting then throws.
  Future() = default;
  Future(Future&& other) noexcept = default;
  Future& operator=(Future&& other) noexcept;
  ~Future();

  /// Whether it has a request, complete or not.
  [[nodiscard]] bool valid() const noexcept { return state_ != nullptr; }

  /// Waits. If the queue has nothing else to do, the calling thread may compute the request itself, which is faster.
  [[nodiscard]] const Result& get() const&;
  [[nodiscard]] Result get() &&;
  /// Whether the result arrived in time. These two never compute.
  [[nodiscard]] bool wait_for(std::chrono::nanoseconds timeout) const;
  [[nodiscard]] bool ready() const { return wait_for({}); }

  /// Completes the request now with Status::abandoned, unless it is complete.
  void abandon() const noexcept;

 private:
  friend struct detail::QueueAccess;
  std::shared_ptr<detail::Submission> state_;
};

/// Holds anything that can be called with a Result, even what can only be moved, such as a lambda that owns a
/// std::promise. It is called exactly once for an accepted request, and then destroyed. What it throws is caught and
/// counted.
class Callback {
 public:
  /// Empty, as after a move, or when made from a null pointer or an empty std::function. Submitting it throws.
  Callback() = default;
  Callback(std::nullptr_t) noexcept {}

  template <class Function>
    requires(!std::same_as<Function, Callback> && std::invocable<Function&, Result>)
  Callback(Function function) {
    if constexpr (std::is_pointer_v<Function> || requires { function.operator bool(); }) {
      if (!function) return;
    }
    target_ = std::make_unique<Holder<Function>>(std::move(function));
  }

  explicit operator bool() const noexcept { return target_ != nullptr; }

 private:
  friend class detail::Submission;

  struct Target {
    virtual ~Target() = default;
    virtual void call(Result result) = 0;
  };
  template <class Function>
  struct Holder final : Target {
    explicit Holder(Function&& held) : function(std::move(held)) {}
    void call(Result result) override { static_cast<void>(std::invoke(function, std::move(result))); }
    Function function;
  };

  std::unique_ptr<Target> target_;
};

/// The means to abandon a request that has a callback. Dropping it does nothing.
class GPUCRYPT_API Ticket {
 public:
  /// Calls the callback here and now with Status::abandoned, unless it has been called. If another thread is in it,
  /// waits for that, so whatever the callback uses may be freed afterwards. For both reasons, hold no lock that the
  /// callback takes. Called from inside any callback, it does not wait.
  void abandon() const noexcept;

 private:
  friend struct detail::QueueAccess;
  std::shared_ptr<detail::Submission> state_;
};

/// Brings callbacks to an event loop's thread. It may serve several queues, but only in the process that made it.
class GPUCRYPT_API Mailbox {
 public:
  Mailbox();
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  /// Delivers what has arrived, and abandons the rest.
  ~Mailbox();

  /// Readable while there is something to deliver. Poll it, and neither read nor close it.
  [[nodiscard]] int fd() const noexcept;
  /// Calls the callbacks whose results have arrived, and returns how many. It never waits.
  std::size_t deliver();

 private:
  friend struct detail::QueueAccess;
  std::shared_ptr<detail::MailboxState> state_;
};

struct QueueOptions {
  /// How long a request may wait for others to fill its batch. In an idle queue it does not, unless `linger`.
  std::chrono::microseconds max_wait{250};
  /// The most requests in a batch. A CPU thread's batch is full sooner, when it fills the vector lanes.
  std::size_t max_batch = 16384;
  /// The queue is full when this many requests are waiting or being computed. For try_submit(), results count too
  /// until they are handed over, as those in a Mailbox are by deliver().
  std::size_t capacity = 65536;
  /// Whether an idle queue waits too, when recent arrivals promise to fill the vector lanes within `max_wait`. That
  /// saves CPU time under steady load. Sparse requests do not wait, nor do those of a few callers who await each
  /// answer.
  bool linger = false;
  /// If set, a thread of the queue ends when it has had nothing to do for this long, and another starts when needed.
  std::optional<std::chrono::milliseconds> max_idle{};
};

/// How often values of each size have occurred.
struct Histogram {
  /// The greatest value of a bucket: 1, 2, 4 and so on. The last bucket also has all that are greater.
  static constexpr std::uint64_t upper_bound(std::size_t bucket) { return std::uint64_t{1} << bucket; }

  /// Each value counts in one bucket, the first that is large enough.
  std::array<std::uint64_t, 26> counts{};
  /// Of the values.
  std::uint64_t sum = 0;
};

/// Totals since the queue was made, or since the fork that made this process. Engine::counters() says where work ran.
struct QueueCounters {
  std::uint64_t accepted = 0;
  /// By try_submit().
  std::uint64_t refused = 0;
  /// With any status.
  std::uint64_t completed = 0;
  /// Those completed with Status::abandoned.
  std::uint64_t abandoned = 0;
  std::uint64_t batches = 0;
  std::uint64_t callback_exceptions = 0;
  /// By compute_now(). Each also counts as accepted, and as a batch of one.
  std::uint64_t computed_now = 0;
  /// For each request, the time from being accepted until its batch left.
  Histogram wait_microseconds{};
  Histogram batch_sizes{};
};

/// Turns requests into batches, whatever their keys and schemes. Every request that it accepts completes exactly once.
/// Any number of threads may use it at once. Submitting computes nothing, and needs little stack.
///
/// Making one starts no thread, so a server may fork afterwards. The child of a queue in use finds it empty and ready,
/// but has no GPU if its parent has opened one.
///
/// exit() gives all queues one second to finish their requests and callbacks. Call close() first to be sure of them.
class GPUCRYPT_API Queue {
 public:
  /// Its threads are its own: at most as many as the engine has, and two for each GPU.
  explicit Queue(const Engine& engine, const QueueOptions& options = {});
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  /// Closes it. Inside any callback, even another queue's, it therefore returns without waiting.
  ~Queue();

  // While the queue is full, submit() waits. Only inside a callback does it exceed the capacity instead. It never
  // waits for a Mailbox, whose own thread may be the caller, so it puts no bound on undelivered results.

  [[nodiscard]] Future submit(const Request& request);
  /// The callback runs on one of the queue's threads, perhaps before this returns, so keep it short.
  Ticket submit(const Request& request, Callback callback);
  /// The callback runs in mailbox.deliver().
  Ticket submit(const Request& request, Mailbox& mailbox, Callback callback);

  // While the queue is full, try_submit() returns nothing, and its callback is destroyed without a call.

  [[nodiscard]] std::optional<Future> try_submit(const Request& request);
  [[nodiscard]] std::optional<Ticket> try_submit(const Request& request, Callback callback);
  [[nodiscard]] std::optional<Ticket> try_submit(const Request& request, Mailbox& mailbox, Callback callback);

  /// Whether submitting this request now should put it in a batch with others: some are waiting or, with `linger`,
  /// recent arrivals promise them. If not, compute_now() costs less. Always true under Backend::cuda.
  [[nodiscard]] bool expects_company(const Request& request) const;
  /// Computes the request on this thread and on the CPU, even if the queue is full. It starts no thread, makes no CUDA
  /// call, and needs less than 16 KB of stack for RSA. Throws under Backend::cuda.
  [[nodiscard]] Result compute_now(const Request& request);

  /// Computes all that was accepted, and ends the queue's threads. From now on, submitting throws
  /// ErrorCode::queue_closed, also where it is waiting for room. Inside any callback, this returns without waiting.
  void close() noexcept;

  [[nodiscard]] const QueueOptions& options() const noexcept;
  [[nodiscard]] QueueCounters counters() const;

 private:
  std::unique_ptr<detail::QueueState> state_;
};

}  // namespace gpucrypt
