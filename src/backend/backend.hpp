#pragma once

#include <span>

#include "primitives/modexp/operations.hpp"
#include "kernels/common/ntru/work.hpp"

namespace gpucrypt {

/// Where schemes and hardware meet. Any number of threads may call a back end at once.
///
/// Each call gets one group from the engine: at least one item, with any moduli of one size_class(). A call that
/// throws may leave any of its results unfinished.
class ArithmeticBackend {
 public:
  ArithmeticBackend() = default;
  ArithmeticBackend(const ArithmeticBackend&) = delete;
  ArithmeticBackend& operator=(const ArithmeticBackend&) = delete;
  virtual ~ArithmeticBackend() = default;

  /// No branch or address depends on a base, exponent or modulus. The longest exponent is at most twice the shortest,
  /// or one byte. Items with the same modulus object and exponent length are neighbours.
  virtual void fixed_window(std::span<const PowerItem> items) = 0;

  /// Items with the same plan object are neighbours.
  virtual void run_plans(std::span<PlanItem> items) = 0;

  /// No branch or address depends on an input or a key's secrets. The size classes of n and of the longer prime are
  /// each the same for all items, and items with the same key are neighbours.
  virtual void crt(std::span<CrtItem> items) = 0;

  /// No branch or address depends on a coefficient, except on those of r under the sparse method.
  virtual void convolve(const Convolution& shape, std::span<const ConvolutionItem> items) = 0;

  /// NTRU's KEM. No branch or address depends on a key, an input or an outcome. The inputs of an encapsulation may all
  /// be null, and the back end then draws them, where it needs them, from libcrypto's private generator.
  virtual void encapsulate(const KemSet& set, std::span<const KemItem> items) = 0;
  virtual void decapsulate(const KemSet& set, std::span<const KemItem> items) = 0;
};

}  // namespace gpucrypt
