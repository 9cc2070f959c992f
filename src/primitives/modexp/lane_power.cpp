#include "primitives/modexp/lane_power.hpp"

#include <algorithm>
#include <vector>

#include "base/watcher.hpp"
#include "bignum/lane_numbers.hpp"
#include "plan/window.hpp"
#include "primitives/modexp/scalar_power.hpp"

namespace gpucrypt {
namespace {

template <class Item>
std::vector<const OddModulus*> moduli_of(std::span<Item> items) {
  std::vector<const OddModulus*> moduli(items.size());
  std::ranges::transform(items, moduli.begin(), &Item::modulus);
  return moduli;
}

template <class Item>
void load_bases(LaneNumbers& numbers, std::size_t slot, std::span<Item> items) {
  numbers.load(slot, [&](std::size_t lane, std::span<Limb> limbs) { load_limbs(limbs, items[lane].base); });
}

template <class Item>
void store_results(LaneNumbers& numbers, std::size_t slot, std::span<Item> items) {
  numbers.read(slot, [&](std::size_t lane, LimbView limbs) { store_limbs(items[lane].output(), limbs); });
}

// The secret exponents side by side, so that one loop reads a digit of all. A word starts at every fourth byte, and so
// each digit lies within one.
class LaneExponents {
 public:
  LaneExponents(std::span<const PowerItem> items, std::size_t longest_bytes) {
    const std::size_t limbs = longest_bytes / sizeof(Limb) + 1;
    Limbs one(limbs + 1);
    words_.resize(2 * limbs * items.size());
    for (std::size_t lane = 0; lane < items.size(); ++lane) {
      load_limbs(one, items[lane].exponent);
      for (std::size_t i = 0; i < limbs; ++i) {
        words_[2 * i * items.size() + lane] = one[i];
        words_[(2 * i + 1) * items.size() + lane] = one[i] >> kStep | one[i + 1] << kStep;
      }
    }
  }

  void read(std::span<LaneWord> digits, std::size_t position, unsigned bits) const {
    const Limb* words = words_.data() + position / kStep * digits.size();
    for (std::size_t lane = 0; lane < digits.size(); ++lane)
      digits[lane] = words[lane] >> position % kStep & ((Limb{1} << bits) - 1);
  }

 private:
  static constexpr std::size_t kStep = kLimbBits / 2;

  Limbs words_;
};

void invert(LaneNumbers& numbers, const Step& step, std::span<PlanItem> items) {
  std::vector<Limbs> values(items.size());
  numbers.read(step.left, [&](std::size_t lane, LimbView limbs) {
    values[lane].assign(limbs.begin(), limbs.end());
    items[lane].no_inverse |= !invert_public(values[lane], *items[lane].modulus);
  });
  numbers.load(step.target,
               [&](std::size_t lane, std::span<Limb> limbs) { std::ranges::copy(values[lane], limbs.begin()); });
}

}  // namespace

void lane_fixed_window(const LaneKernel& kernel, std::span<const PowerItem> items) {
  std::size_t exponent_bytes = 0;
  for (const PowerItem& item : items) exponent_bytes = std::max(exponent_bytes, item.exponent.size());
  // A spread scan costs little, so it repays the wider window of a longer modulus.
  const Windows windows(exponent_bytes,
                        std::max<std::size_t>(items.front().modulus->bytes(), kernel.spreads_scan ? 192 : 0));

  // Slot k of the table holds base^k.
  const std::size_t x = windows.table_size();
  const std::size_t factor = x + 1;
  const std::vector<const OddModulus*> moduli = moduli_of(items);
  LaneNumbers numbers(kernel, moduli, factor + 1);
  numbers.load_one(0);
  load_bases(numbers, 1, items);
  for (std::size_t k = 2; k < windows.table_size(); k += 2) {
    numbers.square(k, k / 2);
    numbers.multiply(k + 1, k, 1);
  }

  const LaneExponents exponents(items, exponent_bytes);
  const auto read_digits = [&](std::size_t index) {
    exponents.read(numbers.digits(), windows.position(index), windows.bits());
  };
  read_digits(0);
  numbers.select(x, 0, windows.table_size());
  if (windows.count() > 1) read_digits(1);
  // A scan comes before a squaring, to run in the shadow of the last product's carries.
  const std::size_t part = 2 * ceil_div(windows.table_size() / 2, kernel.spreads_scan ? windows.bits() : 1);
  for (std::size_t index = 1; index < windows.count(); ++index) {
    poll_watcher_at(index);
    for (std::size_t bit = 0, first = 0; bit < windows.bits(); ++bit, first += part) {
      if (first < windows.table_size()) numbers.select(factor, first, std::min(first + part, windows.table_size()));
      numbers.square(x, x);
    }
    // Early, since a wide load of narrow stores must wait until all earlier work is done.
    if (index + 1 < windows.count()) read_digits(index + 1);
    numbers.multiply(x, factor, x);
  }
  store_results(numbers, x, items);
}

void lane_run_plan(const LaneKernel& kernel, std::span<PlanItem> items) {
  const Plan& plan = *items.front().plan;
  const std::vector<const OddModulus*> moduli = moduli_of(items);
  LaneNumbers numbers(kernel, moduli, plan.slots);
  if (plan.reads_one()) numbers.load_one(kOneSlot);
  load_bases(numbers, kBaseSlot, items);

  for (PlanItem& item : items) item.no_inverse = false;
  for (std::size_t done = 0; const Step& step : plan.steps) {
    poll_watcher_at(done++);
    switch (step.operation) {
      case Operation::square:
        numbers.square(step.target, step.left);
        break;
      case Operation::multiply:
        numbers.multiply(step.target, step.left, step.right);
        break;
      case Operation::invert:
        invert(numbers, step, items);
        break;
    }
  }
  store_results(numbers, plan.result, items);
}

}  // namespace gpucrypt
