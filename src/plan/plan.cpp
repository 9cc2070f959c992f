#include "plan/plan.hpp"

#include <algorithm>
#include <limits>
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

PlanBuilder::Value PlanBuilder::square(Value x) { return x == kOne ? kOne : append({Operation::square, x, x}); }

PlanBuilder::Value PlanBuilder::multiply(Value x, Value y) {
  if (x == kOne) return y;
  if (y == kOne) return x;
  return append({Operation::multiply, x, y});
}

PlanBuilder::Value PlanBuilder::invert(Value x) { return append({Operation::invert, x, x}); }

PlanBuilder::Value PlanBuilder::append(Node node) {
  nodes_.push_back(node);
  return static_cast<Value>(kFirstComputed + nodes_.size() - 1);
}

Plan PlanBuilder::finish(Value result) const {
  std::vector<std::size_t> reads_left(kFirstComputed + nodes_.size());
  for (const Node& node : nodes_) {
    ++reads_left[node.left];
    ++reads_left[node.right];
  }
  ++reads_left[result];

  Plan plan;
  plan.steps.reserve(nodes_.size());
  std::vector<Slot> slot_of = {kBaseSlot, kOneSlot};
  std::vector<Slot> free_slots;
  const auto free_if_unread = [&](std::size_t value) {
    if (reads_left[value] == 0) free_slots.push_back(slot_of[value]);
  };
  free_if_unread(kBase);
  free_if_unread(kOne);
  for (const Node& node : nodes_) {
    for (const Value operand : {node.right, node.left}) {
      --reads_left[operand];
      free_if_unread(operand);
    }
    if (free_slots.empty()) {
      if (plan.slots > std::numeric_limits<Slot>::max()) {
        throw Error(ErrorCode::invalid_argument, "the plan keeps more than 65,536 values at once");
      }
      free_slots.push_back(static_cast<Slot>(plan.slots++));
    }
    slot_of.push_back(free_slots.back());
    free_slots.pop_back();
    plan.steps.push_back({node.operation, slot_of.back(), slot_of[node.left], slot_of[node.right]});
    free_if_unread(slot_of.size() - 1);
  }
  plan.result = slot_of[result];
  return plan;
}

}  // namespace gpucrypt
