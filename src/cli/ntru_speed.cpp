// The NTRU rows of `gpucrypt speed`: the KEM, with the drawing of randomness, and Wong's encryption by each method.
#include <vector>

#include "cli/ntru_trials.hpp"

namespace gpucrypt::cli {
namespace {

[[maybe_unused]] const std::vector<SpeedCase> kNtruCases = [] {
  std::vector<SpeedCase> rows;
  for (const NtruTrialKind& kind : ntru_trials()) {
    if (kind.in_speed) rows.emplace_back(kind.name, kind.make);
  }
  return rows;
}();

}  // namespace
}  // namespace gpucrypt::cli
