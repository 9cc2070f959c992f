#include "primitives/modexp/cuda/tuner.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "engine/gpu_backend.hpp"
#include "gpucrypt/error.hpp"
#include "primitives/modexp/cuda/default_kernels.hpp"
#include "primitives/modexp/cuda/launcher.hpp"
#include "primitives/modexp/cuda/stopwatch.hpp"

namespace gpucrypt::cuda {

std::vector<Candidate> candidates_for(std::span<Device* const> devices, int limbs) {
  std::vector<PowerKernel> kernels = power_kernels_without_tiles(limbs);
  if (std::ranges::all_of(devices, [&](const Device* device) { return has_tensor_kernel(*device, limbs); })) {
    for (const PowerKernel& kernel : power_kernels_with_tiles(limbs)) kernels.push_back(kernel);
  }
  std::vector<Candidate> candidates;
  for (PowerKernel kernel : kernels) {
    std::size_t most_warps = std::numeric_limits<std::size_t>::max();
    for (const Device* device : devices)
      most_warps = std::min(most_warps, Launcher(*device, kernel, limbs).max_warps());
    // One warp more for each of a multiprocessor's four schedulers, and two more in large blocks.
    for (std::size_t warps = 4; warps <= most_warps; warps += warps < 16 ? 4 : 8) {
      kernel.max_warps = static_cast<int>(warps);
      if (!std::ranges::all_of(devices,
                               [&](const Device* device) { return Stopwatch::fits(*device, kernel, limbs); })) {
        break;
      }
      Candidate& candidate = candidates.emplace_back(Candidate{kernel, std::numeric_limits<std::size_t>::max()});
      for (const Device* device : devices) {
        candidate.wave = std::min(candidate.wave, Launcher(*device, kernel, limbs).wave());
      }
    }
  }
  return candidates;
}

void Tuner::measure(int limbs) {
  const std::scoped_lock lock(measuring_);
  if (timings(limbs) != nullptr) return;
  for (Device* device : devices_) device->review_memory();
  std::vector<Candidate> candidates = candidates_for(devices_, limbs);
  if (candidates.empty() || uses_tiles(candidates.front().kernel)) {
    throw Error(ErrorCode::device_failure, "device_memory_limit leaves no room to time the kernels");
  }
  for (Device* device : devices_) {
    // Loading can take longer than all the timings, and must neither count among them nor hold up other callers.
    for (const Candidate& candidate : candidates) device->load(candidate.kernel);
    Stopwatch stopwatch(*device);
    if (!stopwatch.keeps_time()) throw Error(ErrorCode::device_failure, "the device's clock does not keep time");
    time_candidates(
        candidates, [&](const PowerKernel& kernel, int bits) { return stopwatch.time_wave(kernel, limbs, bits); },
        steady_seconds);
  }
  adopt(limbs, {std::move(candidates), devices_.size()});
}

void Tuner::adopt(int limbs, const Timings& timings) {
  const std::scoped_lock lock(mutex_);
  timings_.try_emplace(limbs, timings);
}

const Timings* Tuner::timings(int limbs) const {
  const std::scoped_lock lock(mutex_);
  const auto found = timings_.find(limbs);
  return found != timings_.end() ? &found->second : nullptr;
}

PowerKernel Tuner::choose(int limbs, std::size_t tasks, bool shared_modulus) const {
  if (const Timings* known = timings(limbs)) return known->best(tasks, shared_modulus).kernel;
  const auto gains = [&](const Device* device) {
    try {
      return tensor_kernel_gains(*device, limbs, tasks);
    } catch (const Error&) {
      return true;  // a device that cannot answer leaves the choice to the others, and the job reports it
    }
  };
  if (shared_modulus && std::ranges::all_of(devices_, gains)) return tensor_power_kernel(limbs);
  return choose_power_kernel(devices_.front()->info(), limbs, tasks);
}

std::vector<KernelChoice> Tuner::describe(int limbs) const {
  const auto identity = [](const PowerKernel& kernel) { return std::tuple(kernel.entry, kernel.max_warps); };
  std::vector<KernelChoice> choices;
  for (const bool shared : {false, true}) {
    PowerKernel listed;
    for (std::size_t tasks = shared ? kBusyRun : 1; tasks <= kLargestSlice; tasks *= 2) {
      const PowerKernel kernel = choose(limbs, tasks, shared);
      if (identity(kernel) == identity(listed) || (shared && listed.entry == nullptr && !uses_tiles(kernel))) continue;
      const Launcher launcher(*devices_.front(), kernel, limbs);
      choices.push_back({.from_items = tasks,
                         .shared_modulus = shared,
                         .kernel = kernel.name,
                         .threads_per_item = limbs / kernel.lane_limbs,
                         .threads_per_block = static_cast<int>(launcher.max_warps()) * kWarpSize,
                         .items_per_launch = launcher.wave()});
      listed = kernel;
    }
  }
  return choices;
}

}  // namespace gpucrypt::cuda
