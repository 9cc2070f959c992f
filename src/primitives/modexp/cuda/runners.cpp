#include "primitives/modexp/cuda/runners.hpp"

#include <algorithm>
#include <vector>

#include "primitives/modexp/cuda/modexp_job.hpp"
#include "primitives/modexp/cuda/records.hpp"

namespace gpucrypt::cuda {
namespace {

template <class Arguments>
std::size_t wave_of(const DeviceSet& devices, const ModularKernel<Arguments>& kernel, int limbs) {
  return devices.sum_over_working([&](const Device& device) { return Launcher(device, kernel, limbs).wave(); });
}

template <class KernelJob, class Items, class Arguments, class... More>
void run_tested(DeviceSet& devices, const Items& items, const ModularKernel<Arguments>& kernel, int limbs,
                More... more) {
  const auto test = [&](Device& device, ThreadPool& pool) { require_self_test(kernel, limbs, device, pool); };
  Tested<KernelJob, decltype(test)> job(test, items, kernel, limbs, more...);
  devices.run(job);
}

class FixedWindowRunner final : public GpuRunner<FixedWindow> {
 public:
  explicit FixedWindowRunner(CudaBackend& backend)
      : devices_(backend.devices()), kernels_(backend.shared<PowerKernels>()) {}

  void run(const Shape& shape, std::span<PowerItem> items) override {
    const int limbs = kernel_limbs(shape.modulus_bytes);
    kernels_.sort_to_kernels(std::span<const PowerItem>(items), limbs, 1,
                             [&](const Selection<const PowerItem>& selection, const PowerKernel& kernel) {
                               run_tested<PowerJob>(devices_, selection, kernel, limbs);
                             });
  }

  [[nodiscard]] std::size_t wave(const Shape& shape, std::size_t items) const override {
    return kernels_.wave(shape, items);
  }

  // Every kernel and size of block is timed by the devices' own clocks, and the shortest call gives the rest.
  CostCurve measure(const Shape& shape, const Clock& clock) override {
    const int limbs = kernel_limbs(shape.modulus_bytes);
    kernels_.tuner().measure(limbs);
    const double call = time_call({.modulus_bytes = shape.modulus_bytes, .exponent_bits = 8}, 1, clock);
    return [call, &timings = *kernels_.tuner().timings(limbs)](const Shape& any, std::size_t items) {
      const Candidate& best = timings.best(items, any.shared_modulus && items >= kBusyRun);
      return call + timings.seconds_per_bit(best, items) * static_cast<double>(any.exponent_bits);
    };
  }

  [[nodiscard]] std::vector<KernelChoice> kernel_choices(const Shape& shape) const override {
    return kernels_.tuner().describe(kernel_limbs(shape.modulus_bytes));
  }

 private:
  DeviceSet& devices_;
  PowerKernels& kernels_;
};

class PlanRunner final : public GpuRunner<PlannedPower> {
 public:
  explicit PlanRunner(CudaBackend& backend)
      : devices_(backend.devices()), block_threads_(backend.options().plan_block_threads) {}

  void run(const Shape& shape, std::span<PlanItem> items) override {
    const int limbs = kernel_limbs(shape.modulus_bytes);
    const std::size_t block_threads = limbs <= kLargestThreadLimbs ? block_threads_ : 0;
    const PlanKernel kernel =
        block_threads != 0 ? thread_plan_kernel(limbs) : choose_plan_kernel(typical(devices_), limbs, items.size());
    run_tested<PlanJob>(devices_, items, kernel, limbs, block_threads);
  }

  [[nodiscard]] std::size_t wave(const Shape& shape, std::size_t items) const override {
    if (block_threads_ != 0) return std::min(items, kLargestSlice);  // the paper's one launch
    const int limbs = kernel_limbs(shape.modulus_bytes);
    return wave_of(devices_, choose_plan_kernel(typical(devices_), limbs, items), limbs);
  }

 private:
  DeviceSet& devices_;
  std::size_t block_threads_;
};

}  // namespace

std::size_t PowerKernels::wave(const PowerShape& shape, std::size_t powers) const {
  const int limbs = kernel_limbs(shape.modulus_bytes);
  return wave_of(devices_, tuner_.choose(limbs, powers, shape.shared_modulus), limbs);
}

std::shared_ptr<GpuRunner<FixedWindow>> fixed_window_runner(CudaBackend& backend) {
  return std::make_shared<FixedWindowRunner>(backend);
}

std::shared_ptr<GpuRunner<PlannedPower>> plan_runner(CudaBackend& backend) {
  return std::make_shared<PlanRunner>(backend);
}

}  // namespace gpucrypt::cuda
