// The parts of the CPU kernels, and the logic of the AVX-512 path on any processor.
#include <openssl/evp.h>

#include <cstdlib>

#include "base/secret.hpp"
#include "kernels/cpu/mlkem/field.hpp"
#include "mlkem/fixture.hpp"
#include "mlkem/wide_twin.hpp"
#include "primitives/mlkem/cpu.hpp"
#include "primitives/mlkem/lane_kem.hpp"
#include "primitives/mlkem/plain.hpp"
#include "support/stack_depth.hpp"

namespace gpucrypt::test {
namespace {

using mlkem::kQ;
using word_lanes::Eight;

Eight in_lanes(int x) { return mlkem::all<Eight>(x); }
int first_lane(Eight x) { return static_cast<std::int16_t>(x[0]); }

TEST(MlKemKernels, ReductionsKeepTheirBoundsForEveryInput) {
  const auto [value, quotient] = mlkem::make_factor(169 * 1664 % kQ);  // the largest, as 169 R = 1
  const mlkem::Factor<Eight> factor{in_lanes(value), in_lanes(quotient)};
  for (int x = -32768; x < 32768; ++x) {
    const int product = first_lane(mlkem::times(in_lanes(x), factor));
    ASSERT_TRUE(std::abs(product) <= 2497 && (product - x * (169 * 1664 % kQ)) % kQ == 0) << x;
    if (std::abs(x) > 31000) continue;
    ASSERT_LE(std::abs(first_lane(mlkem::reduce(in_lanes(x)))), 2165) << x;
    ASSERT_EQ(first_lane(mlkem::canonical(in_lanes(x))), (x % kQ + kQ) % kQ);
  }
}

template <int kBits>
void check_rounding() {
  for (int x = 0; x < kQ; ++x)
    ASSERT_EQ(first_lane(mlkem::compress<kBits>(in_lanes(x))), ((x << (kBits + 1)) + kQ) / (2 * kQ) % (1 << kBits))
        << x;
  for (int y = 0; y < 1 << kBits; ++y)
    ASSERT_EQ(first_lane(mlkem::decompress<kBits>(in_lanes(y))), (2 * y * kQ + (1 << kBits)) / (2 << kBits)) << y;
}

TEST(MlKemKernels, CompressionRoundsEveryInputAsTheStandardDoes) {
  check_rounding<1>();
  check_rounding<4>();
  check_rounding<5>();
  check_rounding<10>();
  check_rounding<11>();
}

TEST(MlKemKernels, SpongesAgreeWithLibcryptoAroundTheirBlocks) {
  const mlkem::Kernels& kernels = mlkem::kernels_for(supported_simd_level(), mlkem::kSet512);
  constexpr std::size_t kJobs = 11;
  Random random(202);
  for (int tail = 0; tail <= 250; ++tail) {
    const std::size_t length = mlkem::kSeedBytes + tail;
    const std::size_t wanted = 8 * (1 + tail % 40);
    const Bytes messages = random.bytes(kJobs * length);
    Bytes digests(kJobs * wanted);
    Bytes expected(digests.size());
    std::vector<mlkem::HashJob> jobs;
    for (std::size_t i = 0; i < kJobs; ++i) {
      const std::uint8_t* message = &messages[i * length];
      jobs.push_back({message, message + mlkem::kSeedBytes, &digests[i * wanted]});
      EVP_MD_CTX* context = EVP_MD_CTX_new();
      EVP_DigestInit(context, EVP_shake256());
      EVP_DigestUpdate(context, message, length);
      EVP_DigestFinalXOF(context, &expected[i * wanted], wanted);
      EVP_MD_CTX_free(context);
    }
    kernels.hash({keccak::kShake256, tail, static_cast<int>(wanted)}, jobs.data(), kJobs);
    ASSERT_EQ(digests, expected) << tail;
  }
}

// Otherwise a narrower path would quietly stand in for it.
TEST(MlKemKernels, TheWidestPathPassesItsSelfTest) {
  const SimdLevel level = supported_simd_level();
  const char* widest = level >= SimdLevel::avx512 ? "avx512" : level == SimdLevel::avx2 ? "avx2" : "portable";
  for (const Params params : mlkem::kAllParams) {
    EXPECT_STREQ(mlkem::kernels_for(level, mlkem::set_of(params)).name, widest);
    if (level >= SimdLevel::avx2) {
      EXPECT_STREQ(mlkem::kernels_for(SimdLevel::avx2, mlkem::set_of(params)).name, "avx2");
    }
  }
}

TEST(MlKemKernels, TheSelfTestCatchesABrokenKernelOfEitherLayout) {
  using mlkem::Pke;
  for (const auto layout : {&mlkem::Kernels::side_by_side, &mlkem::Kernels::alone}) {
    for (const auto function : {&Pke::make_keys, &Pke::encrypt, &Pke::decrypt}) {
      mlkem::Kernels broken = mlkem::kPortableKernels;
      broken.*layout.*function = [](const mlkem::Set&, const mlkem::PkeItem* items, int count, void*) {
        for (int i = 0; i < count; ++i) std::fill_n(items[i].output, mlkem::kSeedBytes, 0);
      };
      EXPECT_FALSE(mlkem::gives_known_answers(broken, mlkem::kSet512));
    }
  }
}

TEST(MlKemKernels, TheStackIsWipedAsDeepAsItIsUsed) {
#if !defined(NDEBUG) || defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "frames have other sizes in a build for debugging";
#endif
  const std::size_t wiped = stack_depth([] { const StackWiper wiper; });
  Samples<mlkem::Generate> keys(mlkem::kSet1024, 34);
  Samples<mlkem::Decapsulate> ciphertexts(mlkem::kSet1024, 34);
  for (const SimdLevel level : {SimdLevel::portable, SimdLevel::avx2, SimdLevel::avx512}) {
    const mlkem::Kernels& kernels = mlkem::kernels_for(std::min(level, supported_simd_level()), mlkem::kSet1024);
    mlkem::LaneKem kem(kernels, mlkem::kSet1024, 34);
    const auto use_all = [&] {
      kem.run(keys.items());
      kem.run(ciphertexts.items());
    };
    EXPECT_LT(stack_depth(use_all), wiped) << kernels.name;
  }
  EXPECT_LT(stack_depth([&] { mlkem::plain::decapsulate(mlkem::kSet1024, ciphertexts.items()[0]); }), wiped);
  const std::size_t at_least = stack_depth([] {}) + (16 << 10);  // without items, only the wiping goes that deep
  EXPECT_GE(stack_depth([&] { mlkem::Generate::reference(mlkem::kSet1024, {}); }), at_least);
  EXPECT_GE(stack_depth([&] { mlkem::Encapsulate::reference(mlkem::kSet1024, {}); }), at_least);
  EXPECT_GE(stack_depth([&] { mlkem::Decapsulate::reference(mlkem::kSet1024, {}); }), at_least);
}

// Under valgrind, as .ci/steps/mlkem.sh runs it, this also shows that no secret steers the twin.
template <class Op>
bool twin_is_right(const mlkem::Set& set) {
  return passes_self_test<Op>(set, 33, [](const mlkem::Set& same, auto items) {
    const auto for_each_secret = [&](const auto& apply) {
      for (const auto& column : Op::columns(same)) {
        for (const auto& item : items) {
          if (column.is_secret() || column.is_output()) apply(column.of(item));
        }
      }
    };
    for_each_secret(mark_secret);
    mlkem::LaneKem(kMlKemWideTwin, same, items.size()).run(items);
    for_each_secret(declassify_bytes);
  });
}

TEST(MlKemWideTwin, IsRightWithItsSecretsMarked) {
  EXPECT_TRUE(twin_is_right<mlkem::Generate>(mlkem::kSet768));
  EXPECT_TRUE(twin_is_right<mlkem::Encapsulate>(mlkem::kSet1024));
  EXPECT_TRUE(twin_is_right<mlkem::Decapsulate>(mlkem::kSet512));
}

}  // namespace
}  // namespace gpucrypt::test
