// When a key, its results and the call are gone, no secret is left on the heap, though the engine lives on.
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "gpucrypt/modexp.hpp"
#include "gpucrypt/rsa.hpp"
#include "heap_watch.hpp"
#include "support/jwk.hpp"
#include "support/numbers.hpp"
#include "valgrind.hpp"

namespace gpucrypt::test {
namespace {

constexpr std::size_t kWipedItems = 7;

void use_in_every_way(const Engine& engine, const rsa::PrivateKey& key, ByteView message) {
  const std::vector messages(kWipedItems, message);
  for (const rsa::EncryptionScheme& scheme :
       {rsa::EncryptionScheme(rsa::Oaep{rsa::Hash::sha1}), {rsa::Pkcs1Encryption{}}}) {
    const Results ciphertexts = rsa::encrypt(engine, key.public_key(), scheme, messages);
    EXPECT_TRUE(rsa::decrypt(engine, key, scheme, ciphertexts).all_ok());
    EXPECT_TRUE(rsa::decrypt(engine, key, scheme, {ciphertexts[0]}, {.crt = false}).all_ok());
  }
  EXPECT_TRUE(rsa::sign(engine, key, rsa::Pss{}, messages).all_ok());
  EXPECT_TRUE(rsa::sign(engine, key, rsa::Pss{}, {message, message}, {.blinding = true}).all_ok());
}

// Looks for the secrets as they are, so it sees into libcrypto and the key reader, where valgrind's marks cannot go.
class WipingByPattern : public testing::Test {
 protected:
  WipingByPattern() {
    for (const mpz_class& number : {seed_.primes[0], seed_.primes[1], seed_.d, seed_.dp, seed_.dq, seed_.qi}) {
      add_pattern(to_bytes(number));
    }
    add_pattern(message_);
    const std::string pem = seed_.pem();
    for (std::size_t line = pem.find('\n', pem.size() / 3) + 1; line + 64 < pem.size(); line += 65) {
      add_pattern(pem.substr(line, 16));
    }
  }

  // As bytes and as limbs.
  void add_pattern(ByteView secret) {
    patterns_.emplace_back(secret.end() - 16, secret.end());
    patterns_.emplace_back(secret.rbegin(), secret.rbegin() + 16);
  }

  [[nodiscard]] std::size_t unwiped(const std::function<void()>& action) const {
    const auto holds_secret = [&](ByteView block) {
      return std::ranges::any_of(patterns_, [&](const Bytes& pattern) {
        return memmem(block.data(), block.size(), pattern.data(), pattern.size()) != nullptr;
      });
    };
    return count_unwiped_blocks(holds_secret, action);
  }

  SeededKey seed_{1024};
  Bytes message_ = Random(8).bytes(16);
  std::vector<Bytes> patterns_;
};

// PKCS#8, or PKCS#1 under RFC 1421's encryption.
std::string written_by_openssl(const std::string& pem, decltype(PEM_write_bio_PrivateKey) write,
                               const EVP_CIPHER* cipher) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(BIO_new(BIO_s_mem()), BIO_free);
  BIO_puts(text.get(), pem.c_str());
  EVP_PKEY* key = PEM_read_bio_PrivateKey(text.get(), nullptr, nullptr, nullptr);
  BIO_reset(text.get());
  EXPECT_EQ(write(text.get(), key, cipher, ByteView("word").data(), 4, nullptr, nullptr), 1);
  EVP_PKEY_free(key);
  char* first = nullptr;
  const long length = BIO_get_mem_data(text.get(), &first);
  return {first, first + length};
}

TEST_F(WipingByPattern, AfterLoadingAndUsingAKey) {
  const std::filesystem::path file = testing::TempDir() + "gpucrypt-wiping-" + std::to_string(getpid());
  const Engine engine({.backend = Backend::cpu});
  const std::string pem = seed_.pem();
  for (const std::string& contents :
       {pem, written_by_openssl(pem, PEM_write_bio_PrivateKey, nullptr),
        written_by_openssl(pem, PEM_write_bio_PrivateKey, EVP_aes_128_cbc()),
        written_by_openssl(pem, PEM_write_bio_PrivateKey_traditional, EVP_aes_128_cbc())}) {
    std::ofstream(file) << contents;
    EXPECT_EQ(unwiped([&] { use_in_every_way(engine, rsa::PrivateKey::load(file, {.password = "word"}), message_); }),
              0)
        << contents.substr(0, 50);
  }
  std::filesystem::remove(file);
}

TEST_F(WipingByPattern, AfterLoadingAJwk) {
  for (const mpz_class& number : {seed_.primes[0], seed_.primes[1], seed_.d, seed_.dp, seed_.dq, seed_.qi}) {
    add_pattern(base64url(to_bytes(number)).substr(0, 16));
  }
  const std::string jwk = private_jwk(seed_);
  const std::string ambiguous = R"({"keys": [)" + jwk + ", " + jwk + "]}";
  EXPECT_EQ(unwiped([&] {
              rsa::PrivateKey::parse(jwk);
              rsa::PublicKey::parse(jwk);
              EXPECT_THROW(rsa::PrivateKey::parse(ambiguous), Error);
            }),
            0);
}

TEST_F(WipingByPattern, AfterLoadingPkcs12) {
  const Bytes der = seed_.der();
  const std::uint8_t* next = der.data();
  EVP_PKEY* key = d2i_AutoPrivateKey(nullptr, &next, std::ssize(der));
  PKCS12* archive = PKCS12_create("word", nullptr, key, nullptr, nullptr, 0, 0, 1, 1, 0);
  Bytes contents(i2d_PKCS12(archive, nullptr));
  std::uint8_t* end = contents.data();
  i2d_PKCS12(archive, &end);
  PKCS12_free(archive);
  EVP_PKEY_free(key);
  EXPECT_EQ(unwiped([&] { rsa::PrivateKey::parse(contents, {.password = "word"}); }), 0);
}

TEST_F(WipingByPattern, AfterRefusingAKey) {
  const std::string pem = seed_.pem();
  seed_.e += 2;
  for (const std::string& contents :
       {seed_.pem(), pem.substr(0, pem.size() - 30), pem.substr(0, 20) + pem.substr(40)}) {
    EXPECT_EQ(unwiped([&] { EXPECT_THROW(rsa::PrivateKey::parse(contents), Error); }), 0);
  }
}

TEST_F(WipingByPattern, AnOrdinaryCopyIsCaught) {
  Bytes still_held;
  EXPECT_EQ(unwiped([&] {
              still_held = Bytes(message_);
              OPENSSL_free(OPENSSL_memdup(message_.data(), message_.size()));
              EXPECT_EQ(Bytes(message_).size(), 16);
            }),
            3);
}

// Follows valgrind's marks, so it sees whatever derives from a secret, in any kernel's form of number.
class WipingByMarks : public ValgrindTest {
 protected:
  // Shorter runs are the padding in structs, and members that were never set.
  static std::size_t unwiped(const std::function<void()>& action) {
    return count_unwiped_blocks([](ByteView block) { return longest_secret_run(block) >= 16; }, action);
  }
};
GPUCRYPT_UNDER_VALGRIND(WipingByMarks);

TEST_P(WipingByMarks, AfterRsa) {
  const rsa::PrivateNumbers numbers = secret_numbers(SeededKey(512));
  const ByteView message = secret("a secret of 20 bytes");
  EXPECT_EQ(unwiped([&] { use_in_every_way(engine(), rsa::PrivateKey::from_numbers(numbers), message); }), 0);
}

TEST_P(WipingByMarks, AfterPowers) {
  const std::vector numbers(kWipedItems, secret(to_bytes(Random(9).odd_number(256))));
  EXPECT_EQ(unwiped([&] {
              EXPECT_TRUE(modexp::power(engine(), numbers, numbers, numbers).all_ok());
              EXPECT_TRUE(
                  modexp::power(engine(), numbers, modexp::Exponent(numbers[0]), modexp::Modulus(numbers[0])).all_ok());
            }),
            0);
}

TEST_P(WipingByMarks, AnOrdinaryCopyIsCaught) {
  const ByteView message = secret("a secret of 20 bytes");
  EXPECT_EQ(unwiped([&] { EXPECT_EQ(Bytes(message.begin(), message.end()).size(), 20); }), 1);
}

}  // namespace
}  // namespace gpucrypt::test
