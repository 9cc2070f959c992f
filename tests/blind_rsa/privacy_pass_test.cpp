// An issuer's key, against libcrypto's encodings.
#include <openssl/core_names.h>
#include <openssl/sha.h>
#include <openssl/x509.h>

#include <string>

#include "base/libcrypto.hpp"
#include "gpucrypt/blind_rsa.hpp"
#include "rsa/expect.hpp"
#include "speed/rsa_peers.hpp"

namespace gpucrypt::test {
namespace {

Bytes sha256_of(ByteArgument bytes) {
  Bytes digest(SHA256_DIGEST_LENGTH);
  SHA256(bytes.data(), bytes.size(), digest.data());
  return digest;
}

Bytes public_der(const EVP_PKEY* key) {
  Bytes der(i2d_PUBKEY(key, nullptr));
  std::uint8_t* next = der.data();
  i2d_PUBKEY(key, &next);
  return der;
}

// libcrypto's encoding of a seeded key as an RSA-PSS key, which prescribes nothing if `hash` is empty.
Bytes openssl_pss_key(std::string hash, int salt_bytes) {
  OSSL_PARAM* exported = nullptr;
  EVP_PKEY_todata(speed::openssl_private_key(SeededKey(2048).pem()).get(), EVP_PKEY_PUBLIC_KEY, &exported);
  const Owned<OSSL_PARAM, OSSL_PARAM_free> numbers(exported);
  const std::array restriction = {OSSL_PARAM_construct_utf8_string(OSSL_PKEY_PARAM_RSA_DIGEST, hash.data(), 0),
                                  OSSL_PARAM_construct_utf8_string(OSSL_PKEY_PARAM_RSA_MGF1_DIGEST, hash.data(), 0),
                                  OSSL_PARAM_construct_int(OSSL_PKEY_PARAM_RSA_PSS_SALTLEN, &salt_bytes),
                                  OSSL_PARAM_construct_end()};
  const Owned<OSSL_PARAM, OSSL_PARAM_free> all(OSSL_PARAM_merge(exported, hash.empty() ? nullptr : restriction.data()));
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(EVP_PKEY_CTX_new_from_name(nullptr, "RSA-PSS", nullptr));
  EVP_PKEY* made = nullptr;
  EVP_PKEY_fromdata_init(context.get());
  EXPECT_EQ(EVP_PKEY_fromdata(context.get(), &made, EVP_PKEY_PUBLIC_KEY, all.get()), 1);
  return public_der(Owned<EVP_PKEY, EVP_PKEY_free>(made).get());
}

TEST(PrivacyPassKey, BothEncodingsOfOneKeyKeepTheirBytesAndIdentifiers) {
  const Bytes with_nulls = openssl_pss_key("SHA384", 48);
  const Bytes without = blind_rsa::privacy_pass_key(SeededKey(2048).key().public_key());
  EXPECT_EQ(without.size(), 342);
  EXPECT_EQ(with_nulls.size(), 346);
  const std::uint8_t* next = without.data();
  const Owned<EVP_PKEY, EVP_PKEY_free> read(d2i_PUBKEY(nullptr, &next, std::ssize(without)));
  ASSERT_TRUE(read);
  EXPECT_EQ(public_der(read.get()), with_nulls);  // the same key and parameters, to libcrypto

  for (const Bytes& der : {with_nulls, without}) {
    const auto key = rsa::PublicKey::parse(der);
    for (const rsa::PublicKey& each : {key, rsa::PublicKey::parse(key.pem())}) {
      EXPECT_EQ(blind_rsa::privacy_pass_key(each), der);
      EXPECT_EQ(blind_rsa::privacy_pass_key_id(each), sha256_of(der));
    }
  }
  EXPECT_EQ(blind_rsa::privacy_pass_key(rsa::PublicKey::parse(openssl_pss_key("", 0))), without);
}

TEST(PrivacyPassKey, PrescribedParametersAreObeyed) {
  const auto for_sha256 = rsa::PublicKey::parse(openssl_pss_key("SHA256", 32));
  EXPECT_TRUE(throws([&] { (void)blind_rsa::privacy_pass_key(for_sha256); }, ErrorCode::unsuitable_key, "only sha256"));
  const auto salted = rsa::PublicKey::parse(openssl_pss_key("SHA384", 48));
  const auto blind = [&](blind_rsa::Variant variant) {
    return blind_rsa::blind(host_engine(), salted, variant, {"a"});
  };
  EXPECT_TRUE(blind(blind_rsa::Variant::sha384_pss_deterministic).blinded_messages.ok(0));
  EXPECT_TRUE(throws([&] { blind(blind_rsa::Variant::sha384_psszero_deterministic); }, ErrorCode::unsuitable_key,
                     "at least 48 bytes"));
}

}  // namespace
}  // namespace gpucrypt::test
