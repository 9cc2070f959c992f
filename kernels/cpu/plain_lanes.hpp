// Plain C++ twins of the SIMD lane types. They define what the kernels ask of a lane type, and let the tests run the
// kernels' logic on any processor and under valgrind. Every operand may be secret.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <type_traits>

#include "kernels/cpu/fp64_integer_sums.hpp"
#include "kernels/cpu/lane_kernel.hpp"

namespace gpucrypt {

/// The tests define this, and it throws if `holds` is false. That is the same for all secrets, and so may be known.
void assert_bound(bool holds, const char* bound);

template <class T, std::size_t Width>
struct PlainLanes {
  static constexpr std::size_t kWidth = Width;
  std::array<T, Width> lanes;

  // Not inlined, or the unrolled kernels would take minutes to compile.
  template <class Function>
  [[gnu::noinline]] static PlainLanes make(Function lane_value) {
    PlainLanes result{};
    for (std::size_t i = 0; i < Width; ++i) result.lanes[i] = lane_value(i);
    return result;
  }
  T operator[](std::size_t i) const { return lanes[i]; }
  [[nodiscard]] LaneWord bits(std::size_t i) const { return std::bit_cast<LaneWord>(lanes[i]); }

  static PlainLanes all(T x) {
    return make([&](std::size_t) { return x; });
  }
  static PlainLanes load(const LaneWord* words) {
    return make([&](std::size_t i) { return std::bit_cast<T>(words[i]); });
  }
  static PlainLanes load_unaligned(const LaneWord* words) { return load(words); }
  void store(LaneWord* words) const { std::memcpy(words, lanes.data(), sizeof lanes); }
  /// In the kernels for a pair, a limb is two words, one of each item.
  static PlainLanes limb_in_all(const LaneWord* pair) {
    return make([&](std::size_t i) { return std::bit_cast<T>(pair[i % 2]); });
  }
  void store_first_limb(LaneWord* pair) const { std::memcpy(pair, lanes.data(), 2 * sizeof(T)); }

  friend PlainLanes operator+(const PlainLanes& a, const PlainLanes& b) {
    return make([&](std::size_t i) { return a[i] + b[i]; });
  }
  friend PlainLanes operator-(const PlainLanes& a, const PlainLanes& b) {
    return make([&](std::size_t i) { return a[i] - b[i]; });
  }
  friend PlainLanes operator*(const PlainLanes& a, const PlainLanes& b) {
    return make([&](std::size_t i) { return a[i] * b[i]; });
  }
  friend PlainLanes operator^(const PlainLanes& a, const PlainLanes& b) {
    return make([&](std::size_t i) { return std::bit_cast<T>(a.bits(i) ^ b.bits(i)); });
  }
  [[gnu::noinline]] friend void assert_at_most(const PlainLanes& x, const PlainLanes& bound, const char* text) {
    constexpr LaneWord kSize = ~LaneWord{0} >> (std::is_integral_v<T> ? 0 : 1);  // doubles are ordered as their bits
    bool holds = true;
    for (std::size_t i = 0; i < Width; ++i) holds &= (x.bits(i) & kSize) <= bound.bits(i);
    assert_bound(holds, text);
  }
  /// All ones in the lanes whose bits equal `word`. Both are below 2^63.
  friend PlainLanes mask_where_equal(const PlainLanes& words, LaneWord word) {
    return make([&](std::size_t i) { return std::bit_cast<T>(0 - (((words.bits(i) ^ word) - 1) >> 63)); });
  }
  friend PlainLanes or_masked(const PlainLanes& a, const PlainLanes& b, const PlainLanes& mask) {
    return make([&](std::size_t i) { return std::bit_cast<T>(a.bits(i) | (b.bits(i) & mask.bits(i))); });
  }
};

/// For fp64_montgomery.hpp and fp64_pair.hpp.
using PlainDoubles = PlainLanes<double, 4>;

/// a * b + c, rounded once.
inline PlainDoubles multiply_add(const PlainDoubles& a, const PlainDoubles& b, const PlainDoubles& c) {
  return PlainDoubles::make([&](std::size_t i) { return std::fma(a[i], b[i], c[i]); });
}

/// The upper limb of `below`, and then the lower one of x.
inline PlainDoubles limb_up(const PlainDoubles& below, const PlainDoubles& x) {
  return PlainDoubles::make([&](std::size_t i) { return i < 2 ? below[i + 2] : x[i - 2]; });
}

/// Adds x * y to `high`, and to `low` the error that rounding `high` made.
[[gnu::noinline]] inline void add_split_product(PlainDoubles& high, PlainDoubles& low, const LaneWord* x,
                                                const PlainDoubles& y) {
  const PlainDoubles sum = multiply_add(PlainDoubles::load(x), y, high);
  low = low + multiply_add(PlainDoubles::load(x), y, high - sum);
  high = sum;
}

/// For radix52_montgomery.hpp, radix51_pair.hpp and fp64_integer_sums.hpp.
using PlainWords = PlainLanes<LaneWord, 8>;

inline PlainWords operator>>(const PlainWords& x, unsigned bits) {
  return PlainWords::make([&](std::size_t i) { return x[i] >> bits; });
}
/// The bits above the low 52.
inline PlainWords carry_of(const PlainWords& x) { return x >> 52; }

inline PlainWords operator&(const PlainWords& a, const PlainWords& b) {
  return PlainWords::make([&](std::size_t i) { return a[i] & b[i]; });
}
inline PlainWords first_in_all(const PlainWords& x) { return PlainWords::all(x[0]); }
/// `lanes` is public, and has a bit for each lane. The others become 0.
inline PlainWords keep_lanes(const PlainWords& x, unsigned lanes) {
  return PlainWords::make([&](std::size_t i) { return (lanes >> i & 1) != 0 ? x[i] : 0; });
}
/// Move every word by one lane, and fill the gap from the neighbouring register.
inline PlainWords lanes_down(const PlainWords& x, const PlainWords& above) {
  return PlainWords::make([&](std::size_t i) { return i + 1 < PlainWords::kWidth ? x[i + 1] : above[0]; });
}
inline PlainWords lanes_up(const PlainWords& below, const PlainWords& x) {
  return PlainWords::make([&](std::size_t i) { return i > 0 ? x[i - 1] : below.lanes.back(); });
}
/// The same by 1, 2 or 3 limbs of two words.
inline PlainWords limbs_up(const PlainWords& below, const PlainWords& x, std::size_t limbs) {
  const std::size_t words = 2 * limbs;
  return PlainWords::make(
      [&](std::size_t i) { return i < words ? below[i + PlainWords::kWidth - words] : x[i - words]; });
}
/// Two such limbs of a, then two of b.
template <int A0, int A1, int B0, int B1>
PlainWords pick_limbs(const PlainWords& a, const PlainWords& b) {
  constexpr std::array<std::size_t, 4> kPicked = {A0, A1, B0, B1};
  return PlainWords::make([&](std::size_t i) { return (i < 4 ? a : b)[2 * kPicked[i / 2] + i % 2]; });
}

/// A bit for each lane. The words are below 2^63.
[[gnu::noinline]] inline unsigned bits_where_less(const PlainWords& a, const PlainWords& b) {
  unsigned bits = 0;
  for (std::size_t i = 0; i < PlainWords::kWidth; ++i) bits |= static_cast<unsigned>((a[i] - b[i]) >> 63) << i;
  return bits;
}
inline unsigned bits_where_equal(const PlainWords& a, const PlainWords& b) {
  return bits_where_less(a ^ b, PlainWords::all(1));
}
/// Adds bit i to lane i.
inline PlainWords add_bits(const PlainWords& x, unsigned bits) {
  return PlainWords::make([&](std::size_t i) { return x[i] + (bits >> i & 1); });
}

/// `choice`, but in the lanes whose secret bit is set each of its bits gives way to that of `if_set` or `if_clear`.
inline PlainWords chosen_bits(const PlainWords& choice, const PlainWords& if_set, const PlainWords& if_clear,
                              unsigned lanes) {
  return PlainWords::make([&](std::size_t i) {
    const LaneWord chosen = (choice[i] & if_set[i]) | (~choice[i] & if_clear[i]);
    return choice[i] ^ ((choice[i] ^ chosen) & (0 - LaneWord{lanes >> i & 1}));
  });
}

/// Multiplies the low 52 bits of a and b, and adds bits [from, from + 52) of the product.
[[gnu::noinline]] inline void add_product_bits(PlainWords& sum, const PlainWords& a, const PlainWords& b,
                                               unsigned from) {
  __extension__ using Product = unsigned __int128;
  constexpr LaneWord kLow52 = (LaneWord{1} << 52) - 1;
  for (std::size_t i = 0; i < PlainWords::kWidth; ++i) {
    sum.lanes[i] += static_cast<LaneWord>(Product{a[i] & kLow52} * (b[i] & kLow52) >> from) & kLow52;
  }
}
inline void add_low(PlainWords& sum, const PlainWords& a, const PlainWords& b) { add_product_bits(sum, a, b, 0); }
inline void add_high(PlainWords& sum, const PlainWords& a, const PlainWords& b) { add_product_bits(sum, a, b, 52); }
/// Both, in the public `lanes` alone.
inline void add_halves(PlainWords& low, PlainWords& high, const PlainWords& a, const PlainWords& b, unsigned lanes) {
  const PlainWords factor = keep_lanes(a, lanes);
  add_low(low, factor, b);
  add_high(high, factor, b);
}

/// Between an integer below 2^52 and the bits of that double.
inline PlainWords as_double(const PlainWords& x) {
  return PlainWords::make([&](std::size_t i) {
    return std::bit_cast<LaneWord>(std::bit_cast<double>(x[i] ^ fp64::kBitsOfRadix) - fp64::kRadix);
  });
}
inline PlainWords as_integer(const PlainWords& x) {
  return PlainWords::make([&](std::size_t i) {
    return std::bit_cast<LaneWord>(std::bit_cast<double>(x[i]) + fp64::kRadix) ^ fp64::kBitsOfRadix;
  });
}
/// Splits the product of two such doubles, as fp64_integer_sums.hpp explains, and sums the bits of both halves.
[[gnu::noinline]] inline void add_biased_halves(PlainWords& low, PlainWords& high, const LaneWord* x,
                                                const PlainWords& y) {
  for (std::size_t i = 0; i < PlainWords::kWidth; ++i) {
    const auto a = std::bit_cast<double>(x[i]);
    const auto b = std::bit_cast<double>(y[i]);
    const double rounded = std::fma(a, b, fp64::kHighOffset);
    high.lanes[i] += std::bit_cast<LaneWord>(rounded);
    low.lanes[i] -= std::bit_cast<LaneWord>(std::fma(a, b, fp64::kLowOffset - rounded));
  }
}

}  // namespace gpucrypt
