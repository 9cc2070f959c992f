#include "primitives/residues/lane_products.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/watcher.hpp"
#include "primitives/modexp/cpu_path.hpp"

namespace gpucrypt::residues {
namespace {

// Into the second-level cache, while a product keeps the multipliers busy.
void prefetch(const std::uint8_t* first, std::size_t bytes) {
  constexpr std::size_t kLine = 64;
  for (std::size_t at = 0; at < bytes; at += kLine) __builtin_prefetch(first + at, 0, 2);
}

Items batch_after(Items batch, Items all) {
  const Items rest(batch.data() + batch.size(), all.data() + all.size());
  return rest.first(std::min(rest.size(), batch.size()));
}

// Products under way, in numbered slots. Each is of one batch.
class Products : public LaneRecords {
 public:
  Products(const LaneKernels& kernels, const ResidueShape& shape, std::size_t items, std::size_t slots)
      : LaneRecords(kernels, shape, items, slots + 1), factor_(slots) {}

  /// Takes in factor `index` of `count`.
  template <class Stage>
  void take(std::size_t slot, std::size_t index, std::size_t count, Items batch, const Stage& stage) {
    load(index == 0 ? slot : factor_, index == 0 ? first_shift(count) : spare_bits() - 2, batch, stage);
    if (index > 0) multiply(slot, slot, factor_);
  }

  void finish(std::size_t slot, std::size_t count, Items batch) {
    scale(slot, 2 * (count - 1) - first_shift(count));
    store(slot, batch, count);
  }

  void horner(const ResidueShape& shape, Items batch) {
    for (std::size_t i = 0; i < shape.factors; ++i) {
      enter(i == 0 ? 0 : factor_, batch,
            from([&](const ResidueItem& item) { return ListProduct::factor(shape, item, i); }));
      if (i == 0) continue;
      for (unsigned done = 0; done < shape.squarings; ++done) square(0, 0);
      multiply(0, 0, factor_);
    }
    leave(0, factor_, batch);
  }

 private:
  [[nodiscard]] std::size_t first_shift(std::size_t count) const { return std::min(2 * (count - 1), spare_bits() - 2); }

  std::size_t factor_;
};

// The same for the entries of a split table, whose first digits go in two at a time. Nothing is shifted: a product
// starts from the power of two that it will lose. Its last factor is 1 - m times the sum of the t, whose second digit
// is below 256 m.
class SplitProducts : public LaneRecords {
 public:
  SplitProducts(const LaneKernels& kernels, const ResidueShape& shape, std::size_t items, std::size_t slots)
      : LaneRecords(kernels, shape, items, 2 * slots + 1),
        kernel_(*kernels.two_digits),
        layout_{shape.bytes()},
        slots_(slots),
        factor_(2 * slots) {}

  template <class Stage>
  void take(std::size_t slot, std::size_t index, std::size_t count, Items batch, const Stage& stage) {
    if (index == 0) {
      const std::size_t r_bits = 8 * layout_.bytes / 2;
      load_power_of_two(slot, count * spare_bits() + count % 2 * (r_bits + spare_bits()));
      kernel_.multiply_digit(context(), at(slot, 1), at(slot, 1), context().r_squared);
    }
    LaneWord* digit = index % 2 == 0 ? waiting(slot) : at(factor_);
    load_plain(digit, 0, 0, batch, stage);
    encode(digit);
    load_plain(at(factor_, 1), 1, 0, batch, stage);
    add_plain(sum(slot), at(factor_, 1));
    if (index % 2 == 1) kernel_.multiply_by_digits(context(), at(slot), waiting(slot), digit);
  }

  void finish(std::size_t slot, std::size_t count, Items batch) {
    const auto constant = [&](std::size_t offset) {
      return from([offset](const ResidueItem& item) { return item.constants + offset; });
    };
    load(factor_, 0, batch, constant(layout_.unit()));
    if (count % 2 == 1) kernel_.multiply_by_digits(context(), at(slot), waiting(slot), at(factor_));
    kernel_.multiply_digit(context(), at(slot, 1), at(slot, 1), at(factor_));

    for (std::size_t digit = 0; digit < 2; ++digit)
      load_plain(at(factor_, digit), digit, 0, batch, constant(layout_.one()));
    add_plain(at(factor_, 1), sum(slot));
    for (std::size_t digit = 0; digit < 2; ++digit) encode(at(factor_, digit));
    multiply(slot, slot, factor_);
    store(slot, batch, 3);
  }

 private:
  [[nodiscard]] LaneWord* waiting(std::size_t slot) const { return at(slots_ + slot, 0); }
  [[nodiscard]] LaneWord* sum(std::size_t slot) const { return at(slots_ + slot, 1); }

  const TwoDigitKernel& kernel_;
  ConstantsLayout layout_;
  std::size_t slots_;
  std::size_t factor_;
};

std::size_t factors_in(const ResidueShape& shape, const ResidueItem& item) {
  std::size_t count = shape.factors;
  while (count > 1 && ListProduct::index(item, count - 1) == kNoIndex) --count;
  return count;
}

// Row by row through all items, so that a row is rearranged once and stays in the cache.
template <class AnyProducts>
void multiply_from_same_rows(const LaneKernels& kernels, const ResidueShape& shape, Items items) {
  const std::size_t size = kernels.batch_size(items.size());
  const std::size_t entries = std::size_t{1} << shape.window;
  // A power of two would put all words of an entry into a few sets of the cache.
  const std::size_t stride = std::max(entries, RecordKernel::kFewestEntries) + 8;
  const std::size_t words = shape.modulus->limbs().size();
  const std::size_t record_words = words * shape.digits();
  const std::size_t batches = ceil_div(items.size(), size);
  const std::size_t share = entries * shape.bytes() / batches;  // of the next row, for each batch to prefetch
  AnyProducts products(kernels, shape, items.size(), batches);
  AlignedWords row(stride * record_words);
  const std::size_t lanes = kernels.products.lanes;
  const std::size_t at_once = RecordKernel::kRegistersAtOnce * lanes;
  AlignedWords digits(at_once);
  const std::size_t pitch = words * lanes + products.margin_words();
  AlignedWords picked(products.margin_words() + RecordKernel::kRegistersAtOnce * shape.digits() * pitch);
  const auto picked_for = [&](std::size_t a_register, std::size_t digit) {
    return picked.data() + products.margin_words() + (digit * RecordKernel::kRegistersAtOnce + a_register) * pitch;
  };
  std::vector<const std::uint8_t*> records(entries);

  for (std::size_t i = 0; i < shape.factors; ++i) {
    poll_watcher();
    for (std::size_t e = 0; e < entries; ++e) records[e] = TableProduct::row(shape, items[0], i) + e * shape.bytes();
    kernels.records.gather(row.data(), stride, records.data(), entries, record_words);
    std::size_t slot = 0;
    for_each_batch(items, at_once, [&](Items some) {
      for (std::size_t lane = 0; lane < some.size(); ++lane) digits.data()[lane] = some[lane].second[i];
      for (std::size_t digit = 0; digit < shape.digits(); ++digit) {
        kernels.records.look_up(picked_for(0, digit), words, row.data() + digit * words * stride, stride, entries,
                                digits.data(), ceil_div(some.size(), lanes), pitch);
      }
      const auto stage = [&](Items of_a_register, std::size_t digit, LaneWord* /*room*/) {
        return picked_for(static_cast<std::size_t>(of_a_register.data() - some.data()) / lanes, digit);
      };
      for_each_batch(some, size, [&](Items batch) {
        if (i + 1 < shape.factors) prefetch(TableProduct::row(shape, items[0], i + 1) + slot * share, share);
        products.take(slot++, i, shape.factors, batch, stage);
      });
    });
  }
  std::size_t slot = 0;
  for_each_batch(items, size, [&](Items batch) { products.finish(slot++, shape.factors, batch); });
}

// Each item scans its own rows, and only the products share the lanes.
void multiply_from_own_rows(const LaneKernels& kernels, const ResidueShape& shape, Items items) {
  const std::size_t size = kernels.batch_size(items.size());
  const std::size_t limbs = shape.bytes() / sizeof(Limb);
  Products products(kernels, shape, items.size(), 1);
  Limbs picked(size * limbs);
  for_each_batch(items, size, [&](Items batch) {
    const auto entry_of = [&](const ResidueItem& item) { return &picked[(&item - batch.data()) * limbs]; };
    const auto stage =
        products.from([&](const ResidueItem& item) { return reinterpret_cast<const std::uint8_t*>(entry_of(item)); });
    for (std::size_t i = 0; i < shape.factors; ++i) {
      for (const ResidueItem& item : batch) {
        fastest_limb_routines().select(entry_of(item), reinterpret_cast<const Limb*>(TableProduct::row(shape, item, i)),
                                       limbs, std::size_t{1} << shape.window, item.second[i]);
      }
      products.take(0, i, shape.factors, batch, stage);
    }
    products.finish(0, shape.factors, batch);
  });
}

}  // namespace

void lane_elementwise_product(const LaneKernels& kernels, const ResidueShape& shape, Items items) {
  Products products(kernels, shape, items.size(), 1);
  for_each_batch(items, kernels.batch_size(items.size()), [&](Items batch) {
    products.take(0, 0, 2, batch, products.from([](const ResidueItem& item) { return item.first; }));
    for (const ResidueItem& item : batch_after(batch, items)) {
      prefetch(item.first, shape.bytes());
      prefetch(item.second, shape.bytes());
    }
    products.take(0, 1, 2, batch, products.from([](const ResidueItem& item) { return item.second; }));
    products.finish(0, 2, batch);
  });
}

void lane_list_product(const LaneKernels& kernels, const ResidueShape& shape, Items items) {
  const std::size_t size = kernels.batch_size(items.size());
  Products products(kernels, shape, items.size(), 1);
  if (shape.squarings != 0) return for_each_batch(items, size, [&](Items batch) { products.horner(shape, batch); });

  // Lists of like length share a register. Those of one factor are copies.
  std::vector<std::pair<std::size_t, ResidueItem>> counted;
  counted.reserve(items.size());
  for (const ResidueItem& item : items) {
    const std::size_t count = factors_in(shape, item);
    if (count > 1) counted.emplace_back(count, item);
    if (count == 1) std::memcpy(item.result, ListProduct::factor(shape, item, 0), shape.bytes());
  }
  std::ranges::sort(counted, [](const auto& a, const auto& b) { return a.first > b.first; });
  std::vector<ResidueItem> sorted(counted.size());
  std::ranges::transform(counted, sorted.begin(), [](const auto& pair) { return pair.second; });
  for_each_batch(sorted, size, [&](Items batch) {
    const std::size_t count = factors_in(shape, batch.front());
    for (std::size_t i = 0; i < count; ++i) {
      for (const ResidueItem& item : batch_after(batch, sorted))
        prefetch(ListProduct::factor(shape, item, i), shape.bytes());
      products.take(0, i, count, batch,
                    products.from([&](const ResidueItem& item) { return ListProduct::factor(shape, item, i); }));
    }
    products.finish(0, count, batch);
  });
}

void lane_table_product(const LaneKernels& kernels, const ResidueShape& shape, Items items) {
  // Too few items do not repay rearranging their rows, and would leave lanes empty.
  constexpr std::size_t kMostEntriesScannedApart = 256;
  std::vector<ResidueItem> apart;
  while (!items.empty()) {
    const std::uint8_t* rows = TableProduct::row(shape, items[0], 0);
    std::size_t run = 1;
    while (run < items.size() && TableProduct::row(shape, items[run], 0) == rows) ++run;
    const Items same = items.first(run);
    items = items.subspan(run);
    if (shape.split_table) {
      multiply_from_same_rows<SplitProducts>(kernels, shape, same);
    } else if (run << shape.window > kMostEntriesScannedApart) {
      multiply_from_same_rows<Products>(kernels, shape, same);
    } else {
      apart.insert(apart.end(), same.begin(), same.end());
    }
  }
  if (!apart.empty()) multiply_from_own_rows(kernels, shape, apart);
}

}  // namespace gpucrypt::residues
