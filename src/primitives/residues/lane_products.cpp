#include "primitives/residues/lane_products.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <utility>
#include <vector>

#include "bignum/lane_numbers.hpp"

namespace gpucrypt::residues {
namespace {

using Items = std::span<ResidueItem>;

struct alignas(64) Line {
  std::array<LaneWord, 8> words;
};

class AlignedWords {
 public:
  explicit AlignedWords(std::size_t count) : lines_(ceil_div(count, sizeof(Line) / sizeof(LaneWord))) {}
  LaneWord* data() { return reinterpret_cast<LaneWord*>(lines_.data()); }

 private:
  SecretVector<Line> lines_;
};

// Products under way, in numbered slots. Each is of one `batch`: as many items as the kernel takes at once, or fewer.
class Products {
 public:
  Products(const LaneKernels& kernels, const ResidueShape& shape, std::size_t items, std::size_t slots)
      : records_(kernels.records),
        kernel_(kernels.products),
        words_(shape.bytes() / sizeof(LaneWord)),
        moduli_(batch_size(kernels, items), shape.modulus),
        numbers_(kernel_, moduli_, kOwnSlots + slots),
        spare_bits_(lanes().limbs * lanes().limb_bits - 8 * shape.bytes()),
        margin_(ceil_div(spare_bits_, kLimbBits) + 1),
        staged_((words_ + 2 * margin_) * kernel_.lanes),
        unused_(shape.bytes()) {
    const auto* modulus = reinterpret_cast<const std::uint8_t*>(shape.modulus->limbs().data());
    std::array<const std::uint8_t*, kMostLanes> same{};
    same.fill(modulus);
    records_.gather(staged(), kernel_.lanes, same.data(), kernel_.lanes, words_);
    to_digits(kModulus, 0, 0);
    to_digits(kTwiceModulus, 0, 1);
  }

  static std::size_t batch_size(const LaneKernels& kernels, std::size_t items) {
    const LaneKernel& kernel = kernels.products;
    return kernel.lanes * std::min(kernel.max_groups, ceil_div(items, kernel.lanes));
  }

  /// Takes in factor `index` of `count`. stage(items, words) writes it for the items of one register.
  template <class Stage>
  void take(std::size_t slot, std::size_t index, std::size_t count, Items batch, const Stage& stage) {
    load(index == 0 ? kOwnSlots + slot : kFactor, index == 0 ? first_shift(count) : spare_bits_ - 2, batch, stage);
    if (index > 0) numbers_.multiply(kOwnSlots + slot, kOwnSlots + slot, kFactor);
  }

  void finish(std::size_t slot, std::size_t count, Items batch) {
    scale(kOwnSlots + slot, 2 * (count - 1) - first_shift(count));
    store(kOwnSlots + slot, batch);
  }

  /// Squarings need the kernel's own form, so here each factor is brought into it, and the result out again.
  void horner(const ResidueShape& shape, Items batch) {
    constexpr std::size_t kX = kOwnSlots;
    for (std::size_t i = 0; i < shape.factors; ++i) {
      const std::size_t target = i == 0 ? kX : kFactor;
      load(target, 0, batch, from([&](const ResidueItem& item) { return ListProduct::factor(shape, item, i); }));
      scale(target, spare_bits_);
      if (i == 0) continue;
      for (unsigned done = 0; done < shape.squarings; ++done) numbers_.square(kX, kX);
      numbers_.multiply(kX, kX, kFactor);
    }
    const std::size_t one = ConstantsLayout{shape.bytes()}.one();
    load(kFactor, 0, batch, from([&](const ResidueItem& item) { return item.constants + one; }));
    numbers_.multiply(kX, kX, kFactor);
    store(kX, batch);
  }

  /// A stage that reads record_of(item). Lanes without an item repeat the last.
  template <class RecordOf>
  struct From {
    const Products& products;
    RecordOf record_of;

    void operator()(Items items, LaneWord* words) const {
      const std::size_t lanes = products.kernel_.lanes;
      std::array<const std::uint8_t*, kMostLanes> records;
      for (std::size_t lane = 0; lane < lanes; ++lane)
        records[lane] = record_of(items[std::min(lane, items.size() - 1)]);
      products.records_.gather(words, lanes, records.data(), lanes, products.words_);
    }
  };
  template <class RecordOf>
  From<RecordOf> from(RecordOf record_of) const {
    return {*this, record_of};
  }

  static constexpr std::size_t kMostLanes = 8;

 private:
  // Slots.
  static constexpr std::size_t kModulus = 0;
  static constexpr std::size_t kTwiceModulus = 1;
  static constexpr std::size_t kFactor = 2;
  static constexpr std::size_t kScale = 3;
  static constexpr std::size_t kOwnSlots = 4;

  [[nodiscard]] const LaneShape& lanes() const { return numbers_.context().shape; }
  [[nodiscard]] std::size_t first_shift(std::size_t count) const { return std::min(2 * (count - 1), spare_bits_ - 2); }
  LaneWord* staged() { return staged_.data() + margin_ * kernel_.lanes; }
  LaneWord* digits(std::size_t slot, std::size_t group) {
    return numbers_.at(slot) + group * lanes().limbs * kernel_.lanes;
  }
  [[nodiscard]] Items group_of(Items batch, std::size_t group) const {
    const std::size_t first = group * kernel_.lanes;
    return first < batch.size() ? batch.subspan(first, std::min(kernel_.lanes, batch.size() - first)) : Items();
  }

  void to_digits(std::size_t slot, std::size_t group, std::size_t shift) {
    records_.to_digits(digits(slot, group), lanes(), staged_.data(), margin_ * kLimbBits - shift);
  }

  // A register without items repeats the one before it.
  template <class Stage>
  void load(std::size_t slot, std::size_t shift, Items batch, const Stage& stage) {
    for (std::size_t group = 0; group < lanes().groups; ++group) {
      if (const Items items = group_of(batch, group); !items.empty()) stage(items, staged());
      to_digits(slot, group, shift);
    }
    kernel_.encode(lanes(), numbers_.at(slot));
  }

  // Multiplies by 2^bits.
  void scale(std::size_t slot, std::size_t bits) {
    if (bits == 0) return;
    assert(bits < kLimbBits * words_);
    if (std::exchange(scale_bits_, bits) != bits) {
      numbers_.load(kScale, [&](std::size_t /*lane*/, std::span<Limb> limbs) {
        std::ranges::fill(limbs, 0);
        limbs[bits / kLimbBits] = Limb{1} << bits % kLimbBits;
      });
    }
    numbers_.multiply(slot, slot, kScale);
  }

  void store(std::size_t slot, Items batch) {
    kernel_.decode(numbers_.context(), numbers_.at(slot));
    for (std::size_t group = 0; group * kernel_.lanes < batch.size(); ++group) {
      const Items items = group_of(batch, group);
      std::array<std::uint8_t*, kMostLanes> results;
      for (std::size_t lane = 0; lane < kernel_.lanes; ++lane)
        results[lane] = lane < items.size() ? items[lane].result : unused_.data();
      records_.reduce(staged(), words_, lanes(), digits(slot, group), digits(kModulus, 0), digits(kTwiceModulus, 0));
      records_.scatter(results.data(), staged(), words_);
    }
  }

  const RecordKernel& records_;
  const LaneKernel& kernel_;
  std::size_t words_;
  std::vector<const OddModulus*> moduli_;
  LaneNumbers numbers_;
  std::size_t spare_bits_;  // d
  std::size_t margin_;      // words of zeros before and after a staged number, from which its shift reads
  AlignedWords staged_;
  SecretBytes unused_;
  std::size_t scale_bits_ = 0;
};

template <class Visit>
void for_each_batch(Items items, std::size_t size, const Visit& visit) {
  for (std::size_t first = 0; first < items.size(); first += size)
    visit(items.subspan(first, std::min(size, items.size() - first)));
}

std::size_t factors_in(const ResidueShape& shape, const ResidueItem& item) {
  std::size_t count = shape.factors;
  while (count > 1 && ListProduct::index(item, count - 1) == kNoIndex) --count;
  return count;
}

// Row by row through all items, so that a row is rearranged once and stays in the cache.
void multiply_from_same_rows(const LaneKernels& kernels, const ResidueShape& shape, Items items) {
  const std::size_t size = Products::batch_size(kernels, items.size());
  const std::size_t entries = std::size_t{1} << shape.window;
  // A power of two would put all words of an entry into a few sets of the cache.
  const std::size_t stride = std::max(entries, RecordKernel::kFewestEntries) + 8;
  const std::size_t words = shape.bytes() / sizeof(LaneWord);
  Products products(kernels, shape, items.size(), ceil_div(items.size(), size));
  AlignedWords row(stride * words);
  AlignedWords digits(Products::kMostLanes);
  std::vector<const std::uint8_t*> records(entries);

  for (std::size_t i = 0; i < shape.factors; ++i) {
    for (std::size_t e = 0; e < entries; ++e) records[e] = TableProduct::row(shape, items[0], i) + e * shape.bytes();
    kernels.records.gather(row.data(), stride, records.data(), entries, words);
    const auto look_up = [&](Items some, LaneWord* out) {
      for (std::size_t lane = 0; lane < some.size(); ++lane) digits.data()[lane] = some[lane].second[i];
      kernels.records.look_up(out, words, row.data(), stride, entries, digits.data());
    };
    std::size_t slot = 0;
    for_each_batch(items, size, [&](Items batch) { products.take(slot++, i, shape.factors, batch, look_up); });
  }
  std::size_t slot = 0;
  for_each_batch(items, size, [&](Items batch) { products.finish(slot++, shape.factors, batch); });
}

}  // namespace

void lane_elementwise_product(const LaneKernels& kernels, const ResidueShape& shape, Items items) {
  Products products(kernels, shape, items.size(), 1);
  for_each_batch(items, Products::batch_size(kernels, items.size()), [&](Items batch) {
    products.take(0, 0, 2, batch, products.from([](const ResidueItem& item) { return item.first; }));
    products.take(0, 1, 2, batch, products.from([](const ResidueItem& item) { return item.second; }));
    products.finish(0, 2, batch);
  });
}

void lane_list_product(const LaneKernels& kernels, const ResidueShape& shape, Items items) {
  const std::size_t size = Products::batch_size(kernels, items.size());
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
      products.take(0, i, count, batch,
                    products.from([&](const ResidueItem& item) { return ListProduct::factor(shape, item, i); }));
    }
    products.finish(0, count, batch);
  });
}

void lane_table_product(const LaneKernels& kernels, const ResidueShape& shape, Items items) {
  while (!items.empty()) {
    const std::uint8_t* rows = TableProduct::row(shape, items[0], 0);
    std::size_t run = 1;
    while (run < items.size() && TableProduct::row(shape, items[run], 0) == rows) ++run;
    multiply_from_same_rows(kernels, shape, items.first(run));
    items = items.subspan(run);
  }
}

}  // namespace gpucrypt::residues
