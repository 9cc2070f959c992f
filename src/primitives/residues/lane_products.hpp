// Products of records in the lanes of a SIMD kernel. All numbers and digits are secret.
//
// The kernel divides each product by R' = 2^d R (lane_records.hpp). So each factor but the first is loaded times
// 2^(d - 2), and the first times 4 for each later one. If that does not fit, a last product makes up the rest. With
// every factor below m, step by step a product is at most a quarter of the one before, plus m; and so the last is below
// 3m, or 2m if it is the only one. A second digit also gets a quarter of the first: of k factors it ends below
// (k + 4) m, and of two below 3m.
#pragma once

#include <span>

#include "primitives/residues/lane_records.hpp"

namespace gpucrypt::residues {

void lane_elementwise_product(const LaneKernels& kernels, const ResidueShape& shape, std::span<ResidueItem> items);
void lane_list_product(const LaneKernels& kernels, const ResidueShape& shape, std::span<ResidueItem> items);
void lane_table_product(const LaneKernels& kernels, const ResidueShape& shape, std::span<ResidueItem> items);

}  // namespace gpucrypt::residues
