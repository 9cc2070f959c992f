// The RSA rows of `gpucrypt speed`: every operation at 2048 bits, and signing at the other usual sizes.
#include <string>
#include <vector>

#include "cli/rsa_trials.hpp"

namespace gpucrypt::cli {
namespace {

std::vector<SpeedCase> rsa_cases() {
  std::vector<SpeedCase> cases;
  for (const std::size_t bits : {1024, 2048, 3072, 4096}) {
    for (const RsaTrialKind& kind : rsa_trials(bits)) {
      if (bits != 2048 && kind.name != "sign") continue;
      if (kind.name == "sign-key-per-item") continue;  // loading a GPU's worth of keys takes too long for this table
      cases.emplace_back("rsa" + std::to_string(bits) + "-" + kind.name, kind.make);
    }
  }
  return cases;
}

[[maybe_unused]] const std::vector<SpeedCase> kCases = rsa_cases();

}  // namespace
}  // namespace gpucrypt::cli
