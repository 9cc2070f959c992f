// The thresholds count for each multiprocessor. Those for powers come from timings of the kernels' prototypes on an
// H100, and those for plans are estimates.
#include "primitives/modexp/cuda/default_kernels.hpp"

#include <array>
#include <bit>
#include <limits>
#include <span>

#include "primitives/modexp/cuda/launcher.hpp"

namespace gpucrypt::cuda {
namespace {

constexpr std::size_t kTasksForRows = 192;
constexpr std::size_t kTasksForTensor = 76;
constexpr std::size_t kTasksForThreadPlans = 96;

// Fewer limbs a lane finish sooner, and more limbs a lane finish more. The first that is within its limit is taken.
struct TeamRule {
  int lane_limbs;
  std::size_t most_threads;
};
constexpr std::size_t kAny = std::numeric_limits<std::size_t>::max();
constexpr auto kPowerTeams = std::to_array<TeamRule>({{2, 128}, {4, 256}, {6, 768}, {8, 768}, {12, kAny}, {16, kAny}});
constexpr auto kPlanTeams = std::to_array<TeamRule>({{4, 512}, {12, kAny}, {16, kAny}});

std::size_t per_multiprocessor(const DeviceInfo& device, std::size_t count) {
  return ceil_div(count, static_cast<std::size_t>(device.multiprocessors));
}

bool makes_a_team(int limbs, int lane_limbs) {
  const auto team = static_cast<unsigned>(limbs / lane_limbs);
  return limbs % lane_limbs == 0 && std::has_single_bit(team) && team >= 2 && team <= kWarpSize;
}

int choose_lane_limbs(std::span<const TeamRule> rules, const DeviceInfo& device, int limbs, std::size_t tasks) {
  int chosen = 0;
  for (const TeamRule& rule : rules) {
    const auto team = static_cast<std::size_t>(limbs / rule.lane_limbs);
    if (!makes_a_team(limbs, rule.lane_limbs)) continue;
    chosen = rule.lane_limbs;
    if (per_multiprocessor(device, tasks * team) <= rule.most_threads) break;
  }
  return chosen;
}

}  // namespace

std::vector<PowerKernel> power_kernels_without_tiles(int limbs) {
  std::vector<PowerKernel> kernels;
  for (const TeamRule& rule : kPowerTeams) {
    if (makes_a_team(limbs, rule.lane_limbs)) kernels.push_back(team_power_kernel(rule.lane_limbs));
  }
  if (limbs <= kLargestThreadLimbs) kernels.push_back(rows_power_kernel(limbs));
  return kernels;
}

std::vector<PowerKernel> power_kernels_with_tiles(int limbs) {
  std::vector<PowerKernel> kernels = {tensor_power_kernel(limbs), karatsuba_power_kernel(limbs)};
  std::erase_if(kernels, [](const PowerKernel& kernel) { return kernel.entry == nullptr; });
  return kernels;
}

// A newer card can run a build for sm_75, in which the kernel is empty. Where the matrix leaves shared memory for fewer
// than four warps, a scheduler would stand idle.
bool has_tensor_kernel(const Device& device, int limbs) {
  const PowerKernel kernel = tensor_power_kernel(limbs);
  return kernel.entry != nullptr && device.load(probe_kernel()) >= 80 &&
         Launcher(device, kernel, limbs).max_warps() >= 4;
}

PowerKernel choose_power_kernel(const DeviceInfo& device, int limbs, std::size_t tasks) {
  if (limbs <= kLargestThreadLimbs && per_multiprocessor(device, tasks) >= kTasksForRows)
    return rows_power_kernel(limbs);
  return team_power_kernel(choose_lane_limbs(kPowerTeams, device, limbs, tasks));
}

PlanKernel choose_plan_kernel(const DeviceInfo& device, int limbs, std::size_t tasks) {
  if (limbs <= kLargestThreadLimbs && per_multiprocessor(device, tasks) >= kTasksForThreadPlans) {
    return thread_plan_kernel(limbs);
  }
  return choose_team_plan_kernel(device, limbs, tasks);
}

PlanKernel choose_team_plan_kernel(const DeviceInfo& device, int limbs, std::size_t tasks) {
  return team_plan_kernel(choose_lane_limbs(kPlanTeams, device, limbs, tasks));
}

bool tensor_kernel_gains(const Device& device, int limbs, std::size_t tasks) {
  return per_multiprocessor(device.info(), tasks) >= kTasksForTensor && has_tensor_kernel(device, limbs);
}

}  // namespace gpucrypt::cuda
