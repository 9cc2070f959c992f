#include "engine/slices.hpp"

#include <algorithm>
#include <atomic>

namespace gpucrypt {
namespace {

// A call this small is under one wave of any large card, so a GPU need not be asked.
constexpr std::size_t kMostItemsInOneSlice = 512;
constexpr std::size_t kSlicesAtOnce = 2;
// While they run, the host has time to turn the other slice around.
constexpr std::size_t kWavesThatCoverTheHost = 2;

// Nothing hides the host's work before the first slice and after the last, so those are short. Those between are long
// where the work gains from that.
std::size_t waves_in_slice(std::size_t wave, std::size_t done, const Workload& whole, bool overlapped) {
  const std::size_t most = std::max(kLargestSlice / wave, kWavesThatCoverTheHost);
  if (!overlapped) return most;
  const std::size_t to_nearer_end = std::min(done, (whole.items - done) / 2) / wave;
  return std::clamp<std::size_t>(to_nearer_end, 1, whole.gains_from_long_slices ? most : kWavesThatCoverTheHost);
}

}  // namespace

void for_each_slice(EngineCore& engine, const Workload& whole,
                    const std::function<void(std::size_t first, std::size_t count)>& run) {
  const GpuBackend* gpu = whole.items > kMostItemsInOneSlice ? engine.gpu_for(whole) : nullptr;
  const bool overlapped = gpu != nullptr && engine.pool().threads() > 1;
  const auto length_at = [&](std::size_t first) {
    if (gpu == nullptr) return kLargestSlice;
    // Each time anew, since self-tuning may change it.
    const std::size_t wave = std::max(whole.load.wave(*gpu), kMostItemsInOneSlice);
    return wave * waves_in_slice(wave, first, whole, overlapped);
  };

  std::atomic<std::size_t> next = 0;
  const auto take_slices = [&](std::size_t /*thread*/) {
    try {
      for (std::size_t first = next; first < whole.items; first = next) {
        const std::size_t count = std::min(length_at(first), whole.items - first);
        if (next.compare_exchange_strong(first, first + count)) run(first, count);
      }
    } catch (...) {
      next = whole.items;
      throw;
    }
  };
  engine.pool().for_each(overlapped && length_at(0) < whole.items ? kSlicesAtOnce : 1, 1, take_slices);
}

}  // namespace gpucrypt
