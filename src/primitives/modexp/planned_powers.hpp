#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "base/results_writer.hpp"
#include "engine/engine_core.hpp"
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

/// Fails the tasks for which the method has no usable plan, whatever their modulus, and computes the others that have
/// an odd one. The tasks are in the order of their items, and their exponents are public.
void run_by_plans(EngineCore& engine, std::span<const Task> tasks, const detail::MethodState& method,
                  ResultsWriter& results);

}  // namespace gpucrypt::modexp
