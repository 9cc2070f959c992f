// Base blinding: the results are the same, the key never meets the caller's input, and no pair serves twice.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "expect.hpp"
#include "primitives/modexp/cpu.hpp"
#include "primitives/modexp/cpu_path.hpp"
#include "primitives/rsa/host_crt.hpp"
#include "primitives/rsa/key_state.hpp"

namespace gpucrypt::test {
namespace {

class RsaBlinding : public BackendTest {};
GPUCRYPT_ON_EVERY_BACKEND(RsaBlinding);

// With a prime of 3, most draws have no inverse.
TEST_P(RsaBlinding, LeavesTheResultsAsTheyAre) {
  std::vector<SeededKey> seeds = {SeededKey(512), SeededKey(513), SeededKey({seeded_prime(520, 0), 3}),
                                  SeededKey({seeded_prime(176, 0), seeded_prime(176, 1), seeded_prime(176, 2)})};
  if (!emulated()) seeds.insert(seeds.end(), {SeededKey(2048), SeededKey(4096)});
  Random random(21);
  std::vector<rsa::PrivateKey> keys;
  std::vector<Bytes> roots;
  std::vector<Bytes> powers;
  for (const SeededKey& seed : seeds) {
    keys.insert(keys.end(), 4, seed.key());
    for (const mpz_class& root : std::vector<mpz_class>{0, seed.primes[0], seed.n - 1, random.below(seed.n)})
      powers.push_back(seed.raise_to_e(roots.emplace_back(to_bytes(root, seed.bytes()))));
  }
  for (const bool crt : {true, false}) {
    const Results results = rsa::sign_raw(engine(), keys, powers, {.crt = crt, .blinding = true});
    for (std::size_t i = 0; i < roots.size(); ++i) EXPECT_EQ(to_hex(results.at(i)), to_hex(roots[i])) << i;
  }
  EXPECT_EQ(engine().counters().faults, 0);
}

// Stands where a GPU would, and notes what it is given.
class WatchedOperation {
 public:
  void operator()(std::span<CrtItem> items) {
    crt_on_host(powers_on_one_thread(nullptr), items);
    const std::scoped_lock lock(mutex_);
    for (const CrtItem& item : items) {
      EXPECT_FALSE(item.blinded);
      inputs.emplace_back(item.input.begin(), item.input.end());
      if (spoils_results) item.result[9] ^= 1;
    }
    std::ranges::reverse(items);
  }

  std::vector<Bytes> inputs;
  bool spoils_results = false;

 private:
  std::mutex mutex_;
};

// Every item has the same input, so two that were blinded alike had the same pair.
class RsaBlindingPairs : public testing::Test {
 protected:
  // How many results are right. The others must be marked faulty, and be zero.
  [[nodiscard]] std::size_t sign(std::size_t count, const PrivateOperation& crt) const {
    std::vector results(count, Bytes(root_.size()));
    std::vector<CrtItem> items(count);
    for (std::size_t i = 0; i < count; ++i) {
      items[i] = {.input = input_,
                  .key = rsa::detail::Access::secrets(key_).crt.get(),
                  .result = results[i].data(),
                  .blinded = true};
    }
    crt(items);
    for (std::size_t i = 0; i < count; ++i) EXPECT_EQ(results[i], items[i].faulty ? Bytes(root_.size()) : root_);
    return static_cast<std::size_t>(std::ranges::count(results, root_));
  }
  [[nodiscard]] std::size_t sign(std::size_t count) {
    return sign(count,
                [&](std::span<CrtItem> items) { crt_blinded_on_host(std::ref(watched_), fastest_, pool_, items); });
  }

  void expect_different_inputs(std::size_t count) const {
    std::set<Bytes> inputs(watched_.inputs.begin(), watched_.inputs.end());
    inputs.erase(input_);
    EXPECT_EQ(inputs.size(), count);
  }

  SeededKey seed_{512};
  rsa::PrivateKey key_ = seed_.key();
  Bytes root_ = to_bytes(Random(22).below(seed_.n), 64);
  Bytes input_ = seed_.raise_to_e(root_);
  WatchedOperation watched_;
  ThreadPool pool_{2};
  HostPowers fastest_ = powers_on_one_thread(cpu_path(supported_simd_level()).kernel);
};

TEST_F(RsaBlindingPairs, HideTheInputFromThePowersOnTheHost) {
  std::set<mpz_class> bases = {to_mpz(input_) % seed_.primes[0], to_mpz(input_) % seed_.primes[1]};
  HostPowers powers = powers_on_one_thread(nullptr);
  powers.fixed_window = [&](std::span<const PowerItem> halves) {
    for (const PowerItem& half : halves) EXPECT_TRUE(bases.insert(to_mpz(half.base)).second);
    powers_on_one_thread(nullptr).fixed_window(halves);
  };
  EXPECT_EQ(sign(3, [&](std::span<CrtItem> items) { crt_on_host(powers, items); }), 3);
  EXPECT_EQ(bases.size(), 8);
}

TEST_F(RsaBlindingPairs, ServeOnceAmongThreads) {
  {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int call = 0; call < 50; ++call) EXPECT_EQ(sign(2), 2);
      });
    }
  }
  EXPECT_EQ(sign(600), 600);
  expect_different_inputs(8 * 50 * 2 + 600);
}

TEST_F(RsaBlindingPairs, ServeOnceAmongAParentAndItsChildren) {
  constexpr std::size_t kLength = 64;
  auto* shared =
      static_cast<std::uint8_t*>(mmap(nullptr, kLength, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  ASSERT_NE(shared, MAP_FAILED);
  ASSERT_EQ(sign(1), 1);
  for (int children = 0; children < 2; ++children) {
    const pid_t child = fork();
    if (child == 0) {
      const bool right = sign(1) == 1;
      std::ranges::copy(watched_.inputs.back(), shared);
      _exit(right ? 0 : 1);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(status, 0);
    watched_.inputs.emplace_back(shared, shared + kLength);
  }
  munmap(shared, kLength);
  ASSERT_EQ(sign(1), 1);
  expect_different_inputs(4);
}

TEST_F(RsaBlindingPairs, AResultSpoiledOnItsWayBackIsCaught) {
  watched_.spoils_results = true;
  EXPECT_EQ(sign(3), 0);
}

// A use has four products: two that square the pair, one that blinds and one that unblinds.
TEST_F(RsaBlindingPairs, AFaultInAnyProductIsCaughtAndDoesNotLast) {
  HostPowers powers = powers_on_one_thread(nullptr);
  int until_fault = -1;
  powers.product = [&](std::span<Limb> out, LimbView a, LimbView b, const OddModulus& n) {
    powers_on_one_thread(nullptr).product(out, a, b, n);
    if (until_fault-- == 0) out[2] ^= 8;
  };
  for (const PrivateOperation& crt : std::vector<PrivateOperation>{
           [&](auto items) { crt_on_host(powers, items); },
           [&](auto items) { crt_blinded_on_host(std::ref(watched_), powers, pool_, items); }}) {
    for (int product = 0; product < 4; ++product) {
      ASSERT_EQ(sign(1, crt), 1);
      until_fault = product;
      EXPECT_EQ(sign(1, crt), 0) << product;
    }
  }
}

}  // namespace
}  // namespace gpucrypt::test
