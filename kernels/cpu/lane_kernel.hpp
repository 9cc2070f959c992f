// The contract of a SIMD Montgomery kernel, which holds one item in each lane, each with its own modulus.
//
// Every number and digit is secret: a kernel's branches and addresses depend on its LaneShape alone.
#pragma once

#include <cstddef>
#include <cstdint>

// The kernels' loops over a block or tile must vanish, so that their arrays become registers.
#ifdef __clang__  // Given a count, it unrolls before inlining has shown it the loop's bounds.
#define GPUCRYPT_UNROLL _Pragma("clang loop unroll(full)")
#else
#define GPUCRYPT_UNROLL _Pragma("GCC unroll 32")
#endif
#define GPUCRYPT_ALWAYS_INLINE [[gnu::always_inline]] inline

namespace gpucrypt {

/// One lane of one limb. A number is an array [register group][limb][lane] of them, aligned to a register.
using LaneWord = std::uint64_t;

struct LaneShape {
  std::size_t limbs;
  /// R = 2^(limbs * limb_bits) is at least 4 times any modulus or input, so nothing is subtracted between products.
  unsigned limb_bits;
  std::size_t groups = 1;
  /// Zero limbs after the last, which fill a register of a kernel that has one group of one lane.
  std::size_t padding = 0;
};

struct LaneContext {
  LaneShape shape;
  const LaneWord* modulus;  ///< encoded
  const LaneWord* inverse;  ///< -1/m mod 2^limb_bits, encoded as a number of one limb
  /// LaneKernel::scratch_numbers numbers, zero at first and then left to the kernel.
  LaneWord* scratch;
};

/// The floating-point environment must be the default one. An output may be one of the inputs.
struct LaneKernel {
  const char* name;
  std::size_t lanes;  ///< in a register
  std::size_t max_groups;
  std::size_t scratch_numbers;
  /// Fewer items than this in a register are faster by narrower means. More than its lanes hold means that it cannot
  /// take this size.
  std::size_t (*fewest_items)(std::size_t modulus_bits);
  /// What takes them, a few at a time. Where there is none, scalar code does.
  const LaneKernel* narrower = nullptr;

  LaneShape (*shape_for)(std::size_t modulus_bits);
  /// From plain digits of limb_bits bits to the kernel's own form, modulo R.
  void (*encode)(const LaneShape& shape, LaneWord* x);
  /// From a product with 1 to plain digits, whose value is below 2m.
  void (*decode)(const LaneContext& context, LaneWord* x);
  /// If there is one, it is called once for a context, before the first product.
  void (*prepare)(const LaneContext& context) = nullptr;

  /// out = a * b / R mod m
  void (*multiply)(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b);
  void (*square)(const LaneContext& context, LaneWord* out, const LaneWord* a);
  /// Each lane of `out` gets the entry that its digit names. All `entries` numbers of the table are read whole.
  void (*select)(const LaneShape& shape, LaneWord* out, const LaneWord* table, std::size_t entries,
                 const LaneWord* digits);
};

/// Defined on x86-64 only.
extern const LaneKernel kAvx2Kernel;
extern const LaneKernel kAvx512Kernel;
extern const LaneKernel kIfmaKernel;

}  // namespace gpucrypt
