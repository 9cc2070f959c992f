// Plans as JSON. docs/methods.md describes the format.
#pragma once

#include <string>
#include <vector>

#include "gpucrypt/plan.hpp"

namespace gpucrypt::cli {

/// What `plan` found out about one method.
struct ShownPlan {
  std::string method{};
  std::string exponent{};  ///< in decimal
  /// Why the method has no plan. Empty if it has.
  std::string error{};
  modexp::Plan plan{};
  /// The exponents of the base and of each step's value, in decimal. Empty if they are too many digits to show.
  std::vector<std::string> chain{};
};

/// One object, without a final newline. `brief` leaves out the steps and the chain.
std::string plan_to_json(const ShownPlan& shown, bool brief);

/// Throws an error that names the file and what is wrong with it.
modexp::Plan read_plan_file(const std::string& path);

}  // namespace gpucrypt::cli
