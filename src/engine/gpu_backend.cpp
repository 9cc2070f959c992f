#include "engine/gpu_backend.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <string_view>

#include "gpucrypt/error.hpp"

namespace gpucrypt {

double device_timeout_seconds(const EngineOptions& options) {
  constexpr double kDefault = 30;
  constexpr double kLongest = 1e8;  // three years, and far from what a clock's count can hold
  double seconds = std::chrono::duration<double>(options.device_timeout).count();
  if (seconds < 0) throw Error(ErrorCode::invalid_argument, "device_timeout is negative");
  if (seconds == 0) {
    const char* variable = secure_getenv("GPUCRYPT_DEVICE_TIMEOUT");
    const std::string_view text = variable != nullptr ? variable : "";
    if (text.empty()) return kDefault;
    if (std::from_chars(text.begin(), text.end(), seconds).ptr != text.end() || !(seconds > 0)) {
      throw Error(ErrorCode::invalid_argument,
                  "GPUCRYPT_DEVICE_TIMEOUT is '" + std::string(text) + "'; it must be a number of seconds above 0");
    }
  }
  return std::min(seconds, kLongest);
}

std::string why_all_are_given_up(const std::vector<DeviceCounters>& devices) {
  std::string why;
  for (const DeviceCounters& device : devices) {
    if (!device.given_up) continue;
    why += (why.empty() ? "device " : "; device ") + std::to_string(device.index) + " is given up: " + device.problem;
  }
  return why;
}

}  // namespace gpucrypt
