#pragma once

#include <functional>
#include <span>

#include "backend/items.hpp"
#include "kernels/cpu/limb_routines.hpp"

namespace gpucrypt {

/// Computes powers for crt_on_host(), whose items come in any order and may differ in size.
struct HostPowers {
  std::function<void(std::span<const PowerItem>)> fixed_window;
  std::function<void(std::span<PlanItem>)> run_plans;
  /// For the steps between them.
  const LimbRoutines& routines;
};

/// ArithmeticBackend::crt for back ends whose memory is the host's: `powers` computes the two halves and the check,
/// and the steps between them run here. Inputs and keys are secret.
void crt_on_host(const HostPowers& powers, std::span<CrtItem> items);

}  // namespace gpucrypt
