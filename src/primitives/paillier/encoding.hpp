// From plain numbers to fixed point. The numbers are secret. Whether one is NaN, or past its bound, is public.
#pragma once

#include <gmpxx.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "primitives/paillier/access.hpp"
#include "primitives/paillier/signed_limbs.hpp"

namespace gpucrypt::paillier {

struct detail::PlainState {
  Shape shape;
  bool is_real = false;
  /// The bits of doubles, or integers in two's complement.
  LimbTable numbers;
};

struct detail::DecryptedState {
  Shape shape;
  unsigned scale = 0;
  /// Times 2^scale, in two's complement.
  LimbTable numbers;
};

using detail::DecryptedState;
using detail::PlainState;

inline constexpr unsigned kDefaultRealScale = 128;

/// What is public about an array's values.
struct Format {
  unsigned scale = 0;
  /// On the magnitude of the integers, so the bound on the values times 2^scale.
  mpz_class bound;

  /// For the same values, at a scale that is no smaller.
  [[nodiscard]] Format at_scale(unsigned finer) const { return {finer, bound << (finer - scale)}; }
  /// Enough for twice the bound, with a sign.
  [[nodiscard]] std::size_t limbs() const { return ceil_div(bit_length(bound) + 2, kLimbBits); }
};

/// These fill in what `encoding` leaves open, as docs/paillier.md says. The first looks at no number.
Format format_of_plaintexts(bool are_real, const Encoding& encoding);
Format format_of_terms(const PlainState& terms, const Encoding& encoding);
Format format_of_factors(const PlainState& factors, const Encoding& encoding);

/// The bound on the values, such as "1.84467e+19".
std::string describe_bound(const Format& format);

/// In two's complement, in format.limbs() each.
LimbTable encode(const PlainState& plain, const Format& format);

/// Each is the sum of two doubles.
struct Reciprocals {
  /// Throws if a number is 0, or too large for a double.
  explicit Reciprocals(const PlainState& divisors);

  PlainState nearest;
  PlainState rest;
};

}  // namespace gpucrypt::paillier
