// One instruction of a plan. Kernels read this type as it is, so the header is plain C++17.
#pragma once

#include <cstdint>

namespace gpucrypt {

using Slot = std::uint16_t;

/// What the slots hold before the first step. Steps may overwrite both.
inline constexpr Slot kBaseSlot = 0;
inline constexpr Slot kOneSlot = 1;

enum class Operation : std::uint8_t {
  square,    ///< target = left^2
  multiply,  ///< target = left * right
  invert,    ///< target = 1 / left, which may not exist
};

/// `right` equals `left` unless the step multiplies. `target` may be either.
struct alignas(8) Step {
  Operation operation;
  Slot target;
  Slot left;
  Slot right;
};

}  // namespace gpucrypt
