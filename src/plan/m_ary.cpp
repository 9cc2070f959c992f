// The methods that read the exponent's digits in any radix.
#include <bit>

#include "plan/digits.hpp"
#include "plan/planners.hpp"
#include "plan/power_table.hpp"

namespace gpucrypt {
namespace {

Draft with_digits(ByteView exponent, unsigned radix) {
  Draft plan;
  plan.notes() = {.digits = digits_of(exponent, radix), .radix = radix};
  return plan;
}

// Horner's rule.
void follow_digits(Draft& plan, PowerTable& table) {
  Power power;
  for (const int digit : plan.notes().digits) {
    power = table.raise(power, plan.notes().radix);
    power = table.product(power, table.get(static_cast<std::size_t>(digit)));
  }
  plan.set_result(power.value);
}

}  // namespace

Draft draft_m_ary(ByteView exponent, unsigned radix) {
  Draft plan = with_digits(exponent, radix);
  PowerTable table(plan, radix);
  for (std::size_t k = 2; k < radix; ++k) table.product(table.get(k - 1), table.get(1));
  plan.notes().table_size = radix - 2;
  follow_digits(plan, table);
  return plan;
}

Draft draft_reduced_m_ary(ByteView exponent, unsigned radix) {
  Draft plan = with_digits(exponent, radix);
  PowerTable table(plan, radix);
  plan.notes().table_size = table.precompute({plan.notes().digits.begin(), plan.notes().digits.end()});
  follow_digits(plan, table);
  return plan;
}

Draft draft_modified_m_ary(ByteView exponent, unsigned radix) {
  Draft plan = with_digits(exponent, radix);
  PowerTable table(plan, radix);
  for (std::size_t k = 3; k < radix; k += 2) table.product(table.get(k - 2), table.get(2));
  plan.notes().table_size = radix / 2 - 1;

  Power power;
  for (const int signed_digit : plan.notes().digits) {
    // The twos that a digit shares with the radix become squarings after the multiplication.
    const auto digit = static_cast<unsigned>(signed_digit);
    const auto twos = static_cast<unsigned>(std::countr_zero(digit | radix));
    const unsigned rest = digit >> twos;
    power = table.raise(power, radix >> twos);
    // Only a radix that is no power of 2 can leave an even rest, which takes a second multiplication.
    const unsigned extra = rest > 2 && rest % 2 == 0 ? 1 : 0;
    power = table.product(power, table.get(rest - extra));
    power = table.shift(table.product(power, table.get(extra)), twos);
  }
  plan.set_result(power.value);
  return plan;
}

}  // namespace gpucrypt
