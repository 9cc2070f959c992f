#include "primitives/paillier/doubles.hpp"

#include <bit>

#include "primitives/paillier/signed_limbs.hpp"

namespace gpucrypt::paillier {
namespace {

constexpr unsigned kFractionBits = 52;
/// Of the last bit of a subnormal number.
constexpr std::int64_t kLowestExponent = -1074;

// x 2^shift, rounded down, modulo 2^64, for a secret shift of any size and sign.
Limb shifted(Limb x, std::int64_t shift) {
  const auto up = static_cast<std::uint64_t>(shift);
  const std::uint64_t down = 0 - up;
  return (x << up % kLimbBits & mask_if_less(up, kLimbBits)) | (x >> down % kLimbBits & mask_if_less(down, kLimbBits));
}

std::int64_t position_of_limb(std::size_t i) { return static_cast<std::int64_t>(i * kLimbBits); }

}  // namespace

Unpacked::Unpacked(double number) {
  const auto bits = std::bit_cast<std::uint64_t>(number);
  const std::uint64_t biased = (bits & ~kSignBit) >> kFractionBits;
  const std::uint64_t hidden_bit = ~mask_if_zero(biased) & 1;
  is_negative = mask_from_bit(bits >> 63);
  is_infinite = mask_if_equal(bits & ~kSignBit, kInfinityBits);
  is_nan = mask_if_less(kInfinityBits, bits & ~kSignBit);
  significand = (bits & ((Limb{1} << kFractionBits) - 1)) | hidden_bit << kFractionBits;
  exponent = static_cast<std::int64_t>(biased - hidden_bit) + kLowestExponent;
}

Mask to_fixed_point(std::span<Limb> magnitude, const Unpacked& number, unsigned scale) {
  const std::int64_t position = number.exponent + scale;
  for (std::size_t i = 0; i < magnitude.size(); ++i)
    magnitude[i] = shifted(number.significand, position - position_of_limb(i));
  magnitude[0] += shifted(number.significand, position + 1) & mask_if_below_zero(position) & 1;  // 54 bits at most
  const auto length = static_cast<std::int64_t>(secret_bit_length({&number.significand, 1}));
  const Mask is_long = mask_if_below_zero(position_of_limb(magnitude.size()) - position - length);
  return (is_long & ~mask_if_zero(number.significand)) | number.is_infinite;
}

std::uint64_t nearest_double_bits(LimbView magnitude, unsigned scale) {
  const auto length = static_cast<std::int64_t>(secret_bit_length(magnitude));
  // The position in `magnitude` of the double's last bit, and below it that of the bit that rounds.
  const std::int64_t last = secret_max(length - kFractionBits - 1, kLowestExponent + scale);
  Limb kept = 0;
  Limb sticky = 0;
  for (std::size_t i = 0; i < magnitude.size(); ++i) {
    const std::int64_t shift = position_of_limb(i) - (last - 1);
    const Limb part = shifted(magnitude[i], shift);
    kept |= part;
    sticky |= (magnitude[i] ^ shifted(part, -shift)) & mask_if_below_zero(shift);
  }
  const Limb significand = (kept >> 1) + (kept & (~mask_if_zero(sticky) | kept >> 1) & 1);
  // The significand's top bit, and any carry of the rounding, count into the exponent.
  const auto biased = static_cast<std::uint64_t>(secret_min(last - scale - kLowestExponent, 0x7ff));
  const std::uint64_t bits = (biased << kFractionBits) + significand;
  return choose(mask_if_less(bits, kInfinityBits), bits, kInfinityBits) & ~mask_if_zero(significand);
}

}  // namespace gpucrypt::paillier
