#include "primitives/modexp/scalar_power.hpp"

#include <gmp.h>

#include <algorithm>

#include "base/watcher.hpp"
#include "bignum/scalar_montgomery.hpp"
#include "plan/window.hpp"

namespace gpucrypt {
namespace {

// Numbers of one size, end to end.
class Table {
 public:
  Table(std::size_t entries, std::size_t size) : size_(size), limbs_(entries * size) {}

  std::span<Limb> operator[](std::size_t entry) { return std::span(limbs_).subspan(entry * size_, size_); }

 private:
  std::size_t size_;
  Limbs limbs_;
};

void load_one_and_base(ScalarMontgomery& arithmetic, std::span<Limb> one, std::span<Limb> base, ByteView value) {
  one[0] = 1;
  arithmetic.enter(one);
  load_limbs(base, value);
  arithmetic.enter(base);
}

}  // namespace

void scalar_fixed_window(const PowerItem& item, const LimbRoutines& routines) {
  ScalarMontgomery arithmetic(*item.modulus, routines);
  const Windows windows(item.exponent.size(), item.modulus->bytes());

  Table powers(windows.table_size(), arithmetic.size());
  load_one_and_base(arithmetic, powers[0], powers[1], item.base);
  for (std::size_t k = 2; k < windows.table_size(); ++k) arithmetic.multiply(powers[k], powers[k - 1], powers[1]);

  Limbs x(arithmetic.size());
  Limbs factor(arithmetic.size());
  const auto look_up = [&](Limbs& out, std::size_t index) {
    routines.select(out.data(), powers[0].data(), out.size(), windows.table_size(),
                    windows.digit(item.exponent, index));
  };
  look_up(x, 0);
  for (std::size_t i = 1; i < windows.count(); ++i) {
    poll_watcher_at(i);
    for (unsigned bit = 0; bit < windows.bits(); ++bit) arithmetic.square(x, x);
    look_up(factor, i);
    arithmetic.multiply(x, x, factor);
  }
  arithmetic.leave(x);
  store_limbs(item.output(), x);
}

void scalar_run_plan(PlanItem& item, const LimbRoutines& routines) {
  ScalarMontgomery arithmetic(*item.modulus, routines);
  Table slots(item.plan->slots, arithmetic.size());
  load_one_and_base(arithmetic, slots[kOneSlot], slots[kBaseSlot], item.base);

  item.no_inverse = false;
  for (std::size_t done = 0; const Step& step : item.plan->steps) {
    poll_watcher_at(done++);
    const std::span<Limb> target = slots[step.target];
    switch (step.operation) {
      case Operation::square:
        arithmetic.square(target, slots[step.left]);
        break;
      case Operation::multiply:
        arithmetic.multiply(target, slots[step.left], slots[step.right]);
        break;
      case Operation::invert:
        if (step.target != step.left) std::ranges::copy(slots[step.left], target.begin());
        arithmetic.leave(target);
        item.no_inverse |= !invert_public(target, *item.modulus);
        arithmetic.enter(target);
        break;
    }
  }
  arithmetic.leave(slots[item.plan->result]);
  store_limbs(item.output(), slots[item.plan->result]);
}

bool invert_public(std::span<Limb> x, const OddModulus& modulus) {
  mpz_t value;
  mpz_t m;
  mpz_t inverse;
  mpz_init(inverse);
  const bool exists = mpz_invert(inverse, mpz_roinit_n(value, x.data(), std::ssize(x)),
                                 mpz_roinit_n(m, modulus.limbs().data(), std::ssize(modulus.limbs()))) != 0;
  for (mp_size_t i = 0; exists && i < std::ssize(x); ++i) x[static_cast<std::size_t>(i)] = mpz_getlimbn(inverse, i);
  mpz_clear(inverse);
  return exists;
}

}  // namespace gpucrypt
