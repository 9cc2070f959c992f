#include "primitives/modexp/operands.hpp"

#include <string>

#include "base/results_writer.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt::modexp {
namespace {

using detail::Access;

template <class T>
const T* or_null(const std::optional<T>& value) {
  return value ? &*value : nullptr;
}

}  // namespace

Operands::Operands(const Numbers& bases, const Operand<Exponent>& exponents, const Operand<Modulus>& moduli)
    : bases_(bases),
      exponents_(or_null(Access::numbers(exponents))),
      kept_exponents_(or_null(Access::prepared(exponents))),
      moduli_(or_null(Access::numbers(moduli))),
      kept_moduli_(or_null(Access::prepared(moduli))) {
  const char* counted = nullptr;
  const auto count = [&](const auto* operand, const char* name) {
    if (operand == nullptr || operand->shared()) return;
    if (counted != nullptr && operand->size() != size_) {
      throw Error(ErrorCode::invalid_argument, "the batch has " + std::to_string(size_) + " " + counted + " but " +
                                                   std::to_string(operand->size()) + " " + name +
                                                   "; to share a number, pass it alone and not in a range");
    }
    size_ = operand->size();
    counted = name;
  };
  count(&bases_, "bases");
  count(exponents_, "exponents");
  count(kept_exponents_, "exponents");
  count(moduli_, "moduli");
  count(kept_moduli_, "moduli");
  if (moduli_ != nullptr && moduli_->shared()) shared_modulus_.emplace((*moduli_)[0]);
}

void Operands::reject_overlap(const Results& results) const {
  for (const Numbers* numbers : {&bases_, exponents_, moduli_}) {
    if (numbers != nullptr) ResultsWriter::reject_overlap(results, *numbers);
  }
}

ByteView Operands::exponent(std::size_t item) const {
  return exponents_ != nullptr ? (*exponents_)[item] : Access::state((*kept_exponents_)[item]).bytes();
}

const detail::ExponentState* Operands::prepared_exponent(std::size_t item) const {
  return kept_exponents_ != nullptr ? &Access::state((*kept_exponents_)[item]) : nullptr;
}

const detail::ModulusState* Operands::prepared_modulus(std::size_t item) const {
  return kept_moduli_ != nullptr ? &Access::state((*kept_moduli_)[item]) : or_null(shared_modulus_);
}

std::size_t Operands::result_bytes(std::size_t item) const {
  const detail::ModulusState* prepared = prepared_modulus(item);
  return prepared != nullptr ? prepared->bytes_as_passed() : plain_modulus(item).size();
}

}  // namespace gpucrypt::modexp
