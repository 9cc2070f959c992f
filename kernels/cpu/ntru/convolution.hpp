// NtruKernels::convolve.
#pragma once

#include "kernels/common/ntru/trits.hpp"
#include "kernels/cpu/ntru/lane_product.hpp"
#include "kernels/cpu/ntru/lanes.hpp"
#include "kernels/cpu/ntru/lone_product.hpp"
#include "kernels/cpu/ntru/plain_products.hpp"

namespace gpucrypt::ntru_lanes {
namespace {

/// Stands for the lack of an instruction that picks among 27 words in a register.
struct NoPick {
  static constexpr bool kExists = false;
};

template <class V>
void gather_ternary(V* polynomial, const Inputs<V>& strings, int n, Arena<V> arena) {
  using Signed = Vector<std::int16_t, sizeof(V)>;
  V* pairs = arena.take_bytes(n);
  gather(pairs, strings, 0, n);
  for (int i = 0; i < n; i += 2) {
    polynomial[i] = reinterpret_cast<V>(reinterpret_cast<Signed>(pairs[i / 2] << 8) >> 8);
    polynomial[i + 1] = reinterpret_cast<V>(reinterpret_cast<Signed>(pairs[i / 2]) >> 8);
  }
}

constexpr int kPickAccumulators = 16;

/// product = r * h for ternary r and an h that all lanes share. Three coefficients of r pick one of 27 sums of three
/// coefficients of h. Pick::from(table, indices) does so within a register, so no address depends on r.
/// `r` has n + 2 rows and is used up; `product` has n + kPickAccumulators - 1.
template <class Pick, class V>
void multiply_by_picking(V* product, V* r, const std::uint8_t* h, int n, Arena<V> arena) {
  static_assert(kLanes<V> >= 27);
  const int triples = (n + 2) / 3;
  r[n] = r[n + 1] = V{};
  for (int i = 0; i < triples; ++i) r[i] = r[3 * i] + r[3 * i + 1] * 3 + r[3 * i + 2] * 9 + 13;

  V index{};
  for (int lane = 0; lane < 27; ++lane) index[lane] = static_cast<std::uint16_t>(lane);
  const V digits[3] = {trits::mod3(index) - 1, trits::mod3(trits::third(index)) - 1,
                       trits::third(trits::third(index)) - 1};
  const auto h_at = [&](int i) { return load<std::uint16_t>(h + 2 * i); };
  V* sums_of_h = arena.take(n + kPickAccumulators);
  std::uint16_t before[2] = {h_at(n - 1), h_at((2 * n - 2) % n)};
  for (int i = 0; i < n; ++i) {
    sums_of_h[i] = digits[0] * h_at(i) + digits[1] * before[0] + digits[2] * before[1];
    before[1] = before[0];
    before[0] = h_at(i);
  }
  for (int i = 0; i < kPickAccumulators; ++i) sums_of_h[n + i] = sums_of_h[i];

  for (int first = 0; first < n; first += kPickAccumulators) {
    V sums[kPickAccumulators] = {};
    for (int triple = 0, row = first; triple < triples; ++triple, row += row < 3 ? n - 3 : -3) {
#pragma GCC unroll 16
      for (int i = 0; i < kPickAccumulators; ++i) sums[i] += Pick::from(sums_of_h[row + i], r[triple]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kPickAccumulators; ++i) product[first + i] = sums[i];
  }
}

template <class Pick, class V>
void multiply_by_h(V* product, V* r, const Convolution& shape, const Inputs<V>& h, Arena<V> arena) {
  if constexpr (Pick::kExists) {
    if (shape.ternary && shape.shared_h) return multiply_by_picking<Pick>(product, r, h.of[0], shape.n, arena);
  }
  V* rows = arena.take_bytes(2 * shape.n);
  if (shape.shared_h) {
    for (int i = 0; i < shape.n; ++i) rows[i] = V{} + load<std::uint16_t>(h.of[0] + 2 * i);
  } else {
    gather(rows, h, 0, 2 * shape.n);
  }
  multiply(product, r, rows, shape.n, h.count, arena);
}

template <class Pick, class V>
void convolve_in_lanes(const Convolution& shape, const ConvolutionItem* items, int count, Arena<V> arena) {
  const int n = shape.n;
  V* r = arena.take(padded_size(n) + 8);
  V* product = arena.take(padded_size(n) + kPickAccumulators);
  if (shape.ternary) {
    gather_ternary(r, {items, count, &ConvolutionItem::r}, n, arena);
  } else {
    gather(r, {items, count, &ConvolutionItem::r}, 0, 2 * n);
  }
  multiply_by_h<Pick>(product, r, shape, {items, count, &ConvolutionItem::h}, arena);
  if (shape.has_addend) {
    gather_ternary(r, {items, count, &ConvolutionItem::addend}, n, arena);
    for (int i = 0; i < n; ++i) product[i] += r[i];
  }
  for (int i = 0; i < n; ++i) product[i] = trits::mod_q(product[i], shape.log_q);
  scatter<V>({items, count, &ConvolutionItem::result}, product, 2 * n);
}

inline std::uint16_t widen(std::uint8_t ternary) { return static_cast<std::uint16_t>(ternary - (ternary >> 7) * 256); }

template <class V>
[[gnu::noinline]] void convolve_alone(const Convolution& shape, const ConvolutionItem& item) {
  const int n = shape.n;
  std::uint16_t words[kMaxRingSize];
  std::uint16_t product[kMaxRingSize];
  if (shape.method == ConvolutionMethod::sparse) {
    multiply_sparse<V>(product, item.r, item.h, n);
  } else {
    if (shape.ternary) {
      for (int i = 0; i < n; ++i) words[i] = widen(item.r[i]);
    } else {
      std::memcpy(words, item.r, 2 * n);
    }
    std::memcpy(product, item.h, 2 * n);
    (shape.method == ConvolutionMethod::naive ? multiply_dense<V> : multiply_alone<V>)(product, words, product, n);
  }
  if (shape.has_addend) {
    for (int i = 0; i < n; ++i) product[i] += widen(item.addend[i]);
  }
  for (int i = 0; i < n; ++i) product[i] = trits::mod_q(product[i], shape.log_q);
  std::memcpy(item.result, product, 2 * n);
}

template <class V, class Pick>
void convolve(const Convolution& shape, const ConvolutionItem* items, int count, void* scratch) {
  if (shape.method == ConvolutionMethod::constant_time && count > kFewItems<V>) {
    return convolve_in_lanes<Pick>(shape, items, count, Arena<V>(scratch, shape.n));
  }
  for (int i = 0; i < count; ++i) convolve_alone<V>(shape, items[i]);
}

}  // namespace
}  // namespace gpucrypt::ntru_lanes
