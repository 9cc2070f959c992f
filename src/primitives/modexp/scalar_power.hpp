// One power at a time. This is the reference back end, the CPU's portable path, and its way with a lone item.
#pragma once

#include <span>

#include "kernels/cpu/limb_routines.hpp"
#include "primitives/modexp/operations.hpp"

namespace gpucrypt {

/// Base, exponent and modulus are secret.
void scalar_fixed_window(const PowerItem& item, const LimbRoutines& routines = kGmpRoutines);

/// The base may be secret if the plan does not invert.
void scalar_run_plan(PlanItem& item, const LimbRoutines& routines = kGmpRoutines);

/// x = 1/x mod m, in variable time. Returns false, and leaves x, if there is no inverse.
bool invert_public(std::span<Limb> x, const OddModulus& modulus);

}  // namespace gpucrypt
