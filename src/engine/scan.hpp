// Quick passes over a slice's items. Each takes nanoseconds an item, but on one thread they would add up to more than
// several GPUs leave.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

#include "base/thread_pool.hpp"

namespace gpucrypt {

/// Enough items of such a pass to be worth a thread's while.
inline constexpr std::size_t kScanGrain = 4096;

/// Whether test(index) is true for any index below `count`.
template <class Test>
bool holds_for_any(ThreadPool& pool, std::size_t count, const Test& test) {
  std::atomic<bool> found = false;
  const auto search = [&](std::size_t begin, std::size_t end) {
    if (found) return;
    while (begin < end && !test(begin)) ++begin;
    if (begin < end) found = true;
  };
  pool.for_pieces(count, kScanGrain, std::cref(search));
  return found;
}

}  // namespace gpucrypt
