#pragma once

#include <cstdint>

namespace gpucrypt::cli {

enum class ExitStatus : std::uint8_t {
  ok = 0,
  item_failed = 1,
  /// Also what any exception leads to.
  call_failed = 2,
};

}  // namespace gpucrypt::cli
