// The parts of loading a key that are constant-time, beyond those that every other test here passes through.
#include "gpucrypt/rsa.hpp"
#include "primitives/rsa/key_base64url.hpp"
#include "support/jwk.hpp"
#include "support/numbers.hpp"
#include "valgrind.hpp"

namespace gpucrypt::test {
namespace {

using KeyLoading = ValgrindTest;
GPUCRYPT_UNDER_VALGRIND(KeyLoading);

TEST_P(KeyLoading, Base64url) {
  const Bytes bytes = Random(5).bytes(64);
  const SecretBytes decoded = rsa::decode_base64url(secret(base64url(bytes) + "==")).value_or(SecretBytes());
  EXPECT_EQ(longest_secret_run(decoded), bytes.size());
  EXPECT_FALSE(rsa::decode_base64url(secret("AB!D")));
  EXPECT_EQ(reports(), 0);
}

TEST_P(KeyLoading, StaleCrtValues) {
  SeededKey seed(512);
  seed.dp += 2;
  seed.qi += 1;
  const Bytes block(seed.bytes(), 1);
  const auto key = rsa::PrivateKey::from_numbers(secret_numbers(seed));
  EXPECT_EQ(seed.raise_to_e(reveal(rsa::decrypt(engine(), key, rsa::Raw{}, {block}), 0)), block);
  EXPECT_EQ(reports(), 0);
}

}  // namespace
}  // namespace gpucrypt::test
