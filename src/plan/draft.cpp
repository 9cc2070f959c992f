// The public modexp::Plan.
#include <algorithm>
#include <string>

#include "gpucrypt/error.hpp"
#include "plan/plan.hpp"

namespace gpucrypt::modexp {

Plan::Value Plan::square(Value x) { return x == kOne ? kOne : append({Operation::square, x, x}); }

Plan::Value Plan::multiply(Value x, Value y) {
  if (x != kOne && y != kOne) return append({Operation::multiply, x, y});
  const Value other = x == kOne ? y : x;
  require_known(other);
  return other;
}

Plan::Value Plan::invert(Value x) { return append({Operation::invert, x, x}); }

void Plan::set_result(Value x) {
  require_known(x);
  result_ = x;
}

std::size_t Plan::count(Operation operation) const noexcept {
  return static_cast<std::size_t>(std::ranges::count(steps_, operation, &Step::operation));
}

std::size_t Plan::slots() const { return assign_slots(*this).slots; }

void Plan::require_known(Value x) const {
  if (x < kFirstComputed + steps_.size()) return;
  throw Error(ErrorCode::invalid_argument, "the plan uses value " + std::to_string(x) + " before a step has made it");
}

Plan::Value Plan::append(Step step) {
  require_known(std::max(step.left, step.right));
  require_within_step_limit(steps_.size() + 1);
  steps_.push_back(step);
  return static_cast<Value>(kFirstComputed + steps_.size() - 1);
}

}  // namespace gpucrypt::modexp
