// PSS with SHA-256 in vector lanes, held to the plain encoding with libcrypto's hash, and to OpenSSL's verifier.
#include "primitives/rsa/pss_encoder.hpp"

#include "expect.hpp"
#include "speed/rsa_peers.hpp"

namespace gpucrypt::test {
namespace {

TEST(RsaPssEncoder, GivesWhatThePlainEncodingDoes) {
  Random random(1);
  for (const SimdLevel level : {SimdLevel::portable, SimdLevel::avx2, SimdLevel::avx512}) {
    if (level > supported_simd_level()) continue;
    // The salt's length goes past both of SHA-256's block ends, and the count past three fillings of the lanes.
    for (std::size_t usual_salt = 0; usual_salt <= 90; ++usual_salt) {
      rsa::PssEncoder encoder(level);
      std::vector<Bytes> blocks(1 + random.index(50) + (usual_salt % 16 == 15 ? 16 : 0));
      std::vector<Bytes> expected;
      for (Bytes& block : blocks) {
        const std::size_t bits = 1024 + random.index(3100);
        const std::size_t salt_length = random.index(20) != 0 ? usual_salt : random.index(90);
        const rsa::PssPadding padding({.mgf1_hash = random.index(20) != 0 ? Hash::sha256 : Hash::sha1}, bits);
        const Bytes digest = random.bytes(32);
        block = random.bytes((bits + 7) / 8);
        padding.encode(expected.emplace_back(block), digest, salt_length);
        encoder.encode(padding, block, digest, salt_length);
      }
      encoder.finish();
      ASSERT_EQ(blocks, expected) << "level " << static_cast<int>(level) << ", salt " << usual_salt;
    }
  }
}

TEST(RsaPssEncoder, ABatchAgreesWithOpenssl) {
  const SeededKey seed(1025);
  speed::OpensslSignatures openssl(speed::openssl_private_key(seed.pem()), rsa::Pss{});
  Random random(2);
  std::vector<Bytes> messages(300);
  for (Bytes& message : messages) message = random.bytes(random.index(100));
  const Results signatures = rsa::sign(Engine({.backend = Backend::cpu}), seed.key(), rsa::Pss{}, messages);
  for (std::size_t i = 0; i < messages.size(); ++i) ASSERT_TRUE(openssl.verify(messages[i], signatures.at(i))) << i;
}

}  // namespace
}  // namespace gpucrypt::test
