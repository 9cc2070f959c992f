// Random primes in batches, and a test of given numbers. Numbers are big-endian. docs/primes.md has the methods.
#pragma once

#include <cstddef>

#include "gpucrypt/batch.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/export.hpp"
#include "gpucrypt/results.hpp"

namespace gpucrypt::primes {

/// The shortest prime that generate() makes.
inline constexpr std::size_t kMinBits = 16;
/// The longest that it makes, and the longest number that check() takes.
inline constexpr std::size_t kMaxBits = 16384;

struct GenerateOptions {
  /// Whether (p - 1) / 2 is prime too. Such a prime is always 3 mod 4.
  bool safe = false;
  bool three_mod_four = false;
  /// Whether the second-highest bit is set too, so that the product of two such primes has exactly twice their bits.
  bool top_two_bits = false;
};

/// `count` primes of exactly `bits` bits, in (bits + 7) / 8 bytes each. They are drawn uniformly and independently, so
/// short ones may repeat. The chance that one is composite is at most 2^-128. Throws if `bits` is out of range.
///
/// Secrets: the primes are secret. Time follows the candidates that were discarded, which are independent of them.
GPUCRYPT_API void generate(const Engine& engine, std::size_t bits, std::size_t count, Results& primes,
                           const GenerateOptions& options = {});

[[nodiscard]] inline Results generate(const Engine& engine, std::size_t bits, std::size_t count,
                                      const GenerateOptions& options = {}) {
  Results primes;
  generate(engine, bits, count, primes, options);
  return primes;
}

struct CheckOptions {
  /// Whether (n - 1) / 2 must be prime too.
  bool safe = false;
};

/// Verdicts have no bytes. A number is prime just if verdicts.ok(item). Any other fails with Status::not_prime or,
/// above kMaxBits, with Status::number_too_large. Sizes may be mixed. An adversary may have chosen the numbers: each
/// faces 64 random bases of Miller and Rabin's test, so a composite passes with a chance of at most 2^-128.
///
/// Secrets: a number that passes is secret, but for its length as passed. One that fails leaves as early as it can,
/// which may give away a small factor.
GPUCRYPT_API void check(const Engine& engine, const Batch& numbers, Results& verdicts,
                        const CheckOptions& options = {});

[[nodiscard]] inline Results check(const Engine& engine, const Batch& numbers, const CheckOptions& options = {}) {
  Results verdicts;
  check(engine, numbers, verdicts, options);
  return verdicts;
}

}  // namespace gpucrypt::primes
