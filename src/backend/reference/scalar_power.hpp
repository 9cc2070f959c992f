// One power, on GMP's limb routines. These are the reference back end and the CPU's portable path.
#pragma once

#include <span>

#include "backend/items.hpp"

namespace gpucrypt {

/// Base, exponent and modulus are secret.
void scalar_fixed_window(const PowerItem& item);

/// The base may be secret if the plan does not invert.
void scalar_run_plan(PlanItem& item);

/// x = 1/x mod m, in variable time. Returns false, and leaves x, if there is no inverse.
bool invert_public(std::span<Limb> x, const OddModulus& modulus);

}  // namespace gpucrypt
