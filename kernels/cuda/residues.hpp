// The kernels for vectors of residues, as the host sees them. Plain C++17.
//
// src/primitives/residues/operations.hpp says what each computes from its three operands.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/common/residues.hpp"
#include "kernels/cuda/modular.hpp"
#include "kernels/cuda/records.hpp"

namespace gpucrypt::cuda {

struct ResidueArguments {
  const u32* record;  ///< of the modulus
  Records<const std::uint8_t> first;
  Records<const std::uint8_t> second;
  Records<const std::uint8_t> third;
  Records<std::uint8_t> result;
  void* tables;  ///< scratch memory, for a kernel that asks for it
  std::size_t table_records;
  int count;
  int limbs;  ///< of a record
  int factors;
  int squarings;
  int exponent_bits;
  int window;
  gpucrypt::residues::Arithmetic arithmetic;
};

using ResidueKernel = ModularKernel<ResidueArguments>;

// For 6 or 8 limbs a lane, of each of 1 or 2 digits, and teams of any size.
ResidueKernel elementwise_kernel(int lane_limbs, int digits);
ResidueKernel list_product_kernel(int lane_limbs, int digits);
ResidueKernel table_product_kernel(int lane_limbs, int digits);
/// Of one digit.
ResidueKernel residue_power_kernel(int lane_limbs);
/// Of two: a product from a split table.
ResidueKernel split_product_kernel(int lane_limbs);
/// For 12 or 16 limbs a lane.
ResidueKernel two_digit_power_kernel(int lane_limbs);

}  // namespace gpucrypt::cuda
