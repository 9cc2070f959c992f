#include "primitives/primes/probable.hpp"

#include <gmp.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/random.hpp"
#include "bignum/gcd.hpp"
#include "engine/run.hpp"
#include "primitives/modexp/operations.hpp"

namespace gpucrypt::primes {
namespace {

constexpr std::size_t kCandidatesInAPiece = 64;
constexpr std::array<std::uint8_t, 1> kTwo = {2};

SecretBytes as_long_as(const OddModulus& number, LimbView x) {
  SecretBytes bytes(number.bytes());
  store_limbs(bytes, x);
  return bytes;
}

Limbs one_less(const OddModulus& number) {
  Limbs even(number.limbs().begin(), number.limbs().end());
  even.front() ^= 1;
  return even;
}

Mask mask_if_one(ByteView x) { return mask_if_all_zero(x.first(x.size() - 1)) & mask_if_equal(x.back(), 1); }

void remove_failed(Candidates& candidates) {
  std::erase_if(candidates, [](const Candidate& candidate) { return !candidate.number; });
}

// The rounds of one number n, where n - 1 = d * 2^s. A base a passes if x = a^d is 1, or if squaring x again and again
// reaches -1. That cannot take s squarings or more, since all of n's factors would then be 1 mod 2^(s + 1).
//
// So s is not needed. The test is whether the last value of that sequence that is not 1 is -1, and a binary search
// finds it: square as often as half the range that is left, and keep the result unless it is 1.
class Rounds {
 public:
  Rounds() = default;
  Rounds(const OddModulus& number, std::size_t rounds, std::size_t most_twos)
      : number_(&number),
        rounds_(rounds),
        range_(std::min(most_twos, 8 * number.bytes() - 1) - 1),
        values_(rounds * number.bytes()),
        powers_(values_.size()) {
    const Limbs even = one_less(number);
    exponent_ = as_long_as(number, odd_part(even));
    draw_bases(even);
  }

  /// Appends the powers of the next step, if there is one.
  void add_powers(std::vector<PowerItem>& items) {
    for (std::size_t round = 0; round < rounds_ && !exponent_.empty(); ++round) {
      items.push_back(
          {.base = of(values_, round), .exponent = exponent_, .modulus = number_, .result = of(powers_, round).data()});
    }
  }

  void take_powers(bool are_first) {
    if (exponent_.empty()) return;
    for (std::size_t round = 0; round < rounds_; ++round) {
      const std::span<std::uint8_t> value = of(values_, round);
      const ByteView power = of(powers_, round);
      const Mask stays = are_first ? 0 : mask_if_one(power);
      for (std::size_t i = 0; i < value.size(); ++i)
        value[i] = static_cast<std::uint8_t>(choose(stays, value[i], power[i]));
    }
    const std::size_t squarings = ceil_div(range_, 2);
    range_ -= squarings;
    exponent_.assign(squarings == 0 ? 0 : squarings / 8 + 1, 0);
    if (squarings != 0) exponent_.front() = static_cast<std::uint8_t>(1 << squarings % 8);
  }

  bool all_passed() {
    const SecretBytes minus_one = as_long_as(*number_, one_less(*number_));
    Mask passed = ~Mask{0};
    for (std::size_t round = 0; round < rounds_; ++round)
      passed &= mask_if_one(of(values_, round)) | mask_if_same(of(values_, round), minus_one);
    return declassify(passed) != 0;
  }

 private:
  std::span<std::uint8_t> of(SecretBytes& all, std::size_t round) const {
    return std::span(all).subspan(round * number_->bytes(), number_->bytes());
  }

  // Each is uniform from 1 to n - 1, to within 2^-128. Drawing again for one that is too large would betray n.
  void draw_bases(LimbView even) {
    const Divisor divisor(even);
    const std::size_t width = number_->bytes() + 16;
    SecretBytes random(rounds_ * width);
    draw_secret_bytes(random);
    Limbs scratch(static_cast<std::size_t>(mpn_sec_add_1_itch(std::ssize(even))));
    for (std::size_t round = 0; round < rounds_; ++round) {
      Limbs base = divisor.remainder(to_limbs({&random[round * width], width}));
      mpn_sec_add_1(base.data(), base.data(), std::ssize(base), 1, scratch.data());
      store_limbs(of(values_, round), base);
    }
  }

  const OddModulus* number_ = nullptr;
  std::size_t rounds_ = 0;
  std::size_t range_ = 0;  // how many more squarings the search can still make
  SecretBytes exponent_;   // of the next step; empty at the end
  SecretBytes values_;
  SecretBytes powers_;
};

void run_rounds(EngineCore& engine, std::span<Candidate> candidates, std::size_t rounds, std::size_t most_twos) {
  std::vector<Rounds> tests(candidates.size());
  const auto for_each_test = [&](const auto& body) {
    engine.pool().for_each(tests.size(), ceil_div(kCandidatesInAPiece, rounds), body);
  };
  for_each_test([&](std::size_t i) { tests[i] = Rounds(*candidates[i].number, rounds, most_twos); });
  std::vector<PowerItem> items;
  for (bool is_first = true;; is_first = false) {
    items.clear();
    for (Rounds& test : tests) test.add_powers(items);
    if (items.empty()) break;
    run<FixedWindow>(engine, items);
    for_each_test([&](std::size_t i) { tests[i].take_powers(is_first); });
  }
  for_each_test([&](std::size_t i) {
    if (!tests[i].all_passed()) candidates[i].number.reset();
  });
}

}  // namespace

std::size_t powers_at_once(EngineCore& engine, std::size_t bytes, std::size_t wanted) {
  constexpr std::size_t kBytesForAGpu = 8 << 20;  // 65,536 numbers of 1024 bits, a few waves on a large one
  constexpr std::size_t kForAThread = 256;
  const std::size_t for_gpu = std::min(wanted, kBytesForAGpu / std::max<std::size_t>(bytes, 128));
  const bool on_gpu = engine.suits_gpu(FixedWindow::workload({bytes, 8 * bytes}, for_gpu));
  return on_gpu ? for_gpu : std::min(wanted, kForAThread * engine.pool().threads());
}

void keep_fermat_passers(EngineCore& engine, Candidates& candidates) {
  std::vector<SecretBytes> memory(candidates.size());  // each has the exponent, and then the power
  std::vector<PowerItem> items(candidates.size());
  engine.pool().for_each(candidates.size(), kCandidatesInAPiece, [&](std::size_t i) {
    const OddModulus& number = *candidates[i].number;
    memory[i].resize(2 * number.bytes());
    const std::span<std::uint8_t> exponent = std::span(memory[i]).first(number.bytes());
    store_limbs(exponent, number.limbs());
    exponent.back() ^= 1;
    items[i] = {.base = kTwo, .exponent = exponent, .modulus = &number, .result = &memory[i][number.bytes()]};
  });
  run<FixedWindow>(engine, items);
  engine.pool().for_each(candidates.size(), kCandidatesInAPiece, [&](std::size_t i) {
    const SecretBytes own = std::move(memory[i]);
    if (declassify(mask_if_one(std::span(own).last(own.size() / 2))) == 0) candidates[i].number.reset();
  });
  remove_failed(candidates);
}

void keep_miller_rabin_passers(EngineCore& engine, Candidates& candidates, std::size_t rounds, std::size_t most_twos) {
  if (candidates.empty()) return;
  std::size_t longest = 0;
  for (const Candidate& candidate : candidates) longest = std::max(longest, candidate.number->bytes());
  const std::size_t at_once = ceil_div(powers_at_once(engine, longest, candidates.size() * rounds), rounds);
  for (std::size_t first = 0; first < candidates.size(); first += at_once) {
    const std::size_t count = std::min(at_once, candidates.size() - first);
    run_rounds(engine, std::span(candidates).subspan(first, count), rounds, most_twos);
  }
  remove_failed(candidates);
}

// Damgård, Landrock and Pomerance (1993): for a random odd number of k bits and 3 <= t <= k / 9 rounds, the chance is
// below k^(3/2) 2^t t^(-1/2) 4^(2 - sqrt(t k)). A search that admits only a share of all primes may raise it by the
// reciprocal of that share. 2^16 allows for the smallest, which is about 2^-14: the longest safe primes, with top bits.
std::size_t average_case_rounds(std::size_t bits) {
  constexpr double kLog2OfChance = -128 - 16;
  const auto k = static_cast<double>(bits);
  constexpr std::size_t kFewest = 4;  // as FIPS 186-5 has for its longest primes
  for (std::size_t rounds = kFewest; 9 * rounds <= bits; ++rounds) {
    const auto t = static_cast<double>(rounds);
    if (1.5 * std::log2(k) + t - 0.5 * std::log2(t) + 4 - 2 * std::sqrt(t * k) <= kLog2OfChance) return rounds;
  }
  // Short numbers get the worst case's rounds, and 8 more for the composites that outnumber the primes admitted.
  return kWorstCaseRounds + 8;
}

}  // namespace gpucrypt::primes
