#include "primitives/modexp/cuda/self_tests.hpp"

#include "primitives/modexp/cuda/modexp_job.hpp"
#include "primitives/modexp/cuda/records.hpp"

namespace gpucrypt::cuda {
namespace {

// A warp's worth of items.
template <class Op, class KernelJob, class Arguments>
bool matches_reference(const typename Op::Shape& shape, const ModularKernel<Arguments>& kernel, int limbs,
                       Device& device, ThreadPool& pool) {
  const auto count = static_cast<std::size_t>(kWarpSize * kernel.lane_limbs / limbs);
  return gpucrypt::passes_self_test<Op>(shape, count, [&](const auto& /*shape*/, std::span<typename Op::Item> items) {
    KernelJob job(items, kernel, limbs);
    run_job(job, device, pool);
  });
}

}  // namespace

bool passes_self_test(const PowerKernel& kernel, int limbs, Device& device, ThreadPool& pool) {
  const PowerShape shape{.modulus_bytes = bytes_of(limbs), .exponent_bits = 16, .shared_modulus = true};
  const auto test = [&] { return matches_reference<FixedWindow, PowerJob>(shape, kernel, limbs, device, pool); };
  return device.passes(kernel, test, limbs);
}

void require_self_test(const PowerKernel& kernel, int limbs, Device& device, ThreadPool& pool) {
  if (!passes_self_test(kernel, limbs, device, pool)) device.reject(kernel.name);
}

void require_self_test(const PlanKernel& kernel, int limbs, Device& device, ThreadPool& pool) {
  const PlanShape shape{.modulus_bytes = bytes_of(limbs), .steps = 1};
  const auto test = [&] { return matches_reference<PlannedPower, PlanJob>(shape, kernel, limbs, device, pool); };
  device.require(kernel, test, limbs);
}

}  // namespace gpucrypt::cuda
