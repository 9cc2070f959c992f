// The contract of a SIMD kernel for modular products, which holds one item in each lane, each with its own modulus.
//
// Every number and digit is secret: a kernel's branches and addresses depend on its LaneShape alone.
#pragma once

#include <cstddef>
#include <cstdint>

// The kernels' loops over a block or tile must vanish, so that their arrays become registers.
#ifdef GPUCRYPT_PLAIN_TWINS  // They need no speed, and would take minutes to compile.
#define GPUCRYPT_UNROLL
#elif defined(__clang__)  // Given a count, it unrolls before inlining has shown it the loop's bounds.
#define GPUCRYPT_UNROLL _Pragma("clang loop unroll(full)")
#else
#define GPUCRYPT_UNROLL _Pragma("GCC unroll 32")
#endif
#define GPUCRYPT_ALWAYS_INLINE [[gnu::always_inline]] inline

// States that no lane is larger in size than the bound's. The plain twins check it, in every build.
#ifdef GPUCRYPT_PLAIN_TWINS
#define GPUCRYPT_ASSERT_AT_MOST(lanes, bound) assert_at_most(lanes, bound, #lanes " <= " #bound)
#else
#define GPUCRYPT_ASSERT_AT_MOST(lanes, bound) static_cast<void>(sizeof((lanes) + (bound)))
#endif

namespace gpucrypt {

/// One lane of one limb. A number is an array [register group][limb][lane] of them, aligned to a register.
using LaneWord = std::uint64_t;

struct LaneShape {
  std::size_t limbs;
  /// R = 2^(limbs * limb_bits) is at least 4 times any modulus or input, so nothing is subtracted between products.
  unsigned limb_bits;
  std::size_t groups = 1;
  /// Zero limbs after the last, which fill a register of a kernel whose limbs lie across it. It has one group.
  std::size_t padding = 0;
  std::size_t scratch = 0;  ///< in numbers
};

struct LaneContext {
  LaneShape shape;
  const LaneWord* modulus;    ///< encoded
  const LaneWord* inverse;    ///< -1/m mod 2^limb_bits, encoded as a number of one limb
  const LaneWord* r_squared;  ///< R^2 mod m, encoded
  /// Zero at first, and then left to the kernel.
  LaneWord* scratch;
};

/// An output may be one of the inputs.
struct LaneKernel {
  const char* name;
  std::size_t lanes;  ///< in a register
  std::size_t max_groups;
  /// If not, a product is not divided by R, and so numbers are held as they are.
  bool montgomery = true;
  /// If so, the floating-point environment must be the default one.
  bool uses_doubles = true;
  /// Whether a table is best scanned in parts, one before each squaring, where the wait for carries hides it.
  bool spreads_scan = false;
  /// Fewer items than this in a register are faster by narrower means. More than its lanes hold means that it cannot
  /// take this size.
  std::size_t (*fewest_items)(std::size_t modulus_bits);
  /// A power of fewer products than this does not repay prepare() and decode(), and goes the same way.
  std::size_t fewest_products = 0;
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
  /// Part of a scan of the table, which starts at entry 0: each lane of `out` gets the entry that its digit names, if
  /// that is from `first` up to `end`. Both are even, and all entries between them are read whole.
  void (*select)(const LaneShape& shape, LaneWord* out, const LaneWord* table, std::size_t first, std::size_t end,
                 const LaneWord* digits);
};

/// Defined on x86-64 only.
extern const LaneKernel kAvx2Kernel;
extern const LaneKernel kAvx2KernelWithPairs;
extern const LaneKernel kAvx2IntegerSumsKernel;
extern const LaneKernel kAvx512Kernel;
extern const LaneKernel kIfmaKernel;

}  // namespace gpucrypt
