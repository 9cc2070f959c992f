// ML-KEM's public calls under valgrind, as .ci/steps/mlkem.sh runs them: no branch or address depends on a secret, and
// none stays on the heap.
#include "gpucrypt/mlkem.hpp"

#include <vector>

#include "base/secret.hpp"
#include "heap_watch.hpp"
#include "primitives/mlkem/params.hpp"
#include "valgrind.hpp"

namespace gpucrypt::test {
namespace {

class MlKemSecrets : public ValgrindTest {
 protected:
  // Some side by side and one alone, on every path that valgrind can run.
  static constexpr std::size_t kItems = 17;

  // The library marks the randomness that it draws, and so all that comes of it.
  static void expect_round_trip(const Engine& on, const mlkem::PrivateKey& key, std::size_t count) {
    const mlkem::Encapsulations made = mlkem::encapsulate(on, key.public_key(), count);
    std::vector<Bytes> ciphertexts;
    for (const ByteView ciphertext : made.ciphertexts) ciphertexts.emplace_back(ciphertext.begin(), ciphertext.end());
    ciphertexts.back()[3] ^= 1;
    const Results secrets = mlkem::decapsulate(on, key, ciphertexts);
    EXPECT_EQ(reveal(secrets, 0), reveal(made.secrets, 0));
    EXPECT_NE(reveal(secrets, count - 1), reveal(made.secrets, count - 1));
  }
};
GPUCRYPT_UNDER_VALGRIND(MlKemSecrets);

TEST_P(MlKemSecrets, FromKeyGenerationToRejection) {
  for (const mlkem::Params params : mlkem::kAllParams) {
    const mlkem::PrivateKey key = mlkem::generate_keys(engine(), params, kItems).at(0);
    EXPECT_GT(longest_secret_run(key.encoded()), key.encoded().size() / 3);
    expect_round_trip(engine(), key, kItems);
  }
  EXPECT_EQ(reports(), 0);
}

TEST_P(MlKemSecrets, ALoadedKeyOnTheReferenceBackEnd) {
  const Engine reference({.backend = Backend::reference});
  const mlkem::PrivateKey made = mlkem::generate_keys(reference, mlkem::Params::mlkem512, 1).at(0);
  expect_round_trip(reference, mlkem::PrivateKey::parse(secret(made.encoded())), 2);
  expect_round_trip(reference, mlkem::PrivateKey::parse(secret(made.seed()), {.params = made.params()}), 2);
  EXPECT_EQ(reports(), 0);
}

TEST_P(MlKemSecrets, NoneIsLeftOnTheHeap) {
  const auto use = [&](const Engine& on) {
    const mlkem::PrivateKey key = mlkem::generate_keys(on, mlkem::Params::mlkem512, kItems).at(0);
    const mlkem::PrivateKey loaded(key.params(), key.encoded());
    const mlkem::Encapsulations made = mlkem::encapsulate(on, loaded.public_key(), kItems);
    EXPECT_TRUE(mlkem::decapsulate(on, loaded, made.ciphertexts).all_ok());
  };
  const auto holds_secret = [](ByteView block) { return longest_secret_run(block) >= 16; };
  for (const Engine& on : {engine(), Engine({.backend = Backend::reference})}) {
    EXPECT_EQ(count_unwiped_blocks(holds_secret, [&] { use(on); }), 0);
  }
  EXPECT_EQ(reports(), 0);
}

// The same check, on what it must catch: the sampling of a matrix, if its seed were secret.
class MlKemMatrix : public ValgrindTest {};
GPUCRYPT_UNDER_VALGRIND(MlKemMatrix);

TEST_P(MlKemMatrix, IsCaught) {
  Bytes key(mlkem::kSet512.public_key_bytes);
  mark_secret(ByteView(key).last(16));
  (void)mlkem::encapsulate(engine(), mlkem::Params::mlkem512, {key});
  EXPECT_GT(reports(), 0);
}

}  // namespace
}  // namespace gpucrypt::test
