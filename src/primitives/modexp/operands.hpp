#pragma once

#include <cstddef>
#include <optional>

#include "gpucrypt/modexp.hpp"
#include "primitives/modexp/prepared.hpp"

namespace gpucrypt::modexp {

/// The three arguments of power(), read by item whichever way each was passed.
class Operands {
 public:
  /// Throws if those that are not shared differ in number.
  Operands(const Numbers& bases, const Operand<Exponent>& exponents, const Operand<Modulus>& moduli);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Throws if a number lies in `results`.
  void reject_overlap(const Results& results) const;

  [[nodiscard]] ByteView base(std::size_t item) const { return bases_[item]; }
  [[nodiscard]] ByteView exponent(std::size_t item) const;
  [[nodiscard]] bool shares_modulus() const { return moduli_ ? moduli_->shared() : kept_moduli_->shared(); }
  /// Null if the exponents came as plain numbers.
  [[nodiscard]] const detail::ExponentState* prepared_exponent(std::size_t item) const;
  /// Null if each item came with a plain number of its own, which plain_modulus() gives.
  [[nodiscard]] const detail::ModulusState* prepared_modulus(std::size_t item) const;
  [[nodiscard]] ByteView plain_modulus(std::size_t item) const { return (*moduli_)[item]; }
  [[nodiscard]] std::size_t result_bytes(std::size_t item) const;

 private:
  const Numbers& bases_;
  const Numbers* exponents_;
  const OneOrEach<Exponent>* kept_exponents_;
  const Numbers* moduli_;
  const OneOrEach<Modulus>* kept_moduli_;
  std::optional<detail::ModulusState> shared_modulus_;
  std::size_t size_ = 1;
};

}  // namespace gpucrypt::modexp
