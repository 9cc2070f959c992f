// Sorting a call's items into the groups that a runner takes at once.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "engine/engine_core.hpp"
#include "engine/operation.hpp"
#include "engine/scan.hpp"

namespace gpucrypt::grouping {

/// A stable counting sort, since most batches have few places. It keeps its memory. There are under 2^31 items.
template <class Op>
class Sorter {
 public:
  using Item = typename Op::Item;

  void sort(std::span<Item> items, ThreadPool& pool) {
    count_places(items);
    order_.resize(tallies_.size());
    std::ranges::transform(tallies_, order_.begin(), [](Tally& tally) { return &tally; });
    std::ranges::sort(order_, {}, [&](const Tally* tally) { return Op::place_of(items[tally->first]); });
    std::uint32_t end = 0;
    for (Tally* tally : order_) tally->next = std::exchange(end, end + tally->count);
    sources_.resize(items.size());
    for (std::uint32_t i = 0; i < items.size(); ++i) sources_[tallies_[numbers_[i]].next++] = i;
    if (copy_.size() < items.size()) copy_.resize(items.size());
    pool.for_each(items.size(), kScanGrain, [&](std::size_t i) { copy_[i] = items[i]; });
    pool.for_each(items.size(), kScanGrain, [&](std::size_t i) { items[i] = copy_[sources_[i]]; });
  }

 private:
  struct Tally {
    PlaceId id;
    std::uint32_t first;  // item
    std::uint32_t count = 0;
    std::uint32_t next = 0;  // place
  };
  static constexpr std::uint32_t kNone = ~0U;

  void count_places(std::span<const Item> items) {
    constexpr std::uint64_t kSpread = 0x9e3779b97f4a7c15;  // 2^64 / the golden ratio
    table_.assign(std::bit_ceil(2 * items.size()), kNone);
    numbers_.resize(items.size());
    tallies_.clear();
    for (std::uint32_t i = 0; i < items.size(); ++i) {
      const PlaceId id = Op::place_id_of(items[i]);
      std::size_t slot = ((id.first * kSpread + id.second) * kSpread >> 32) & (table_.size() - 1);
      while (table_[slot] != kNone && tallies_[table_[slot]].id != id) slot = (slot + 1) & (table_.size() - 1);
      if (table_[slot] == kNone) {
        table_[slot] = static_cast<std::uint32_t>(tallies_.size());
        tallies_.push_back({id, i});
      }
      ++tallies_[numbers_[i] = table_[slot]].count;
    }
  }

  std::vector<std::uint32_t> table_;    // a hash table of the tallies' numbers, at most half full
  std::vector<std::uint32_t> numbers_;  // of each item's tally
  std::vector<std::uint32_t> sources_;  // of each place, its item
  std::vector<Tally> tallies_;
  std::vector<Tally*> order_;
  std::vector<Item> copy_;
};

/// Reorders the items, and calls run(group) for each group.
template <class Op, class Run, class Item = typename Op::Item>
void for_each_group(EngineCore& engine, std::span<typename Op::Item> items, const Run& run) {
  const auto is_out_of_order = [items](std::size_t i) {
    return i != 0 && Op::place_id_of(items[i]) != Op::place_id_of(items[i - 1]) &&
           Op::place_of(items[i]) < Op::place_of(items[i - 1]);
  };
  if (holds_for_any(engine.pool(), items.size(), is_out_of_order)) {
    engine.borrow<Sorter<Op>>()->sort(items, engine.pool());
  }
  while (!items.empty()) {
    const auto group = Op::place_of(items.front()).first;
    const auto end = std::partition_point(items.begin(), items.end(),
                                          [&](const Item& item) { return Op::place_of(item).first == group; });
    run(std::span(items.begin(), end));
    items = {end, items.end()};
  }
}

}  // namespace gpucrypt::grouping
