// The kernel on 52-bit limbs, for instructions that add either half of a 104-bit product to 64 bits.
//
// They read only the low 52 bits of a factor, so a limb keeps its carry, already added to the next, until decode().
#pragma once

#include <cstddef>

#include "kernels/cpu/lane_kernel.hpp"
#include "kernels/cpu/radix51_pair.hpp"
#include "kernels/cpu/radix52_lone.hpp"
#include "kernels/cpu/radix52_rows.hpp"
#include "kernels/cpu/radix52_tiles.hpp"
#include "kernels/cpu/select.hpp"

namespace gpucrypt::radix52 {

template <class Lanes>
class TwoDigits;

template <class Lanes>
class Montgomery {
 public:
  static constexpr LaneKernel kernel(const char* name, const LaneKernel* narrower) {
    return {.name = name,
            .lanes = Lanes::kWidth,
            .max_groups = 1,
            .uses_doubles = false,
            .fewest_items = fewest_items,
            .narrower = narrower,
            .shape_for = shape_for,
            .encode = [](const LaneShape& /*shape*/, LaneWord* /*digits, which are this kernel's form*/) {},
            .decode = decode,
            .prepare = prepare,
            .multiply = multiply,
            .square = square,
            .select = select};
  }

 private:
  friend class TwoDigits<Lanes>;

  // 10 limbs hold 512 bits and the headroom, so the usual sizes need no padding.
  static constexpr std::size_t kTile = 10;
  static constexpr std::size_t kLongestInRegisters = 20;

  static LaneShape shape_for(std::size_t modulus_bits) {
    const std::size_t limbs = limbs_with_headroom(modulus_bits);
    const std::size_t step = limbs <= kLongestInRegisters ? kTile / 2 : kTile;
    // Scratch memory has 2N columns, and a tile's quotients or m'.
    return {.limbs = (limbs + step - 1) / step * step, .limb_bits = kLimbBits, .scratch = 3};
  }

  // Eight items take as long as 1.6 pairs at 768 bits, 2.5 at 1024, and 3.1 at 1536 and 2048. They take as long as 1.4
  // lone items at 512 bits, and 4 above 2048.
  static std::size_t fewest_items(std::size_t modulus_bits) {
    const std::size_t tiles = shape_for(modulus_bits).limbs / kTile;
    if (radix51::Pair<Lanes>::serves(modulus_bits)) return tiles < 3 ? 2 * tiles + 1 : 7;
    return tiles > 1 && Lone<Lanes>::serves(modulus_bits) ? 5 : 2;
  }

  template <class Use>
  GPUCRYPT_ALWAYS_INLINE static void with_routines(const LaneShape& shape, const Use& use) {
    switch (shape.limbs) {
      case 5:
        return use(Rows<Lanes, 5>{});
      case 10:
        return use(Rows<Lanes, 10>{});
      case 15:
        return use(Rows<Lanes, 15>{});
      case kLongestInRegisters:
        return use(Rows<Lanes, kLongestInRegisters>{});
      default:
        return use(Tiles<Lanes, kTile>{});
    }
  }

  static void decode(const LaneContext& context, LaneWord* x) {
    for (const LaneWord* end = x + context.shape.limbs * Lanes::kWidth; x != end; x += Lanes::kWidth)
      (Lanes::load(x) & Lanes::all(kLimbMask)).store(x);
  }

  static void prepare(const LaneContext& context) {
    with_routines(context.shape, [&](auto routines) { routines.prepare(context); });
  }

  static void multiply(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b) {
    with_routines(context.shape, [&](auto routines) { routines.multiply(context, out, a, b); });
  }

  static void square(const LaneContext& context, LaneWord* out, const LaneWord* a) {
    with_routines(context.shape, [&](auto routines) { routines.square(context, out, a); });
  }

  static void select(const LaneShape& shape, LaneWord* out, const LaneWord* table, std::size_t first, std::size_t end,
                     const LaneWord* digits) {
    const auto in_chunks = shape.limbs % (2 * kTile) == 0 ? select_in_chunks<2 * kTile>
                           : shape.limbs % kTile == 0     ? select_in_chunks<kTile>
                                                          : select_in_chunks<kTile / 2>;
    in_chunks(out, table, shape.limbs * Lanes::kWidth, first, end, digits);
  }

  template <std::size_t Limbs>
  static void select_in_chunks(LaneWord* out, const LaneWord* table, std::size_t words, std::size_t first,
                               std::size_t end, const LaneWord* digits) {
    for (std::size_t done = 0; done < words; done += Limbs * Lanes::kWidth)
      select_by_pairs<Limbs>(out + done, table + done, words, first, end, Lanes::load(digits));
  }
};

}  // namespace gpucrypt::radix52
