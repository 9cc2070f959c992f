// Powers on the CPU's threads and vector units.
#pragma once

#include <cstddef>
#include <span>

#include "backend/cpu/cpu_backend.hpp"
#include "kernels/cpu/lane_kernel.hpp"
#include "primitives/modexp/host_powers.hpp"
#include "primitives/modexp/operations.hpp"

namespace gpucrypt {

void fixed_window_on_cpu(const Cpu& cpu, const PowerShape& shape, std::span<PowerItem> items);
void plans_on_cpu(const Cpu& cpu, const PlanShape& shape, std::span<PlanItem> items);

/// As many items as the kernel takes at once, or fewer registers' worth if threads would otherwise be idle.
/// Here and below, a null kernel means GMP's routines, one item at a time.
std::size_t piece_length(const LaneKernel* kernel, std::size_t items, unsigned threads);

HostPowers powers_on_one_thread(const LaneKernel* kernel);

}  // namespace gpucrypt
