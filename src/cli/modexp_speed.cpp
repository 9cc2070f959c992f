// The modexp rows of `gpucrypt speed`.
#include <array>
#include <string>

#include "cli/power_trial.hpp"

namespace gpucrypt::cli {
namespace {

SpeedCase power_case(std::size_t bits) { return {"modexp" + std::to_string(bits), power_trial(bits)}; }

[[maybe_unused]] const std::array kPowerCases = {power_case(512),  power_case(1024), power_case(1536), power_case(2048),
                                                 power_case(3072), power_case(4096), power_case(8192)};

}  // namespace
}  // namespace gpucrypt::cli
