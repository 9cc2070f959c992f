#include "plan/plan.hpp"

#include <algorithm>
#include <string>
#include <tuple>

#include "gpucrypt/error.hpp"

namespace gpucrypt {

std::size_t Plan::count(Operation operation) const {
  return static_cast<std::size_t>(std::ranges::count(steps, operation, &Step::operation));
}

bool Plan::reads_one() const {
  for (const Step& step : steps) {
    if (step.left == kOneSlot || step.right == kOneSlot) return true;
    if (step.target == kOneSlot) return false;
  }
  return result == kOneSlot;
}

bool same_plan(const Plan& a, const Plan& b) {
  const auto fields = [](const Step& step) { return std::tie(step.operation, step.target, step.left, step.right); };
  return &a == &b || (a.result == b.result && std::ranges::equal(a.steps, b.steps, {}, fields, fields));
}

Plan assign_slots(const Draft& draft) {
  static_assert(static_cast<Operation>(Draft::Operation::square) == Operation::square &&
                static_cast<Operation>(Draft::Operation::multiply) == Operation::multiply &&
                static_cast<Operation>(Draft::Operation::invert) == Operation::invert);
  std::vector<std::uint32_t> reads_left(Draft::kFirstComputed + draft.steps().size());
  for (const Draft::Step& step : draft.steps()) {
    ++reads_left[step.left];
    ++reads_left[step.right];
  }
  ++reads_left[draft.result()];

  Plan plan;
  plan.steps.reserve(draft.steps().size());
  std::vector<Slot> slot_of = {kBaseSlot, kOneSlot};
  std::vector<Slot> free_slots;
  const auto free_if_unread = [&](std::size_t value) {
    if (reads_left[value] == 0) free_slots.push_back(slot_of[value]);
  };
  free_if_unread(Draft::kBase);
  free_if_unread(Draft::kOne);
  for (const Draft::Step& step : draft.steps()) {
    for (const Draft::Value operand : {step.right, step.left}) {
      --reads_left[operand];
      free_if_unread(operand);
    }
    if (free_slots.empty()) {
      if (plan.slots == Draft::kMaxSlots) {
        throw Error(ErrorCode::invalid_argument,
                    "the plan would keep more than " + std::to_string(Draft::kMaxSlots) + " values at once");
      }
      free_slots.push_back(static_cast<Slot>(plan.slots++));
    }
    slot_of.push_back(free_slots.back());
    free_slots.pop_back();
    plan.steps.push_back(
        {static_cast<Operation>(step.operation), slot_of.back(), slot_of[step.left], slot_of[step.right]});
    free_if_unread(slot_of.size() - 1);
  }
  plan.result = slot_of[draft.result()];
  return plan;
}

void require_within_step_limit(std::size_t steps) {
  if (steps <= Draft::kMaxSteps) return;
  throw Error(ErrorCode::invalid_argument,
              "the plan would take more than " + std::to_string(Draft::kMaxSteps) + " steps");
}

}  // namespace gpucrypt
