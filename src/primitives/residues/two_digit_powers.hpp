// Power, on records of two digits. The bases are secret, and so are the exponents unless the shape says otherwise.
#pragma once

#include <span>

#include "kernels/cpu/limb_routines.hpp"
#include "primitives/residues/lane_records.hpp"

namespace gpucrypt::residues {

void scalar_two_digit_power(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items);
void lane_two_digit_power(const LaneKernels& kernels, const ResidueShape& shape, std::span<ResidueItem> items);

}  // namespace gpucrypt::residues
