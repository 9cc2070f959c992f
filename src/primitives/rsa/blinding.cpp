#include "primitives/rsa/blinding.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <new>
#include <utility>

#include "base/random.hpp"
#include "base/secret.hpp"
#include "base/spares.hpp"
#include "bignum/inverse.hpp"

namespace gpucrypt {
namespace {

constexpr unsigned kUsesOfADraw = 128;

// A process's id may be that of an ancestor which has ended, and _Fork() runs no handler, so it takes both numbers.
struct Process {
  pid_t id = 0;
  std::uint64_t forks = 0;

  bool operator==(const Process&) const = default;

  static Process current() {
    static std::atomic<std::uint64_t> forks_so_far = 0;
    static std::atomic<bool> counting = false;  // not a static's guard, which a fork could leave locked
    if (!counting) {
      if (pthread_atfork(nullptr, nullptr, [] { ++forks_so_far; }) != 0) throw std::bad_alloc();
      counting = true;
    }
    return {getpid(), forks_so_far};
  }
};

// Both numbers are in Montgomery form.
struct BlindingPair {
  Limbs power;    // r^e
  Limbs inverse;  // 1/r
  unsigned uses_left = 0;
  Process owner;
  std::uint64_t faults_before = 0;
};

struct KeptPairs {
  Spares<BlindingPair> pairs;
  std::atomic<std::uint64_t> faults = 0;
};

KeptPairs& kept_pairs(const OddModulus& n) {
  return *n.memo().get<std::unique_ptr<KeptPairs>>(0, [] { return std::make_unique<KeptPairs>(); });
}

// Uniform to within 2^-128. A program may leave libcrypto without a generator, and must still sign and decrypt.
Limbs random_residue(const OddModulus& n) {
  SecretBytes bytes(n.bytes() + 16);
  draw_secret_bytes_from_system(bytes);
  return n.divisor().remainder(to_limbs(bytes));
}

void draw_pair(BlindingPair& pair, const OddModulus& n, const Plan& public_plan, const HostPowers& powers) {
  // Even an n made of all the small primes needs under 100 draws on average. Past these, arithmetic is at fault, and
  // the result fails its check.
  constexpr unsigned kMostDraws = 10000;
  pair.uses_left = 0;
  pair.power.resize(n.limbs().size());
  Limbs r;
  for (unsigned draws = 0; draws < kMostDraws; ++draws) {
    r = random_residue(n);
    pair.inverse = r;
    if (declassify(invert_secret(pair.inverse, n)) != 0) break;
  }
  const LimbView r_squared = n.r_squared(kLimbBits * n.limbs().size());
  powers.product(pair.inverse, pair.inverse, r_squared, n);

  SecretBytes base(n.bytes());
  SecretBytes power(n.bytes());
  store_limbs(base, r);
  PlanItem raising{.base = base, .plan = &public_plan, .modulus = &n, .result = power.data()};
  powers.run_plans({&raising, 1});
  load_limbs(pair.power, power);
  powers.product(pair.power, pair.power, r_squared, n);
  pair.uses_left = kUsesOfADraw;
}

// Makes the pair one that has not served.
void advance(BlindingPair& pair, const PlanItem& item, const Process& process, std::uint64_t faults,
             const HostPowers& powers) {
  const OddModulus& n = *item.modulus;
  if (pair.uses_left == 0 || pair.owner != process || pair.faults_before != faults) {
    draw_pair(pair, n, *item.plan, powers);
    pair.owner = process;
    pair.faults_before = faults;
  } else {
    powers.product(pair.power, pair.power, pair.power, n);
    powers.product(pair.inverse, pair.inverse, pair.inverse, n);
  }
  --pair.uses_left;
}

}  // namespace

Blinding::Blinding(std::vector<PlanItem> items, const HostPowers& powers) : powers_(powers), items_(std::move(items)) {
  if (items_.empty()) return;
  std::size_t limbs = 0;
  for (const PlanItem& item : items_) limbs += item.modulus->limbs().size();
  inputs_.resize(limbs * sizeof(Limb));
  inverses_.resize(limbs);

  const Process process = Process::current();
  limbs = 0;
  for (auto item = items_.begin(); item != items_.end();) {
    const OddModulus& n = *item->modulus;
    KeptPairs& kept = kept_pairs(n);
    const auto pair = kept.pairs.borrow();
    for (; item != items_.end() && item->modulus == &n; ++item, limbs += n.limbs().size()) {
      advance(*pair, *item, process, kept.faults, powers);
      const std::span<Limb> number = std::span(inverses_).subspan(limbs, n.limbs().size());
      const std::span<std::uint8_t> input = std::span(inputs_).subspan(limbs * sizeof(Limb), n.bytes());
      load_limbs(number, item->base);
      powers.product(number, number, pair->power, n);
      store_limbs(input, number);
      item->base = input;
      std::ranges::copy(pair->inverse, number.begin());
    }
  }
}

void Blinding::unblind() const {
  Limbs number;
  LimbView inverses = inverses_;
  for (const PlanItem& item : items_) {
    number.resize(item.modulus->limbs().size());
    load_limbs(number, item.output());
    powers_.product(number, number, inverses.first(number.size()), *item.modulus);
    store_limbs(item.output(), number);
    inverses = inverses.subspan(number.size());
  }
}

void discard_blinding_pairs(const OddModulus& n) { ++kept_pairs(n).faults; }

}  // namespace gpucrypt
