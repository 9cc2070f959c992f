// Powers side by side in a kernel's lanes. Each call takes from 1 to kernel.lanes * kernel.max_groups items.
#pragma once

#include <span>

#include "kernels/cpu/lane_kernel.hpp"
#include "primitives/modexp/operations.hpp"

namespace gpucrypt {

/// Bases, exponents and moduli are secret. Every item takes as long as the longest.
void lane_fixed_window(const LaneKernel& kernel, std::span<const PowerItem> items);

/// The items have equal plans. Their bases may be secret if that does not invert.
void lane_run_plan(const LaneKernel& kernel, std::span<PlanItem> items);

}  // namespace gpucrypt
