// Cases that .ci/steps/ntru.sh repeats under the PTX emulator, in other thread orders and with traces recorded. All
// secrets follow GPUCRYPT_TEST_SEED, and no length does.
#include <gtest/gtest.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "gpucrypt/study.hpp"
#include "ntru/polynomials.hpp"
#include "primitives/ntru/params.hpp"
#include "support/backends.hpp"

namespace gpucrypt::test {
namespace {

class NtruCudaTrace : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string problem = cuda_problem(); !problem.empty()) GTEST_SKIP() << problem;
  }

  static unsigned long seed() {
    const char* text = std::getenv("GPUCRYPT_TEST_SEED");
    return text != nullptr ? std::stoul(text) : 0;
  }

  // With five items, blocks have several slots on the emulator, and the last has one to spare.
  void check_products(std::size_t h_count, bool wide, study::Method method = study::Method::constant_time) {
    const ntru::Ring ring{.n = 101, .q = 8192};
    std::vector<Bytes> r(5);
    std::vector<Bytes> h(h_count);
    for (Bytes& each : r) each = wide ? random_.bytes(2 * ring.n) : random_ternary(random_, ring.n);
    for (Bytes& each : h) each = random_.bytes(2 * ring.n);
    const Results products =
        wide ? ntru::convolve(gpu_, ring, r, h) : study::convolve_ternary(gpu_, ring, r, h, method);
    for (std::size_t i = 0; i < r.size(); ++i) {
      EXPECT_EQ(copy_of(products.at(i)), gmp_convolution(ring, wide ? r[i] : widened(r[i]), h[i % h_count]));
    }
  }

  Engine gpu_{{.backend = Backend::cuda}};
  Random random_{seed()};
};

// Which of the two ciphertexts is rejected follows the seed too.
TEST_F(NtruCudaTrace, ConstantTimeKem) {
  const Engine reference({.backend = Backend::reference});
  for (const ntru::Params params : ntru::kAllParams) {
    const ntru::ParamsInfo lengths = ntru::info(params);
    const auto key = ntru::PrivateKey::generate_from(params, random_.bytes(lengths.key_randomness));
    const Bytes randomness = random_.bytes(2 * lengths.encapsulation_randomness);
    const ntru::Encapsulations made =
        ntru::encapsulate_from(gpu_, key.public_key(), Batch::flat(randomness, lengths.encapsulation_randomness));
    std::vector ciphertexts = {copy_of(made.ciphertexts[0]), copy_of(made.ciphertexts[1])};
    const std::size_t forged = seed() % 2;
    ciphertexts[forged][9] ^= 1;
    const Results secrets = ntru::decapsulate(gpu_, key, ciphertexts);
    EXPECT_EQ(to_hex(secrets[1 - forged]), to_hex(made.secrets[1 - forged]));
    EXPECT_EQ(to_hex(secrets[forged]), to_hex(ntru::decapsulate(reference, key, ciphertexts)[forged]));
  }
}

TEST_F(NtruCudaTrace, ConstantTimeProducts) {
  for (const std::size_t h_count : {1, 5}) {
    check_products(h_count, false);
    check_products(h_count, true);
    check_products(h_count, false, study::Method::naive);
  }
}

TEST_F(NtruCudaTrace, TheSparseMethodShowsR) { check_products(1, false, study::Method::sparse); }

}  // namespace
}  // namespace gpucrypt::test
