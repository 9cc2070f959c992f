#pragma once

#include <functional>
#include <span>

#include "kernels/cpu/limb_routines.hpp"
#include "primitives/modexp/operations.hpp"

namespace gpucrypt {

/// The arithmetic for RSA's steps on the host, which runs on its caller's thread. Items come in any order, and may
/// differ in size.
struct HostPowers {
  std::function<void(std::span<const PowerItem>)> fixed_window;
  std::function<void(std::span<PlanItem>)> run_plans;
  /// out = a * b / R mod m, for R = 2^(64 limbs). All three are secret, below m and in as many limbs, and may be one.
  std::function<void(std::span<Limb> out, LimbView a, LimbView b, const OddModulus& m)> product;
  /// For the steps between the powers.
  const LimbRoutines& routines;
};

}  // namespace gpucrypt
