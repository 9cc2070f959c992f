#pragma once

#include <span>

#include "base/results_writer.hpp"
#include "engine/engine_core.hpp"
#include "primitives/modexp/task.hpp"

namespace gpucrypt::modexp {

/// Fails the tasks for which the method has no usable plan, whatever their modulus, and computes the others that have
/// an odd one. The tasks are in the order of their items, and their exponents are public.
void run_by_plans(EngineCore& engine, std::span<const Task> tasks, const detail::MethodState& method,
                  ResultsWriter& results);

}  // namespace gpucrypt::modexp
