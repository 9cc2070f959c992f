// `gpucrypt plan`, and the --method that it shares with `modexp`.
#pragma once

#include <string>
#include <vector>

#include "cli/exit_status.hpp"
#include "gpucrypt/modexp.hpp"

namespace gpucrypt::cli {

inline constexpr const char* kPlanMethodsHelp =
    "naive, binary-ltr, binary-rtl, cmm-sdr, m-ary:M, modified-m-ary:M, reduced-m-ary:M, clnw:L, vlnw:L:R, "
    "vlnw-rtl:L:R, addition-chain, or file:PLAN.json";

/// A built-in method, or the plan in the file that follows "file:". Throws if there is neither.
modexp::Method parse_method(const std::string& name);

struct PlanRequest {
  /// With none, a few usual ones are compared.
  std::vector<std::string> methods;
  std::string exponent;
  bool hex = false;
  bool json = false;
  /// Leaves out the steps and the chain.
  bool brief = false;
};

ExitStatus show_plans(const PlanRequest& request);

}  // namespace gpucrypt::cli
