// Probable-prime tests on many numbers at once. All their arithmetic of any weight is FixedWindow powers.
//
// Each test removes the candidates that fail, and keeps the order of the rest. Those stay secret but for their lengths.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "bignum/odd_modulus.hpp"
#include "engine/engine_core.hpp"

namespace gpucrypt::primes {

/// A composite passes a round for at most a quarter of all bases (Rabin, 1980), and so this many with at most 2^-128.
inline constexpr std::size_t kWorstCaseRounds = 64;

struct Candidate {
  /// At least 3.
  std::unique_ptr<const OddModulus> number;
  /// For the caller.
  std::size_t item = 0;
};
using Candidates = std::vector<Candidate>;

/// How many powers of numbers this long to run at once, at most, out of `wanted`. It bounds the working memory.
std::size_t powers_at_once(EngineCore& engine, std::size_t bytes, std::size_t wanted);

/// Fermat's test with the base 2: whether 2^(n - 1) is 1. It takes one power.
void keep_fermat_passers(EngineCore& engine, Candidates& candidates);

/// Miller and Rabin's test, with `rounds` random bases for each number. A round takes a power, and up to `most_twos`
/// squarings. A prime n may fail if n - 1 has more factors of two than that; no composite gains by it.
void keep_miller_rabin_passers(EngineCore& engine, Candidates& candidates, std::size_t rounds, std::size_t most_twos);

/// The rounds after which a random candidate that passes is composite with a chance of at most 2^-128.
std::size_t average_case_rounds(std::size_t bits);

}  // namespace gpucrypt::primes
