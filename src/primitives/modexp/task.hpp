#pragma once

#include <cstddef>
#include <memory>

#include "primitives/modexp/operations.hpp"
#include "primitives/modexp/prepared.hpp"

namespace gpucrypt::modexp {

/// One checked item of power(), and what had to be made for it.
struct Task {
  std::size_t item = 0;
  PowerItem power{};  ///< Its modulus is null if the item failed or has an even modulus.
  const detail::ModulusState* even_modulus = nullptr;
  const detail::ExponentState* prepared_exponent = nullptr;
  std::unique_ptr<detail::ModulusState> own_modulus{};
  SecretBytes reduced_base{};
};

}  // namespace gpucrypt::modexp
