// The operations on residues, one item at a time in 64-bit limbs. Only indices may steer a branch or an address.
#pragma once

#include <functional>
#include <span>

#include "kernels/cpu/limb_routines.hpp"
#include "primitives/modexp/operations.hpp"
#include "primitives/residues/operations.hpp"

namespace gpucrypt::residues {

void scalar_elementwise(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items);
void scalar_list_product(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items);
void scalar_table_product(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items);

/// Power, by any routine for powers of plain numbers.
void power_by(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items,
              const std::function<void(std::span<const PowerItem>)>& fixed_window);

}  // namespace gpucrypt::residues
