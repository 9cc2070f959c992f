// Sums, shifts and comparisons of secret numbers in limbs. Only lengths and positions are public.
#pragma once

#include <gmpxx.h>

#include <algorithm>
#include <cstddef>
#include <span>

#include "base/limbs.hpp"

namespace gpucrypt::paillier {

inline Limb limb_or_zero(LimbView x, std::size_t i) { return i < x.size() ? x[i] : 0; }

/// Of a public number that is not negative.
inline LimbView limbs_of(const mpz_class& x) { return {mpz_limbs_read(x.get_mpz_t()), mpz_size(x.get_mpz_t())}; }
inline std::size_t bit_length(const mpz_class& x) { return mpz_sizeinbase(x.get_mpz_t(), 2); }

/// Whether a > b, both unsigned and of any lengths.
inline Mask mask_if_above(LimbView a, LimbView b) {
  Mask above = 0;
  for (std::size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
    const Limb left = limb_or_zero(a, i);
    const Limb right = limb_or_zero(b, i);
    above = choose(mask_if_equal(left, right), above, mask_if_less(right, left));
  }
  return above;
}

/// x += y, or x -= y under `negate`, modulo x's length. y is unsigned.
inline void add_to(std::span<Limb> x, LimbView y, Mask negate = 0) {
  __extension__ using Wide = unsigned __int128;
  Limb carry = negate & 1;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const Wide sum = Wide{x[i]} + (limb_or_zero(y, i) ^ negate) + carry;
    x[i] = static_cast<Limb>(sum);
    carry = static_cast<Limb>(sum >> kLimbBits);
  }
}
inline void subtract_from(std::span<Limb> x, LimbView y) { add_to(x, y, ~Mask{0}); }

/// In two's complement, as are the next two.
inline Mask mask_if_negative(LimbView x) { return mask_from_bit(x.back() >> (kLimbBits - 1)); }

inline void negate_if(Mask mask, std::span<Limb> x) {
  for (Limb& limb : x) limb ^= mask;
  const Limb carry = mask & 1;
  add_to(x, {&carry, 1});
}

/// Into as many limbs. Returns the sign.
inline Mask copy_magnitude(std::span<Limb> magnitude, LimbView x) {
  const Mask is_negative = mask_if_negative(x);
  std::ranges::copy(x, magnitude.begin());
  negate_if(is_negative, magnitude);
  return is_negative;
}

/// x |= y << position, as far as x reaches.
inline void insert_bits(std::span<Limb> x, LimbView y, std::size_t position) {
  const std::size_t first = position / kLimbBits;
  const std::size_t shift = position % kLimbBits;
  for (std::size_t i = 0; i <= y.size() && first + i < x.size(); ++i) {
    const Limb carried = i > 0 && shift != 0 ? y[i - 1] >> (kLimbBits - shift) : 0;
    x[first + i] |= limb_or_zero(y, i) << shift | carried;
  }
}

/// x = the `count` bits of y from `position` on.
inline void extract_bits(std::span<Limb> x, LimbView y, std::size_t position, std::size_t count) {
  const std::size_t first = position / kLimbBits;
  const std::size_t shift = position % kLimbBits;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const Limb carried = shift != 0 ? limb_or_zero(y, first + i + 1) << (kLimbBits - shift) : 0;
    const std::size_t left = count - std::min(count, i * kLimbBits);
    const Limb kept = left >= kLimbBits ? ~Limb{0} : (Limb{1} << left) - 1;
    x[i] = (limb_or_zero(y, first + i) >> shift | carried) & kept;
  }
}

/// How many bits an unsigned number has.
inline std::size_t secret_bit_length(LimbView x) {
  Limb top = 0;
  std::size_t length = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const Mask is_zero = mask_if_zero(x[i]);
    top = choose(is_zero, top, x[i]);
    length = choose(is_zero, length, i * kLimbBits);
  }
  for (std::size_t step = kLimbBits / 2; step > 0; step /= 2) {
    const std::size_t shift = step & ~mask_if_zero(top >> step);
    top >>= shift;
    length += shift;
  }
  return length + top;
}

/// Numbers of one length, end to end.
class LimbTable {
 public:
  LimbTable(std::size_t count, std::size_t width) : width_(width), limbs_(count * width) {}

  [[nodiscard]] std::size_t size() const { return limbs_.size() / width_; }
  [[nodiscard]] std::size_t width() const { return width_; }
  std::span<Limb> operator[](std::size_t i) { return {&limbs_[i * width_], width_}; }
  LimbView operator[](std::size_t i) const { return {&limbs_[i * width_], width_}; }

 private:
  std::size_t width_;
  Limbs limbs_;
};

}  // namespace gpucrypt::paillier
