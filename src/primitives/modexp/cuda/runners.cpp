// ArithmeticBackend on the GPU: each call chooses its kernels, and runs a job on devices where those are proven.
#include <algorithm>
#include <vector>

#include "primitives/rsa/cuda/crt_job.hpp"
#include "backend/cuda/cuda_backend.hpp"
#include "primitives/modexp/cuda/default_kernels.hpp"
#include "primitives/modexp/cuda/self_tests.hpp"
#include "primitives/modexp/cuda/launcher.hpp"
#include "primitives/modexp/cuda/modexp_job.hpp"
#include "backend/reference/reference_backend.hpp"

namespace gpucrypt::cuda {
namespace {

template <class Base, class Kernels, class Size>
class Proven final : public Base {
 public:
  template <class... Arguments>
  Proven(const Kernels& kernels, const Size& size, const Arguments&... arguments)
      : Base(arguments...), kernels_(kernels), size_(size) {}

  void prepare(Device& device, ThreadPool& pool) override {
    prove(kernels_, size_, device, pool);
    Base::prepare(device, pool);
  }

 private:
  Kernels kernels_;
  Size size_;
};

// A job's kernels are the same on all devices, and those for plans are chosen for the first.
const DeviceInfo& typical(const DeviceSet& devices) { return devices.devices().front()->info(); }

// A key whose numbers do not agree fails on any hardware, and must not count against a device.
bool is_right_on_the_host(CrtItem item) {
  SecretBytes result(item.output().size());
  item.result = result.data();
  ReferenceBackend().crt({&item, 1});
  return !item.faulty;
}

}  // namespace

// Calls run(selection, kernel) for the items with busy moduli, if the tensor kernel gains on them, and for the rest.
template <class Item, class Run>
void CudaBackend::sort_to_kernels(std::span<Item> items, int limbs, std::size_t powers_per_item, const Run& run) {
  const auto run_plainly = [&](Selection<Item> selection) {
    run(selection, tuner_.choose(limbs, powers_per_item * selection.size(), /*shared_modulus=*/false));
  };
  const Selection all(items);
  std::size_t busy = 0;
  all.for_each_run(all.all(), [&](Range shared) { busy += shared.size() >= kBusyRun ? shared.size() : 0; });
  if (busy == 0) return run_plainly(all);
  const PowerKernel tensor = tuner_.choose(limbs, powers_per_item * busy, /*shared_modulus=*/true);
  const auto works_on = [&](Device* device) {
    try {
      return devices_.is_given_up(*device) || is_proven(tensor, limbs, *device, devices_.pool());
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
  run(Selection(items, positions.first(busy)), tensor);
  run_plainly({items, positions.subspan(busy)});
}

void CudaBackend::fixed_window(std::span<const PowerItem> items) {
  const int limbs = kernel_limbs(items.front().modulus->bytes());
  sort_to_kernels(items, limbs, 1,
                  [&](Selection<const PowerItem> selection, const PowerKernel& kernel) {
                    Proven<PowerJob, PowerKernel, int> job(kernel, limbs, selection, kernel, limbs);
                    devices_.run(job);
                  });
}

void CudaBackend::run_plans(std::span<PlanItem> items) {
  const int limbs = kernel_limbs(items.front().modulus->bytes());
  const std::size_t block_threads = limbs <= kLargestThreadLimbs ? plan_block_threads_ : 0;
  const PlanKernel kernel =
      block_threads != 0 ? thread_plan_kernel(limbs) : choose_plan_kernel(typical(devices_), limbs, items.size());
  Proven<PlanJob, PlanKernel, int> job(kernel, limbs, Selection(items), kernel, limbs, block_threads);
  devices_.run(job);
}

void CudaBackend::crt(std::span<CrtItem> items) {
  const KeyLayout layout(*items.front().key);
  sort_to_kernels(
      items, layout.prime_limbs, 2, [&](Selection<CrtItem> selection, const PowerKernel& kernel) {
        const CrtKernels kernels{kernel, choose_team_plan_kernel(typical(devices_), layout.limbs, selection.size())};
        Proven<CrtJob, CrtKernels, KeyLayout> job(kernels, layout, selection, kernels);
        devices_.run(job);
        for (const auto& [device, item] : job.faults()) {
          if (is_right_on_the_host(*item)) devices_.count_wrong_result(*device);
        }
      });
}

std::size_t CudaBackend::wave(const PowerLoad& powers) const {
  if (powers.by_plan && plan_block_threads_ != 0) return std::min(powers.count, kLargestSlice);  // the paper's one launch
  const int limbs = kernel_limbs(powers.modulus_bytes);
  const auto wave_of = [&](const auto& kernel) {
    std::size_t tasks = 0;
    for (const Device* device : devices_.devices()) {
      tasks += devices_.is_given_up(*device) ? 0 : Launcher(*device, kernel, limbs).wave();
    }
    return tasks;
  };
  return powers.by_plan ? wave_of(choose_plan_kernel(typical(devices_), limbs, powers.count))
                        : wave_of(tuner_.choose(limbs, powers.count, powers.shared_modulus));
}

void CudaBackend::time_kernels(std::size_t modulus_bytes) { tuner_.measure(kernel_limbs(modulus_bytes)); }

double CudaBackend::expected_seconds(const PowerLoad& powers) const {
  const Timings& timings = *tuner_.timings(kernel_limbs(powers.modulus_bytes));
  const Candidate& best = timings.best(powers.count, powers.shared_modulus && powers.count >= kBusyRun);
  return timings.seconds_per_bit(best, powers.count) * static_cast<double>(powers.exponent_bits);
}

std::vector<KernelChoice> CudaBackend::kernel_choices(std::size_t modulus_bytes) const {
  return tuner_.describe(kernel_limbs(modulus_bytes));
}

}  // namespace gpucrypt::cuda
