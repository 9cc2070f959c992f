// NTRU's CPU kernels, as the rest of the library sees them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/common/ntru/work.hpp"

namespace gpucrypt {

/// The working memory of a kernel, in vectors, for a ring of at most `n` coefficients.
/// The most goes to a decapsulation: a product's 6 padded sizes (each below 1.4n + 16) and its own 7 polynomials.
static constexpr std::size_t ntru_scratch_vectors(int n) { return 16 * static_cast<std::size_t>(n) + 512; }

/// One instruction set's kernels. Those that take items take 1 to `lanes` of them, and scratch memory that is aligned
/// to a vector (2 * lanes bytes). They leave secrets there and on the stack.
struct NtruKernels {
  const char* name;
  int lanes;
  void (*encapsulate)(const KemSet& set, const KemItem* items, int count, void* scratch);
  void (*decapsulate)(const KemSet& set, const KemItem* items, int count, void* scratch);
  void (*convolve)(const Convolution& shape, const ConvolutionItem* items, int count, void* scratch);
  /// A lone product mod (2^16, x^n - 1), in constant time. It leaves secrets on the stack.
  void (*multiply)(std::uint16_t* product, const std::uint16_t* a, const std::uint16_t* b, int n);
};

extern const NtruKernels kNtruPortable;
#ifdef __x86_64__
extern const NtruKernels kNtruAvx2;
extern const NtruKernels kNtruAvx512;
#endif

}  // namespace gpucrypt
