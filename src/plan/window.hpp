#pragma once

#include <algorithm>
#include <cstddef>

#include "base/limbs.hpp"

namespace gpucrypt {

/// How the host's fixed-window routines cut an exponent into digits. It depends on lengths alone.
class Windows {
 public:
  Windows(std::size_t exponent_bytes, std::size_t modulus_bytes) {
    const auto digits = [&](unsigned bits) { return std::max<std::size_t>(ceil_div(8 * exponent_bytes, bits), 1); };
    // In multiplications: filling the table, then one for each digit, and its scan of the table. Reading an entry is
    // linear in the modulus's length and multiplying is quadratic; the ratio was fitted on the AVX2 path.
    const auto cost = [&](unsigned bits) {
      const std::size_t entries = std::size_t{1} << bits;
      return entries + digits(bits) + digits(bits) * entries * 2 / std::max<std::size_t>(modulus_bytes, 32);
    };
    while (bits_ < kMaxBits && cost(bits_ + 1) < cost(bits_)) ++bits_;
    count_ = digits(bits_);
  }

  static constexpr unsigned kMaxBits = 6;

  [[nodiscard]] unsigned bits() const { return bits_; }
  [[nodiscard]] std::size_t table_size() const { return std::size_t{1} << bits_; }
  [[nodiscard]] std::size_t count() const { return count_; }

  /// The lowest bit of digit `index`, counted from the highest digit.
  [[nodiscard]] std::size_t position(std::size_t index) const { return (count_ - 1 - index) * bits_; }

  /// The exponent and the digit are secret.
  [[nodiscard]] unsigned digit(ByteView exponent, std::size_t index) const {
    return bits_at(exponent, position(index), bits_);
  }

 private:
  unsigned bits_ = 1;
  std::size_t count_;
};

}  // namespace gpucrypt
