// Residues on the CPU's threads and vector units.
#pragma once

#include <span>

#include "backend/cpu/cpu_backend.hpp"
#include "primitives/residues/lane_products.hpp"
#include "primitives/residues/operations.hpp"

namespace gpucrypt::residues {

void elementwise_on_cpu(const Cpu& cpu, const ResidueShape& shape, std::span<ResidueItem> items);
void power_on_cpu(const Cpu& cpu, const ResidueShape& shape, std::span<ResidueItem> items);
void list_product_on_cpu(const Cpu& cpu, const ResidueShape& shape, std::span<ResidueItem> items);
void table_product_on_cpu(const Cpu& cpu, const ResidueShape& shape, std::span<ResidueItem> items);

/// The self-test, for digits of this size.
bool gives_known_answers(const LaneKernels& kernels, std::size_t bytes);

}  // namespace gpucrypt::residues
