// Which kernel suits a batch. All sizes are in 32-bit limbs, as kernel_limbs() gives them.
#pragma once

#include <cstddef>

#include "backend/cuda/device.hpp"
#include "kernels/cuda/modular.hpp"

namespace gpucrypt::cuda {

/// The most that one thread holds.
inline constexpr int kLargestThreadLimbs = 64;

/// For powers whose moduli may all differ: one thread an item if they fill the device, or else a team.
PowerKernel choose_power_kernel(const DeviceInfo& device, int limbs, std::size_t tasks);
PlanKernel choose_plan_kernel(const DeviceInfo& device, int limbs, std::size_t tasks);
/// For the check of private results. Their pieces are cut to suit the powers, and only teams divide those evenly.
PlanKernel choose_team_plan_kernel(const DeviceInfo& device, int limbs, std::size_t tasks);

/// Whether the tensor kernel gains on this many powers whose moduli are each shared by kBusyRun or more.
bool tensor_kernel_gains(const Device& device, int limbs, std::size_t tasks);

/// A block of the tensor kernel takes one modulus, and with under half of these it is no faster than one by rows.
inline constexpr std::size_t kBusyRun = 256;

}  // namespace gpucrypt::cuda
