#include "bignum/divisor.hpp"

#include <gmp.h>

#include <algorithm>

namespace gpucrypt {
namespace {

__extension__ using DoubleLimb = unsigned __int128;

Limb leading_zero_bits(LimbView x) {
  Limb zeros = 0;
  Limb top = 0;  // the highest limb that is not zero
  for (const Limb limb : x) {
    const Mask is_zero = mask_if_zero(limb);
    zeros = (zeros + kLimbBits) & is_zero;
    top = choose(is_zero, top, limb);
  }
  for (Limb step = kLimbBits / 2; step > 0; step /= 2) {
    const Mask has_room = mask_if_zero(top >> (kLimbBits - step));
    zeros += step & has_room;
    top = choose(has_room, top << step, top);
  }
  return zeros;
}

// Shifts by a secret number of bits, which is below 64 * limb_bound. Whole limbs move in masked steps of 1, 2, 4, ...
// The split shifts (1, then 63 - bits) stay defined when `bits` is 0. opaque() keeps the loops scalar: valgrind
// would report a vector shift by a secret count.
void shift_left(std::span<Limb> x, Limb shift, std::size_t limb_bound) {
  for (std::size_t step = 1; step < limb_bound; step *= 2) {
    const Mask move = ~mask_if_zero(shift / kLimbBits & step);
    for (std::size_t i = x.size(); i-- > 0;) x[i] = choose(move, i >= step ? x[i - step] : 0, x[i]);
  }
  const Limb bits = shift % kLimbBits;
  for (std::size_t i = x.size(); i-- > 0;) x[i] = opaque(x[i]) << bits | (i > 0 ? x[i - 1] : 0) >> 1 >> (63 - bits);
}

void shift_right(std::span<Limb> x, Limb shift) {
  const std::size_t n = x.size();
  for (std::size_t step = 1; step < n; step *= 2) {
    const Mask move = ~mask_if_zero(shift / kLimbBits & step);
    for (std::size_t i = 0; i < n; ++i) x[i] = choose(move, i + step < n ? x[i + step] : 0, x[i]);
  }
  const Limb bits = shift % kLimbBits;
  for (std::size_t i = 0; i < n; ++i) x[i] = opaque(x[i]) >> bits | (i + 1 < n ? x[i + 1] : 0) << 1 << (63 - bits);
}

// (~d : 2^64 - 1) / d, a bit at a time: the processor's division takes variable time. d has its top bit set.
Limb reciprocal_of(Limb d) {
  Limb remainder = ~d;
  Limb quotient = 0;
  for (std::size_t bit = 0; bit < kLimbBits; ++bit) {
    const Mask overflows = mask_from_bit(remainder >> 63);
    remainder = remainder << 1 | 1;
    const Mask fits = overflows | ~mask_if_less(remainder, d);
    remainder -= d & fits;
    quotient = quotient << 1 | (fits & 1);
  }
  return quotient;
}

}  // namespace

Divisor::Divisor(LimbView value) : normalized_(value.begin(), value.end()), shift_(leading_zero_bits(value)) {
  shift_left(normalized_, shift_, normalized_.size());
  reciprocal_ = reciprocal_of(normalized_.back());
}

Divisor::~Divisor() {
  wipe(&shift_, sizeof shift_);
  wipe(&reciprocal_, sizeof reciprocal_);
}

// min((high : low) / top limb, 2^64 - 1), where high <= top limb. The division is Möller and Granlund's, "Improved
// division by invariant integers" (2011), with masks for its two corrections.
Limb Divisor::estimate_quotient(Limb high, Limb low) const {
  const Limb d = normalized_.back();
  const DoubleLimb scaled = DoubleLimb{reciprocal_} * high + (DoubleLimb{high} << kLimbBits | low);
  Limb quotient = static_cast<Limb>(scaled >> kLimbBits) + 1;
  Limb remainder = low - quotient * d;
  const Mask too_large = mask_if_less(static_cast<Limb>(scaled), remainder);
  quotient += too_large;
  remainder += d & too_large;
  quotient -= ~mask_if_less(remainder, d);
  return quotient | mask_if_equal(high, d);
}

// Schoolbook division of x << shift_ by normalized_. The top n limbs of the dividend start below 2^shift_, so below
// normalized_, and each step restores that one limb lower. An estimate is at most 2 too large (Knuth, 4.3.1).
Limbs Divisor::remainder(LimbView x) const {
  const std::size_t n = normalized_.size();
  const mp_size_t length = std::ssize(normalized_);
  Limbs dividend(x.size() + n);
  std::ranges::copy(x, dividend.begin());
  shift_left(dividend, shift_, n);
  for (std::size_t i = x.size(); i-- > 0;) {
    Limb* window = dividend.data() + i;
    Limb top =
        window[n] - mpn_submul_1(window, normalized_.data(), length, estimate_quotient(window[n], window[n - 1]));
    for (int correction = 0; correction < 2; ++correction) {
      top += mpn_cnd_add_n(top >> 63, window, window, normalized_.data(), length);
    }
  }
  dividend.resize(n);
  shift_right(dividend, shift_);
  return dividend;
}

Limbs Divisor::power_of_two(std::size_t exponent) const {
  Limbs power(exponent / kLimbBits + 1);
  power.back() = Limb{1} << exponent % kLimbBits;
  return remainder(power);
}

}  // namespace gpucrypt
