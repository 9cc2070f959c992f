// The sieve's kernel, for vectors of any width. Lanes names three vector types with as many lanes each: Doubles, Words
// of 64 bits and Digits of 32. Its multiply_add(a, b, c) need not be fused.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kernels/cpu/lane_kernel.hpp"
#include "kernels/cpu/sieve_kernel.hpp"

namespace gpucrypt {

template <class Lanes>
class SieveSums {
 public:
  static std::uint64_t run(const SieveTask& task) {
    for (std::size_t n = 0; n < kSieveNumbers; ++n)
      to_doubles(task.scratch + n * task.digits, task.numbers[n], task.digits);
    Words hits{};
    for (std::size_t block = 0; block < task.blocks; ++block) {
      for (std::size_t prime = 0; prime < kSieveBlockPrimes; prime += kVectors * kWidth)
        hits |= tile(task, task.table + block * (kSieveHeadRows + task.digits), prime);
    }
    std::uint64_t any = 0;
    for (std::size_t lane = 0; lane < kWidth; ++lane) any |= hits[lane];
    return any;
  }

 private:
  using Doubles = typename Lanes::Doubles;
  using Words = typename Lanes::Words;

  static constexpr std::size_t kWidth = sizeof(Doubles) / sizeof(double);
  // With kSieveNumbers, this gives the eight independent sums that keep two multipliers busy.
  static constexpr std::size_t kVectors = 2;
  // Each product is below (2^16 - 1) * 2^32, so these and a remainder add up to less than 2^53 - 2^36.
  static constexpr std::size_t kDigitsInASum = 32;
  static_assert(kDigitsInASum * kSievePrimeLimit <= std::uint64_t{1} << (53 - 32));

  // Subtracting 0 changes no double, so only a broadcast is left.
  GPUCRYPT_ALWAYS_INLINE static Doubles all(double x) { return x - Doubles{}; }

  GPUCRYPT_ALWAYS_INLINE static Doubles load(const SieveRow& row, std::size_t prime) {
    Doubles x;
    std::memcpy(&x, row.of_prime + prime, sizeof x);
    return x;
  }

  // A digit in the low bits of the double 2^52 is added to it.
  GPUCRYPT_ALWAYS_INLINE static void to_doubles(double* out, const std::uint32_t* digits, std::size_t count) {
    for (std::size_t i = 0; i < count; i += kWidth) {
      typename Lanes::Digits narrow;
      std::memcpy(&narrow, digits + i, sizeof narrow);
      const Words bits = __builtin_convertvector(narrow, Words) | reinterpret_cast<Words>(all(0x1p52));
      const Doubles wide = reinterpret_cast<Doubles>(bits) - 0x1p52;
      std::memcpy(out + i, &wide, sizeof wide);
    }
  }

  // The remainder that is nearest to 0. The quotient is below 2^38 and so within 2^-14 of the true one before it is
  // rounded. That leaves no doubt where the remainder is 0 or 1, at least 1/6 away from a tie.
  GPUCRYPT_ALWAYS_INLINE static Doubles remainder(Doubles sum, Doubles prime, Doubles reciprocal) {
    constexpr double kRounder = 0x1.8p52;
    return Lanes::multiply_add(kRounder - Lanes::multiply_add(sum, reciprocal, all(kRounder)), prime, sum);
  }

  // All numbers by kVectors vectors of a block's primes. A lane has bit n set if its prime rules number n out.
  GPUCRYPT_ALWAYS_INLINE static Words tile(const SieveTask& task, const SieveRow* block, std::size_t prime) {
    constexpr std::size_t kSums = kSieveNumbers * kVectors;
    const auto row = [&](std::size_t index, std::size_t sum) {
      return load(block[index], prime + sum % kVectors * kWidth);
    };
    Doubles sums[kSums] = {};
    for (std::size_t i = 0; i < task.digits;) {
      const std::size_t end = i + kDigitsInASum < task.digits ? i + kDigitsInASum : task.digits;
      for (; i < end; ++i) {
        GPUCRYPT_UNROLL
        for (std::size_t s = 0; s < kSums; ++s) {
          const Doubles digit = all(task.scratch[s / kVectors * task.digits + i]);
          sums[s] = Lanes::multiply_add(digit, row(kSieveHeadRows + i, s), sums[s]);
        }
      }
      GPUCRYPT_UNROLL
      for (std::size_t s = 0; s < kSums; ++s) sums[s] = remainder(sums[s], row(0, s), row(1, s));
    }
    Words hits{};
    GPUCRYPT_UNROLL
    for (std::size_t s = 0; s < kSums; ++s) {
      const auto is_hit = sums[s] * (sums[s] - task.other_remainder) == 0;
      hits |= reinterpret_cast<Words>(is_hit) & (std::uint64_t{1} << s / kVectors);
    }
    return hits;
  }
};

}  // namespace gpucrypt
