// NTRU on the CPU's threads and vector units.
#pragma once

#include <span>

#include "backend/cpu/cpu_backend.hpp"
#include "primitives/ntru/operations.hpp"

namespace gpucrypt::ntru {

void convolve_on_cpu(const Cpu& cpu, const Convolution& shape, std::span<ConvolutionItem> items);
void encapsulate_on_cpu(const Cpu& cpu, const KemSet& set, std::span<KemItem> items);
void decapsulate_on_cpu(const Cpu& cpu, const KemSet& set, std::span<KemItem> items);

}  // namespace gpucrypt::ntru
