// NTRU's timed batches, which `speed` and the benchmarks share. The reference back end judges their results.
#pragma once

#include <string>
#include <vector>

#include "cli/speed.hpp"

namespace gpucrypt::cli {

struct NtruTrialKind {
  std::string name;  ///< such as "ntruhrss701-decaps" or "ntru401-encrypt-sparse"
  SpeedCase::MakeTrial make;
  bool in_speed = false;  ///< Whether `speed` has a row for it.
};

std::vector<NtruTrialKind> ntru_trials();

}  // namespace gpucrypt::cli
