// The methods that need no table.
#include "plan/planners.hpp"

#include <utility>

#include "plan/digits.hpp"

namespace gpucrypt {
namespace {

using Value = Draft::Value;

struct Products {
  Value positive = Draft::kOne;
  Value negative = Draft::kOne;
};

// Squares the base up through the digits, and collects its powers by each digit's sign.
Products collect_from_lowest(Draft& plan, std::vector<int> digits) {
  Products products;
  Value power = Draft::kBase;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    if (digit != digits.rbegin()) power = plan.square(power);
    if (*digit > 0) products.positive = plan.multiply(products.positive, power);
    if (*digit < 0) products.negative = plan.multiply(products.negative, power);
  }
  plan.notes() = {.digits = std::move(digits), .radix = 2};
  return products;
}

}  // namespace

Draft draft_naive(ByteView exponent) {
  const std::size_t factors = value_of_bits(bits_of(exponent));
  if (factors > 0) require_within_step_limit(factors - 1);
  Draft plan;
  Value power = Draft::kOne;
  for (std::size_t i = 0; i < factors; ++i) power = plan.multiply(power, Draft::kBase);
  plan.set_result(power);
  return plan;
}

Draft draft_binary_rtl(ByteView exponent) {
  Draft plan;
  plan.set_result(collect_from_lowest(plan, digits_of(exponent, 2)).positive);
  return plan;
}

Draft draft_cmm_sdr(ByteView exponent) {
  Draft plan;
  const Products products = collect_from_lowest(plan, non_adjacent_form(exponent));
  plan.set_result(plan.multiply(products.positive, plan.invert(products.negative)));
  return plan;
}

}  // namespace gpucrypt
