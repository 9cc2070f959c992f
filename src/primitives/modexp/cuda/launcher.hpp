#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "backend/cuda/job.hpp"
#include "base/limbs.hpp"
#include "gpucrypt/error.hpp"
#include "kernels/cuda/modular.hpp"
#include "primitives/modexp/cuda/selection.hpp"

namespace gpucrypt::cuda {

/// How a kernel for modular arithmetic is launched on one device, for numbers of one size. This needs no CUDA call:
/// launch bounds make the registers fit, and the kernels have no static shared memory.
class Launcher {
 public:
  template <class Arguments>
  Launcher(const Device& device, const ModularKernel<Arguments>& kernel, int limbs)
      : multiprocessors_(static_cast<std::size_t>(device.info().multiprocessors)),
        limb_products_(static_cast<std::size_t>(limbs * kernel.lane_limbs)),
        tasks_per_warp_(static_cast<std::size_t>(kWarpSize * kernel.lane_limbs / limbs)),
        shared_per_block_(kernel.shared_per_block),
        shared_per_warp_(kernel.shared_per_warp),
        scratch_per_warp_(kernel.scratch_per_warp) {
    const std::size_t shared_bytes = device.info().shared_bytes_per_block;
    const std::size_t room = shared_bytes - std::min(shared_bytes, shared_per_block_);
    max_warps_ =
        std::min(static_cast<std::size_t>(kernel.max_warps), room / std::max<std::size_t>(shared_per_warp_, 1));
    // A multiprocessor has four schedulers, and a block ends with the busiest.
    if (max_warps_ > 4) max_warps_ -= max_warps_ % 4;
  }

  /// The most warps that the device lets a block have.
  [[nodiscard]] std::size_t max_warps() const { return max_warps_; }
  /// The tasks that fill the device once.
  [[nodiscard]] std::size_t wave() const { return multiprocessors_ * max_warps_ * tasks_per_warp_; }

  /// Blocks are as small as still leaves one to a multiprocessor, so that a small batch spreads over the device.
  [[nodiscard]] LaunchShape shape(std::size_t tasks) const {
    const std::size_t warps = ceil_div(tasks, tasks_per_warp_);
    const std::size_t block = std::max<std::size_t>(std::min(ceil_div(warps, multiprocessors_), max_warps_), 1);
    return in_blocks(warps, block);
  }

  /// For a tensor kernel, whose blocks each take one tile of one owner's items, and `copies` tiles of every item: where
  /// the piece ends that starts at `begin` and gives each multiprocessor one block.
  template <class Item>
  [[nodiscard]] std::size_t end_of_tiled_wave(const Selection<Item>& items, std::size_t begin,
                                              std::size_t copies) const {
    const std::size_t tile = max_warps_ * kWarpSize;
    std::size_t tiles = std::max<std::size_t>(multiprocessors_ / copies, 1);
    while (tiles > 0 && begin < items.size()) {
      const std::size_t end = items.end_of_run({begin, std::min(begin + tiles * tile, items.size())});
      tiles -= ceil_div(end - begin, tile);
      begin = end;
    }
    return begin + tiles * tile;
  }

  /// Its shape. Each owner's last tile may be short, so blocks grow until the tiles fit one wave.
  template <class Item>
  [[nodiscard]] LaunchShape tiled_shape(const Selection<Item>& items, Range range, std::size_t copies) const {
    for (auto warps = static_cast<std::size_t>(shape(copies * range.size()).threads / kWarpSize);; ++warps) {
      std::size_t tiles = 0;
      items.for_each_run(range, [&](Range run) { tiles += copies * ceil_div(run.size(), warps * kWarpSize); });
      if (tiles <= multiprocessors_ || warps >= max_warps_) return in_blocks(tiles * warps, warps);
    }
  }

  /// For any kernel: how many items, with `copies` tasks each, fill the device once from `begin` on.
  template <class Item>
  [[nodiscard]] std::size_t piece_size(const Selection<Item>& items, std::size_t begin, std::size_t copies) const {
    return shared_per_block_ != 0 ? end_of_tiled_wave(items, begin, copies) - begin : wave() / copies;
  }
  /// And the shape for a piece of them.
  template <class Item>
  [[nodiscard]] LaunchShape shape(const Selection<Item>& items, Range range, std::size_t copies) const {
    return shared_per_block_ != 0 ? tiled_shape(items, range, copies) : shape(copies * range.size());
  }

  /// The most time that a sound card needs for so many multiplications of each task. One of 32 limbs by one thread
  /// takes 15 microseconds on a full H100, and this allows four times that.
  [[nodiscard]] double longest_seconds(std::size_t tasks, std::size_t multiplications) const {
    constexpr double kSecondsPerLimbProduct = 60e-6 / (32 * 32);
    const std::size_t waves = ceil_div(tasks, std::max<std::size_t>(wave(), 1));
    return kSecondsPerLimbProduct * static_cast<double>(waves * multiplications * limb_products_);
  }

  /// Throws if a block cannot have that many threads.
  [[nodiscard]] LaunchShape shape_with_blocks_of(std::size_t threads, std::size_t tasks) const {
    if (threads % kWarpSize != 0 || threads > max_warps_ * kWarpSize) {
      throw Error(ErrorCode::invalid_argument, "plan_block_threads must be a multiple of 32, and here at most " +
                                                   std::to_string(max_warps_ * kWarpSize));
    }
    return in_blocks(ceil_div(tasks, tasks_per_warp_), threads / kWarpSize);
  }

  [[nodiscard]] std::size_t scratch_bytes(const LaunchShape& shape) const {
    return static_cast<std::size_t>(shape.blocks) * static_cast<std::size_t>(shape.threads / kWarpSize) *
           scratch_per_warp_;
  }

 private:
  [[nodiscard]] LaunchShape in_blocks(std::size_t warps, std::size_t warps_per_block) const {
    return {.blocks = static_cast<int>(ceil_div(warps, warps_per_block)),
            .threads = static_cast<int>(warps_per_block) * kWarpSize,
            .dynamic_shared_bytes = shared_per_block_ + warps_per_block * shared_per_warp_};
  }

  std::size_t multiprocessors_;
  std::size_t limb_products_;  // of one thread, in one multiplication
  std::size_t tasks_per_warp_;
  std::size_t shared_per_block_;
  std::size_t shared_per_warp_;
  std::size_t scratch_per_warp_;
  std::size_t max_warps_ = 0;
};

inline bool uses_tiles(const PowerKernel& kernel) { return kernel.shared_per_block != 0; }

/// A squaring for each bit, and a multiplication and a scan of the table for each window.
constexpr std::size_t most_multiplications(std::size_t exponent_bytes) { return 2 * 8 * exponent_bytes; }

/// Cuts tasks that share a record into even tiles, each at most a block of `shape`, and calls emit(tile).
template <class Emit>
void cut_into_tiles(Range tasks, u64 record, const LaunchShape& shape, const Emit& emit) {
  const std::size_t tiles = ceil_div(tasks.size(), static_cast<std::size_t>(shape.threads));
  const std::size_t length = round_up(ceil_div(tasks.size(), tiles), kWarpSize);
  for (std::size_t first = tasks.begin; first < tasks.end; first += length) {
    emit(Tile{record, static_cast<int>(first), static_cast<int>(std::min(length, tasks.end - first))});
  }
}

/// Items that a host thread packs or unpacks at a time: about 50 microseconds' work.
inline constexpr std::size_t kHostGrain = 512;

}  // namespace gpucrypt::cuda
