#pragma once

#include <cstddef>
#include <string>

#include "engine/engine_core.hpp"
#include "gpucrypt/batch.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt::ntru {

/// For items that each cost about as much as `products` products of n coefficients. Only the choice between CPU and
/// GPU rests on it.
inline Workload workload(std::size_t items, int n, double products) {
  constexpr double kSecondsPerCoefficientSquared = 6e-12;  // 3 microseconds at n = 701
  constexpr std::size_t kGpuLatencyInItems = 32;
  return {.items = items,
          .item_seconds = kSecondsPerCoefficientSquared * n * n * products,
          .gpu_latency_in_items = kGpuLatencyInItems};
}

template <class Key>
void require_a_key_for_each(const OneOrEach<Key>& keys, std::size_t items) {
  if (keys.shared() || keys.size() == items) return;
  throw Error(ErrorCode::invalid_argument,
              "there are " + std::to_string(keys.size()) + " keys for " + std::to_string(items) + " items");
}

}  // namespace gpucrypt::ntru
