// The test of numbers that anyone may have chosen.
#include <gmp.h>

#include <algorithm>
#include <string>

#include "base/failed_input.hpp"
#include "base/results_writer.hpp"
#include "gpucrypt/primes.hpp"
#include "primitives/primes/probable.hpp"
#include "primitives/primes/sieve.hpp"

namespace gpucrypt::primes {
namespace {

constexpr std::size_t kMaxBytes = kMaxBits / 8;

struct Given {
  std::size_t item;
  /// From 1 to kMaxBytes long.
  SecretBytes number;
};

// Whether the number is odd and at least 3, once 2 has become 3. So no prime shows here.
bool becomes_odd_candidate(std::span<std::uint8_t> number) {
  const Mask is_one_byte = mask_if_all_zero(number.first(number.size() - 1));
  std::uint8_t& low = number.back();
  low |= is_one_byte & mask_if_equal(low, 2) & 1;
  return declassify(mask_from_bit(low & 1) & ~(is_one_byte & mask_if_equal(low, 1))) != 0;
}

// A number of one digit may be one of the sieve's own primes, so 1 takes its place.
void write_for_sieve(std::span<std::uint32_t> digits, ByteView number) {
  for (std::size_t i = 0; i < number.size(); ++i)
    digits[i / 4] |= std::uint32_t{number[number.size() - 1 - i]} << i % 4 * 8;
  const Mask is_one_digit = mask_if_all_zero({&digits[1], digits.size_bytes() - sizeof digits[0]});
  digits[0] = static_cast<std::uint32_t>(choose(is_one_digit, 1, digits[0]));
}

// The candidates' items are indices into `given`.
Candidates sieve_given(EngineCore& engine, const Sieve& sieve, std::span<const Given> given) {
  constexpr std::size_t kPiece = 256;
  Candidates candidates(given.size());
  engine.pool().for_pieces(given.size(), kPiece, [&](std::size_t begin, std::size_t end) {
    Sieve::Digits digits((end - begin) * sieve.digits());
    for (std::size_t i = begin; i < end; ++i)
      write_for_sieve(std::span(digits).subspan((i - begin) * sieve.digits(), sieve.digits()), given[i].number);
    for (const std::size_t survivor : sieve.survivors(digits)) {
      const std::size_t i = begin + survivor;
      SecretBytes number = given[i].number;
      if (becomes_odd_candidate(number)) candidates[i] = {std::make_unique<const OddModulus>(number), i};
    }
  });
  std::erase_if(candidates, [](const Candidate& candidate) { return !candidate.number; });
  return candidates;
}

// Fails the items of all others, with these words.
void keep_primes(EngineCore& engine, std::vector<Given>& given, ResultsWriter& verdicts, const std::string& detail) {
  if (given.empty()) return;
  std::size_t longest = 0;
  for (const Given& one : given) longest = std::max(longest, one.number.size());
  Candidates candidates = sieve_given(engine, Sieve(engine.host_simd_level(), 8 * longest, false), given);
  // The first round is enough for nearly all composites.
  keep_miller_rabin_passers(engine, candidates, 1, kMaxBits);
  keep_miller_rabin_passers(engine, candidates, kWorstCaseRounds - 1, kMaxBits);

  std::vector<Given> primes;
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (primes.size() < candidates.size() && candidates[primes.size()].item == i) {
      primes.push_back(std::move(given[i]));
    } else {
      verdicts.fail(given[i].item, Status::not_prime, detail);
    }
  }
  given = std::move(primes);
}

void halve(std::span<std::uint8_t> number) {
  Limbs limbs = to_limbs(number);
  mpn_rshift(limbs.data(), limbs.data(), std::ssize(limbs), 1);
  store_limbs(number, limbs);
}

}  // namespace

void check(const Engine& engine, const Batch& numbers, Results& verdicts, const CheckOptions& options) {
  constexpr std::size_t kSlice = 1 << 16;
  EngineCore& core = EngineCore::enter(engine);
  ResultsWriter::reject_overlap(verdicts, numbers);
  ResultsWriter writer(verdicts, numbers.size(), [](std::size_t /*item*/) { return 0; });
  for (std::size_t first = 0; first < numbers.size(); first += kSlice) {
    std::vector<Given> given;
    for (std::size_t item = first; item < std::min(first + kSlice, numbers.size()); ++item) {
      const ByteView number = numbers[item];
      if (carry_failure(writer, item, {number})) continue;
      const ByteView low = number.last(std::min(number.size(), kMaxBytes));
      if (declassify(mask_if_all_zero(number.first(number.size() - low.size()))) == 0) {
        writer.fail(item, Status::number_too_large, "the number has more than " + std::to_string(kMaxBits) + " bits");
      } else {
        given.push_back({item, low.empty() ? SecretBytes(1) : SecretBytes(low.begin(), low.end())});
      }
    }
    keep_primes(core, given, writer, {});
    if (!options.safe) continue;
    for (Given& prime : given) halve(prime.number);
    keep_primes(core, given, writer, "the number is prime, but (n - 1) / 2 is not");
  }
}

}  // namespace gpucrypt::primes
