// The number-theoretic transform, its inverse, and products of transformed polynomials (FIPS 203, section 4.3), in a
// layout L.
//
// The outer four layers pair coefficients of different chunks, and the inner three work within a chunk. Either way a
// step holds 16 rows, whose blocks of butterflies are numbered as a tree: 1; 2 and 3; 4 to 7; 8 to 15.
#pragma once

#include "kernels/cpu/mlkem/layouts.hpp"

namespace gpucrypt::mlkem {
namespace {

struct Roots {
  Factors outer;     // by block
  Factors inner[8];  // by block and chunk
};

// The inverse takes each layer's roots in the opposite order.
constexpr Roots make_roots(bool inverse) {
  const auto blocks_in_layer = [](int block) { return block < 2 ? 1 : 1 << (31 - __builtin_clz(block)); };
  const auto root = [&](int i) { return root_of_unity(inverse ? 3 * blocks_in_layer(i) - 1 - i : i); };
  Roots roots{.outer = make_factors(root), .inner = {}};
  for (int block = 1; block < 8; ++block)
    roots.inner[block] = make_factors([&](int chunk) { return root((15 + chunk) * blocks_in_layer(block) + block); });
  return roots;
}
constexpr Roots kForwardRoots = make_roots(false);
constexpr Roots kInverseRoots = make_roots(true);

/// Adds at most 2,497 to the bound of x.
template <int kHalf, class V, class RootOf>
[[gnu::always_inline]] inline void forward_layer(V* x, const RootOf& root_of) {
#pragma GCC unroll 8
  for (int block = 0; block < 8 / kHalf; ++block) {
    const Factor<V> root = root_of(8 / kHalf + block);
#pragma GCC unroll 8
    for (int i = 2 * kHalf * block; i < 2 * kHalf * block + kHalf; ++i) {
      const V t = times(x[i + kHalf], root);
      x[i + kHalf] = x[i] - t;
      x[i] += t;
    }
  }
}

/// Doubles the bound of each block's first half, and leaves at most 2,497 in its second.
template <int kHalf, class V, class RootOf>
[[gnu::always_inline]] inline void inverse_layer(V* x, const RootOf& root_of) {
#pragma GCC unroll 8
  for (int block = 0; block < 8 / kHalf; ++block) {
    const Factor<V> root = root_of(8 / kHalf + block);
#pragma GCC unroll 8
    for (int i = 2 * kHalf * block; i < 2 * kHalf * block + kHalf; ++i) {
      const V difference = x[i + kHalf] - x[i];
      x[i] += x[i + kHalf];
      x[i + kHalf] = times(difference, root);
    }
  }
}

/// From |x| <= q to |x| <= q + 7 * 2,497 = 20,808.
template <class L, class V = typename L::V>
[[gnu::noinline]] void transform(V* rows) {
  L::across_chunks(rows, [](V* x) __attribute__((always_inline)) {
    const auto root = [](int block) { return in_all_lanes<V>(kForwardRoots.outer, block); };
    forward_layer<8>(x, root);
    forward_layer<4>(x, root);
    forward_layer<2>(x, root);
    forward_layer<1>(x, root);
  });
  for (int chunk = 0; chunk < L::kChunks; ++chunk) {
    on_rows<1>(rows + chunk * kChunkRows, [&](V* x) __attribute__((always_inline)) {
      const auto root = [&](int block) { return L::factor(kForwardRoots.inner[block], chunk); };
      forward_layer<8>(x, root);
      forward_layer<4>(x, root);
      forward_layer<2>(x, root);
    });
  }
}

/// From |x| <= q to |x| <= 8 * 2,497 = 19,976. It leaves out the division by 128.
template <class L, class V = typename L::V>
[[gnu::noinline]] void transform_back(V* rows) {
  for (int chunk = 0; chunk < L::kChunks; ++chunk) {
    on_rows<1>(rows + chunk * kChunkRows, [&](V* x) __attribute__((always_inline)) {
      const auto root = [&](int block) { return L::factor(kInverseRoots.inner[block], chunk); };
      inverse_layer<2>(x, root);
      inverse_layer<4>(x, root);
      inverse_layer<8>(x, root);
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i) x[i] = reduce(x[i]);  // from 8q
    });
  }
  L::across_chunks(rows, [](V* x) __attribute__((always_inline)) {
    const auto root = [](int block) { return in_all_lanes<V>(kInverseRoots.outer, block); };
    inverse_layer<1>(x, root);
    inverse_layer<2>(x, root);
    inverse_layer<4>(x, root);
    x[0] = reduce(x[0]);  // only these two have been doubled three times
    x[8] = reduce(x[8]);
    inverse_layer<8>(x, root);
  });
}

/// A constant by which products come out multiplied. Pair p of a chunk is a polynomial mod X^2 - gamma.
struct Scale {
  Factors alone;
  Factors times_gamma[kChunkRows / 2];
};

// It includes the R by which sums of products are divided.
constexpr Scale make_scale(int by) {
  const int w = by * kR % kQ;
  Scale scale{.alone = make_factors([&](int /*chunk*/) { return w; }), .times_gamma = {}};
  for (int p = 0; p < kChunkRows / 2; ++p) {
    scale.times_gamma[p] =
        make_factors([&](int chunk) { return (p % 2 == 0 ? w : kQ - w) * root_of_unity(64 + 4 * chunk + p / 2) % kQ; });
  }
  return scale;
}
constexpr Scale kUnscaled = make_scale(1);
constexpr Scale kForTransformBack = make_scale(kInverseOf128);

/// Multiplies a matrix by a vector, on one tile of all their polynomials at a time, which stays in the first cache.
template <class L, class V = typename L::V>
class Multiplier {
 public:
  static constexpr int kTileRows = L::kTileChunks * kChunkRows;

  /// Takes tile `chunk` of the vector's polynomial j.
  [[gnu::noinline]] void set_vector(int j, int chunk, const V* rows, const Scale& scale) {
    const Factor<V> by = in_all_lanes<V>(scale.alone, 0);
    for (int pair = 0; pair < kTileRows / 2; ++pair, rows += 2) {
      const V b0 = times(rows[0], by);
      const V b1_gamma = times(rows[1], L::factor(scale.times_gamma[pair & 7], chunk + (pair >> 3)));
      vector_[pair][j] = {interleave(b0, b1_gamma), interleave(times(rows[1], by), b0)};
    }
  }

  /// Room for the same tile of entry j in a row of the matrix. Its coefficients are below 4,096.
  V* entry(int j) { return entries_[j]; }

  /// The row times the vector: at most 8 * 4,095 * 2,497 / R + q / 2 < q.
  template <int kTerms>
  [[gnu::noinline]] void multiply(V* rows) const {
    for (int pair = 0; pair < kTileRows / 2; ++pair, rows += 2) {
      Pair<Wide<V>> even{};
      Pair<Wide<V>> odd{};
#pragma GCC unroll 4
      for (int j = 0; j < kTerms; ++j) {
        const Pair<V> a = interleave(entries_[j][2 * pair], entries_[j][2 * pair + 1]);
        const Operand& b = vector_[pair][j];
        even.low += multiply_pairs(a.low, b.for_even.low);
        even.high += multiply_pairs(a.high, b.for_even.high);
        odd.low += multiply_pairs(a.low, b.for_odd.low);
        odd.high += multiply_pairs(a.high, b.for_odd.high);
      }
      rows[0] = divide_by_r<V>(even);
      rows[1] = divide_by_r<V>(odd);
    }
  }

 private:
  // (a0 + a1 X)(b0 + b1 X) = (a0, a1).(b0, b1 gamma) + (a0, a1).(b1, b0) X
  struct Operand {
    Pair<V> for_even;
    Pair<V> for_odd;
  };

  Operand vector_[kTileRows / 2][kMaxK];
  V entries_[kMaxK][kTileRows];
};

}  // namespace
}  // namespace gpucrypt::mlkem
