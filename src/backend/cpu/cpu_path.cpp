#include "backend/cpu/cpu_path.hpp"

#include <array>

#include "backend/cpu/lane_power.hpp"

namespace gpucrypt {

std::span<const CpuCandidate> cpu_candidates() {
#ifdef __x86_64__
  static constexpr std::array<CpuCandidate, 2> kCandidates = {
      {{&kIfmaKernel, SimdLevel::ifma}, {&kAvx2Kernel, SimdLevel::avx2}}};
  return kCandidates;
#else
  return {};
#endif
}

CpuPath choose_cpu_path(std::span<const CpuCandidate> candidates, SimdLevel level) {
  std::string note;
  for (const auto& [kernel, needs] : candidates) {
    if (level >= needs && passes_known_answer_test(*kernel))
      return {.kernel = kernel, .name = kernel->name, .note = note};
    if (!note.empty()) note += "; ";
    note += kernel->name;
    note += level >= needs                    ? " failed its known-answer test"
            : supported_simd_level() >= needs ? " is turned off by GPUCRYPT_CPU"
                                              : " is not on this processor";
  }
  return {.note = note};
}

}  // namespace gpucrypt
