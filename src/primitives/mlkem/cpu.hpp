// ML-KEM on the CPU's threads and vector units.
#pragma once

#include <span>

#include "backend/cpu/cpu_backend.hpp"
#include "kernels/cpu/mlkem/kernels.hpp"
#include "primitives/mlkem/operations.hpp"

namespace gpucrypt::mlkem {

void generate_on_cpu(const Cpu& cpu, const Set& set, std::span<GenerateItem> items);
void encapsulate_on_cpu(const Cpu& cpu, const Set& set, std::span<EncapsulateItem> items);
void decapsulate_on_cpu(const Cpu& cpu, const Set& set, std::span<DecapsulateItem> items);

/// The known-answer test of a path's kernels on one parameter set.
bool gives_known_answers(const Kernels& kernels, const Set& set);

/// The widest kernels that the level allows and that pass their test, which runs once in a process for each set.
/// Throws ErrorCode::backend_unavailable if not even the portable ones do.
const Kernels& kernels_for(SimdLevel level, const Set& set);

}  // namespace gpucrypt::mlkem
