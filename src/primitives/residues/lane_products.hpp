// Products of records in the lanes of a SIMD kernel. All numbers and digits are secret.
//
// The kernel divides each product by its own R' = 2^d R, where d >= 2, and takes numbers up to R'/4. So each factor but
// the first is loaded times 2^(d - 2), and the first times 4 for each later one. If that does not fit, a last product
// makes up the rest. With every factor below m, step by step a product is at most a quarter of the one before, plus m;
// and so the last is below 3m.
#pragma once

#include <span>

#include "kernels/cpu/residues/record_kernel.hpp"
#include "primitives/residues/operations.hpp"

namespace gpucrypt::residues {

struct LaneKernels {
  const LaneKernel& products;
  const RecordKernel& records;
};

void lane_elementwise_product(const LaneKernels& kernels, const ResidueShape& shape, std::span<ResidueItem> items);
void lane_list_product(const LaneKernels& kernels, const ResidueShape& shape, std::span<ResidueItem> items);
void lane_table_product(const LaneKernels& kernels, const ResidueShape& shape, std::span<ResidueItem> items);

}  // namespace gpucrypt::residues
