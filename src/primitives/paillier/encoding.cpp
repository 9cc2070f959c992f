#include "primitives/paillier/encoding.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <string>

#include "base/watcher.hpp"
#include "primitives/paillier/doubles.hpp"
#include "primitives/paillier/shape.hpp"

namespace gpucrypt::paillier {
namespace {

constexpr std::int64_t kDefaultBoundBits = 64;

Unpacked real_at(const PlainState& plain, std::size_t i) {
  return Unpacked(std::bit_cast<double>(plain.numbers[i].front()));
}

[[noreturn]] void refuse_item(ErrorCode code, const PlainState& plain, std::size_t i, const std::string& fault) {
  throw Error(code, (plain.shape.empty() ? "the number" : name_item(plain.shape, i)) + ' ' + fault);
}

// Every number but 0 is at least 2^(shortest - 1), and below 2^longest. Both are secret.
struct Sizes {
  explicit Sizes(const PlainState& plain) {
    constexpr std::int64_t kNone = std::int64_t{1} << 60;
    shortest = kNone;
    longest = -kNone;
    Limbs magnitude(plain.numbers.width());
    for (std::size_t i = 0; i < plain.numbers.size(); ++i) {
      std::int64_t exponent = 0;
      if (plain.is_real) {
        const Unpacked number = real_at(plain, i);
        magnitude[0] = number.significand & ~(number.is_nan | number.is_infinite);  // encode() refuses those
        exponent = number.exponent;
      } else {
        copy_magnitude(magnitude, plain.numbers[i]);
      }
      const std::size_t length = secret_bit_length(magnitude);
      const std::int64_t size = static_cast<std::int64_t>(length) + exponent;
      const auto if_zero = static_cast<std::int64_t>(mask_if_zero(length)) & 2 * kNone;
      shortest = secret_min(shortest, size + if_zero);
      longest = secret_max(longest, size - if_zero);
    }
    longest &= static_cast<std::int64_t>(~mask_if_equal(static_cast<Limb>(longest), static_cast<Limb>(-kNone)));
  }

  std::int64_t shortest;
  std::int64_t longest;
};

// This much of a secret size becomes public.
std::int64_t publish_in_bytes(std::int64_t bits) { return declassify((bits + 7) & ~std::int64_t{7}); }

unsigned checked_scale(unsigned scale) {
  if (scale <= kMaxScale) return scale;
  throw Error(ErrorCode::invalid_argument,
              "a scale is at most " + std::to_string(kMaxScale) + " bits, not " + std::to_string(scale));
}

// It is rounded as the values are, so none within it is refused. Integers are not rounded.
Format with_stated_bound(unsigned scale, const Plain& stated, bool are_real) {
  const PlainState& plain = Access::state(stated);
  mpz_class bound;
  if (plain.numbers.size() == 1 && plain.is_real) {
    const Unpacked number = real_at(plain, 0);
    const std::int64_t shift = number.exponent + scale + 1;
    if ((number.is_negative | number.is_nan | number.is_infinite) == 0) bound = number.significand;
    bound = ((shift >= 0 ? mpz_class(bound << shift) : mpz_class(bound >> -shift)) + (are_real ? 1 : 0)) >> 1;
  } else if (plain.numbers.size() == 1 && mask_if_negative(plain.numbers[0]) == 0) {
    mpz_import(bound.get_mpz_t(), plain.numbers.width(), -1, sizeof(Limb), 0, 0, plain.numbers[0].data());
    bound <<= scale;
  }
  if (bound > 0) return {scale, bound};
  throw Error(
      ErrorCode::invalid_argument,
      "a bound must be one finite positive number, which does not round to 0 at the scale " + std::to_string(scale));
}

Format with_bound_of_bits(unsigned scale, std::int64_t bits) {
  return {scale, mpz_class(1) << std::max<std::int64_t>(bits + scale, 0)};
}

}  // namespace

Format format_of_plaintexts(bool are_real, const Encoding& encoding) {
  const unsigned scale = checked_scale(encoding.scale.value_or(are_real ? kDefaultRealScale : 0));
  return encoding.bound ? with_stated_bound(scale, *encoding.bound, are_real)
                        : with_bound_of_bits(scale, kDefaultBoundBits);
}

Format format_of_terms(const PlainState& terms, const Encoding& encoding) {
  Format format = format_of_plaintexts(terms.is_real, encoding);
  if (encoding.bound) return format;
  return with_bound_of_bits(format.scale, publish_in_bytes(secret_max(Sizes(terms).longest, kDefaultBoundBits)));
}

// Real factors are below 2^top, where top is 4 modulo 8, so that the usual ones from 1/16 to 16 all look alike. With
// 60 bits below that, the largest is exact.
Format format_of_factors(const PlainState& factors, const Encoding& encoding) {
  constexpr std::int64_t kUsualScale = 56;
  constexpr std::int64_t kFewestSignificantBits = 40;
  const Sizes sizes(factors);
  if (encoding.bound && (encoding.scale || !factors.is_real)) return format_of_plaintexts(factors.is_real, encoding);
  const std::int64_t top =
      factors.is_real ? publish_in_bytes(sizes.longest - 4) + 4 : publish_in_bytes(secret_max(sizes.longest, 8));

  unsigned scale = checked_scale(encoding.scale.value_or(0));
  if (factors.is_real && !encoding.scale) {
    const std::int64_t for_smallest = kFewestSignificantBits - sizes.shortest;
    scale = static_cast<unsigned>(publish_in_bytes(secret_max(for_smallest, std::max(kUsualScale, 60 - top))));
  }
  if (encoding.bound) return with_stated_bound(scale, *encoding.bound, factors.is_real);
  Format format = with_bound_of_bits(scale, top);
  // That saves the exponents a bit. Only a coarse scale can round a factor up to 2^top.
  if (!factors.is_real || top + scale >= 60) --format.bound;
  return format;
}

std::string describe_bound(const Format& format) {
  long exponent = 0;
  const double fraction = mpz_get_d_2exp(&exponent, format.bound.get_mpz_t());
  std::array<char, 32> text{};
  std::snprintf(
      text.data(), text.size(), "%.6Lg",
      std::ldexp(static_cast<long double>(fraction), static_cast<int>(exponent) - static_cast<int>(format.scale)));
  return text.data();
}

LimbTable encode(const PlainState& plain, const Format& format) {
  LimbTable encoded(plain.numbers.size(), format.limbs());
  const mpz_class integer_bound = format.bound >> format.scale;
  Limbs magnitude(plain.numbers.width());
  for (std::size_t i = 0; i < encoded.size(); ++i) {
    poll_watcher_at(i);
    Mask is_negative = 0;
    Mask is_past_bound = 0;
    if (plain.is_real) {
      const Unpacked number = real_at(plain, i);
      if (declassify(number.is_nan) != 0) refuse_item(ErrorCode::invalid_argument, plain, i, "is NaN");
      is_negative = number.is_negative;
      is_past_bound = to_fixed_point(encoded[i], number, format.scale);
      is_past_bound |= mask_if_above(encoded[i], limbs_of(format.bound));
    } else {
      is_negative = copy_magnitude(magnitude, plain.numbers[i]);
      is_past_bound = mask_if_above(magnitude, limbs_of(integer_bound));
      insert_bits(encoded[i], magnitude, format.scale);
    }
    if (declassify(is_past_bound) != 0) {
      refuse_item(ErrorCode::overflow, plain, i,
                  "is past the bound of " + describe_bound(format) + ", so state a larger `bound`");
    }
    negate_if(is_negative, encoded[i]);
  }
  return encoded;
}

// For r = 1/d rounded, 1 - r d is exact in a fused multiply-add, and r times that is what r lacks.
Reciprocals::Reciprocals(const PlainState& divisors)
    : nearest{divisors.shape, true, LimbTable(divisors.numbers.size(), 1)}, rest(nearest) {
  Limbs magnitude(divisors.numbers.width());
  for (std::size_t i = 0; i < divisors.numbers.size(); ++i) {
    std::uint64_t bits = divisors.numbers[i].front();
    if (!divisors.is_real) {
      const Mask is_negative = copy_magnitude(magnitude, divisors.numbers[i]);
      bits = nearest_double_bits(magnitude, 0) | (is_negative & kSignBit);
    }
    if (declassify(mask_if_zero(bits & ~kSignBit)) != 0)
      refuse_item(ErrorCode::division_by_zero, divisors, i, "is 0, and so is no divisor");
    if (declassify(mask_if_equal(bits & ~kSignBit, kInfinityBits)) != 0)
      refuse_item(ErrorCode::overflow, divisors, i, "is too large to divide by");
    const auto divisor = std::bit_cast<double>(bits);
    const double reciprocal = 1 / divisor;
    nearest.numbers[i].front() = std::bit_cast<std::uint64_t>(reciprocal);
    rest.numbers[i].front() = std::bit_cast<std::uint64_t>(std::fma(-reciprocal, divisor, 1) * reciprocal);
  }
}

}  // namespace gpucrypt::paillier
