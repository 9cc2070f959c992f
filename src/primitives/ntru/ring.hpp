// Polynomials mod x^n - 1, plainly. All coefficients may be secret; sizes are public.
//
// Arithmetic is mod 2^16, which every q divides. Phi is (x^n - 1)/(x - 1), and a polynomial that is reduced by it has
// n coefficients of which the last is 0. Names in brackets are those of the round 3 specification.
#pragma once

#include <cstdint>
#include <span>

#include "base/secret.hpp"
#include "gpucrypt/bytes.hpp"

namespace gpucrypt::ring {

using Polynomial = SecretVector<std::uint16_t>;

void schoolbook(std::uint16_t* product, const std::uint16_t* a, const std::uint16_t* b, int n);

/// A way to multiply: the plain one, or NtruKernels::multiply.
struct Multiply {
  decltype(&schoolbook) kernel = schoolbook;
  Polynomial operator()(const Polynomial& a, const Polynomial& b) const;
};

/// `a` with `function` applied to each coefficient, as an unsigned.
template <class Function>
Polynomial map(Polynomial a, const Function& function) {
  for (std::uint16_t& coefficient : a) coefficient = static_cast<std::uint16_t>(function(unsigned{coefficient}));
  return a;
}

Polynomial add(Polynomial a, const Polynomial& b);
Polynomial subtract(Polynomial a, const Polynomial& b);
Polynomial times_x_minus_1(const Polynomial& a);
std::uint16_t value_at_1(const Polynomial& a);
Polynomial mod_phi(const Polynomial& a);
/// Trits, from coefficients below 2^14.
Polynomial mod_3_phi(const Polynomial& a);
/// -1, 0 and 1, from trits.
Polynomial to_signed(const Polynomial& trits);

/// For a prime n. The result is an inverse mod Phi if there is one, and then also mod x^n - 1 if there is one.
Polynomial inverse_mod_3(const Polynomial& trits, Multiply multiply);
Polynomial inverse_mod_q(const Polynomial& a, Multiply multiply);

/// The formats of kernels/common/ntru/work.hpp.
Polynomial read_wide(const std::uint8_t* bytes, int n);
Polynomial read_ternary(const std::uint8_t* bytes, int n);
void write_wide(std::uint8_t* bytes, const Polynomial& a, int log_q);
void write_ternary(std::uint8_t* bytes, const Polynomial& trits);

/// All coefficients but the last, five a byte (pack_S3, unpack_S3).
void pack_trits(std::uint8_t* bytes, const Polynomial& trits);
Polynomial unpack_trits(const std::uint8_t* bytes, int n);
/// All coefficients but the last, in log_q bits each (pack_Sq and pack_Rq0, unpack_Sq).
void pack_mod_q(std::uint8_t* bytes, const Polynomial& a, int log_q);
Polynomial unpack_mod_q(const std::uint8_t* bytes, int n, int log_q);
/// The same, with a last coefficient that makes the sum 0 (unpack_Rq0).
Polynomial unpack_sum_zero(const std::uint8_t* bytes, int n, int log_q);

/// n - 1 trits from as many random bytes, and a 0 (Ternary).
Polynomial sample_uniform(const std::uint8_t* random, int n);
/// `size` trits with that many ones and minus ones, from kSortKeyBits random bits each (Fixed_Type).
Polynomial sample_fixed_weight(const std::uint8_t* random, int size, int ones, int minus_ones);

}  // namespace gpucrypt::ring
