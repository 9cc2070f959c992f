// Bernstein and Yang's division steps ("Fast constant-time gcd computation and modular inversion", 2019), 62 at a time.
// They take (f, g) from (m, x) to (±gcd, 0), and keep d x = f and e x = g modulo m.
#include "bignum/inverse.hpp"

#include <algorithm>
#include <cstdint>

namespace gpucrypt {
namespace {

__extension__ using SignedWide = __int128;
constexpr unsigned kSteps = 62;
constexpr Limb kLowBits = (Limb{1} << kSteps) - 1;

// Digits of 62 bits, lowest first. The last is signed.
using Digits = SecretVector<std::int64_t>;

Digits digits_of(LimbView x, std::size_t count) {
  const auto limb = [&](std::size_t i) { return i < x.size() ? x[i] : 0; };
  Digits digits(count);
  for (std::size_t k = 0, bit = 0; k < count; ++k, bit += kSteps) {
    const std::size_t shift = bit % kLimbBits;
    const Limb word = limb(bit / kLimbBits) >> shift | limb(bit / kLimbBits + 1) << 1 << (kLimbBits - 1 - shift);
    digits[k] = static_cast<std::int64_t>(word & kLowBits);
  }
  return digits;
}

void store_digits(std::span<Limb> x, const Digits& digits) {
  for (std::size_t i = 0; i < x.size(); ++i) {
    const std::size_t k = i * kLimbBits / kSteps;
    const std::size_t shift = i * kLimbBits % kSteps;  // even, so two digits cover a limb
    x[i] = static_cast<Limb>(digits[k]) >> shift | static_cast<Limb>(digits[k + 1]) << (kSteps - shift);
  }
}

std::int64_t mask_if_negative(const Digits& x) {
  return static_cast<std::int64_t>(mask_from_bit(static_cast<Limb>(x.back()) >> 63));
}

// The new number is (of_first * first + of_second * second) / 2^62. The two factors' sizes add up to at most 2^62.
struct Combination {
  std::int64_t of_first;
  std::int64_t of_second;
};
struct Transition {
  Combination first;
  Combination second;
};

// They depend on the low bits alone.
Transition division_steps(Limb& delta, Limb f, Limb g) {
  Limb u = 1;
  Limb v = 0;
  Limb q = 0;
  Limb r = 1;
  for (unsigned step = 0; step < kSteps; ++step) {
    const Mask odd = mask_from_bit(g & 1);
    const Mask swaps = odd & mask_from_bit((0 - delta) >> 63);
    // (a, b) becomes (b, b - a) on a swap, and otherwise (a, b + a) if g is odd.
    const auto apply = [&](Limb& a, Limb& b) {
      b += ((a ^ swaps) - swaps) & odd;
      a += b & swaps;
    };
    apply(f, g);
    apply(u, q);
    apply(v, r);
    delta = (delta ^ swaps) - swaps + 1;
    g >>= 1;
    u <<= 1;
    v <<= 1;
  }
  const auto row = [](Limb a, Limb b) {
    return Combination{static_cast<std::int64_t>(a), static_cast<std::int64_t>(b)};
  };
  return {row(u, v), row(q, r)};
}

// Each sum, with its multiple of m, must be divisible by 2^62.
void transform(const Transition& by, Digits& a, Digits& b, const Digits& m, std::int64_t m_to_a, std::int64_t m_to_b) {
  SignedWide sum_a = 0;
  SignedWide sum_b = 0;
  for (std::size_t k = 0; k < m.size(); ++k) {
    sum_a += SignedWide{by.first.of_first} * a[k] + SignedWide{by.first.of_second} * b[k] + SignedWide{m_to_a} * m[k];
    sum_b += SignedWide{by.second.of_first} * a[k] + SignedWide{by.second.of_second} * b[k] + SignedWide{m_to_b} * m[k];
    if (k > 0) {
      a[k - 1] = static_cast<std::int64_t>(sum_a & kLowBits);
      b[k - 1] = static_cast<std::int64_t>(sum_b & kLowBits);
    }
    sum_a >>= kSteps;
    sum_b >>= kSteps;
  }
  a.back() = static_cast<std::int64_t>(sum_a);
  b.back() = static_cast<std::int64_t>(sum_b);
}

// Lifts d and e from (-2m, m) into (-m, m), so that their sum is within 2^62 m. Then takes away up to 2^62 m, to clear
// its low bits. The quotient is in (-2m, m) again.
std::int64_t multiple_of_m(Combination by, const Digits& d, const Digits& e, Limb negated_inverse) {
  const std::int64_t lift = (by.of_first & mask_if_negative(d)) + (by.of_second & mask_if_negative(e));
  const Limb low = static_cast<Limb>(by.of_first) * static_cast<Limb>(d[0]) +
                   static_cast<Limb>(by.of_second) * static_cast<Limb>(e[0]);
  return lift - static_cast<std::int64_t>((static_cast<Limb>(lift) - low * negated_inverse) & kLowBits);
}

// x = (negate ? -x : x) + (add ? m : 0), for masks.
void negate_and_add(Digits& x, std::int64_t negate, const Digits& m, std::int64_t add) {
  std::int64_t carry = 0;
  for (std::size_t k = 0; k < x.size(); ++k) {
    carry += ((x[k] ^ negate) - negate) + (m[k] & add);
    x[k] = k + 1 < x.size() ? carry & static_cast<std::int64_t>(kLowBits) : carry;
    carry >>= kSteps;
  }
}

}  // namespace

Mask invert_secret(std::span<Limb> x, const OddModulus& modulus) {
  const std::size_t count = x.size() * kLimbBits / kSteps + 2;
  const Digits m = digits_of(modulus.limbs(), count);
  Digits f = m;
  Digits g = digits_of(x, count);
  Digits d(count);
  Digits e(count);
  e[0] = 1;

  const std::size_t steps = (49 * (8 * modulus.bytes()) + 80) / 17;  // the paper's Theorem 11.2
  Limb delta = 1;
  for (std::size_t done = 0; done < steps; done += kSteps) {
    const Transition by = division_steps(delta, static_cast<Limb>(f[0]), static_cast<Limb>(g[0]));
    transform(by, f, g, m, 0, 0);
    transform(by, d, e, m, multiple_of_m(by.first, d, e, modulus.negated_inverse()),
              multiple_of_m(by.second, d, e, modulus.negated_inverse()));
  }

  const std::int64_t sign = mask_if_negative(f);
  negate_and_add(f, sign, m, 0);
  negate_and_add(d, 0, m, mask_if_negative(d));
  negate_and_add(d, sign, m, 0);
  negate_and_add(d, 0, m, mask_if_negative(d));
  store_digits(x, d);
  f[0] ^= 1;
  return mask_if_all_zero({f.data(), f.size() * sizeof f[0]});
}

}  // namespace gpucrypt
