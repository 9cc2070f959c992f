#pragma once

#include <concepts>
#include <cstddef>
#include <span>

#include "backend/cuda/job.hpp"
#include "primitives/modexp/operations.hpp"

namespace gpucrypt::cuda {

/// What neighbouring items may share.
inline const OddModulus* owner_of(const PowerItem& item) { return item.modulus; }

/// All of a call's items, or those at some positions.
template <class Item>
class Selection {
 public:
  template <std::convertible_to<std::span<Item>> Items>
  Selection(const Items& items) : items_(items), size_(items_.size()) {}
  Selection(std::span<Item> items, std::span<const std::size_t> positions)
      : items_(items), positions_(positions.data()), size_(positions.size()) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Range all() const { return {0, size_}; }
  Item& operator[](std::size_t i) const { return items_[positions_ != nullptr ? positions_[i] : i]; }

  /// Where the stretch of items ends that have the owner of the range's first. An owner's items are neighbours, so
  /// steps that double find the end of a long stretch without reading it.
  [[nodiscard]] std::size_t end_of_run(Range range) const {
    const auto in_run = [&, owner = owner_of((*this)[range.begin])](std::size_t i) {
      return i < range.end && owner_of((*this)[i]) == owner;
    };
    std::size_t last = range.begin;
    std::size_t step = 1;
    for (; in_run(last + step); step *= 2) last += step;
    for (step /= 2; step > 0; step /= 2) last += in_run(last + step) ? step : 0;
    return last + 1;
  }

  /// Calls visit(run) for each stretch of `range` whose items have the same owner.
  template <class Visit>
  void for_each_run(Range range, const Visit& visit) const {
    for (std::size_t begin = range.begin, end = begin; begin < range.end; begin = end) {
      end = end_of_run({begin, range.end});
      visit(Range{begin, end});
    }
  }

 private:
  std::span<Item> items_;
  const std::size_t* positions_ = nullptr;
  std::size_t size_;
};

}  // namespace gpucrypt::cuda
