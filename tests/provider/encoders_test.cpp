// Our keys, written in every way, held to the default provider's copy of the same key.
#include <openssl/encoder.h>

#include <optional>

#include "fixture.hpp"

namespace provider_test {
namespace {

using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

class ProviderEncoders : public Provider {
 protected:
  // An RSA-PSS key is restricted.
  [[nodiscard]] Key generate(const std::string& type) const {
    const KeyContext making(EVP_PKEY_CTX_new_from_name(library_, type.c_str(), kOurs), EVP_PKEY_CTX_free);
    EXPECT_EQ(EVP_PKEY_keygen_init(making.get()), 1);
    EXPECT_EQ(EVP_PKEY_CTX_set_rsa_keygen_bits(making.get(), 1024), 1);
    if (type == "RSA-PSS") {
      EXPECT_EQ(EVP_PKEY_CTX_set_rsa_pss_keygen_md_name(making.get(), "SHA384", nullptr), 1);
      EXPECT_EQ(EVP_PKEY_CTX_set_rsa_pss_keygen_saltlen(making.get(), 40), 1);
    }
    EVP_PKEY* key = nullptr;
    EXPECT_EQ(EVP_PKEY_keygen(making.get(), &key), 1);
    return {key, EVP_PKEY_free};
  }

  [[nodiscard]] Key their_copy(const Key& key, const char* type) const {
    const KeyContext making(EVP_PKEY_CTX_new_from_name(library_, type, kTheirs), EVP_PKEY_CTX_free);
    OSSL_PARAM* numbers = nullptr;
    EVP_PKEY* copy = nullptr;
    EXPECT_EQ(EVP_PKEY_todata(key.get(), OSSL_KEYMGMT_SELECT_ALL, &numbers), 1);
    EXPECT_EQ(EVP_PKEY_fromdata_init(making.get()), 1);
    EXPECT_EQ(EVP_PKEY_fromdata(making.get(), &copy, OSSL_KEYMGMT_SELECT_ALL, numbers), 1);
    OSSL_PARAM_free(numbers);
    return {copy, EVP_PKEY_free};
  }
};

// What `write` puts out, if it succeeds.
template <class Write>
std::optional<std::string> written_by(const Write& write) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> memory(BIO_new(BIO_s_mem()), BIO_free);
  if (write(memory.get()) != 1) return std::nullopt;
  char* text = nullptr;
  const long length = BIO_get_mem_data(memory.get(), &text);
  return std::string(text, text + length);
}

std::optional<std::string> encoded(const Key& key, int selection, const char* format, const char* structure) {
  const std::unique_ptr<OSSL_ENCODER_CTX, decltype(&OSSL_ENCODER_CTX_free)> encoder(
      OSSL_ENCODER_CTX_new_for_pkey(key.get(), selection, format, structure, nullptr), OSSL_ENCODER_CTX_free);
  return written_by([&](BIO* out) { return OSSL_ENCODER_to_bio(encoder.get(), out); });
}

TEST_F(ProviderEncoders, AGeneratedKeyPrints) {
  for (const char* type : {"RSA", "RSA-PSS"}) {
    const Key ours = generate(type);
    const Key theirs = their_copy(ours, type);
    for (const auto print : {EVP_PKEY_print_params, EVP_PKEY_print_public, EVP_PKEY_print_private}) {
      const auto printed = [&](const Key& key) {
        return written_by([&](BIO* out) { return print(out, key.get(), 0, nullptr); });
      };
      EXPECT_NE(printed(ours), std::nullopt);
      EXPECT_EQ(printed(ours), printed(theirs));
    }
  }
}

TEST_F(ProviderEncoders, EverySelectionGivesWhatTheDefaultProviderGives) {
  int written = 0;
  for (const char* type : {"RSA", "RSA-PSS"}) {
    const Key ours = generate(type);
    const Key theirs = their_copy(ours, type);
    for (const int selection : {OSSL_KEYMGMT_SELECT_KEYPAIR, OSSL_KEYMGMT_SELECT_PUBLIC_KEY,
                                OSSL_KEYMGMT_SELECT_PRIVATE_KEY, OSSL_KEYMGMT_SELECT_ALL}) {
      for (const char* format : {"PEM", "DER", "TEXT", "MSBLOB"}) {
        for (const char* structure :
             std::array<const char*, 5>{nullptr, "PrivateKeyInfo", "SubjectPublicKeyInfo", "type-specific", "pkcs1"}) {
          const std::optional<std::string> expected = encoded(theirs, selection, format, structure);
          ASSERT_EQ(encoded(ours, selection, format, structure), expected)
              << type << ' ' << selection << ' ' << format << ' ' << testing::PrintToString(structure);
          written += expected ? 1 : 0;
        }
      }
    }
  }
  EXPECT_GT(written, 50);
}

}  // namespace
}  // namespace provider_test
