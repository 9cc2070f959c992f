// Trial division of a few numbers by many small primes, one prime in each vector lane. The numbers are secret: branches
// and addresses depend on the counts alone.
//
// A number with digits x_i of 32 bits is congruent to the sum of x_i * (2^(32 i) mod p), which doubles hold exactly.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpucrypt {

/// Every prime is odd and below this.
inline constexpr std::uint32_t kSievePrimeLimit = 1 << 16;
inline constexpr std::size_t kSieveBlockPrimes = 16;
inline constexpr std::size_t kSieveNumbers = 4;
/// A number's digits are a multiple of this many.
inline constexpr std::size_t kSieveDigitUnit = 8;

/// A block of the table has these rows: its primes p, 1 / p, and then 2^(32 i) mod p for each digit i.
struct alignas(64) SieveRow {
  double of_prime[kSieveBlockPrimes];
};
inline constexpr std::size_t kSieveHeadRows = 2;

struct SieveTask {
  const SieveRow* table;
  std::size_t blocks;
  std::size_t digits;
  /// The lowest digit first.
  const std::uint32_t* numbers[kSieveNumbers];
  /// 1 to look for that remainder as well as for 0, else 0.
  double other_remainder;
  /// kSieveNumbers * digits of them. It is left with the numbers in it.
  double* scratch;
};

/// Bit i of the result says whether number i leaves such a remainder by any of the primes. The floating-point
/// environment must be the default one.
using SieveKernel = std::uint64_t (*)(const SieveTask& task);

std::uint64_t sieve_portable(const SieveTask& task);
/// Defined on x86-64 only.
std::uint64_t sieve_avx2(const SieveTask& task);
std::uint64_t sieve_avx512(const SieveTask& task);

}  // namespace gpucrypt
