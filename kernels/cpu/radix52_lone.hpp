// The kernel on 52-bit limbs for a single item, whose limbs lie across the lanes of a few registers. It does less than
// half of the work a second that eight items side by side do, and serves where there are too few of them.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "kernels/cpu/lane_kernel.hpp"
#include "kernels/cpu/radix52_rows.hpp"
#include "kernels/cpu/select.hpp"

namespace gpucrypt::radix52 {

/// A number whose last limb is in the last of these registers. The lanes above that limb are zero.
template <class Lanes, std::size_t Registers>
class Across {
 public:
  // Puts m' (radix52_rows.hpp) into the scratch number.
  static void prepare(const LaneContext& context) {
    const Across m(context.modulus);
    const Lanes inverse = Lanes::all(*context.inverse);
    Across folder;
    for (std::size_t r = 0; r < Registers; ++r) add_low(folder.part_[r], m.part_[r], inverse);
    folder = folder.lowered();
    for (std::size_t r = 0; r < Registers; ++r) add_high(folder.part_[r], m.part_[r], inverse);
    folder.part_[0] = add_bits(folder.part_[0], 1);
    folder.carry();
    folder.store(context.scratch);
  }

  // A row adds a * b[i], gets rid of the lowest column, and moves the others down. Its time is the wait from one lowest
  // column to the next, so all rows but the last two fold.
  static void multiply(const LaneContext& context, LaneWord* out, const LaneWord* a_limbs, const LaneWord* b) {
    const std::size_t limbs = context.shape.limbs;
    const Across a(a_limbs);
    const Across folder(context.scratch);
    Lanes factor = Lanes::all(b[0]);
    Lanes folded = Lanes::all(0);
    Across sums;
    sums.add_low_halves(a, factor);

    // What a row adds without waiting: high halves land one column up, so those of m' are a row late.
    const auto known_terms = [&](Lanes next_factor, Lanes carry) __attribute__((always_inline)) {
      Across terms;
      terms.add_high_halves(a, std::exchange(factor, next_factor));
      terms.add_low_halves(a, factor);
      terms.add_high_halves(folder, folded);
      terms.part_[0] = terms.part_[0] + keep_lanes(carry, 1);
      return terms;
    };
    for (std::size_t next = 1; next + 1 < limbs; ++next) {
      const Lanes lowest = first_in_all(sums.part_[0]);
      Across terms = known_terms(Lanes::all(b[next]), carry_of(sums.part_[0]));
      terms.add_low_halves(folder, lowest);
      sums = sums.lowered() + terms;
      folded = lowest;
    }
    const Across m(context.modulus);
    GPUCRYPT_UNROLL
    for (std::size_t left = 2; left > 0; --left) {
      Lanes q = Lanes::all(0);
      add_low(q, first_in_all(sums.part_[0]), Lanes::all(*context.inverse));
      Across terms = known_terms(Lanes::all(left == 2 ? b[limbs - 1] : 0), carry_when_cleared(sums.part_[0]));
      terms.add_high_halves(m, q);
      sums = sums.lowered();
      sums.add_low_halves(m.lowered(), q);
      sums = sums + terms;
      folded = Lanes::all(0);
    }
    sums.carry();
    sums.store(out);
  }

  static void select(const LaneShape& /*shape*/, LaneWord* out, const LaneWord* table, std::size_t first,
                     std::size_t end, const LaneWord* digits) {
    select_by_pairs<Registers>(out, table, Registers * kWidth, first, end, Lanes::all(*digits));
  }

 private:
  static constexpr std::size_t kWidth = Lanes::kWidth;
  __extension__ using BitPerLimb = std::conditional_t<Registers * kWidth <= 64, LaneWord, unsigned __int128>;

  Across() = default;
  GPUCRYPT_ALWAYS_INLINE explicit Across(const LaneWord* words) {
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r < Registers; ++r) part_[r] = Lanes::load(words + r * kWidth);
  }

  GPUCRYPT_ALWAYS_INLINE void store(LaneWord* words) const {
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r < Registers; ++r) part_[r].store(words + r * kWidth);
  }

  GPUCRYPT_ALWAYS_INLINE void add_low_halves(const Across& x, Lanes y) {
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r < Registers; ++r) add_low(part_[r], x.part_[r], y);
  }

  GPUCRYPT_ALWAYS_INLINE void add_high_halves(const Across& x, Lanes y) {
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r < Registers; ++r) add_high(part_[r], x.part_[r], y);
  }

  GPUCRYPT_ALWAYS_INLINE Across operator+(const Across& x) const {
    Across sum;
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r < Registers; ++r) sum.part_[r] = part_[r] + x.part_[r];
    return sum;
  }

  [[nodiscard]] GPUCRYPT_ALWAYS_INLINE Across lowered() const {
    Across result;
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r < Registers; ++r)
      result.part_[r] = lanes_down(part_[r], r + 1 < Registers ? part_[r + 1] : Lanes::all(0));
    return result;
  }

  // After one step of all carries at once, a limb gives at most 1 to the next. One addition over a bit for each limb
  // then finds how far those ripple through limbs of all ones.
  GPUCRYPT_ALWAYS_INLINE void carry() {
    const Lanes full = Lanes::all(kLimbMask);
    Lanes below = Lanes::all(0);
    BitPerLimb gives = 0;
    BitPerLimb passes_on = 0;
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r < Registers; ++r) {
      const Lanes carries = carry_of(part_[r]);
      part_[r] = (part_[r] & full) + lanes_up(std::exchange(below, carries), carries);
      GPUCRYPT_ASSERT_AT_MOST(part_[r], full + full);
      gives |= BitPerLimb{bits_where_less(full, part_[r])} << r * kWidth;
      passes_on |= BitPerLimb{bits_where_equal(full, part_[r])} << r * kWidth;
    }
    GPUCRYPT_ASSERT_AT_MOST(keep_lanes(below, 0x80), Lanes::all(0));
    const BitPerLimb takes = ((gives << 1) + passes_on) ^ passes_on;
    GPUCRYPT_UNROLL
    for (std::size_t r = 0; r < Registers; ++r)
      part_[r] = add_bits(part_[r], static_cast<unsigned>(takes >> r * kWidth)) & full;
  }

  std::array<Lanes, Registers> part_{};
};

template <class Lanes>
class Lone {
 public:
  /// Below these sizes scalar code is as fast. Above them the registers run out.
  static constexpr std::size_t kFewestRegisters = 2;
  static constexpr std::size_t kMostRegisters = 10;

  static constexpr bool serves(std::size_t modulus_bits) {
    const std::size_t count = registers(shape_for(modulus_bits));
    return count >= kFewestRegisters && count <= kMostRegisters;
  }

  static constexpr LaneKernel kernel(const char* name) {
    return {
        .name = name,
        .lanes = 1,
        .max_groups = 1,
        .uses_doubles = false,
        .fewest_items = [](std::size_t modulus_bits) -> std::size_t { return serves(modulus_bits) ? 1 : 2; },
        .shape_for = shape_for,
        .encode = [](const LaneShape& /*shape*/, LaneWord* /*digits, which are this kernel's form*/) {},
        .decode = [](const LaneContext& /*context*/, LaneWord* /*likewise*/) {},
        .prepare = [](const LaneContext& context) { routines(context.shape).prepare(context); },
        .multiply = multiply,
        .square = [](const LaneContext& context, LaneWord* out, const LaneWord* a) { multiply(context, out, a, a); },
        .select = select};
  }

 private:
  static constexpr LaneShape shape_for(std::size_t modulus_bits) {
    const std::size_t limbs = limbs_with_headroom(modulus_bits);
    return {.limbs = limbs, .limb_bits = kLimbBits, .padding = (0 - limbs) % Lanes::kWidth, .scratch = 1};
  }
  static constexpr std::size_t registers(const LaneShape& shape) {
    return (shape.limbs + shape.padding) / Lanes::kWidth;
  }

  struct Routines {
    decltype(LaneKernel::prepare) prepare;
    decltype(LaneKernel::multiply) multiply;
    decltype(LaneKernel::select) select;
  };

  static const Routines& routines(const LaneShape& shape) {
    static constexpr auto kBySize = []<std::size_t... More>(std::index_sequence<More...>) {
      return std::array{Routines{Across<Lanes, kFewestRegisters + More>::prepare,
                                 Across<Lanes, kFewestRegisters + More>::multiply,
                                 Across<Lanes, kFewestRegisters + More>::select}...};
    }(std::make_index_sequence<kMostRegisters - kFewestRegisters + 1>());
    return kBySize[registers(shape) - kFewestRegisters];
  }

  static void multiply(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b) {
    routines(context.shape).multiply(context, out, a, b);
  }

  static void select(const LaneShape& shape, LaneWord* out, const LaneWord* table, std::size_t first, std::size_t end,
                     const LaneWord* digits) {
    routines(shape).select(shape, out, table, first, end, digits);
  }
};

}  // namespace gpucrypt::radix52
