#pragma once

#include <cstddef>
#include <span>

#include "backend/cuda/job.hpp"
#include "backend/items.hpp"

namespace gpucrypt::cuda {

/// What neighbouring items may share.
inline const OddModulus* owner_of(const PowerItem& item) { return item.modulus; }
inline const CrtKey* owner_of(const CrtItem& item) { return item.key; }

/// All of a call's items, or those at some positions.
template <class Item>
class Selection {
 public:
  Selection(std::span<Item> items) : items_(items), size_(items.size()) {}
  Selection(std::span<Item> items, std::span<const std::size_t> positions)
      : items_(items), positions_(positions.data()), size_(positions.size()) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Range all() const { return {0, size_}; }
  Item& operator[](std::size_t i) const { return items_[positions_ != nullptr ? positions_[i] : i]; }

  /// Calls visit(run) for each stretch of `range` whose items have the same owner.
  template <class Visit>
  void for_each_run(Range range, const Visit& visit) const {
    for (std::size_t begin = range.begin, end = begin; begin < range.end; begin = end) {
      const auto* owner = owner_of((*this)[begin]);
      while (end < range.end && owner_of((*this)[end]) == owner) ++end;
      visit(Range{begin, end});
    }
  }

 private:
  std::span<Item> items_;
  const std::size_t* positions_ = nullptr;
  std::size_t size_;
};

}  // namespace gpucrypt::cuda
