#pragma once

#include <cstddef>

#include "kernels/cpu/lane_kernel.hpp"

namespace gpucrypt {

/// LaneKernel::select, for numbers of at least Chunk limbs. The digits are secret.
/// Entries are loaded whole and masked in a register, since a masked load may not touch what it masks.
template <class Lanes, std::size_t Chunk>
void select_entry(const LaneShape& shape, LaneWord* out, const LaneWord* table, std::size_t first, std::size_t end,
                  const LaneWord* digits) {
  constexpr std::size_t kWidth = Lanes::kWidth;
  const std::size_t number_words = shape.groups * shape.limbs * kWidth;
  for (std::size_t group = 0; group < shape.groups; ++group) {
    const Lanes digit = Lanes::load(digits + group * kWidth);
    for (std::size_t done = 0; done < shape.limbs; done += Chunk) {
      const std::size_t limb = done + Chunk <= shape.limbs ? done : shape.limbs - Chunk;  // the last may overlap
      const std::size_t offset = (group * shape.limbs + limb) * kWidth;
      Lanes chosen[Chunk] = {};
      GPUCRYPT_UNROLL
      for (std::size_t k = 0; k < Chunk; ++k) {
        if (first > 0) chosen[k] = Lanes::load(out + offset + k * kWidth);
      }
      for (std::size_t entry = first; entry < end; ++entry) {
        const Lanes mask = mask_where_equal(digit, entry);
        const LaneWord* source = table + entry * number_words + offset;
        GPUCRYPT_UNROLL
        for (std::size_t k = 0; k < Chunk; ++k)
          chosen[k] = or_masked(chosen[k], Lanes::load(source + k * kWidth), mask);
      }
      GPUCRYPT_UNROLL
      for (std::size_t k = 0; k < Chunk; ++k) chosen[k].store(out + offset + k * kWidth);
    }
  }
}

}  // namespace gpucrypt
