#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpucrypt/plan.hpp"
#include "plan/step.hpp"

namespace gpucrypt {

/// A straight-line program that raises a base to one exponent. It shows that exponent, which must be public.
struct Plan {
  std::vector<Step> steps;
  std::size_t slots = 2;
  Slot result = kOneSlot;

  [[nodiscard]] std::size_t count(Operation operation) const;
  /// Whether the 1 that kOneSlot starts with is ever used.
  [[nodiscard]] bool reads_one() const;
};

/// Whether the two do the same steps.
bool same_plan(const Plan& a, const Plan& b);

/// A plan as a method writes it and the API shows it: each value has a name of its own, and no slot yet.
using Draft = modexp::Plan;

/// Keeps every step, and reuses a slot as soon as its value has been read for the last time. Throws if that takes more
/// than Draft::kMaxSlots.
Plan assign_slots(const Draft& draft);

/// Throws if `steps` is more than Draft::kMaxSteps.
void require_within_step_limit(std::size_t steps);

}  // namespace gpucrypt
