// The thresholds count for each multiprocessor. Those for powers come from timings of the kernels' prototypes on an
// H100, and those for plans are estimates.
#include "backend/cuda/tuning.hpp"

#include <array>
#include <bit>
#include <limits>
#include <span>

#include "backend/cuda/launcher.hpp"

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

int choose_lane_limbs(std::span<const TeamRule> rules, const DeviceInfo& device, int limbs, std::size_t tasks) {
  int chosen = 0;
  for (const TeamRule& rule : rules) {
    const auto team = static_cast<std::size_t>(limbs / rule.lane_limbs);
    if (limbs % rule.lane_limbs != 0 || !std::has_single_bit(team) || team < 2 || team > kWarpSize) continue;
    chosen = rule.lane_limbs;
    if (per_multiprocessor(device, tasks * team) <= rule.most_threads) break;
  }
  return chosen;
}

}  // namespace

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

// Where the matrix leaves shared memory for fewer than four warps, a scheduler would stand idle.
bool tensor_kernel_gains(const Device& device, int limbs, std::size_t tasks) {
  const PowerKernel kernel = tensor_power_kernel(limbs);
  return kernel.entry != nullptr && device.info().compute_capability >= 80 &&
         per_multiprocessor(device.info(), tasks) >= kTasksForTensor &&
         Launcher(device, kernel, limbs).max_warps() >= 4;
}

}  // namespace gpucrypt::cuda
