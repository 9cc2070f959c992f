#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "gpucrypt/error.hpp"
#include "gpucrypt/modexp.hpp"
#include "plan/check.hpp"
#include "primitives/modexp/built_in_methods.hpp"
#include "primitives/modexp/prepared.hpp"

namespace gpucrypt::modexp {
namespace {

ByteView without_leading_zeros(ByteView number) {
  while (!number.empty() && number.front() == 0) number = number.subspan(1);
  return number;
}

}  // namespace

std::shared_ptr<const detail::Planned> detail::MethodState::plan(ByteView exponent) const {
  Planned planned;
  try {
    planned.plan = assign_slots(planner(without_leading_zeros(exponent)));
    planned.inversions = planned.plan.count(Operation::invert);
  } catch (const Error& error) {
    planned.refusal = error.what();
  }
  return std::make_shared<const Planned>(std::move(planned));
}

// Every call without options makes one, and should not allocate.
Method::Method() {
  static const Method& fixed_window =
      *new Method(kFixedWindow);  // never destroyed, as another static may still need it
  state_ = fixed_window.state_;
}

Method::Method(std::string_view name)
    : state_(std::make_shared<detail::MethodState>(std::string(name), built_in_planner(name), true)) {}

Method::Method(std::string name, Planner planner) {
  if (!planner) throw Error(ErrorCode::invalid_argument, "the method '" + name + "' has an empty planner");
  Planner checked = [unchecked = std::move(planner)](ByteView exponent) {
    Plan plan = unchecked(exponent);
    require_same_exponent(exponent_of(plan, kMaxBits), exponent);
    return plan;
  };
  state_ = std::make_shared<detail::MethodState>(std::move(name), std::move(checked), false);
}

Method::Method(std::string name, Plan plan) {
  Bytes its_exponent = exponent_of(plan, kMaxBits);
  Planner checked = [only = std::move(plan), its_exponent = std::move(its_exponent)](ByteView exponent) {
    require_same_exponent(its_exponent, exponent);
    return only;
  };
  state_ = std::make_shared<detail::MethodState>(std::move(name), std::move(checked), false);
}

const std::string& Method::name() const noexcept { return state_->name; }

bool Method::constant_time() const noexcept { return !state_->planner; }

Plan Method::plan(ByteArgument exponent) const {
  if (!state_->planner) {
    throw Error(ErrorCode::invalid_argument,
                "fixed-window has no plan, because its steps follow from lengths alone; m-ary:32 is close to it");
  }
  exponent = without_leading_zeros(exponent);
  if (8 * exponent.size() > kMaxBits) {
    throw Error(ErrorCode::invalid_argument, "the exponent has more than " + std::to_string(kMaxBits) + " bits");
  }
  return state_->planner(exponent);
}

}  // namespace gpucrypt::modexp
