// A case that .ci/steps/mlkem.sh repeats under the PTX emulator, in other thread orders and with traces recorded. All
// keys and secrets follow GPUCRYPT_TEST_SEED, as does which ciphertext is rejected, and no length does.
#include <cstdlib>

#include "mlkem/fixture.hpp"

namespace gpucrypt::test {
namespace {

TEST(MlKemCudaTrace, AllOperations) {
  if (const std::string problem = cuda_problem(); !problem.empty()) GTEST_SKIP() << problem;
  const char* text = std::getenv("GPUCRYPT_TEST_SEED");
  const unsigned long seed = text != nullptr ? std::stoul(text) : 0;
  const Engine gpu({.backend = Backend::cuda});
  Random random(seed);
  for (const Params params : mlkem::kAllParams) {
    const auto keys = mlkem::generate_keys_from(gpu, params, {random.bytes(64), random.bytes(64)});
    const mlkem::Encapsulations made = mlkem::encapsulate_from(
        gpu, std::vector{keys[0].public_key(), keys[1].public_key()}, {random.bytes(32), random.bytes(32)});
    std::vector ciphertexts = {bytes_of(made.ciphertexts[0]), bytes_of(made.ciphertexts[1])};
    const std::size_t forged = seed % 2;
    ciphertexts[forged][9] ^= 1;
    const Results secrets = mlkem::decapsulate(gpu, keys, ciphertexts);
    EXPECT_EQ(to_hex(secrets[1 - forged]), to_hex(made.secrets[1 - forged]));
    EXPECT_EQ(in_hex(secrets), in_hex(mlkem::decapsulate(plain_engine(), keys, ciphertexts)));
  }
}

}  // namespace
}  // namespace gpucrypt::test
