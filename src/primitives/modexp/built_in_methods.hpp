#pragma once

#include <string_view>

#include "gpucrypt/plan.hpp"

namespace gpucrypt::modexp {

inline constexpr std::string_view kFixedWindow = "fixed-window";

/// The planner for a name such as "vlnw:5:2", or an empty one for kFixedWindow. Throws for any other name.
Planner built_in_planner(std::string_view name);

}  // namespace gpucrypt::modexp
