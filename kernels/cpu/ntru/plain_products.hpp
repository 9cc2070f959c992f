// The naive and the sparse product mod (2^16, x^n - 1) of one item, with neighbouring coefficients in the lanes.
#pragma once

#include "kernels/cpu/ntru/lanes.hpp"

namespace gpucrypt::ntru_lanes {
namespace {

// As many accumulators as 16 registers allow. At n = 401 they also cover the ring with little to spare.
constexpr int kRunAccumulators = 13;

/// Calls `add_terms(sums, h_at)` for each run of the product's coefficients. There, h_at - j points to that run of
/// x^j * h.
template <class V, class AddTerms>
void sum_rotations(void* product, const void* h, int n, const AddTerms& add_terms) {
  constexpr int kRun = kRunAccumulators * kLanes<V>;
  std::uint16_t twice[2 * kMaxRingSize + kRun];
  std::memcpy(twice, h, 2 * n);
  std::memcpy(twice + n, h, 2 * n);
  std::memset(twice + 2 * n, 0, 2 * kRun);
  for (int first = 0; first < n; first += kRun) {
    V sums[kRunAccumulators] = {};
    add_terms(sums, twice + n + first);
    V run[kRunAccumulators];  // a copy, so that the sums themselves can live in registers
    for (int i = 0; i < kRunAccumulators; ++i) run[i] = sums[i];
    std::memcpy(static_cast<std::uint8_t*>(product) + 2 * first, run, 2 * smaller(kRun, n - first));
  }
}

/// The dense loop. Both operands are secret, and `product` may be h.
template <class V>
[[gnu::noinline]] void multiply_dense(std::uint16_t* product, const std::uint16_t* r, const std::uint16_t* h, int n) {
  sum_rotations<V>(product, h, n, [&](V* sums, const std::uint16_t* h_at) {
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < kRunAccumulators; ++i) sums[i] += load<V>(h_at - j + i * kLanes<V>) * r[j];
    }
  });
}

/// Adds the rotations of h that a ternary r names. Branches and addresses show r.
template <class V>
[[gnu::noinline]] void multiply_sparse(void* product, const std::uint8_t* r, const void* h, int n) {
  std::uint16_t ones[kMaxRingSize];
  std::uint16_t minus_ones[kMaxRingSize];
  int one_count = 0;
  int minus_one_count = 0;
  for (int j = 0; j < n; ++j) {
    ones[one_count] = minus_ones[minus_one_count] = static_cast<std::uint16_t>(j);
    one_count += r[j] == 1;
    minus_one_count += r[j] >> 7;
  }
  sum_rotations<V>(product, h, n, [&](V* sums, const std::uint16_t* h_at) {
    for (int k = 0; k < one_count; ++k) {
      for (int i = 0; i < kRunAccumulators; ++i) sums[i] += load<V>(h_at - ones[k] + i * kLanes<V>);
    }
    for (int k = 0; k < minus_one_count; ++k) {
      for (int i = 0; i < kRunAccumulators; ++i) sums[i] -= load<V>(h_at - minus_ones[k] + i * kLanes<V>);
    }
  });
}

}  // namespace
}  // namespace gpucrypt::ntru_lanes
