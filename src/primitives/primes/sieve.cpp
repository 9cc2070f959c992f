#include "primitives/primes/sieve.hpp"

#include <algorithm>
#include <cfenv>
#include <numeric>

#include "base/limbs.hpp"

namespace gpucrypt::primes {
namespace {

constexpr std::size_t kDigitBits = 32;
// A part of the table this large stays in the first-level cache while all numbers pass it.
constexpr std::size_t kPartBytes = 24 << 10;

class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

SieveKernel sieve_kernel([[maybe_unused]] SimdLevel level) {
#ifdef __x86_64__
  if (level >= SimdLevel::avx512) return sieve_avx512;
  if (level >= SimdLevel::avx2) return sieve_avx2;
#endif
  return sieve_portable;
}

// A prime p is worth its place if dividing by it costs less than the 1 / p of a power that it saves, or 2 / p for a
// safe prime. Those costs grow as bits and bits^3.
std::size_t bound_for(std::size_t bits, bool safe) {
  return std::clamp<std::size_t>(bits * bits / (safe ? 16 : 64), 64, kSievePrimeLimit);
}

std::vector<std::uint32_t> odd_primes_below(std::size_t bound) {
  std::vector<std::uint32_t> primes;
  std::vector<std::uint8_t> is_composite(bound);
  for (std::size_t n = 3; n < bound; n += 2) {
    if (is_composite[n] != 0) continue;
    primes.push_back(static_cast<std::uint32_t>(n));
    for (std::size_t multiple = n * n; multiple < bound; multiple += 2 * n) is_composite[multiple] = 1;
  }
  return primes;
}

}  // namespace

Sieve::Sieve(SimdLevel level, std::size_t bits, bool safe)
    : kernel_(sieve_kernel(level)),
      digits_(ceil_div(bits, kDigitBits * kSieveDigitUnit) * kSieveDigitUnit),
      safe_(safe) {
  std::vector<std::uint32_t> primes = odd_primes_below(bound_for(bits, safe));
  primes.resize(primes.size() / kSieveBlockPrimes * kSieveBlockPrimes);
  largest_prime_ = primes.back();
  table_.resize(primes.size() / kSieveBlockPrimes * block_rows());

  const DefaultFloatingPoint environment;
  for (std::size_t first = 0; first < primes.size(); first += kSieveBlockPrimes) {
    SieveRow* const block = &table_[first / kSieveBlockPrimes * block_rows()];
    for (std::size_t lane = 0; lane < kSieveBlockPrimes; ++lane) {
      const std::uint32_t prime = primes[first + lane];
      block[0].of_prime[lane] = prime;
      block[1].of_prime[lane] = 1.0 / prime;
      survival_ *= 1 - (safe ? 2.0 : 1.0) / prime;
      const std::uint32_t radix = (0 - prime) % prime;  // 2^32 mod p
      std::uint32_t weight = 1;
      for (std::size_t i = 0; i < digits_; ++i, weight = weight * radix % prime)
        block[kSieveHeadRows + i].of_prime[lane] = weight;
    }
  }
}

// The table goes by in parts that start small, since the first primes rule out most numbers.
std::vector<std::size_t> Sieve::survivors(std::span<const std::uint32_t> numbers) const {
  std::vector<std::size_t> left(numbers.size() / digits_);
  std::iota(left.begin(), left.end(), 0);
  SecretVector<double> scratch(kSieveNumbers * digits_);
  SieveTask task{};
  task.digits = digits_;
  task.other_remainder = safe_ ? 1 : 0;
  task.scratch = scratch.data();

  const DefaultFloatingPoint environment;
  const std::size_t blocks = table_.size() / block_rows();
  const std::size_t longest_part = ceil_div(kPartBytes, block_rows() * sizeof(SieveRow));
  for (std::size_t block = 0; block < blocks && !left.empty(); block += task.blocks) {
    task.table = &table_[block * block_rows()];
    task.blocks = std::min({block + 1, longest_part, blocks - block});
    std::size_t kept = 0;
    for (std::size_t first = 0; first < left.size(); first += kSieveNumbers) {
      const std::size_t count = std::min(kSieveNumbers, left.size() - first);
      for (std::size_t n = 0; n < kSieveNumbers; ++n)
        task.numbers[n] = &numbers[left[first + std::min(n, count - 1)] * digits_];
      const std::uint64_t ruled_out = declassify(kernel_(task));
      for (std::size_t n = 0; n < count; ++n) {
        left[kept] = left[first + n];
        kept += ~ruled_out >> n & 1;
      }
    }
    left.resize(kept);
  }
  return left;
}

}  // namespace gpucrypt::primes
