// Keys, and the binary form of keys and arrays.
#include <openssl/sha.h>

#include "fixture.hpp"

namespace gpucrypt::test {
namespace {

// The format as docs/paillier.md gives it.
Bytes number(std::uint64_t value) { return to_bytes(value, 8); }

Bytes joined(const std::vector<Bytes>& parts) {
  Bytes all;
  for (const Bytes& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Bytes field(const Bytes& bytes) { return joined({number(bytes.size()), bytes}); }

Bytes container(std::uint8_t content, const std::vector<Bytes>& parts, std::uint8_t version = 1) {
  const Bytes body = joined({{'G', 'P', 'U', 'C', 'P', 'A', 'I', 'L', version, content}, joined(parts)});
  Bytes digest(SHA256_DIGEST_LENGTH);
  SHA256(body.data(), body.size(), digest.data());
  return joined({body, digest});
}

using PaillierKeys = PaillierTest;

TEST_F(PaillierKeys, GeneratedOnesMeetTheConditionsOfShortRandomness) {
  for (const std::size_t bits : {1024, 1026, 1024, 1038}) {
    const PrivateKey key = PrivateKey::generate(engine_, bits);
    const GmpPaillier judge(to_mpz(key.p()), to_mpz(key.q()));
    EXPECT_EQ(to_mpz(key.public_key().n()), judge.n);
    EXPECT_EQ(mpz_sizeinbase(judge.n.get_mpz_t(), 2), bits);
    EXPECT_EQ(gcd(judge.p - 1, judge.q - 1), 2);
    const Bytes stored = key.public_key().serialize();
    const mpz_class h = to_mpz(ByteView(stored).first(stored.size() - 32).last(key.public_key().bytes()));
    for (const mpz_class& prime : {judge.p, judge.q}) {
      EXPECT_NE(mpz_probab_prime_p(prime.get_mpz_t(), 5), 0);
      EXPECT_EQ(prime % 4, 3);
      EXPECT_EQ(mpz_legendre(mpz_class(judge.n - h).get_mpz_t(), prime.get_mpz_t()), 1);
    }
  }
  EXPECT_FALSE(PrivateKey::generate(engine_, 1024, {.short_randomness = false}).public_key().has_short_randomness());
  EXPECT_FALSE(key_of(judge_).public_key().has_short_randomness());
  EXPECT_EQ(key_of(judge_).public_key(), public_key_);
  for (const std::size_t bits : {1022, 1025, 4098})
    EXPECT_TRUE(throws([&] { PrivateKey::generate(engine_, bits); }, ErrorCode::invalid_argument, "1024 to 4096"));
}

TEST_F(PaillierKeys, BadNumbersAreRefused) {
  const auto refused = [&](const mpz_class& p, const mpz_class& q, std::string_view words) {
    return throws([&] { key_of({p, q}); }, ErrorCode::bad_key, words);
  };
  const GmpPaillier small(300, 300);
  mpz_class multiple = (power_of_two(250) * judge_.p) + 1;
  while (mpz_probab_prime_p(multiple.get_mpz_t(), 1) == 0) multiple += 2 * judge_.p;
  EXPECT_TRUE(refused(judge_.p, judge_.p, "must differ"));
  EXPECT_TRUE(refused(small.n, judge_.q, "p is not prime"));
  EXPECT_TRUE(refused(judge_.p, judge_.q + 1, "q is not prime"));
  EXPECT_TRUE(refused(judge_.p, multiple, "divides"));
  EXPECT_TRUE(refused(multiple, judge_.p, "divides"));
  EXPECT_TRUE(refused(0, judge_.q, "at least 256 bits"));
  EXPECT_TRUE(refused(small.p, small.q, "not 600"));
  EXPECT_TRUE(throws([&] { PublicKey(to_bytes(judge_.n + 1)); }, ErrorCode::bad_key, "small factor"));
  EXPECT_TRUE(throws([&] { PublicKey(to_bytes(judge_.n * 997)); }, ErrorCode::bad_key, "small factor"));
  EXPECT_TRUE(throws([&] { PublicKey(to_bytes(power_of_two(4096) + 1)); }, ErrorCode::bad_key, "not 4097"));
}

class PaillierFormat : public PaillierTest {
 protected:
  Bytes textbook_key_ = container(1, {field(to_bytes(judge_.n)), field({})});
  Bytes ciphertexts_ = joined({to_bytes(judge_.encrypt(-3, 5), 256), to_bytes(judge_.encrypt(4 + (5 << 8), 6), 256)});

  [[nodiscard]] std::vector<Bytes> array_fields(const mpz_class& bound, std::size_t length) const {
    return {field(textbook_key_), number(1),          field(to_bytes(bound)), number(1), number(1),
            number(length),       field(ciphertexts_)};
  }
};

TEST_F(PaillierFormat, VersionOneIsAsTheManualSays) {
  const Bytes h = to_bytes(judge_.n - 49, 128);
  const Bytes public_bytes = container(1, {field(to_bytes(judge_.n)), field(h)});
  const Bytes private_bytes = container(2, {field(to_bytes(judge_.p)), field(to_bytes(judge_.q)), field(h)});
  const PrivateKey key = PrivateKey::parse(engine_, private_bytes);
  EXPECT_EQ(to_hex(key.serialize()), to_hex(private_bytes));
  EXPECT_EQ(key.public_key().serialize(), public_bytes);
  EXPECT_EQ(integers_in(paillier::encrypt(engine_, PublicKey::parse(public_bytes), -8)), std::vector<mpz_class>{-8});

  const Bytes array_bytes = container(3, array_fields(2000, 2));
  const EncryptedArray array = EncryptedArray::parse(engine_, array_bytes);
  EXPECT_EQ(decrypt(array).doubles(), (std::vector{-1.5, 642.0}));
  EXPECT_EQ(array.serialize(), array_bytes);

  // A room of 100 makes slots of 8 bits, and 120 of them in a ciphertext.
  const Bytes packed_bytes = container(4, {field({100}), number(122), joined(array_fields(50, 2))});
  const PackedArray packed = PackedArray::parse(engine_, packed_bytes);
  std::vector<double> values(122);
  values[0] = -1.5;
  values[120] = 2;
  values[121] = 2.5;
  EXPECT_EQ(decrypt(packed).doubles(), values);
  EXPECT_EQ(packed.serialize(), packed_bytes);
}

TEST_F(PaillierFormat, APackedPlaintextHasNothingAboveItsSlots) {
  ciphertexts_ = to_bytes(judge_.encrypt(power_of_two(960), 5), 256);
  const auto packed =
      PackedArray::parse(engine_, container(4, {field({127}), number(120), joined(array_fields(127, 1))}));
  EXPECT_TRUE(throws([&] { (void)decrypt(packed); }, ErrorCode::overflow, "outside the array's bound"));
}

TEST_F(PaillierFormat, AnyDamageIsNoticed) {
  const Bytes whole = container(3, array_fields(2000, 2));
  for (std::size_t i = 0; i < whole.size(); i += i < 12 ? 1 : 13) {
    Bytes flipped = whole;
    flipped[i] ^= 1 << i % 8;
    for (const ByteView bytes : {ByteView(flipped), ByteView(whole.data(), i)})
      EXPECT_TRUE(
          throws([&] { EncryptedArray::parse(engine_, bytes); }, ErrorCode::invalid_argument, "cannot be read"));
  }
}

TEST_F(PaillierFormat, FieldsAreCheckedBehindAGoodChecksum) {
  const auto refused = [&](const Bytes& bytes, std::string_view words) {
    return throws([&] { EncryptedArray::parse(engine_, bytes); }, ErrorCode::invalid_argument, words);
  };
  EXPECT_TRUE(refused(container(3, array_fields(2000, 2), 2), "format version 2"));
  EXPECT_TRUE(refused(textbook_key_, "it is a Paillier public key"));
  EXPECT_TRUE(refused(container(3, array_fields(2000, 3)), "do not fill"));
  EXPECT_TRUE(refused(container(3, array_fields(2000, std::size_t{1} << 63)), "too large"));
  EXPECT_TRUE(refused(container(3, array_fields(judge_.n / 3, 2)), "out of range"));
  EXPECT_TRUE(refused(container(3, {joined(array_fields(2000, 2)), {0}}), "after its last field"));
  EXPECT_TRUE(refused(container(3, {number(~std::uint64_t{0})}), "cut short"));
  EXPECT_TRUE(throws(
      [&] { PackedArray::parse(engine_, container(4, {field({100}), number(120), joined(array_fields(50, 2))})); },
      ErrorCode::invalid_argument, "do not fill"));
  std::fill_n(ciphertexts_.begin(), 256, 0);
  EXPECT_TRUE(refused(container(3, array_fields(2000, 2)), "item 0: the ciphertext shares a factor"));

  for (const mpz_class& h : {mpz_class(1), mpz_class(judge_.n - 1), judge_.p, mpz_class(judge_.n + 4)}) {
    EXPECT_TRUE(throws([&] { PublicKey::parse(container(1, {field(to_bytes(judge_.n)), field(to_bytes(h))})); },
                       ErrorCode::bad_key, "base for short randomness"));
  }
  mpz_class p = judge_.p;
  while (p % 4 == 3) mpz_nextprime(p.get_mpz_t(), p.get_mpz_t());
  const Bytes unsuited = container(2, {field(to_bytes(p)), field(to_bytes(judge_.q)), field({4})});
  EXPECT_TRUE(throws([&] { PrivateKey::parse(engine_, unsuited); }, ErrorCode::bad_key, "do not allow"));
}

}  // namespace
}  // namespace gpucrypt::test
