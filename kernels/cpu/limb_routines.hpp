// The contract of the scalar kernels, which work on one item in 64-bit limbs. Every operand is secret.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpucrypt {

/// `t` has 2n limbs and overlaps no operand.
struct LimbRoutines {
  /// t = a * b
  void (*multiply)(std::uint64_t* t, const std::uint64_t* a, const std::uint64_t* b, std::size_t n);
  void (*square)(std::uint64_t* t, const std::uint64_t* a, std::size_t n);
  /// out = t / R mod m, below R = 2^(64n) but not below m. `inverse` is -1/m mod 2^64. It overwrites t.
  void (*reduce)(std::uint64_t* out, std::uint64_t* t, const std::uint64_t* m, std::size_t n, std::uint64_t inverse);
  /// out = table[entry], reading all `entries` numbers.
  void (*select)(std::uint64_t* out, const std::uint64_t* table, std::size_t n, std::size_t entries, std::size_t entry);
  /// out = (t + q m) / R, for the q below R that makes this exact. Returns the carry of `out`, and overwrites t.
  std::uint64_t (*reduce_with_quotient)(std::uint64_t* out, std::uint64_t* q, std::uint64_t* t, const std::uint64_t* m,
                                        std::size_t n, std::uint64_t inverse);
};

/// On GMP's assembly, for any processor.
extern const LimbRoutines kGmpRoutines;
/// Defined on x86-64 only. It needs ADX as well as AVX2.
extern const LimbRoutines kAdxRoutines;

}  // namespace gpucrypt
