// `gpucrypt speed`.
#pragma once

#include <string>
#include <vector>

#include "cli/exit_status.hpp"
#include "speed/measure.hpp"

namespace gpucrypt::cli {

struct SpeedOptions : speed::MeasureOptions {
  std::vector<std::string> names;
};

std::string speed_case_names();

/// Prints the table. ExitStatus::item_failed means that a result was wrong.
ExitStatus run_speed(const Engine& engine, const SpeedOptions& options);

}  // namespace gpucrypt::cli
