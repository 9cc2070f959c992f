#include "primitives/residues/two_digit_powers.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "base/watcher.hpp"
#include "primitives/residues/two_digits.hpp"

namespace gpucrypt::residues {
namespace {

// The steps of a power, on any numbered slots. It starts with 1 in slot 0 and the base in slot 1.
class WindowMethod {
 public:
  explicit WindowMethod(const ResidueShape& shape) : bits_(shape.exponent_bits), slides_(shape.public_exponent) {
    // In products. A square is 0.7 of one, and scanning an entry of 1024-bit digits is about 0.012.
    const double scan = 1.5 / static_cast<double>(shape.modulus->bytes());
    window_ = std::ranges::min(std::views::iota(1U, kWidest + 1), {}, [&](unsigned width) {
      const double entries = 1 << width;
      if (slides_) return entries / 2 + static_cast<double>(bits_) / (width + 1);
      return 0.85 * entries + static_cast<double>(highest_place(width)) * (0.7 * width + 1 + scan * entries);
    });
  }

  [[nodiscard]] std::size_t slots() const { return spare() + 2; }
  /// It is free after run().
  [[nodiscard]] std::size_t spare() const { return slides_ ? (std::size_t{1} << (window_ - 1)) + 1 : entries(); }

  /// Returns the slot of the power.
  template <class Slots>
  std::size_t run(Slots& slots, Items batch) const {
    return slides_ ? slide(slots, batch.front()) : scan(slots, batch);
  }

 private:
  static constexpr unsigned kWidest = 6;

  [[nodiscard]] std::size_t entries() const { return std::size_t{1} << window_; }
  [[nodiscard]] std::size_t highest_place(unsigned width) const { return bits_ == 0 ? 0 : (bits_ - 1) / width; }

  static unsigned bits_of(const ResidueItem& item, std::size_t position, std::size_t count) {
    const std::uint8_t* bytes = item.second + position / 8;
    return (bytes[0] | static_cast<unsigned>(bytes[1]) << 8) >> position % 8 & ((1U << count) - 1);
  }

  // Slot k holds base^k.
  template <class Slots>
  std::size_t scan(Slots& slots, Items batch) const {
    const std::size_t factor = spare();
    const std::size_t x = factor + 1;
    poll_watcher();
    for (std::size_t k = 2; k < entries(); k += 2) {
      slots.square(k, k / 2);
      slots.multiply(k + 1, k, 1);
    }
    const auto choose_entries = [&](std::size_t place) {
      for (std::size_t i = 0; i < batch.size(); ++i) slots.choices()[i] = bits_of(batch[i], place * window_, window_);
    };
    choose_entries(highest_place(window_));
    slots.select(x, entries());
    for (std::size_t place = highest_place(window_); place-- > 0;) {
      poll_watcher_at(place);
      choose_entries(place);
      slots.square_and_select(x, window_, factor, entries());
      slots.multiply(x, x, factor);
    }
    return x;
  }

  // Slot k holds base^(2k - 1).
  template <class Slots>
  std::size_t slide(Slots& slots, const ResidueItem& item) const {
    const std::size_t x = spare() + 1;
    slots.square(spare(), 1);
    for (std::size_t k = 2; k < spare(); ++k) slots.multiply(k, k - 1, spare());
    std::size_t power = 0;
    const auto square = [&](std::size_t times) {
      for (; power != 0 && times > 0; --times, power = x) slots.square(x, power);
    };
    for (std::size_t left = bits_; left > 0;) {
      if (bits_of(item, left - 1, 1) == 0) {
        square(1);
        --left;
        continue;
      }
      std::size_t length = std::min<std::size_t>(window_, left);
      while (bits_of(item, left - length, 1) == 0) --length;
      left -= length;
      poll_watcher();
      square(length);
      const std::size_t entry = bits_of(item, left, length) / 2 + 1;
      if (power != 0) slots.multiply(x, power, entry);
      power = power != 0 ? x : entry;
    }
    return power;
  }

  std::size_t bits_;
  bool slides_;
  unsigned window_;
};

// What LaneRecords is for a batch, for one item.
class ScalarSlots {
 public:
  ScalarSlots(const LimbRoutines& routines, const OddModulus& m, std::size_t slots)
      : routines_(routines), arithmetic_(m, routines), limbs_(slots * arithmetic_.size()) {}

  std::span<Limb> at(std::size_t slot) { return {&limbs_[slot * arithmetic_.size()], arithmetic_.size()}; }
  void multiply(std::size_t target, std::size_t a, std::size_t b) { arithmetic_.multiply(at(target), at(a), at(b)); }
  void square(std::size_t target, std::size_t a) { arithmetic_.square(at(target), at(a)); }
  std::span<Limb> choices() { return choice_; }
  void select(std::size_t target, std::size_t entries) {
    routines_.select(at(target).data(), limbs_.data(), arithmetic_.size(), entries, choice_.front());
  }
  void square_and_select(std::size_t x, unsigned times, std::size_t target, std::size_t entries) {
    select(target, entries);
    for (; times > 0; --times) square(x, x);
  }

 private:
  const LimbRoutines& routines_;
  TwoDigitArithmetic arithmetic_;
  Limbs limbs_;
  Limbs choice_ = Limbs(1);
};

}  // namespace

void scalar_two_digit_power(const LimbRoutines& routines, const ResidueShape& shape, Items items) {
  const WindowMethod method(shape);
  ScalarSlots slots(routines, *shape.modulus, method.slots());
  for (ResidueItem& item : items) {
    std::memcpy(slots.at(0).data(), item.constants + ConstantsLayout{shape.bytes()}.one(), shape.bytes());
    std::memcpy(slots.at(1).data(), item.first, shape.bytes());
    std::memcpy(item.result, slots.at(method.run(slots, {&item, 1})).data(), shape.bytes());
  }
}

void lane_two_digit_power(const LaneKernels& kernels, const ResidueShape& shape, Items items) {
  const WindowMethod method(shape);
  LaneRecords slots(kernels, shape, items.size(), method.slots());
  for_each_batch(items, kernels.batch_size(items.size()), [&](Items batch) {
    slots.load_power_of_two(0, 0);
    slots.enter(1, batch, slots.from([](const ResidueItem& item) { return item.first; }));
    slots.leave(method.run(slots, batch), method.spare(), batch);
  });
}

}  // namespace gpucrypt::residues
