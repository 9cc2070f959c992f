#include "primitives/residues/lane_records.hpp"

#include <bit>
#include <cassert>
#include <utility>

#include "primitives/residues/two_digits.hpp"

namespace gpucrypt::residues {
namespace {

std::size_t multiples_for(const ResidueShape& shape) { return shape.two_digits ? 7 : 2; }

}  // namespace

LaneRecords::LaneRecords(const LaneKernels& kernels, const ResidueShape& shape, std::size_t items, std::size_t slots)
    : kernels_(kernels),
      digits_(shape.digits()),
      words_(shape.modulus->limbs().size()),
      moduli_(kernels.batch_size(items), shape.modulus),
      scale_slot_(slots),
      numbers_(kernels.products, moduli_, (slots + 1) * digits_),
      spare_bits_(lanes().limbs * lanes().limb_bits - kLimbBits * words_),
      margin_(ceil_div(spare_bits_, kLimbBits) + 1),
      staged_((words_ + 2 * margin_) * kernels.products.lanes),
      multiples_(multiples_for(shape) * group_words()),
      unused_(shape.bytes()) {
  assert(shape.two_digits == (kernels.two_digits != nullptr));
  stage_in_all_lanes(shape.modulus->limbs().data());
  for (std::size_t j = 0; j < multiples_for(shape); ++j) to_digits(multiples_.data() + j * group_words(), staged(), j);
}

void LaneRecords::add_plain(LaneWord* x, const LaneWord* y) const {
  for (std::size_t at = 0; at < number_words(); at += group_words()) kernels_.records.add(x + at, lanes(), y + at);
}

void LaneRecords::load_power_of_two(std::size_t slot, std::size_t bits) {
  if (digits_ == 1) {
    assert(bits < kLimbBits * words_);
    return numbers_.load(slot, [&](std::size_t /*lane*/, std::span<Limb> limbs) {
      std::ranges::fill(limbs, 0);
      limbs[bits / kLimbBits] = Limb{1} << bits % kLimbBits;
    });
  }
  const LimbView power = digits_of_power_of_two(*moduli_.front(), bits + kLimbBits * words_ + spare_bits_);
  for (std::size_t digit = 0; digit < digits_; ++digit) {
    stage_in_all_lanes(&power[digit * words_]);
    for (std::size_t group = 0; group < lanes().groups; ++group)
      to_digits(at(slot, digit) + group * group_words(), staged(), 0);
    encode(at(slot, digit));
  }
}

void LaneRecords::scale(std::size_t slot, std::size_t bits) {
  if (bits == 0) return;
  if (std::exchange(scale_bits_, bits) != bits) load_power_of_two(scale_slot_, bits);
  multiply(slot, slot, scale_slot_);
}

void LaneRecords::leave(std::size_t slot, std::size_t spare, Items batch) {
  const std::size_t one = ConstantsLayout{unused_.size()}.one();
  load(spare, 0, batch, from([&](const ResidueItem& item) { return item.constants + one; }));
  multiply(slot, slot, spare);
  store(slot, batch);
}

void LaneRecords::store(std::size_t slot, Items batch, std::size_t factors) {
  const RecordKernel& records = kernels_.records;
  const std::size_t width = kernels_.products.lanes;
  kernels_.products.decode(numbers_.context(), at(slot));
  for (std::size_t group = 0; group * width < batch.size(); ++group) {
    const Items items = group_of(batch, group);
    const auto number = [&](std::size_t digit) { return at(slot, digit) + group * group_words(); };
    if (digits_ == 2) normalise(number(0), number(1), factors);
    for (std::size_t digit = 0; digit < digits_; ++digit) {
      if (digits_ == 2) {
        records.to_words(staged(), words_, lanes(), number(digit));
      } else {
        records.reduce(staged(), words_, lanes(), number(0), multiples_.data(), multiples_.data() + group_words());
      }
      std::array<std::uint8_t*, kMostLanes> results;
      for (std::size_t lane = 0; lane < width; ++lane)
        results[lane] = (lane < items.size() ? items[lane].result : unused_.data()) + digit * words_ * sizeof(Limb);
      records.scatter(results.data(), staged(), words_);
    }
  }
}

// The bounds are lane_products.hpp's, in multiples of m, with what decoding doubles adds.
void LaneRecords::normalise(LaneWord* x0, LaneWord* x1, std::size_t factors) {
  const std::size_t added = kernels_.products.uses_doubles ? 1 : 0;
  const std::size_t first = (factors <= 2 ? 2 : 3) + added;
  const std::size_t second = (factors <= 2 ? 3 : factors + 4) + 2 * added + (first - 1);
  kernels_.records.normalise(x0, x1, lanes(), multiples_.data(), std::bit_width(first - 1), std::bit_width(second - 1));
}

Items LaneRecords::group_of(Items batch, std::size_t group) const {
  const std::size_t width = kernels_.products.lanes;
  const std::size_t first = group * width;
  return first < batch.size() ? batch.subspan(first, std::min(width, batch.size() - first)) : Items();
}

void LaneRecords::stage_in_all_lanes(const Limb* digit) {
  const std::size_t width = kernels_.products.lanes;
  std::array<const std::uint8_t*, kMostLanes> same{};
  same.fill(reinterpret_cast<const std::uint8_t*>(digit));
  kernels_.records.gather(staged(), width, same.data(), width, words_);
}

}  // namespace gpucrypt::residues
