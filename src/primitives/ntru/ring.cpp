#include "primitives/ntru/ring.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>

#include "kernels/common/ntru/trits.hpp"

namespace gpucrypt::ring {
namespace {

// a^(p^k) mod p, which is a(x^(p^k)) and so only moves coefficients.
Polynomial frobenius(const Polynomial& a, unsigned p, unsigned k) {
  const std::size_t n = a.size();
  std::size_t step = 1;
  for (unsigned i = 0; i < k; ++i) step = step * p % n;
  Polynomial power(n);
  for (std::size_t i = 0, to = 0; i < n; ++i, to += to + step < n ? step : step - n) power[to] = a[i];
  return power;
}

// a^(p + p^2 + ... + p^(n-2)) mod p, for p = 2 or 3, by Itoh and Tsujii's chain. Mod p, x^n - 1 splits into fields
// within GF(p^(n-1)), and in each of them a times this power is a's norm: 1 mod 2, and 1 or -1 mod 3.
Polynomial conjugates(const Polynomial& a, unsigned p, Multiply multiply) {
  const auto reduced = [p](const Polynomial& product) {
    return p == 3 ? map(product, trits::mod3<unsigned>) : product;
  };
  const std::size_t wanted = a.size() - 2;
  Polynomial power = a;  // a^(1 + p + ... + p^(terms-1))
  unsigned terms = 1;
  for (std::size_t bit = std::bit_floor(wanted) / 2; bit != 0; bit /= 2) {
    power = reduced(multiply(power, frobenius(power, p, terms)));
    terms *= 2;
    if ((wanted & bit) == 0) continue;
    power = reduced(multiply(a, frobenius(power, p, 1)));
    ++terms;
  }
  return frobenius(power, p, 1);
}

}  // namespace

void schoolbook(std::uint16_t* product, const std::uint16_t* a, const std::uint16_t* b, int n) {
  std::fill_n(product, n, 0);
  for (int i = 0; i < n; ++i) {
    const unsigned factor = a[i];
    for (int j = 0; j < n - i; ++j) product[i + j] += factor * b[j];
    for (int j = n - i; j < n; ++j) product[i + j - n] += factor * b[j];
  }
}

Polynomial Multiply::operator()(const Polynomial& a, const Polynomial& b) const {
  Polynomial product(a.size());
  kernel(product.data(), a.data(), b.data(), static_cast<int>(a.size()));
  return product;
}

Polynomial add(Polynomial a, const Polynomial& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += b[i];
  return a;
}

Polynomial subtract(Polynomial a, const Polynomial& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] -= b[i];
  return a;
}

Polynomial times_x_minus_1(const Polynomial& a) {
  Polynomial times_x(a.size());
  std::rotate_copy(a.begin(), a.end() - 1, a.end(), times_x.begin());
  return subtract(times_x, a);
}

std::uint16_t value_at_1(const Polynomial& a) {
  std::uint16_t sum = 0;
  for (const std::uint16_t coefficient : a) sum += coefficient;
  return sum;
}

Polynomial mod_phi(const Polynomial& a) {
  return map(a, [&](unsigned coefficient) { return coefficient - a.back(); });
}

Polynomial mod_3_phi(const Polynomial& a) {
  return map(a, [&](unsigned coefficient) { return trits::mod3(coefficient + 2U * a.back()); });
}

Polynomial to_signed(const Polynomial& trits) { return map(trits, trits::to_signed<unsigned>); }

Polynomial inverse_mod_3(const Polynomial& trits, Multiply multiply) {
  const Polynomial others = conjugates(trits, 3, multiply);
  const Polynomial norm = map(multiply(trits, others), trits::mod3<unsigned>);  // its own inverse
  return map(multiply(others, norm), trits::mod3<unsigned>);
}

Polynomial inverse_mod_q(const Polynomial& a, Multiply multiply) {
  Polynomial inverse = conjugates(a, 2, multiply);
  for (int right_bits = 1; right_bits < 16; right_bits *= 2) {  // Newton
    inverse = subtract(add(inverse, inverse), multiply(inverse, multiply(a, inverse)));
  }
  return inverse;
}

}  // namespace gpucrypt::ring
