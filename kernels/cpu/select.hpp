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

/// Part of a scan for Count registers of a number, with one instruction for two entries. Entries are `stride` words
/// apart, and `first` and `end` are even. Until its pair comes, a lane of `out` has its secret digit's lowest bit in
/// every place, and that chooses between the two.
template <std::size_t Count, class Lanes>
GPUCRYPT_ALWAYS_INLINE void select_by_pairs(LaneWord* out, const LaneWord* table, std::size_t stride, std::size_t first,
                                            std::size_t end, Lanes digit) {
  constexpr std::size_t kWidth = Lanes::kWidth;
  const Lanes odd = digit & Lanes::all(1);
  const Lanes even_entry = digit - odd;
  Lanes chosen[Count];
  if (first == 0) {
    GPUCRYPT_UNROLL
    for (std::size_t k = 0; k < Count; ++k) chosen[k] = Lanes::all(0) - odd;
  } else {
    GPUCRYPT_UNROLL
    for (std::size_t k = 0; k < Count; ++k) chosen[k] = Lanes::load(out + k * kWidth);
  }
  for (std::size_t entry = first; entry < end; entry += 2) {
    const unsigned lanes = bits_where_equal(even_entry, Lanes::all(entry));
    const LaneWord* const even = table + entry * stride;
    GPUCRYPT_UNROLL
    for (std::size_t k = 0; k < Count; ++k)
      chosen[k] =
          chosen_bits(chosen[k], Lanes::load(even + stride + k * kWidth), Lanes::load(even + k * kWidth), lanes);
  }
  GPUCRYPT_UNROLL
  for (std::size_t k = 0; k < Count; ++k) chosen[k].store(out + k * kWidth);
}

}  // namespace gpucrypt
