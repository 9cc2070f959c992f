#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/processor.hpp"
#include "base/secret.hpp"
#include "kernels/cpu/sieve_kernel.hpp"

namespace gpucrypt::primes {

/// Trial division by small odd primes. It never changes, and threads may share it.
class Sieve {
 public:
  /// Digits of 32 bits, the lowest first.
  using Digits = SecretVector<std::uint32_t>;

  /// For numbers of up to `bits` bits. Its primes are below 2^16, and below the larger of 64 and bits^2 / 16. With
  /// `safe`, it also rules out an odd n if one of them divides (n - 1) / 2.
  Sieve(SimdLevel level, std::size_t bits, bool safe);

  /// How many digits each number must be given in.
  [[nodiscard]] std::size_t digits() const { return digits_; }
  [[nodiscard]] std::uint32_t largest_prime() const { return largest_prime_; }
  /// The share of all odd numbers that survives.
  [[nodiscard]] double survival() const { return survival_; }

  /// The indices, in order, of those of the numbers that are not ruled out. The numbers lie end to end. A survivor
  /// stays secret; of any other, it becomes public roughly which prime ruled it out.
  [[nodiscard]] std::vector<std::size_t> survivors(std::span<const std::uint32_t> numbers) const;

 private:
  [[nodiscard]] std::size_t block_rows() const { return kSieveHeadRows + digits_; }

  SieveKernel kernel_;
  std::size_t digits_;
  bool safe_;
  std::uint32_t largest_prime_;
  double survival_ = 1;
  std::vector<SieveRow> table_;
};

}  // namespace gpucrypt::primes
