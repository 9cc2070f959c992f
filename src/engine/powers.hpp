// What schemes call to have powers computed. Each function takes items of any sizes in any order, reorders them into
// groups, and gives each group to the back end that suits it.
#pragma once

#include <span>

#include "primitives/modexp/operations.hpp"
#include "engine/engine_core.hpp"

namespace gpucrypt {

/// Bases, exponents and moduli are secret.
void run_fixed_window(EngineCore& engine, std::span<PowerItem> items, Attempt attempt = Attempt::first);

/// Bases may be secret where the plan does not invert.
void run_plans(EngineCore& engine, std::span<PlanItem> items, Attempt attempt = Attempt::first);

/// Inputs and keys are secret. An item whose result fails its check is counted and tried once more, and is `faulty`
/// if it fails again. Returns whether none is.
bool run_crt(EngineCore& engine, std::span<CrtItem> items);

/// For at least one item. With `shared`, all have this very key.
Workload crt_workload(std::size_t items, const CrtKey& key, bool shared);
Workload plan_workload(std::size_t items, std::size_t modulus_bytes, std::size_t steps);

}  // namespace gpucrypt
