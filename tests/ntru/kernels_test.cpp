// The parts of the CPU kernels, and the logic of the AVX-512 path on any processor.
#include <gtest/gtest.h>
#include <openssl/evp.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/cpu/ntru/kem_steps.hpp"
#include "ntru/polynomials.hpp"
#include "ntru/wide_twin.hpp"
#include "primitives/ntru/cpu_path.hpp"
#include "primitives/ntru/params.hpp"
#include "primitives/ntru/plain_kem.hpp"
#include "support/stack_depth.hpp"

namespace gpucrypt::test {
namespace {

TEST(NtruKernels, KeccakAgreesWithLibcryptoInEveryLane) {
  using word_lanes::Eight;
  constexpr int kLongest = 420;  // more than three blocks
  Random random(202);
  std::vector<Bytes> messages(8);
  std::vector<Bytes> digests(8, Bytes(32));
  std::vector<KemItem> items(8);
  for (std::size_t lane = 0; lane < 8; ++lane) {
    messages[lane] = random.bytes(kLongest);
    items[lane] = {.input = messages[lane].data(), .secret = digests[lane].data()};
  }
  Eight rows[kLongest / 2 + 8];
  ntru_lanes::gather<Eight>(rows, {items.data(), 8, &KemItem::input}, 0, kLongest);
  for (int length = 0; length <= kLongest; ++length) {
    Eight digest_rows[16];
    ntru_lanes::hash(digest_rows, rows, length, 8);
    ntru_lanes::scatter<Eight>({items.data(), 8, &KemItem::secret}, digest_rows, 32);
    for (std::size_t lane = 0; lane < 8; ++lane) {
      Bytes expected(32);
      EVP_Digest(messages[lane].data(), length, expected.data(), nullptr, EVP_sha3_256(), nullptr);
      ASSERT_EQ(digests[lane], expected) << length << " bytes in lane " << lane;
    }
  }
}

TEST(NtruKernels, TheNetworkSorts) {
  Random random(5);
  for (std::size_t n = 1; n <= 1024; n += n < 70 ? 1 : 53) {
    std::vector<std::int32_t> keys(n);
    std::memcpy(keys.data(), random.bytes(4 * n).data(), 4 * n);
    std::vector<std::int32_t> expected = keys;
    std::ranges::sort(expected);
    sort_by_network(keys.data(), n, [](std::int32_t& a, std::int32_t& b) {
      if (b < a) std::swap(a, b);
    });
    ASSERT_EQ(keys, expected) << n;
  }
}

TEST(NtruKernels, TritArithmeticIsExact) {
  for (unsigned x = 0; x < 65536; ++x) {
    ASSERT_EQ(trits::mod3(x), x % 3);
    for (const int log_q : {8, 11, 12, 13}) {
      const int q = 1 << log_q;
      const int centred = (static_cast<int>(x) + q / 2) % q - q / 2;
      ASSERT_EQ(trits::centred_mod3(x, log_q), (centred + 3 * q) % 3);
      ASSERT_EQ(trits::excess(x, log_q) == 0, std::abs(centred) <= 1);
    }
  }
}

TEST(NtruKernels, NoPathFallsBackHere) {
  EXPECT_STREQ(ntru_kernels(SimdLevel::portable).name, "portable");
  if (supported_simd_level() < SimdLevel::avx2) return;
  EXPECT_STREQ(ntru_kernels(SimdLevel::avx2).name, "avx2");
  if (supported_simd_level() < SimdLevel::avx512) return;
  EXPECT_STREQ(ntru_kernels(SimdLevel::avx512).name, "avx512");
}

TEST(NtruKernels, TheKnownAnswerTestCatchesAWrongBitInAnyKernel) {
  std::vector<NtruKernels> broken(4, kNtruPortable);
  broken[0].encapsulate = [](const KemSet& set, const KemItem* items, int count, void* scratch) {
    kNtruPortable.encapsulate(set, items, count, scratch);
    items[count - 1].ciphertext[5] ^= 1;
  };
  broken[1].decapsulate = [](const KemSet& set, const KemItem* items, int count, void* scratch) {
    kNtruPortable.decapsulate(set, items, count, scratch);
    items[count - 1].secret[31] ^= 1;
  };
  broken[2].convolve = [](const Convolution& shape, const ConvolutionItem* items, int count, void* scratch) {
    kNtruPortable.convolve(shape, items, count, scratch);
    items[count - 1].result[0] ^= static_cast<std::uint8_t>(shape.method == ConvolutionMethod::sparse);
  };
  broken[3].multiply = [](std::uint16_t* product, const std::uint16_t* a, const std::uint16_t* b, int n) {
    kNtruPortable.multiply(product, a, b, n);
    product[n - 1] ^= 1;
  };
  EXPECT_TRUE(gives_known_answers(kNtruPortable));
  for (const NtruKernels& kernels : broken) EXPECT_FALSE(gives_known_answers(kernels));
}

TEST(NtruWideTwin, GivesTheKnownAnswers) { EXPECT_TRUE(gives_known_answers(kWideTwin)); }

TEST(NtruWideTwin, PicksSumsOfHInAnyRing) {
  Random random(27);
  for (const int n : {1, 2, 3, 4, 5, 15, 16, 17, 18, 47, 48, 49, 130}) {
    const ntru::Ring ring{static_cast<std::size_t>(n), 65536};
    const int count = 32 - n % 23;
    const Bytes h = random.bytes(2 * ring.n);
    std::vector<Bytes> r(count);
    std::vector<Bytes> products(count, Bytes(2 * ring.n));
    std::vector<ConvolutionItem> items(count);
    for (int i = 0; i < count; ++i) {
      r[i] = random_ternary(random, ring.n);
      items[i] = {.r = r[i].data(), .h = h.data(), .result = products[i].data()};
    }
    kWideTwin.convolve({.n = n, .log_q = 16, .shared_h = true}, items.data(), count,
                       NtruScratch(kWideTwin, n).memory());
    for (int i = 0; i < count; ++i) ASSERT_EQ(products[i], gmp_convolution(ring, widened(r[i]), h)) << n;
  }
}

TEST(NtruWideTwin, CarriesEverySetWithLanesToSpare) {
  Random random(32);
  for (const ntru::Params params : ntru::kAllParams) {
    const KemSet& set = ntru::kem_set(params);
    const plain_kem::KeyPair keys = plain_kem::generate(set, random.bytes(set.sample_bytes + 32));
    const NtruScratch scratch(kWideTwin, set.n);
    const int count = params == ntru::Params::hps2048509 ? 3 : 19;
    const Bytes randomness = random.bytes(set.sample_bytes + count);
    std::vector<Bytes> ciphertexts(count, Bytes(set.packed_bytes));
    std::vector<Bytes> sent(count, Bytes(32));
    std::vector<Bytes> received = sent;
    std::vector<KemItem> outward(count);
    std::vector<KemItem> back(count);
    for (int i = 0; i < count; ++i) {
      outward[i] = {keys.public_key.data(), &randomness[i], ciphertexts[i].data(), sent[i].data()};
      back[i] = {keys.private_key.data(), ciphertexts[i].data(), nullptr, received[i].data()};
    }
    kWideTwin.encapsulate(set, outward.data(), count, scratch.memory());
    kWideTwin.decapsulate(set, back.data(), count, scratch.memory());
    EXPECT_EQ(received, sent);
    const std::vector<Bytes> by_the_twin = ciphertexts;
    for (const KemItem& item : outward) plain_kem::encapsulate(set, item);
    EXPECT_EQ(by_the_twin, ciphertexts);
    EXPECT_EQ(received, sent);
  }
}

// .ci/steps/ntru.sh runs this under valgrind, which has no AVX-512.
TEST(NtruWideTwin, TakesSecrets) {
  constexpr int kCount = 9;  // the fewest that share the lanes
  const KemSet& set = kHps2048509;
  Random random(9);
  const plain_kem::KeyPair keys =
      plain_kem::generate(set, random.bytes(set.sample_bytes + 32), {kNtruPortable.multiply});
  const Bytes randomness = random.bytes(set.sample_bytes);
  const Bytes r = random_ternary(random, 20);
  const Bytes h = random.bytes(40);
  const Bytes expected = gmp_convolution({20, 65536}, widened(r), h);
  for (const ByteView secret : std::vector<ByteView>{keys.private_key, randomness, r, h}) mark_secret(secret);

  Bytes ciphertext(set.packed_bytes);
  Bytes sent(32);
  Bytes received(32);
  Bytes product(40);
  const std::vector outward(kCount, KemItem{keys.public_key.data(), randomness.data(), ciphertext.data(), sent.data()});
  const std::vector back(kCount, KemItem{keys.private_key.data(), ciphertext.data(), nullptr, received.data()});
  const std::vector items(kCount, ConvolutionItem{.r = r.data(), .h = h.data(), .result = product.data()});
  const NtruScratch scratch(kWideTwin, set.n);
  kWideTwin.encapsulate(set, outward.data(), kCount, scratch.memory());
  kWideTwin.decapsulate(set, back.data(), kCount, scratch.memory());
  kWideTwin.convolve({.n = 20, .log_q = 16, .shared_h = true}, items.data(), kCount, scratch.memory());
  for (const ByteView result : std::vector<ByteView>{sent, received, product}) declassify_bytes(result);
  EXPECT_EQ(received, sent);
  EXPECT_EQ(product, expected);
}

TEST(NtruKernels, TheStackIsWipedAsDeepAsItIsUsed) {
#if !defined(NDEBUG) || defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "frames have other sizes in a build for debugging";
#endif
  const std::size_t wiped = stack_depth([] { const StackWiper wiper; });
  const Bytes input(4096, 1);
  Bytes output(4096);
  const std::vector kem_items(32, KemItem{input.data(), input.data(), output.data(), output.data()});
  const std::vector items(32, ConvolutionItem{.r = input.data(), .h = input.data(), .result = output.data()});
  for (const SimdLevel level : {SimdLevel::portable, SimdLevel::avx2, SimdLevel::avx512}) {
    const NtruKernels& kernels = ntru_kernels(std::min(level, supported_simd_level()));
    const NtruScratch scratch(kernels, kMaxRingSize);
    const auto use_all = [&] {
      for (const int count : {1, kernels.lanes}) {
        kernels.encapsulate(kHps4096821, kem_items.data(), count, scratch.memory());
        kernels.decapsulate(kHps4096821, kem_items.data(), count, scratch.memory());
        using enum ConvolutionMethod;
        for (const ConvolutionMethod method : {constant_time, naive, sparse}) {
          kernels.convolve({.n = kMaxRingSize, .log_q = 16, .method = method}, items.data(), count, scratch.memory());
        }
      }
    };
    EXPECT_LT(stack_depth(use_all), wiped) << kernels.name;
  }
}

// The arena stops the process if a kernel takes more than ntru_scratch_vectors() promised.
TEST(NtruKernels, TheScratchMemoryIsEnoughForEveryRing) {
  const Bytes ones(2 * kMaxRingSize, 1);
  Bytes product(2 * kMaxRingSize);
  const std::vector<ConvolutionItem> items(8, {.r = ones.data(), .h = ones.data(), .result = product.data()});
  for (int n = 1; n <= kMaxRingSize; ++n) {
    if (n > 1 && (n - 1) % 16 != 0 && (n - 1) % 22 != 0 && (n - 1) % 26 != 0) continue;  // the most padding
    kNtruPortable.convolve({.n = n, .log_q = 16}, items.data(), 8, NtruScratch(kNtruPortable, n).memory());
    ASSERT_EQ(coefficient(product, n - 1), 257 * n % 65536);
  }
}

}  // namespace
}  // namespace gpucrypt::test
