// The search for random primes. Every candidate is drawn afresh, so those that are discarded say nothing of the rest.
#include <gmp.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>
#include <string>

#include "base/random.hpp"
#include "base/results_writer.hpp"
#include "gpucrypt/primes.hpp"
#include "primitives/modexp/operations.hpp"
#include "primitives/primes/probable.hpp"
#include "primitives/primes/sieve.hpp"

namespace gpucrypt::primes {
namespace {

// Testing for more would double the time of a round, to admit one prime in 2^64.
constexpr std::size_t kMostTwos = 64;

class Search {
 public:
  Search(EngineCore& engine, std::size_t bits, const GenerateOptions& options)
      : engine_(engine),
        bits_(bits),
        bytes_(ceil_div(bits, 8)),
        options_(options),
        sieve_(engine.host_simd_level(), bits, options.safe) {}

  /// Tries one batch of candidates, and returns at most `wanted` primes. For a safe prime p, they are (p - 1) / 2.
  [[nodiscard]] Candidates try_batch(std::size_t wanted) const {
    Candidates candidates = draw_survivors(batch_for(wanted));
    keep_fermat_passers(engine_, candidates);
    // If q is prime, 2^(2q) = 1 mod p = 2q + 1, and 3 does not divide p, then p is prime (Pocklington).
    if (options_.safe) {
      engine_.pool().for_each(candidates.size(), kSurvivorsInAPiece, [&](std::size_t i) { halve(candidates[i]); });
      keep_fermat_passers(engine_, candidates);
    }
    if (candidates.size() > wanted) candidates.resize(wanted);
    const bool has_one_two = options_.three_mod_four && !options_.safe;
    keep_miller_rabin_passers(engine_, candidates, average_case_rounds(bits_ - (options_.safe ? 1 : 0)),
                              has_one_two ? 1 : kMostTwos);
    return candidates;
  }

  void write_prime(std::span<std::uint8_t> out, const Candidate& found) const {
    Limbs prime(found.number->limbs().begin(), found.number->limbs().end());
    if (options_.safe) {
      mpn_lshift(prime.data(), prime.data(), std::ssize(prime), 1);
      prime.front() |= 1;
    }
    store_limbs(out, prime);
  }

 private:
  static constexpr std::size_t kSurvivorsInAPiece = 32;

  // By the prime number theorem, and Hardy and Littlewood's conjecture for safe primes.
  [[nodiscard]] double survivors_for_a_prime() const {
    constexpr double kTwinPrimeConstant = 0.66016;
    const double log = static_cast<double>(bits_) * std::numbers::ln2;
    return sieve_.survival() * (options_.safe ? log * log / (4 * kTwinPrimeConstant) : log / 2);
  }

  // What a batch finds beyond the last prime is wasted. That counts on the CPU; on a GPU, the number of batches does.
  [[nodiscard]] std::size_t batch_for(std::size_t wanted) const {
    const auto expected = static_cast<std::size_t>(std::ceil(survivors_for_a_prime() * static_cast<double>(wanted)));
    const bool on_gpu = engine_.suits_gpu(FixedWindow::workload({bytes_, bits_}, expected));
    const std::size_t filling = 2 * engine_.cpu_lanes() * engine_.pool().threads();
    return powers_at_once(engine_, bytes_, on_gpu ? expected + expected / 2 : std::max(expected / 4, filling));
  }

  // About `count` of them.
  [[nodiscard]] Candidates draw_survivors(std::size_t count) const {
    const std::size_t in_a_piece = std::min(kSurvivorsInAPiece, ceil_div(count, engine_.pool().threads()));
    std::vector<Candidates> pieces(ceil_div(count, in_a_piece));
    const auto draws = static_cast<std::size_t>(std::ceil(static_cast<double>(in_a_piece) / sieve_.survival()));
    engine_.pool().for_each(pieces.size(), 1, [&](std::size_t i) { pieces[i] = draw_and_sieve(draws); });
    Candidates all;
    for (Candidates& piece : pieces) std::ranges::move(piece, std::back_inserter(all));
    return all;
  }

  [[nodiscard]] Candidates draw_and_sieve(std::size_t draws) const {
    Sieve::Digits numbers(draws * sieve_.digits());
    const auto number = [&](std::size_t i) { return std::span(numbers).subspan(i * sieve_.digits(), sieve_.digits()); };
    draw_secret_bytes({reinterpret_cast<std::uint8_t*>(numbers.data()), numbers.size() * sizeof numbers.front()});
    for (std::size_t i = 0; i < draws; ++i) give_form(number(i));

    Candidates candidates;
    SecretBytes bytes(bytes_);
    for (const std::size_t survivor : sieve_.survivors(numbers)) {
      const std::span<const std::uint32_t> digits = number(survivor);
      for (std::size_t i = 0; i < bytes_; ++i)
        bytes[bytes_ - 1 - i] = static_cast<std::uint8_t>(digits[i / 4] >> i % 4 * 8);
      candidates.push_back({.number = std::make_unique<const OddModulus>(bytes)});
    }
    return candidates;
  }

  void give_form(std::span<std::uint32_t> digits) const {
    const auto set_bit = [&](std::size_t bit) { digits[bit / 32] |= std::uint32_t{1} << bit % 32; };
    const std::size_t top = bits_ - 1;
    std::ranges::fill(digits.subspan(top / 32 + 1), 0);
    digits[top / 32] &= ~std::uint32_t{0} >> (31 - top % 32);
    set_bit(top);
    if (options_.top_two_bits) set_bit(top - 1);
    digits.front() |= options_.safe || options_.three_mod_four ? 3 : 1;
  }

  void halve(Candidate& candidate) const {
    Limbs half(candidate.number->limbs().size());
    mpn_rshift(half.data(), candidate.number->limbs().data(), std::ssize(half), 1);
    SecretBytes bytes(bytes_);
    store_limbs(bytes, half);
    candidate.number = std::make_unique<const OddModulus>(bytes);
  }

  EngineCore& engine_;
  std::size_t bits_;
  std::size_t bytes_;
  GenerateOptions options_;
  Sieve sieve_;
};

}  // namespace

void generate(const Engine& engine, std::size_t bits, std::size_t count, Results& primes,
              const GenerateOptions& options) {
  EngineCore& core = EngineCore::enter(engine);
  if (bits < kMinBits || bits > kMaxBits) {
    throw Error(ErrorCode::invalid_argument, "a new prime has " + std::to_string(kMinBits) + " to " +
                                                 std::to_string(kMaxBits) + " bits, not " + std::to_string(bits));
  }
  ResultsWriter writer(primes, count, [&](std::size_t /*item*/) { return ceil_div(bits, 8); });
  if (count == 0) return;
  const Search search(core, bits, options);
  for (std::size_t found = 0; found < count;) {
    for (const Candidate& candidate : search.try_batch(count - found)) search.write_prime(writer[found++], candidate);
  }
}

}  // namespace gpucrypt::primes
