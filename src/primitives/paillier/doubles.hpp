// Between IEEE doubles and long integers, in integer instructions and masks. The numbers are secret.
#pragma once

#include <cstdint>
#include <span>

#include "base/limbs.hpp"

namespace gpucrypt::paillier {

/// A double as significand 2^exponent. An infinity reads as 2^1024.
struct Unpacked {
  explicit Unpacked(double number);

  Mask is_negative;
  Mask is_infinite;
  Mask is_nan;
  Limb significand;
  std::int64_t exponent;
};

/// magnitude = |number| 2^scale, to nearest with ties away from 0. Returns all ones if that is too long, or infinite.
Mask to_fixed_point(std::span<Limb> magnitude, const Unpacked& number, unsigned scale);

/// The bits of the double nearest to magnitude / 2^scale, with ties to even. Those of infinity if it is too large.
std::uint64_t nearest_double_bits(LimbView magnitude, unsigned scale);

inline constexpr std::uint64_t kInfinityBits = std::uint64_t{0x7ff} << 52;
inline constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;

inline Mask mask_if_below_zero(std::int64_t x) { return mask_from_bit(static_cast<std::uint64_t>(x) >> 63); }
inline std::int64_t secret_max(std::int64_t a, std::int64_t b) {
  return a + ((b - a) & static_cast<std::int64_t>(mask_if_below_zero(a - b)));
}
inline std::int64_t secret_min(std::int64_t a, std::int64_t b) { return a + b - secret_max(a, b); }

}  // namespace gpucrypt::paillier
