// O'Rourke and Sunar, "Achieving NTRU with Montgomery Multiplication" (2003). For study: it is neither fast nor
// constant-time, and it wipes nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpucrypt/export.hpp"

namespace gpucrypt::study {

/// A number or a polynomial in words of w bits, the lowest first.
using Words = std::vector<std::uint16_t>;

/// What the multiplier does with carries, which is all that tells its modes apart.
enum class Arithmetic : std::uint8_t {
  prime_field,   ///< Integers mod an odd m: carries run through all words. R = 2^(Nw).
  binary_field,  ///< Polynomials over GF(2) mod m(x), a bit a coefficient: no carries. R = x^(Nw).
  ntru,          ///< Polynomials mod (2^w, x^N - 1), a word a coefficient: carries stay in their word. R = x^N = 1.
  ntru_mod_3,    ///< The same mod 3, by the reduction circuit that the paper adds for decryption.
};

struct Simulation {
  Words product{};
  /// One for each control stage that ran. GF(p)'s final subtraction is outside the hardware, and is not counted.
  std::uint64_t cycles = 0;
};

/// One word-level Montgomery routine for GF(p), GF(2^k) and NTRU. Words have 2 to 16 bits; the paper's have 8.
/// Bad arguments throw ErrorCode::invalid_argument.
class GPUCRYPT_API UnifiedMultiplier {
 public:
  /// An odd modulus of N words.
  static UnifiedMultiplier prime_field(Words modulus, unsigned word_bits = 8);
  /// A modulus of N + 1 words, with degree at most Nw and a constant term.
  static UnifiedMultiplier binary_field(Words modulus, unsigned word_bits = 8);
  static UnifiedMultiplier ntru(std::size_t n, unsigned word_bits = 8);
  static UnifiedMultiplier ntru_mod_3(std::size_t n);

  /// a * b / R, fully reduced. All three have N words, and in a field a and b are already reduced.
  [[nodiscard]] Words multiply(const Words& a, const Words& b) const;
  /// The same product from a model of the hardware, which steps through the paper's seven control stages.
  [[nodiscard]] Simulation simulate(const Words& a, const Words& b) const;

 private:
  UnifiedMultiplier(Arithmetic arithmetic, Words modulus, unsigned word_bits);

  Arithmetic arithmetic_;
  Words modulus_;  // N + 1 words
  unsigned word_bits_;
};

}  // namespace gpucrypt::study
