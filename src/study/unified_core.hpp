// The unified multiplier's data path, and the two ways to drive it.
#pragma once

#include <cstdint>

#include "gpucrypt/unified_multiplier.hpp"

namespace gpucrypt::study {

/// The paper's figure 2: dual-field multipliers and adders, and the gates that clear the carry word.
/// A Sum is its CS, of 2w + 1 bits.
class UnifiedCore {
 public:
  using Sum = std::uint64_t;

  UnifiedCore(Arithmetic arithmetic, unsigned word_bits) : arithmetic_(arithmetic), word_bits_(word_bits) {}

  /// sum + a * b
  [[nodiscard]] Sum multiply_add(Sum sum, Sum a, Sum b) const {
    if (arithmetic_ != Arithmetic::binary_field) return sum + a * b;
    for (unsigned bit = 0; bit < word_bits_; ++bit) sum ^= a * (b & Sum{1} << bit);
    return sum;
  }
  [[nodiscard]] Sum add(Sum a, Sum b) const { return arithmetic_ == Arithmetic::binary_field ? a ^ b : a + b; }

  /// S
  [[nodiscard]] std::uint16_t low(Sum sum) const {
    return static_cast<std::uint16_t>(arithmetic_ == Arithmetic::ntru_mod_3 ? sum % 3 : sum & ((1U << word_bits_) - 1));
  }
  /// C
  [[nodiscard]] Sum carry(Sum sum) const {
    return arithmetic_ == Arithmetic::ntru || arithmetic_ == Arithmetic::ntru_mod_3 ? 0 : sum >> word_bits_;
  }

  /// m[0]' = -1/m[0], which the host precomputes: the factor that makes 1 + m[0] * factor end in a zero word.
  [[nodiscard]] std::uint16_t quotient_factor(std::uint16_t m0) const {
    std::uint16_t factor = 0;
    for (unsigned bit = 0; bit < word_bits_; ++bit) factor |= low(multiply_add(1, m0, factor)) & 1U << bit;
    return factor;
  }

 private:
  Arithmetic arithmetic_;
  unsigned word_bits_;
};

// Below, a, m and the result have N + 1 words. The result is a * b / R mod m, or in GF(p) possibly that plus m.

/// The second listing of section 3.2.
Words word_level_montgomery(const UnifiedCore& core, const Words& a, const Words& b, const Words& m);

/// The control of section 4.3, a clock cycle at a time.
Simulation step_control_stages(const UnifiedCore& core, const Words& a, const Words& b, const Words& m);

}  // namespace gpucrypt::study
