// The provider's settings, from openssl.cnf and the environment.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include "gpucrypt/engine.hpp"
#include "gpucrypt/queue.hpp"

namespace gpucrypt::provider {

struct Settings {
  EngineOptions engine{};
  /// Eight handshakes take a core about that long. Idle threads end, or a process whose own have ended would live on.
  QueueOptions queue{.max_wait = std::chrono::milliseconds(4), .linger = true, .max_idle = std::chrono::seconds(1)};
  /// An absolute path in which %p stands for the process's number, or empty.
  std::string counters_file{};
};

/// `configured` gives a name's value in openssl.cnf, or null. Throws an error that names a bad setting.
Settings read_settings(const std::function<const char*(const char*)>& configured);

/// A line on standard error, for what no caller would otherwise hear of.
void warn(std::string_view message) noexcept;

}  // namespace gpucrypt::provider
