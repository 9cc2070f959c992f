// Key files that the openssl and ssh-keygen programs write, and the commands that messages advise for some of them.
#include <openssl/err.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/libcrypto.hpp"
#include "expect.hpp"
#include "speed/rsa_peers.hpp"

namespace gpucrypt::test {
namespace {

// Each test has a folder with a key and its certificate, and makes the file called FILE.
class RsaForeignKeys : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directory(folder_);
    std::ofstream(folder_ / "key") << seed_.pem();
    if (!shell("command -v openssl")) GTEST_SKIP() << "the openssl program is missing";
    ASSERT_TRUE(shell("openssl req -x509 -key key -subj /CN=test -out certificate"));
  }
  ~RsaForeignKeys() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] testing::AssertionResult shell(const std::string& command) const {
    const std::string line = "cd '" + folder_.string() + "' && (" + command + ") </dev/null >log 2>&1";
    if (std::system(line.c_str()) == 0) return testing::AssertionSuccess();  // NOLINT(*-command-processor, *-mt-unsafe)
    return testing::AssertionFailure() << command << '\n' << std::ifstream(folder_ / "log").rdbuf();
  }

  void export_archive(const std::string& options, const std::string& password = "word") const {
    ASSERT_TRUE(shell("openssl pkcs12 -export -in certificate -inkey key -out FILE -passout 'pass:" + password + "' " +
                      options));
  }

  // Makes FILE of what only libcrypto's functions will put into an archive: two keys, or a null password.
  void write_archive(int keys, const char* password) const {
    STACK_OF(PKCS12_SAFEBAG)* bags = nullptr;
    STACK_OF(PKCS7)* safes = nullptr;
    for (int i = 0; i < keys; ++i) {
      PKCS12_add_key(&bags, speed::openssl_private_key(seed_.pem()).get(), 0, 1, NID_pbe_WithSHA1And3_Key_TripleDES_CBC,
                     password);
    }
    PKCS12_add_safe(&safes, bags, -1, 0, nullptr);
    const Owned<PKCS12, PKCS12_free> archive(PKCS12_add_safes(safes, 0));
    sk_PKCS12_SAFEBAG_pop_free(bags, PKCS12_SAFEBAG_free);
    sk_PKCS7_pop_free(safes, PKCS7_free);
    ASSERT_EQ(PKCS12_set_mac(archive.get(), password, -1, nullptr, 0, 1, nullptr), 1);
    const Owned<BIO, BIO_free> file(BIO_new_file((folder_ / "FILE").c_str(), "wb"));
    ASSERT_EQ(i2d_PKCS12_bio(file.get(), archive.get()), 1);
  }

  void expect_signs(const char* file, const rsa::LoadOptions& options = {.password = "word"}) const {
    const auto key = rsa::PrivateKey::load(folder_ / file, options);
    EXPECT_EQ(
        to_hex(rsa::sign(host_engine(), key, rsa::Pkcs1Signature{}, {"a"}).at(0)),
        to_hex(speed::OpensslSignatures(speed::openssl_private_key(seed_.pem()), rsa::Pkcs1Signature{}).sign("a")));
  }

  void expect_public_half(const char* file) const {
    EXPECT_EQ(to_mpz(rsa::PublicKey::load(folder_ / file, {.password = "word"}).numbers().n), seed_.n);
  }

  template <class Key = rsa::PrivateKey>
  [[nodiscard]] testing::AssertionResult refuses(ErrorCode code, const char* words,
                                                 const rsa::LoadOptions& options = {}) const {
    return throws([&] { Key::load(folder_ / "FILE", options); }, code, words);
  }

  // Runs the command in the message that FILE gets. `answers` stands in for the passwords that it would ask for.
  void follow_advice(const std::string& answers = "") const {
    try {
      rsa::PublicKey::load(folder_ / "FILE", {.password = "word"});
      FAIL() << "the file needs no advice";
    } catch (const Error& error) {
      const std::string message = error.what();
      const std::size_t first = message.find('`') + 1;
      ASSERT_NE(first, 0) << message;
      ASSERT_TRUE(shell(message.substr(first, message.rfind('`') - first) + ' ' + answers));
    }
  }

  static constexpr const char* kPasswords = "-passin pass:word -passout pass:word";
  SeededKey seed_{1024};
  std::filesystem::path folder_ = testing::TempDir() + "gpucrypt-foreign-" + std::to_string(getpid());
};

TEST_F(RsaForeignKeys, ReadsPkcs12) {
  for (const char* options : {"", "-legacy", "-legacy -descert", "-nocerts", "-nomac", "-keypbe NONE -certpbe NONE"}) {
    SCOPED_TRACE(options);
    export_archive(options);
    expect_signs("FILE");
    expect_public_half("FILE");
    EXPECT_TRUE(refuses(ErrorCode::wrong_password, "needs a password"));
    EXPECT_TRUE(refuses(ErrorCode::wrong_password, "password is wrong", {.password = "ward"}));
  }
  EXPECT_EQ(OSSL_PROVIDER_available(nullptr, "legacy"), 0);
  EXPECT_EQ(ERR_peek_error(), 0);

  ASSERT_TRUE(shell("openssl base64 -in FILE -out text && head -c 700 FILE > cut && mv cut FILE"));
  expect_signs("text");
  EXPECT_TRUE(refuses(ErrorCode::bad_key, "cut off", {.password = "word"}));
}

TEST_F(RsaForeignKeys, ReadsPkcs12UnderAnyPassword) {
  for (const char* options : {"", "-legacy"}) {
    export_archive(options, "p\xc3\xa4ss word");
    expect_signs("FILE", {.password = "p\xc3\xa4ss word"});
    export_archive(options, "");
    expect_signs("FILE", {});
    expect_signs("FILE", {.password = ""});
    EXPECT_TRUE(refuses<rsa::PublicKey>(ErrorCode::wrong_password, "even if that is empty"));
  }
  write_archive(1, nullptr);
  expect_signs("FILE", {});
}

TEST_F(RsaForeignKeys, APkcs12CertificateGivesAPublicKey) {
  export_archive("-nokeys");
  expect_public_half("FILE");
  EXPECT_TRUE(refuses(ErrorCode::unsuitable_key, "a private key is needed", {.password = "word"}));
}

TEST_F(RsaForeignKeys, AdviceForAnOldCipherWorks) {
  for (const char* command : {"openssl pkcs8 -topk8 -v1 PBE-MD5-DES -in key", "openssl rsa -traditional -des -in key",
                              "openssl pkcs12 -export -in certificate -inkey key -keypbe PBE-SHA1-RC2-40"}) {
    SCOPED_TRACE(command);
    ASSERT_TRUE(
        shell(command + std::string(" -provider default -provider legacy -passout pass:word -out FILE && rm -f NEW")));
    follow_advice(kPasswords);
    expect_signs("NEW");
  }
  export_archive("-legacy -nokeys");
  follow_advice(kPasswords);
  expect_public_half("NEW");
}

TEST_F(RsaForeignKeys, AdviceForSeveralKeysWorks) {
  write_archive(2, "word");
  EXPECT_TRUE(refuses(ErrorCode::unsuitable_key, "has 2 keys", {.password = "word"}));
  follow_advice(kPasswords);
  expect_signs("NEW");
}

TEST_F(RsaForeignKeys, AdviceForOpensshWorks) {
  if (!shell("command -v ssh-keygen")) GTEST_SKIP() << "ssh-keygen is missing";
  ASSERT_TRUE(shell("cp key FILE && chmod 600 FILE && ssh-keygen -p -N '' -f FILE"));
  follow_advice("-N ''");
  expect_signs("NEW");
  ASSERT_TRUE(shell("ssh-keygen -y -f NEW > FILE"));
  follow_advice();
  expect_public_half("NEW");
}

}  // namespace
}  // namespace gpucrypt::test
