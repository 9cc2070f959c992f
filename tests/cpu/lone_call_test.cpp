// RSA calls with too few items to fill the lanes, and what they do to their caller's stack.
#include <gtest/gtest.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "gpucrypt/rsa.hpp"
#include "primitives/modexp/cpu_path.hpp"
#include "primitives/modexp/lane_power.hpp"
#include "support/numbers.hpp"
#include "support/seeded_rsa.hpp"

namespace gpucrypt::test {
namespace {

// The longer prime chooses the kernel. With IFMA, 1040 bits are the most for one size, and 2060 for any pair.
TEST(LoneCall, IsRightForPrimesOfUnequalLength) {
  const Engine engine({.backend = Backend::cpu, .threads = 1});
  Random random(12);
  for (const auto& [longer, shorter] : std::vector<std::pair<std::size_t, std::size_t>>{{1024, 1024},
                                                                                        {1025, 1023},
                                                                                        {1088, 960},
                                                                                        {1040, 1008},
                                                                                        {1041, 512},
                                                                                        {1536, 1536},
                                                                                        {2048, 2048},
                                                                                        {3072, 1024}}) {
    const mpz_class p = seeded_prime(longer, 0);
    const mpz_class q = seeded_prime(shorter, 1);
    for (const SeededKey& seed : {SeededKey({p, q}), SeededKey({q, p})}) {
      const rsa::PrivateKey key = seed.key();
      const std::vector<mpz_class> roots = {random.runs(8 * seed.bytes()) % seed.n, seed.n - 1, p, 0,
                                            random.below(seed.n)};
      for (const std::size_t count : {1, 2, 3, 5}) {
        std::vector<Bytes> powers(count);
        for (std::size_t i = 0; i < count; ++i) powers[i] = seed.raise_to_e(to_bytes(roots[i]));
        const Results results = rsa::sign_raw(engine, key, powers, {.blinding = count % 2 == 1});
        for (std::size_t i = 0; i < count; ++i)
          ASSERT_EQ(to_mpz(results.at(i)), roots[i]) << longer << " and " << shorter << " bits, " << count << " items";
      }
    }
  }
  EXPECT_EQ(engine.counters().faults, 0);
}

class CallersStack : public testing::Test {
 protected:
  using Stack = std::vector<std::uint64_t>;

  void SetUp() override {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || !defined(NDEBUG)
    GTEST_SKIP() << "this build's frames are larger than a release's";
#endif
  }

  // Runs the call as an OpenSSL ASYNC job does, on a stack of its own.
  static Stack stack_after(const std::function<void()>& call) {
    static const std::function<void()>* running = nullptr;
    running = &call;
    Stack stack(1 << 14, kUntouched);
    ucontext_t caller{};
    ucontext_t job{};
    getcontext(&job);
    job.uc_stack.ss_sp = stack.data();
    job.uc_stack.ss_size = stack.size() * sizeof kUntouched;
    job.uc_link = &caller;
    makecontext(&job, [] { (*running)(); }, 0);
    swapcontext(&caller, &job);
    return stack;
  }

  static std::size_t bytes_used(const Stack& stack) {
    const auto deepest = std::ranges::find_if(stack, [](std::uint64_t word) { return word != kUntouched; });
    return static_cast<std::size_t>(stack.end() - deepest) * sizeof kUntouched;
  }

  // The words that differ between two calls with different secrets, and are too large for addresses.
  static std::size_t words_left(const std::function<void(std::size_t secrets)>& call) {
    call(0);  // binds symbols, which saves registers on the stack
    const Stack first = stack_after([&] { call(0); });
    const Stack second = stack_after([&] { call(1); });
    std::size_t words = 0;
    for (std::size_t i = 0; i < first.size(); ++i) words += first[i] != second[i] && first[i] >> 47 != 0 ? 1 : 0;
    return words;
  }

  static constexpr std::uint64_t kUntouched = 0x5a5a5a5a5a5a5a5a;
  /// Less than one register: a few words stay where general registers were saved.
  static constexpr std::size_t kMostWordsLeft = 7;
};

// An ASYNC job has 32 KB, of which the server and libssl need some. The first call also runs the known-answer test.
// With IFMA and g++ 12 it takes 12.4 KB.
TEST_F(CallersStack, ASignatureNeedsUnder16Kilobytes) {
  for (const std::size_t bits : {1024, 2048, 3072, 4096}) {
    const Engine engine({.backend = Backend::cpu, .threads = 1});
    const rsa::PrivateKey key = SeededKey(bits).key();
    const Stack stack =
        stack_after([&] { EXPECT_TRUE(rsa::sign(engine, key, rsa::Pss{}, {"message"}, {.blinding = true}).all_ok()); });
    EXPECT_LT(bytes_used(stack), 16 * 1024) << bits;
    RecordProperty("bytes_at_" + std::to_string(bits), static_cast<int>(bytes_used(stack)));
  }
}

TEST_F(CallersStack, KeepsNoNumberOfAnyKernel) {
  std::vector<const LaneKernel*> kernels;
  for (auto [kernel, needs] : cpu_candidates()) {
    for (; needs <= supported_simd_level() && kernel != nullptr; kernel = kernel->narrower) kernels.push_back(kernel);
  }
  if (kernels.empty()) GTEST_SKIP() << "this processor has no SIMD kernel";
  Random random(13);
  for (const LaneKernel* kernel : kernels) {
    for (const std::size_t bits : {1024, 1536, 2048}) {
      const std::vector<Bytes> numbers = {to_bytes(random.odd_number(bits)), to_bytes(random.odd_number(bits))};
      const Bytes base = to_bytes(random.number(bits));
      Bytes result(bits / 8);
      const auto power = [&](std::size_t secrets) {
        const OddModulus modulus(numbers[secrets]);
        const PowerItem item{base, ByteView(numbers[secrets]).first(4), &modulus, result.data()};
        lane_fixed_window(*kernel, std::vector(kernel->lanes, item));
      };
      EXPECT_LE(words_left(power), kMostWordsLeft) << kernel->name << ", " << bits << " bits";
    }
  }
}

TEST_F(CallersStack, AnOrdinaryCopyIsCaught) {
  const auto copy = [](std::size_t secrets) {
    [[maybe_unused]] volatile std::uint64_t limbs[20];
    for (volatile std::uint64_t& limb : limbs) limb = ~secrets;
  };
  EXPECT_GT(words_left(copy), kMostWordsLeft);
}

}  // namespace
}  // namespace gpucrypt::test
