#include "primitives/modexp/cpu_path.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <array>
#include <functional>
#include <mutex>

#include "primitives/modexp/lane_power.hpp"
#include "primitives/modexp/scalar_power.hpp"

namespace gpucrypt {
namespace {

// Whether `compute` agrees with GMP's routines on `count` fixed powers of `bytes` bytes.
bool knows_answers(std::size_t count, std::size_t bytes,
                   const std::function<void(std::span<const PowerItem>)>& compute) {
  return passes_self_test<FixedWindow>(
      {.modulus_bytes = bytes, .exponent_bits = 8}, count,
      [&](const PowerShape& /*shape*/, std::span<PowerItem> items) { compute(items); });
}

// Every lane and number of groups, at lengths that reach every kind of block, row and tile. A lone item's carries take
// a second word from 9 registers on, and only 256 bytes reach a pair's longest size.
bool passes_known_answer_test(const LaneKernel& kernel) {
  const auto compute = [&](std::span<const PowerItem> items) { lane_fixed_window(kernel, items); };
  const int own_bytes = kernel.lanes == 1 ? 512 : kernel.lanes == 2 ? 256 : 32;
  for (std::size_t groups = 1; groups <= kernel.max_groups; ++groups) {
    for (const std::size_t bytes : {own_bytes, 64, 96, 128, 192}) {
      if (!knows_answers(groups * kernel.lanes, bytes, compute)) return false;
    }
  }
  return kernel.narrower == nullptr || passes_known_answer_test(*kernel.narrower);
}

}  // namespace

std::span<const CpuCandidate> cpu_candidates() {
#ifdef __x86_64__
  using Candidates = std::array<CpuCandidate, 3>;
  constexpr auto kWithAvx2 = [](const LaneKernel* avx2) -> Candidates {
    return {{{&kIfmaKernel, SimdLevel::ifma}, {&kAvx512Kernel, SimdLevel::avx512}, {avx2, SimdLevel::avx2}}};
  };
  // AMD's cores add doubles in units of their own, which integer sums would leave idle. Those units are also what
  // makes a pair faster in doubles than in scalar code.
  static constexpr Candidates kOnIntel = kWithAvx2(&kAvx2IntegerSumsKernel);
  static constexpr Candidates kElsewhere = kWithAvx2(&kAvx2KernelWithPairs);
  __builtin_cpu_init();
  return __builtin_cpu_is("intel") ? kOnIntel : kElsewhere;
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

// Never destroyed, since a thread may outlive main().
const CpuPath& cpu_path(SimdLevel level) {
  struct Choice {
    std::once_flag made;
    const CpuPath* path = nullptr;
  };
  static std::array<Choice, static_cast<std::size_t>(SimdLevel::ifma) + 1> choices;
  Choice& choice = choices.at(static_cast<std::size_t>(level));
  std::call_once(choice.made, [&] { choice.path = new CpuPath(choose_cpu_path(cpu_candidates(), level)); });
  return *choice.path;
}

#ifdef __x86_64__
bool supports_adx() {
  std::array<unsigned, 4> registers{};
  auto& [eax, ebx, ecx, edx] = registers;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & bit_ADX) != 0;
}

const LimbRoutines& fastest_limb_routines() {
  constexpr std::size_t kBytesOfEveryStrip = 8 * (8 + 8 + 4 + 2 + 1);
  const auto compute = [](std::span<const PowerItem> items) { scalar_fixed_window(items.front(), kAdxRoutines); };
  static const bool usable =
      supports_adx() && knows_answers(1, 64, compute) && knows_answers(1, kBytesOfEveryStrip, compute);
  return usable ? kAdxRoutines : kGmpRoutines;
}
#else
bool supports_adx() { return false; }
const LimbRoutines& fastest_limb_routines() { return kGmpRoutines; }
#endif

}  // namespace gpucrypt
