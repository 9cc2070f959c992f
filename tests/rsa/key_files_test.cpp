// Keys as people have them. OpenSSL writes the files.
#include <openssl/encoder.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "base/libcrypto.hpp"
#include "expect.hpp"
#include "speed/rsa_peers.hpp"

namespace gpucrypt::test {
namespace {

using rsa::PrivateKey;
using rsa::PublicKey;
using speed::OpensslKey;

constexpr const char* kPassword = "p\xc3\xa4ss word";

std::string take_text(unsigned char* bytes, std::size_t length) {
  std::string text(bytes, bytes + length);
  OPENSSL_free(bytes);
  return text;
}

std::string encode(const OpensslKey& key, const char* format, const std::string& structure,
                   const char* cipher = nullptr) {
  const bool is_public = structure == "SubjectPublicKeyInfo" || structure == "RSAPublicKey";
  const Owned<OSSL_ENCODER_CTX, OSSL_ENCODER_CTX_free> encoder(
      OSSL_ENCODER_CTX_new_for_pkey(key.get(), is_public ? EVP_PKEY_PUBLIC_KEY : EVP_PKEY_KEYPAIR, format,
                                    structure == "RSAPublicKey" ? "type-specific" : structure.c_str(), nullptr));
  if (cipher != nullptr) {
    const ByteView password = kPassword;
    OSSL_ENCODER_CTX_set_cipher(encoder.get(), cipher, nullptr);
    OSSL_ENCODER_CTX_set_passphrase(encoder.get(), password.data(), password.size());
  }
  unsigned char* bytes = nullptr;
  std::size_t length = 0;
  EXPECT_EQ(OSSL_ENCODER_to_data(encoder.get(), &bytes, &length), 1) << format << ' ' << structure;
  return take_text(bytes, length);
}

std::string certificate_der(const OpensslKey& key) {
  const Owned<X509, X509_free> certificate(X509_new());
  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), 0);
  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 0);
  X509_set_pubkey(certificate.get(), key.get());
  EXPECT_GT(X509_sign(certificate.get(), key.get(), EVP_sha256()), 0);
  unsigned char* bytes = nullptr;
  const int length = i2d_X509(certificate.get(), &bytes);
  return take_text(bytes, static_cast<std::size_t>(length));
}

OpensslKey generate(const char* algorithm, const std::vector<std::pair<const char*, const char*>>& settings) {
  const speed::OpensslContext context(EVP_PKEY_CTX_new_from_name(nullptr, algorithm, nullptr), EVP_PKEY_CTX_free);
  EVP_PKEY_keygen_init(context.get());
  for (const auto& [name, value] : settings) EXPECT_GT(EVP_PKEY_CTX_ctrl_str(context.get(), name, value), 0) << name;
  EVP_PKEY* key = nullptr;
  EXPECT_EQ(EVP_PKEY_generate(context.get(), &key), 1);
  return {key, EVP_PKEY_free};
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string utf16(const std::string& text, bool big_endian) {
  std::string wide = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : text) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

class RsaKeyFiles : public testing::Test {
 protected:
  ~RsaKeyFiles() override { std::filesystem::remove(file_); }

  void expect_private(const std::string& contents) const {
    const PrivateKey key = PrivateKey::parse(contents, {.password = kPassword});
    EXPECT_EQ(key.public_key().pem(), public_pem_);
    EXPECT_EQ(to_hex(rsa::sign(engine_, key, rsa::Pkcs1Signature{}, {"a"}).at(0)), to_hex(signature_));
    expect_public(contents);
  }

  void expect_public(const std::string& contents) const {
    EXPECT_EQ(PublicKey::parse(contents, {.password = kPassword}).pem(), public_pem_);
  }

  static testing::AssertionResult refused(const std::string& contents, ErrorCode code, const std::string& words,
                                          const rsa::LoadOptions& options = {}) {
    return throws([&] { PrivateKey::parse(contents, options); }, code, words);
  }

  Engine engine_ = host_engine();
  OpensslKey key_ = speed::openssl_private_key(SeededKey(1024).pem());
  Bytes signature_ = speed::OpensslSignatures(key_, rsa::Pkcs1Signature{}).sign("a");
  std::string pem_ = encode(key_, "PEM", "PrivateKeyInfo");
  std::string public_pem_ = encode(key_, "PEM", "SubjectPublicKeyInfo");
  std::string certificate_ = armour("CERTIFICATE", certificate_der(key_));
  std::vector<std::string> encrypted_ = {
      encode(key_, "PEM", "PrivateKeyInfo", "AES-256-CBC"), encode(key_, "DER", "PrivateKeyInfo", "AES-128-CBC"),
      encode(key_, "PEM", "type-specific", "AES-128-CBC"), encode(key_, "PEM", "type-specific", "DES-EDE3-CBC")};
  std::filesystem::path file_ = testing::TempDir() + "gpucrypt-key-" + std::to_string(getpid());
};

TEST_F(RsaKeyFiles, ReadsEveryStructure) {
  for (const char* format : {"PEM", "DER"}) {
    for (const char* structure : {"PrivateKeyInfo", "type-specific"}) expect_private(encode(key_, format, structure));
    for (const char* structure : {"SubjectPublicKeyInfo", "RSAPublicKey"})
      expect_public(encode(key_, format, structure));
  }
  for (const std::string& contents : encrypted_) expect_private(contents);
  expect_public(certificate_);
  expect_public(certificate_der(key_));
  expect_private(replaced(pem_, "PRIVATE", "RSA PRIVATE"));  // a wrong label
}

TEST_F(RsaKeyFiles, ReadsTextInEveryForm) {
  const OpensslKey other = speed::openssl_private_key(SeededKey(512).pem());
  for (const std::string& pem : {pem_, encrypted_[0], encrypted_[2]}) {
    const std::vector<std::string> forms = {
        replaced(pem, "\n", "\r\n"),
        replaced(pem, "\n", "\r"),
        "\xef\xbb\xbf" + pem,
        utf16(replaced(pem, "\n", "\r\n"), false),
        utf16(pem, true),
        pem.substr(0, pem.size() - 1),
        armour("CERTIFICATE", certificate_der(other)) + pem + armour("DH PARAMETERS", "abc"),
        "Bag Attributes\n    localKeyID: 01 00\nKey Attributes: <No Attributes>\n" + pem,
        "KEY=\"" + replaced(pem, "\n", "\\n") + "\"",
        replaced(pem, "\n", "\\\\r\\\\n"),
        R"({"private_key": ")" + replaced(replaced(pem, "\n", "\\n"), "/", "\\/") + "\"}",
        replaced(pem, "\n", " "),
        "key: |\n  " + replaced(pem, "\n", " \n  "),
    };
    for (const std::string& form : forms) {
      SCOPED_TRACE(form);
      expect_private(form);
    }
  }
  expect_private(replaced(pem_, "\n", ""));
  expect_private(replaced(replaced(pem_, "-----BEGIN PRIVATE KEY-----", ""), "-----END PRIVATE KEY-----", ""));
}

TEST_F(RsaKeyFiles, ACertificateStandsInForAKeyWhosePasswordIsNotGiven) {
  EXPECT_EQ(PublicKey::parse(encrypted_[0] + certificate_).pem(), public_pem_);
}

TEST_F(RsaKeyFiles, NamesAMissingOrWrongPassword) {
  for (const std::string& contents : encrypted_) {
    EXPECT_TRUE(refused(contents, ErrorCode::wrong_password, "needs a password"));
    EXPECT_TRUE(refused(contents, ErrorCode::wrong_password, "password is wrong", {.password = ByteView()}));
  }
  // Enough of them that some leave good padding.
  for (int i = 0; i < 1500; ++i) {
    ASSERT_TRUE(
        refused(encrypted_[2], ErrorCode::wrong_password, "password is wrong", {.password = std::to_string(i)}));
  }
  EXPECT_TRUE(refused(replaced(encrypted_[3], "DES-EDE3-CBC", "BF-CBC"), ErrorCode::unsuitable_key,
                      "cipher that libcrypto does not offer", {.password = kPassword}));
}

TEST_F(RsaKeyFiles, NamesWhatItFoundInstead) {
  const auto unsuitable = ErrorCode::unsuitable_key;
  const OpensslKey curve = generate("EC", {{"ec_paramgen_curve", "P-256"}});
  for (const char* format : {"PEM", "DER"}) {
    for (const char* structure : {"PrivateKeyInfo", "type-specific", "SubjectPublicKeyInfo"}) {
      EXPECT_TRUE(refused(encode(curve, format, structure), unsuitable, "is EC, not RSA")) << format << structure;
    }
  }
  EXPECT_TRUE(refused(encode(generate("ED25519", {}), "PEM", "PrivateKeyInfo"), unsuitable, "ED25519, not RSA"));
  const std::string of_unnamed_algorithm("\x30\x0c\x30\x05\x06\x03\x2a\x03\x04\x03\x03\x00\x01\x02", 14);
  EXPECT_TRUE(refused(of_unnamed_algorithm, unsuitable, "is 1.2.3.4, not RSA"));
  EXPECT_TRUE(refused(public_pem_, unsuitable, "a private key is needed"));
  EXPECT_TRUE(refused(certificate_, unsuitable, "a private key is needed"));
  EXPECT_TRUE(refused(armour("OPENSSH PRIVATE KEY", "abc"), unsuitable, "ssh-keygen"));
  EXPECT_TRUE(refused("ssh-rsa AAAAB3NzaC1yc2E user", unsuitable, "ssh-keygen"));
  EXPECT_TRUE(refused(R"({"kty": "RSA"})", ErrorCode::bad_key, "JWK"));
  EXPECT_TRUE(refused(armour("DH PARAMETERS", "abc"), unsuitable, "DH PARAMETERS"));
  EXPECT_TRUE(refused("", ErrorCode::bad_key, "empty"));
  EXPECT_TRUE(refused("hello, world", ErrorCode::bad_key, "not a key"));
  EXPECT_TRUE(refused(replaced(pem_, "MII", "M!I"), ErrorCode::bad_key, "not base64"));
}

TEST_F(RsaKeyFiles, ListsWhatIsReadForAnythingElse) {
  for (const std::string& contents :
       std::vector<std::string>{"<RSAKeyValue><Modulus>qAAA</Modulus><Exponent>AQAB</Exponent></RSAKeyValue>",
                                "PuTTY-User-Key-File-3: ssh-rsa", "---- BEGIN SSH2 PUBLIC KEY ----\nAAAA",
                                "ssh-ed25519 AAAAC3Nz", "0x30820122", "0123", "c2VjcmV0", R"({"n": "qAAA"})",
                                R"([{"kty": "RSA"}])", "\xfe\xed\xfe\xed", armour("PRIVATE KEY", "abc")}) {
    try {
      PublicKey::parse(contents);
      ADD_FAILURE() << contents;
    } catch (const Error& error) {
      EXPECT_STREQ(error.what(),
                   "this is not a key in a known form; the forms read are PKCS#1, PKCS#8, SubjectPublicKeyInfo and "
                   "X.509 certificates in PEM or DER, PKCS#12, JWK and JWK sets");
    }
  }
}

TEST_F(RsaKeyFiles, ListsWhatIsReadForOtherBlocksAndBraces) {
  for (const std::string label : {"OpenVPN Static key V1", "ML-KEM-768 SEED", "PGP PRIVATE KEY BLOCK"}) {
    EXPECT_TRUE(refused(armour(label, "abc"), ErrorCode::unsuitable_key, "is " + label + "; the forms read are"));
  }
  for (const char* contents : {R"({\rtf1 text})", "{'kty': 'RSA'}"}) {
    EXPECT_TRUE(refused(contents, ErrorCode::bad_key, "not JSON; the forms read are"));
  }
  EXPECT_TRUE(
      refused("-----BEGIN MIIE vQIB-----\n-----END PRIVATE KEY-----", ErrorCode::bad_key, "a BEGIN line is cut"));
}

TEST_F(RsaKeyFiles, NamesAFileThatIsCutOffAnywhere) {
  const std::string der = encode(key_, "DER", "PrivateKeyInfo");
  for (std::size_t length = 2; length < der.size(); ++length) {
    ASSERT_TRUE(refused(der.substr(0, length), ErrorCode::bad_key, "cut off")) << length;
  }
  for (std::size_t length = pem_.find("PRIVATE"); length < pem_.find("END") + 4; ++length) {
    ASSERT_TRUE(refused(pem_.substr(0, length), ErrorCode::bad_key, "cut off")) << length;
    ASSERT_TRUE(refused(certificate_ + pem_.substr(0, length), ErrorCode::bad_key, "cut off")) << length;
  }
  EXPECT_TRUE(refused(armour("PRIVATE KEY", der.substr(0, 480)), ErrorCode::bad_key, "cut off"));
}

TEST_F(RsaKeyFiles, NeverQuotesADamagedLabel) {
  for (const char* label : {"I\x7f", "MIIEvQIBADANBgkq"}) {
    EXPECT_TRUE(refused(armour(label, "abc"), ErrorCode::bad_key, "a BEGIN line is cut off or damaged"));
  }
}

TEST_F(RsaKeyFiles, LoadsAFileOfUpTo1MB) {
  EXPECT_TRUE(throws([&] { PrivateKey::load(file_); }, ErrorCode::io, file_.string() + ": No such file"));
  EXPECT_TRUE(throws([] { PublicKey::load(testing::TempDir()); }, ErrorCode::io, "Is a directory"));
  std::ofstream(file_) << std::string(1'000'000 - pem_.size(), '#') << pem_;
  EXPECT_EQ(PrivateKey::load(file_).public_key().pem(), public_pem_);
  std::ofstream(file_, std::ios::app) << '\n';
  EXPECT_TRUE(throws([&] { PrivateKey::load(file_); }, ErrorCode::bad_key, "larger than 1 MB"));
  EXPECT_TRUE(throws([] { PublicKey::load("/dev/zero"); }, ErrorCode::bad_key, "larger than 1 MB"));
  EXPECT_TRUE(throws([&] { PrivateKey::load(pem_); }, ErrorCode::invalid_argument, "in place of its file's name"));
}

TEST_F(RsaKeyFiles, LeavesTheErrorQueueAsItWas) {
  ERR_clear_error();
  ERR_raise(ERR_LIB_USER, 42);
  expect_public(certificate_);
  for (const std::string& contents : {encrypted_[0], encrypted_[2],
                                      std::string("0\x03"
                                                  "abc")}) {
    EXPECT_THROW(PrivateKey::parse(contents, {.password = "wrong"}), Error);
  }
  EXPECT_EQ(ERR_GET_REASON(ERR_get_error()), 42);
  EXPECT_EQ(ERR_get_error(), 0);
}

TEST_F(RsaKeyFiles, AnRsaPssKeyMayPrescribeSha3) {
  // OpenSSL 3.0 makes no such key. SHA-384's identifier differs from SHA3-384's in its last byte alone.
  const OpensslKey theirs = generate("RSA-PSS", {{"rsa_keygen_bits", "1024"},
                                                 {"rsa_pss_keygen_md", "sha384"},
                                                 {"rsa_pss_keygen_mgf1_md", "sha384"},
                                                 {"rsa_pss_keygen_saltlen", "24"}});
  const std::string der =
      replaced(encode(theirs, "DER", "PrivateKeyInfo"), "\x65\x03\x04\x02\x02", "\x65\x03\x04\x02\x09");
  const PrivateKey key = PrivateKey::parse(der);
  const Results signature = rsa::sign(engine_, key, key.public_key().pss_parameters().value_or(rsa::Pss{}), {"a"});
  const OpensslKey bare = speed::openssl_private_key(armour("RSA PRIVATE KEY", der.substr(der.find("\x30\x82", 4))));
  EXPECT_TRUE(
      speed::OpensslSignatures(bare, rsa::Pss{Hash::sha3_384, Hash::sha3_384, 24}).verify("a", signature.at(0)));
  EXPECT_TRUE(throws([&] { (void)rsa::sign(engine_, key, rsa::Pss{Hash::sha384}, {}); }, ErrorCode::unsuitable_key,
                     "only sha3-384, MGF1 with sha3-384"));
}

TEST_F(RsaKeyFiles, AnRsaPssKeyKeepsToItsRestrictions) {
  const OpensslKey unrestricted = generate("RSA-PSS", {{"rsa_keygen_bits", "1024"}});
  const OpensslKey restricted = generate("RSA-PSS", {{"rsa_keygen_bits", "1024"},
                                                     {"rsa_pss_keygen_md", "sha384"},
                                                     {"rsa_pss_keygen_mgf1_md", "sha224"},
                                                     {"rsa_pss_keygen_saltlen", "24"}});
  const auto unsuitable = ErrorCode::unsuitable_key;
  const rsa::Pss prescribed{Hash::sha384, Hash::sha224, 24};
  for (const OpensslKey& theirs : {unrestricted, restricted}) {
    const PrivateKey key = PrivateKey::parse(encode(theirs, "PEM", "PrivateKeyInfo"));
    const std::string public_pem = encode(theirs, "PEM", "SubjectPublicKeyInfo");
    const PublicKey half = PublicKey::parse(public_pem);
    EXPECT_EQ(key.public_key().pem(), public_pem);
    EXPECT_EQ(half.pss_parameters().has_value(), theirs == restricted);
    const Results signature = rsa::sign(engine_, key, half.pss_parameters().value_or(prescribed), {"a"});
    EXPECT_TRUE(speed::OpensslSignatures(theirs, prescribed).verify("a", signature.at(0)));
    EXPECT_TRUE(
        throws([&] { (void)rsa::sign(engine_, key, rsa::Pkcs1Signature{}, {}); }, unsuitable, "PSS signatures only"));
    EXPECT_TRUE(throws([&] { (void)rsa::encrypt(engine_, half, rsa::Oaep{}, {}); }, unsuitable, "PSS signatures only"));
    EXPECT_TRUE(throws([&] { (void)rsa::decrypt(engine_, key, rsa::Raw{}, {}); }, unsuitable, "PSS signatures only"));
  }

  const std::string der = encode(restricted, "DER", "PrivateKeyInfo");
  const PrivateKey key = PrivateKey::parse(der);
  for (const rsa::Pss& other : {rsa::Pss{}, rsa::Pss{Hash::sha384}, rsa::Pss{Hash::sha384, Hash::sha224, 23}}) {
    EXPECT_TRUE(throws([&] { (void)rsa::sign(engine_, key, other, {}); }, unsuitable,
                       "only sha384, MGF1 with sha224 and a salt of at least 24"));
  }
  // The same numbers without their restriction can sign with a salt that is too short.
  const PrivateKey bare = PrivateKey::parse(der.substr(der.find("\x30\x82", 4)));
  for (const std::size_t salt_length : {23, 24, 25}) {
    const Results signature = rsa::sign(engine_, bare, rsa::Pss{Hash::sha384, Hash::sha224, salt_length}, {"a"});
    EXPECT_EQ(rsa::verify(engine_, key.public_key(), rsa::Pss{Hash::sha384, Hash::sha224}, {"a"}, signature).ok(0),
              salt_length >= 24);
  }
}

}  // namespace
}  // namespace gpucrypt::test
