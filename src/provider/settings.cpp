#include "provider/settings.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <vector>

#include "queue/cancellation.hpp"

namespace gpucrypt::provider {
namespace {

// These throw what the value should have been.

unsigned parse_number(std::string_view text, unsigned most) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number > most) {
    throw std::invalid_argument("expected a whole number from 0 to " + std::to_string(most));
  }
  return number;
}

Backend parse_backend(std::string_view text) {
  if (text == "auto") return Backend::automatic;
  if (text == "cuda") return Backend::cuda;
  if (text == "cpu") return Backend::cpu;
  if (text == "reference") return Backend::reference;
  throw std::invalid_argument("choose from auto, cuda, cpu and reference");
}

std::vector<int> parse_devices(std::string_view text) {
  std::vector<int> devices;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    const auto device = static_cast<int>(parse_number(text.substr(begin, end - begin), 1023));
    if (std::ranges::count(devices, device) != 0) throw std::invalid_argument("expected each device once");
    devices.push_back(device);
    begin = end + 1;
  }
  return devices;
}

// Absolute, since a daemon changes its folder. The file gets replaced, which must not befall a device or a link.
std::string parse_counters_file(std::string_view text) {
  namespace fs = std::filesystem;
  const fs::path path = fs::absolute(text);
  std::error_code ignored;
  if (!fs::is_directory(path.parent_path(), ignored)) throw std::invalid_argument("there is no such folder");
  const fs::file_status status = fs::symlink_status(path, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) throw std::invalid_argument("that is not an ordinary file");
  return path;
}

}  // namespace

Settings read_settings(const std::function<const char*(const char*)>& configured) {
  const auto read = [&](const char* name, const char* variable, const auto& use) {
    // A set-user-ID program takes no orders from its environment.
    const char* value = secure_getenv(variable);
    const bool from_environment = value != nullptr && *value != '\0';
    if (!from_environment) value = configured(name);
    try {
      if (value != nullptr && *value != '\0') use(value);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(std::string(from_environment ? variable : name) + " is '" + value +
                                  "': " + error.what());
    }
  };
  Settings settings;
  settings.engine.log = warn;
  using Text = std::string_view;
  read("backend", "GPUCRYPT_BACKEND", [&](Text text) { settings.engine.backend = parse_backend(text); });
  read("devices", "GPUCRYPT_DEVICES", [&](Text text) { settings.engine.devices = parse_devices(text); });
  read("threads", "GPUCRYPT_THREADS", [&](Text text) { settings.engine.threads = parse_number(text, 1024); });
  read("wait_us", "GPUCRYPT_WAIT_US",
       [&](Text text) { settings.queue.max_wait = std::chrono::microseconds(parse_number(text, 10'000'000)); });
  read("counters_file", "GPUCRYPT_COUNTERS_FILE",
       [&](Text text) { settings.counters_file = parse_counters_file(text); });
  // An engine reads variables of its own, such as GPUCRYPT_CPU. A bad one would otherwise fail every operation.
  const Engine trial(settings.engine);
  return settings;
}

// Not fprintf, which takes 8 KB of stack for an unbuffered stream.
void warn(std::string_view message) noexcept {
  const detail::CancellationDeferred deferred;
  const auto piece = [](std::string_view text) { return iovec{const_cast<char*>(text.data()), text.size()}; };
  const std::array line = {piece("gpucrypt: "), piece(message), piece("\n")};
  [[maybe_unused]] const ssize_t written = writev(STDERR_FILENO, line.data(), line.size());
}

}  // namespace gpucrypt::provider
