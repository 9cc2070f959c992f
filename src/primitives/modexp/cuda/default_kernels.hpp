// Which kernel suits a batch, where nothing has been timed. All sizes are in 32-bit limbs, as kernel_limbs() gives
// them.
#pragma once

#include <cstddef>
#include <vector>

#include "backend/cuda/device.hpp"
#include "kernels/cuda/modular.hpp"

namespace gpucrypt::cuda {

/// The most that one thread holds.
inline constexpr int kLargestThreadLimbs = 64;

/// The team kernels for powers of this size, and then the one by rows if there is one.
std::vector<PowerKernel> power_kernels_without_tiles(int limbs);
/// The tensor kernels of this size. The first is the default, and only self-tuning may choose another.
std::vector<PowerKernel> power_kernels_with_tiles(int limbs);
/// Whether the device can make use of the tensor kernels at this size. They all need the same memory.
bool has_tensor_kernel(const Device& device, int limbs);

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
