// Where a private operation is computed, on its caller's thread or in the queue, and the counting of it.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>

#include "gpucrypt/queue.hpp"
#include "provider/settings.hpp"

namespace gpucrypt::provider {

/// OpenSSL blinds by default, so we do.
inline constexpr rsa::Options kPrivateOptions{.blinding = true};

enum class Use : std::uint8_t { signature, decryption };

/// Each process gets its own engine, queue and counters with its first private operation, so a server may fork at any
/// time. They stop when the process ends, before libcrypto frees what their threads use.
class Service {
 public:
  explicit Service(Settings settings);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  /// The result, which is ok() or has Status::decryption_failed. Empty if OpenSSL should take over. A failure throws
  /// only if the settings demand a GPU.
  std::optional<Result> run(Use use, const std::function<Request()>& make_request);

  void count_forwarded(Use use);

 private:
  class Instance;

  Instance& instance();
  [[nodiscard]] Instance* own_instance() const;
  static void stop_all();

  Settings settings_;
  std::atomic<Instance*> instance_ = nullptr;
};

}  // namespace gpucrypt::provider
