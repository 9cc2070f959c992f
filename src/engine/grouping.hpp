// Sorting a call's items into the groups that a back end takes at once (backend/backend.hpp).
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "primitives/modexp/operations.hpp"
#include "engine/engine_core.hpp"

namespace gpucrypt::grouping {

inline std::uintptr_t identity(const void* object) { return reinterpret_cast<std::uintptr_t>(object); }
inline std::size_t longer_prime_bytes(const CrtKey& key) { return std::max(key.p->bytes(), key.q->bytes()); }

// An item's place is a pair: items with the same first half form a group, and the second half orders the group.
inline auto place_of(const PowerItem& item) {
  return std::pair(std::pair(size_class(item.modulus->bytes()), std::bit_ceil(item.exponent.size())),
                   std::tuple(item.modulus->bytes(), identity(item.modulus), item.exponent.size()));
}
inline auto place_of(const PlanItem& item) {
  return std::pair(size_class(item.modulus->bytes()), std::pair(identity(item.plan), identity(item.modulus)));
}
inline auto place_of(const CrtItem& item) {
  return std::pair(std::pair(size_class(item.key->n->bytes()), size_class(longer_prime_bytes(*item.key))),
                   identity(item.key));
}

// Items of one kind have the same place. This takes a fraction of the time, as it follows no pointer.
using Kind = std::pair<std::uintptr_t, std::uintptr_t>;
inline Kind kind_of(const PowerItem& item) { return {identity(item.modulus), item.exponent.size()}; }
inline Kind kind_of(const PlanItem& item) { return {identity(item.modulus), identity(item.plan)}; }
inline Kind kind_of(const CrtItem& item) { return {identity(item.key), 0}; }

/// A stable counting sort, since most batches have few kinds. It keeps its memory. There are under 2^31 items.
template <class Item>
class Sorter {
 public:
  void sort(std::span<Item> items) {
    count_kinds(items);
    order_.resize(kinds_.size());
    std::ranges::transform(kinds_, order_.begin(), [](Tally& tally) { return &tally; });
    std::ranges::sort(order_, {}, [&](const Tally* tally) { return place_of(items[tally->first]); });
    std::uint32_t end = 0;
    for (Tally* tally : order_) tally->next = std::exchange(end, end + tally->count);
    copy_.assign(items.begin(), items.end());
    for (std::size_t i = 0; i < items.size(); ++i) items[kinds_[numbers_[i]].next++] = copy_[i];
  }

 private:
  struct Tally {
    Kind kind;
    std::uint32_t first;  // item
    std::uint32_t count = 0;
    std::uint32_t next = 0;  // place
  };
  static constexpr std::uint32_t kNone = ~0U;

  void count_kinds(std::span<const Item> items) {
    constexpr std::uint64_t kSpread = 0x9e3779b97f4a7c15;  // 2^64 / the golden ratio
    table_.assign(std::bit_ceil(2 * items.size()), kNone);
    numbers_.resize(items.size());
    kinds_.clear();
    for (std::uint32_t i = 0; i < items.size(); ++i) {
      const Kind kind = kind_of(items[i]);
      std::size_t slot = ((kind.first * kSpread + kind.second) * kSpread >> 32) & (table_.size() - 1);
      while (table_[slot] != kNone && kinds_[table_[slot]].kind != kind) slot = (slot + 1) & (table_.size() - 1);
      if (table_[slot] == kNone) {
        table_[slot] = static_cast<std::uint32_t>(kinds_.size());
        kinds_.push_back({kind, i});
      }
      ++kinds_[numbers_[i] = table_[slot]].count;
    }
  }

  std::vector<std::uint32_t> table_;    // a hash table of the kinds' numbers, at most half full
  std::vector<std::uint32_t> numbers_;  // of each item's kind
  std::vector<Tally> kinds_;
  std::vector<Tally*> order_;
  std::vector<Item> copy_;
};

/// Reorders the items, and calls run(group) for each group.
template <class Item, class Run>
void for_each_group(EngineCore& engine, std::span<Item> items, const Run& run) {
  const auto before = [](const Item& a, const Item& b) { return kind_of(a) != kind_of(b) && place_of(a) < place_of(b); };
  if (!std::ranges::is_sorted(items, before)) engine.borrow<Sorter<Item>>()->sort(items);
  while (!items.empty()) {
    const auto group = place_of(items.front()).first;
    const auto end = std::partition_point(items.begin(), items.end(),
                                          [&](const Item& item) { return place_of(item).first == group; });
    run(std::span(items.begin(), end));
    items = {end, items.end()};
  }
}

}  // namespace gpucrypt::grouping
