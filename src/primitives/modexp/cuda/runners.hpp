// Powers on the GPU: each call chooses its kernels, and runs a job on devices where those pass their self-test.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "backend/cuda/cuda_backend.hpp"
#include "base/spares.hpp"
#include "primitives/modexp/cuda/default_kernels.hpp"
#include "primitives/modexp/cuda/launcher.hpp"
#include "primitives/modexp/cuda/self_tests.hpp"
#include "primitives/modexp/cuda/tuner.hpp"
#include "primitives/modexp/operations.hpp"

namespace gpucrypt::cuda {

std::shared_ptr<GpuRunner<FixedWindow>> fixed_window_runner(CudaBackend& backend);
std::shared_ptr<GpuRunner<PlannedPower>> plan_runner(CudaBackend& backend);

/// The choice of kernel for fixed-window powers, which all runners that raise to such powers share.
class PowerKernels {
 public:
  explicit PowerKernels(DeviceSet& devices) : devices_(devices), tuner_(devices.devices()) {}

  Tuner& tuner() { return tuner_; }
  /// How many powers of a batch this large fill all working devices once.
  [[nodiscard]] std::size_t wave(const PowerShape& shape, std::size_t powers) const;

  /// Calls run(selection, kernel) for the items with busy moduli, if the tensor kernel gains on them, and for the rest.
  template <class Item, class Run>
  void sort_to_kernels(std::span<Item> items, int limbs, std::size_t powers_per_item, const Run& run);

 private:
  DeviceSet& devices_;
  Tuner tuner_;
  Spares<std::vector<std::size_t>> spare_positions_;
};

/// A job's kernels are the same on all devices, and those for plans are chosen for the first.
inline const DeviceInfo& typical(const DeviceSet& devices) { return devices.devices().front()->info(); }

template <class Item, class Run>
void PowerKernels::sort_to_kernels(std::span<Item> items, int limbs, std::size_t powers_per_item, const Run& run) {
  const auto run_plainly = [&](Selection<Item> selection) {
    run(selection, tuner_.choose(limbs, powers_per_item * selection.size(), /*shared_modulus=*/false));
  };
  const Selection<Item> all(items);
  std::size_t busy = 0;
  all.for_each_run(all.all(), [&](Range shared) { busy += shared.size() >= kBusyRun ? shared.size() : 0; });
  if (busy == 0) return run_plainly(all);
  const PowerKernel tensor = tuner_.choose(limbs, powers_per_item * busy, /*shared_modulus=*/true);
  const auto works_on = [&](Device* device) {
    try {
      return devices_.is_given_up(*device) || passes_self_test(tensor, limbs, *device, devices_.pool());
    } catch (const Error&) {
      return true;  // the job repeats the test before it uses this device, and moves to another if that fails
    }
  };
  if (!uses_tiles(tensor) || !std::ranges::all_of(devices_.devices(), works_on)) return run_plainly(all);
  if (busy == items.size()) return run(all, tensor);

  const auto spare = spare_positions_.borrow();
  spare->resize(items.size());
  const std::span positions(*spare);
  std::size_t next_busy = 0;
  std::size_t next_other = busy;
  all.for_each_run(all.all(), [&](Range shared) {
    std::size_t& next = shared.size() >= kBusyRun ? next_busy : next_other;
    for (std::size_t i = shared.begin; i < shared.end; ++i) positions[next++] = i;
  });
  run(Selection<Item>(items, positions.first(busy)), tensor);
  run_plainly({items, positions.subspan(busy)});
}

}  // namespace gpucrypt::cuda
