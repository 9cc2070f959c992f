#include "plan/planners.hpp"

#include "base/limbs.hpp"

namespace gpucrypt {
namespace {

using Value = PlanBuilder::Value;

std::size_t bit_length(ByteView number) {
  std::size_t length = 8 * number.size();
  while (length > 0 && bits_at(number, length - 1, 1) == 0) --length;
  return length;
}

}  // namespace

Plan plan_binary_rtl(ByteView exponent) {
  PlanBuilder plan;
  Value power = PlanBuilder::kBase;
  Value result = PlanBuilder::kOne;
  for (std::size_t bit = 0, length = bit_length(exponent); bit < length; ++bit) {
    if (bit > 0) power = plan.square(power);
    if (bits_at(exponent, bit, 1) != 0) result = plan.multiply(result, power);
  }
  return plan.finish(result);
}

Plan plan_cmm_sdr(ByteView exponent) {
  PlanBuilder plan;
  Value power = PlanBuilder::kBase;
  Value positive = PlanBuilder::kOne;
  Value negative = PlanBuilder::kOne;
  const std::vector<int> digits = non_adjacent_form(exponent);
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (i > 0) power = plan.square(power);
    if (digits[i] > 0) positive = plan.multiply(positive, power);
    if (digits[i] < 0) negative = plan.multiply(negative, power);
  }
  return plan.finish(plan.multiply(positive, plan.invert(negative)));
}

std::vector<int> non_adjacent_form(ByteView exponent) {
  std::vector<int> digits;
  unsigned carry = 0;
  for (std::size_t bit = 0, length = bit_length(exponent); bit < length || carry != 0; ++bit) {
    const unsigned rest_mod_4 = (bits_at(exponent, bit, 2) + carry) % 4;
    digits.push_back(rest_mod_4 % 2 == 0 ? 0 : 2 - static_cast<int>(rest_mod_4));
    if (rest_mod_4 % 2 != 0) carry = rest_mod_4 / 2;
  }
  return digits;
}

}  // namespace gpucrypt
