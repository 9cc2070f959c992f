// Records in the lanes of a SIMD kernel. All numbers are secret.
//
// The kernel divides each product by its own R' = 2^d R, where d >= 2, and takes numbers up to R'/4.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/watcher.hpp"
#include "bignum/lane_numbers.hpp"
#include "kernels/cpu/residues/record_kernel.hpp"
#include "kernels/cpu/two_digit_kernel.hpp"
#include "primitives/residues/operations.hpp"

namespace gpucrypt::residues {

struct LaneKernels {
  LaneKernels(const LaneKernel& kernel, const RecordKernel& its_records) : products(kernel), records(its_records) {}
  LaneKernels(const TwoDigitKernel& kernel, const RecordKernel& its_records)
      : products(kernel), records(its_records), two_digits(&kernel) {}

  /// As many items as the kernel takes at once, or the fewest registers that hold these.
  [[nodiscard]] std::size_t batch_size(std::size_t items) const {
    return products.lanes * std::min(products.max_groups, ceil_div(items, products.lanes));
  }

  const LaneKernel& products;
  const RecordKernel& records;
  const TwoDigitKernel* two_digits = nullptr;  ///< `products`, if it is one
};

class AlignedWords {
 public:
  explicit AlignedWords(std::size_t count) : lines_(ceil_div(count, sizeof(Line) / sizeof(LaneWord))) {}
  LaneWord* data() { return reinterpret_cast<LaneWord*>(lines_.data()); }

 private:
  struct alignas(64) Line {
    std::array<LaneWord, 8> words;
  };

  SecretVector<Line> lines_;
};

using Items = std::span<ResidueItem>;

template <class Visit>
void for_each_batch(Items items, std::size_t size, const Visit& visit) {
  for (std::size_t first = 0; first < items.size(); first += size) {
    poll_watcher_at(first / size);
    visit(items.subspan(first, std::min(size, items.size() - first)));
  }
}

/// Numbered slots, each with a number of one or two digits for every item of a batch.
///
/// They are filled by a stage: stage(items, digit, room) returns that digit's words for the items of one register. It
/// writes them into `room`, or has them elsewhere between margins of zeros.
class LaneRecords {
 public:
  static constexpr std::size_t kMostLanes = 8;

  LaneRecords(const LaneKernels& kernels, const ResidueShape& shape, std::size_t items, std::size_t slots);

  /// d
  [[nodiscard]] std::size_t spare_bits() const { return spare_bits_; }
  [[nodiscard]] std::size_t margin_words() const { return margin_ * kernels_.products.lanes; }

  /// A stage that reads record_of(item). Lanes without an item repeat the last.
  template <class RecordOf>
  auto from(RecordOf record_of) const {
    return [this, record_of](Items items, std::size_t digit, LaneWord* room) {
      const std::size_t lanes = kernels_.products.lanes;
      std::array<const std::uint8_t*, kMostLanes> records;
      for (std::size_t lane = 0; lane < lanes; ++lane)
        records[lane] = record_of(items[std::min(lane, items.size() - 1)]) + digit * words_ * sizeof(LaneWord);
      kernels_.records.gather(room, lanes, records.data(), lanes, words_);
      return room;
    };
  }

  /// Times 2^shift.
  template <class Stage>
  void load(std::size_t slot, std::size_t shift, Items batch, const Stage& stage) {
    for (std::size_t digit = 0; digit < digits_; ++digit) {
      load_plain(at(slot, digit), digit, shift, batch, stage);
      encode(at(slot, digit));
    }
  }
  /// One digit, not yet encoded. A register without items repeats the one before it.
  template <class Stage>
  void load_plain(LaneWord* number, std::size_t digit, std::size_t shift, Items batch, const Stage& stage) {
    const LaneWord* words = nullptr;
    for (std::size_t group = 0; group < lanes().groups; ++group) {
      if (const Items items = group_of(batch, group); !items.empty()) words = stage(items, digit, staged());
      to_digits(number + group * group_words(), words, shift);
    }
  }
  void encode(LaneWord* number) const { kernels_.products.encode(lanes(), number); }
  /// x += y, for numbers that are not yet encoded.
  void add_plain(LaneWord* x, const LaneWord* y) const;
  /// 2^bits, times R'.
  void load_power_of_two(std::size_t slot, std::size_t bits);

  /// Of a product of `factors` records, whose digits were shifted to make up for R'.
  void store(std::size_t slot, Items batch, std::size_t factors = 2);

  void multiply(std::size_t target, std::size_t a, std::size_t b) {
    kernels_.products.multiply(context(), at(target), at(a), at(b));
  }
  void square(std::size_t target, std::size_t a) { kernels_.products.square(context(), at(target), at(a)); }
  /// Multiplies by 2^bits.
  void scale(std::size_t slot, std::size_t bits);

  /// Squarings need the kernel's own form. These bring a record into it, and out again by way of the slot `spare`.
  template <class Stage>
  void enter(std::size_t slot, Items batch, const Stage& stage) {
    load(slot, 0, batch, stage);
    scale(slot, spare_bits_);
  }
  void leave(std::size_t slot, std::size_t spare, Items batch);

  /// Each lane's secret choice for select().
  [[nodiscard]] std::span<LaneWord> choices() const { return numbers_.digits(); }
  /// Reads all of the first `entries` slots.
  void select(std::size_t target, std::size_t entries) {
    kernels_.products.select(lanes(), at(target), at(0), 0, entries, choices().data());
  }
  /// The same, while it squares x. For two digits.
  void square_and_select(std::size_t x, unsigned times, std::size_t target, std::size_t entries) {
    kernels_.two_digits->square_and_select(context(), at(x), times, at(target), at(0), entries, choices().data());
  }

  [[nodiscard]] LaneWord* at(std::size_t slot, std::size_t digit = 0) const {
    return numbers_.at(slot * digits_ + digit);
  }
  [[nodiscard]] const LaneContext& context() const { return numbers_.context(); }
  [[nodiscard]] std::size_t number_words() const { return lanes().groups * group_words(); }

 private:
  [[nodiscard]] const LaneShape& lanes() const { return numbers_.context().shape; }
  [[nodiscard]] std::size_t group_words() const { return lanes().limbs * kernels_.products.lanes; }
  [[nodiscard]] Items group_of(Items batch, std::size_t group) const;
  LaneWord* staged() { return staged_.data() + margin_words(); }
  void to_digits(LaneWord* digits, const LaneWord* words, std::size_t shift) const {
    kernels_.records.to_digits(digits, lanes(), words - margin_words(), margin_ * kLimbBits - shift);
  }
  void stage_in_all_lanes(const Limb* digit);
  void normalise(LaneWord* x0, LaneWord* x1, std::size_t factors);

  const LaneKernels& kernels_;
  std::size_t digits_;
  std::size_t words_;  // in a digit
  std::vector<const OddModulus*> moduli_;
  std::size_t scale_slot_;
  LaneNumbers numbers_;
  std::size_t spare_bits_;
  std::size_t margin_;  // words of zeros before and after a staged number, from which its shift reads
  AlignedWords staged_;
  AlignedWords multiples_;  // m, 2m, 4m and so on, for one register
  SecretBytes unused_;
  std::size_t scale_bits_ = 0;
};

}  // namespace gpucrypt::residues
