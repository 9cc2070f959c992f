// Batcher's merge exchange (Knuth, The Art of Computer Programming, algorithm 5.2.2M).
#pragma once

#include <cstddef>

namespace gpucrypt {

// The key after `key` whose index has bit p clear.
template <class T>
static T* next_with_bit_clear(const T* keys, T* key, std::size_t p) {
  const auto offset =
      static_cast<std::size_t>(reinterpret_cast<const char*>(key + 1) - reinterpret_cast<const char*>(keys));
  return reinterpret_cast<T*>(reinterpret_cast<char*>(key + 1) + (offset & p * sizeof(T)));
}

// Knuth makes a pass for each distance q. With the loops swapped, every key meets the same partners in the same order,
// and one of each pair stays in a register. Keys near the end have fewer partners.
template <int kPartners, class T, class Order>
static void finish_merges(T* keys, T* key, std::size_t n, std::size_t p, const Order& order) {
  if (p << kPartners < n) {
    for (const T* end = keys + n - (p << kPartners); key < end; key = next_with_bit_clear(keys, key, p)) {
      T low = key[p];
#pragma GCC unroll 9
      for (int partner = kPartners; partner > 0; --partner) order(low, key[p << partner]);
      key[p] = low;
    }
  }
  if constexpr (kPartners > 1) finish_merges<kPartners - 1>(keys, key, n, p, order);
}

/// Sorts up to 1,024 keys, whose size is a power of two. `order(a, b)` leaves the smaller in a and the larger in b.
/// Which pairs it is given depends on n alone.
template <class T, class Order>
static void sort_by_network(T* keys, std::size_t n, const Order& order) {
  static_assert((sizeof(T) & (sizeof(T) - 1)) == 0);
  constexpr int kLevels = 9;
  for (std::size_t p = 1 << kLevels; p > 0; p /= 2) {
    if (p >= n) continue;
    for (T* key = keys; key < keys + n - p; key = next_with_bit_clear(keys, key, p)) order(key[0], key[p]);
    finish_merges<kLevels>(keys, keys, n, p, order);
  }
}

}  // namespace gpucrypt
