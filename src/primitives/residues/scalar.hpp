// The operations on residues, one item at a time in 64-bit limbs. Only indices may steer a branch or an address.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/thread_pool.hpp"
#include "bignum/scalar_montgomery.hpp"
#include "kernels/cpu/limb_routines.hpp"
#include "primitives/modexp/operations.hpp"
#include "primitives/residues/operations.hpp"
#include "primitives/residues/two_digits.hpp"

namespace gpucrypt::residues {

/// Arithmetic on records of either kind. An output may be one of the inputs. Each thread needs its own.
class ScalarRecords {
 public:
  ScalarRecords(const ResidueShape& shape, const LimbRoutines& routines);

  /// In limbs.
  [[nodiscard]] std::size_t size() const { return two_ ? two_->size() : one_->size(); }

  void multiply(std::span<Limb> out, LimbView a, LimbView b) {
    two_ ? two_->multiply(out, a, b) : one_->multiply(out, a, b);
  }
  void square(std::span<Limb> out, LimbView a) { two_ ? two_->square(out, a) : one_->square(out, a); }
  /// Makes a record of a product whose last factor was one.
  void finish(std::span<Limb> x) const {
    if (one_) one_->subtract_modulus_if_it_fits(x);
  }

  /// From a number below the modulus to its record, and back.
  void enter(std::span<Limb> x);
  void leave(std::span<Limb> x) { two_ ? two_->leave(x) : one_->leave(x); }

 private:
  std::unique_ptr<ScalarMontgomery> one_;
  std::unique_ptr<TwoDigitArithmetic> two_;
};

void scalar_elementwise(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items);
void scalar_list_product(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items);
void scalar_table_product(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items);

/// Power, by any routine for powers of plain numbers. The pool converts the records.
void power_by(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items, ThreadPool& pool,
              const std::function<void(std::span<PowerItem>)>& fixed_window);

}  // namespace gpucrypt::residues
