#include "plan/check.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "gpucrypt/error.hpp"
#include "gpucrypt/gmp.hpp"

namespace gpucrypt {
namespace {

// Signed digits overshoot the exponent on the way to it.
constexpr std::size_t kSpareBits = 64;

std::string in_brief(ByteView exponent) {
  constexpr std::size_t kEndDigits = 12;
  if (exponent.size() <= 16) return to_mpz(exponent).get_str();
  const std::string hex = to_mpz(exponent).get_str(16);
  return "0x" + hex.substr(0, kEndDigits) + "..." + hex.substr(hex.size() - kEndDigits);
}

}  // namespace

// It follows the slots and not the draft, so it checks the very steps that will run.
Bytes exponent_of(const Draft& draft, std::size_t max_bits) {
  const Plan plan = assign_slots(draft);
  std::vector<mpz_class> exponents(plan.slots);
  exponents[kBaseSlot] = 1;
  for (const Step& step : plan.steps) {
    mpz_class& target = exponents[step.target];
    if (step.operation == Operation::invert) {
      target = -exponents[step.left];
    } else {
      target = exponents[step.left] + exponents[step.right];
    }
    if (mpz_sizeinbase(target.get_mpz_t(), 2) > max_bits + kSpareBits) {
      throw Error(ErrorCode::invalid_argument,
                  "the plan reaches an exponent of more than " + std::to_string(max_bits + kSpareBits) + " bits");
    }
  }
  if (exponents[plan.result] < 0) throw Error(ErrorCode::invalid_argument, "the plan raises to a negative exponent");
  return to_bytes(exponents[plan.result], 0);
}

void require_same_exponent(ByteView planned, ByteView wanted) {
  if (std::ranges::equal(planned, wanted)) return;
  throw Error(ErrorCode::invalid_argument, "the plan raises to " + in_brief(planned) + ", not to " + in_brief(wanted));
}

}  // namespace gpucrypt
