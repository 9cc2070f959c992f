// JSON Web Keys. libcrypto makes the base64, the digests and the signatures that they are held to.
#include <openssl/evp.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "expect.hpp"
#include "primitives/rsa/key_base64url.hpp"
#include "speed/rsa_peers.hpp"
#include "support/jwk.hpp"

namespace gpucrypt::test {
namespace {

using nlohmann::json;

class RsaJwk : public testing::Test {
 protected:
  static json jwk(const SeededKey& seed, const json& changes = json::object()) {
    json key = json::parse(private_jwk(seed));
    key.merge_patch(changes);  // null takes a member away
    return key;
  }
  static std::string set_of(const std::vector<json>& keys) { return json{{"keys", keys}}.dump(2); }

  void expect_signs_as(const SeededKey& seed, const std::string& text, const rsa::LoadOptions& options = {}) const {
    const Bytes expected =
        speed::OpensslSignatures(speed::openssl_private_key(seed.pem()), rsa::Pkcs1Signature{}).sign("a");
    const Results signature = rsa::sign(engine_, rsa::PrivateKey::parse(text, options), rsa::Pkcs1Signature{}, {"a"});
    EXPECT_EQ(to_hex(signature.at(0)), to_hex(expected)) << text;
  }

  static testing::AssertionResult refuses(const std::string& text, ErrorCode code, const std::string& words,
                                          const rsa::LoadOptions& options = {}) {
    return throws([&] { rsa::PrivateKey::parse(text, options); }, code, words);
  }

  Engine engine_ = host_engine();
  SeededKey one_{1024};
  SeededKey two_{512};
  json curve_ = {{"kty", "EC"}, {"kid", "two"}, {"crv", "P-256"}, {"d", "AA"}};
};

TEST_F(RsaJwk, ReadsEverySubsetOfThePrivateMembers) {
  for (const char* changes : {"{}", R"({"dp": null, "dq": null, "qi": null})", R"({"dp": "AQ", "qi": "AQ"})",
                              R"({"p": null, "q": null, "dp": null, "dq": null, "qi": null})",
                              R"({"use": "sig", "key_ops": ["sign"], "ext": true, "x": {"n": [1.5]}})"}) {
    expect_signs_as(one_, jwk(one_, json::parse(changes)).dump());
  }
  const SeededKey three({seeded_prime(200, 0), seeded_prime(200, 1), seeded_prime(200, 2)});
  expect_signs_as(three, private_jwk(three));
  EXPECT_TRUE(refuses(jwk(three, {{"oth", nullptr}}).dump(), ErrorCode::bad_key, "not the product"));
}

TEST_F(RsaJwk, ReadsTextAsProgramsWriteIt) {
  const std::string text = jwk(one_, {{"kid", "cl\xc3\xa9"}}).dump(2);
  std::string wide = "\xff\xfe";
  for (const char c : jwk(one_).dump(2)) wide += {c, '\0'};
  json nulls = jwk(one_);
  nulls["oth"] = nulls["qi"] = nullptr;
  json plain_base64 = jwk(one_);
  for (const char* name : {"n", "d", "p", "q"}) {
    auto& digits = plain_base64[name].get_ref<std::string&>();
    std::ranges::replace(digits, '-', '+');
    std::ranges::replace(digits, '_', '/');
    digits.append((4 - digits.size() % 4) % 4, '=').insert(0, "AAAA");
  }
  for (const std::string& form :
       {"\xef\xbb\xbf" + text, "\r\n " + text + "\r\n", wide, nulls.dump(), plain_base64.dump()}) {
    expect_signs_as(one_, form);
  }
  expect_signs_as(one_, text, {.kid = "cl\xc3\xa9"});
}

TEST_F(RsaJwk, ChoosesFromASet) {
  const json first = jwk(one_, {{"kid", "one"}});
  const json second = jwk(two_, {{"kid", "two"}});
  const std::string all = set_of({curve_, first, 7, second});
  expect_signs_as(one_, all, {.kid = "one"});
  expect_signs_as(two_, all, {.kid = "two"});
  EXPECT_EQ(rsa::PublicKey::parse(all, {.kid = "two"}).bits(), 512);
  expect_signs_as(one_, set_of({jwk(one_)}));
  expect_signs_as(one_, set_of({curve_, first}));
  expect_signs_as(two_, set_of({jwk(one_, {{"d", nullptr}}), second}));
  // Some servers put a key's PEM beside its numbers.
  expect_signs_as(two_, set_of({jwk(one_, {{"value", one_.pem()}}), second}), {.kid = "two"});

  const auto unsuitable = ErrorCode::unsuitable_key;
  EXPECT_TRUE(refuses(all, unsuitable, R"(has 2 RSA keys; choose one by its kid: "one", "two")"));
  EXPECT_TRUE(refuses(set_of({jwk(one_), jwk(two_, {{"kid", "\n\x7f"}})}), unsuitable, R"((none), "\n\u007f")"));
  EXPECT_TRUE(refuses(set_of({first, second}), unsuitable, R"(kid "One", only "one", "two")", {.kid = "One"}));
  EXPECT_TRUE(refuses(first.dump(), unsuitable, R"(kid "two", only "one")", {.kid = "two"}));
  EXPECT_TRUE(refuses(set_of({first, first}), unsuitable, R"(2 RSA keys with the kid "one")", {.kid = "one"}));
  EXPECT_TRUE(refuses(set_of({curve_, first}), unsuitable, R"(kty is "EC", not "RSA")", {.kid = "two"}));
  EXPECT_TRUE(refuses(set_of({}), unsuitable, "set is empty"));
  EXPECT_TRUE(refuses(one_.pem(), unsuitable, "not a JWK", {.kid = "one"}));
}

TEST_F(RsaJwk, NamesWhatIsWrong) {
  const auto bad = ErrorCode::bad_key;
  EXPECT_TRUE(refuses(jwk(one_, {{"d", nullptr}}).dump(), ErrorCode::unsuitable_key, "a private key is needed"));
  EXPECT_TRUE(refuses(jwk(one_, {{"n", nullptr}}).dump(), bad, "lacks n or e"));
  EXPECT_TRUE(refuses(jwk(one_, {{"q", nullptr}}).dump(), bad, "one prime is missing"));
  EXPECT_TRUE(refuses(jwk(one_, {{"oth", "x"}}).dump(), bad, "one prime is missing"));
  EXPECT_TRUE(refuses(jwk(one_, {{"e", 65537}}).dump(), bad, "e is not a string of base64url"));
  EXPECT_TRUE(refuses(jwk(one_, {{"d", "AQ B"}}).dump(), bad, "d is not a string of base64url"));
  EXPECT_TRUE(refuses(R"({"keys": )" + std::string(400'000, '[') + std::string(400'000, ']') + "}",
                      ErrorCode::unsuitable_key, "(none)"));
  const std::string text = private_jwk(two_);
  for (std::size_t length = 1; length < text.size(); ++length) {
    ASSERT_TRUE(refuses(text.substr(0, length), bad, "cut off")) << length;
  }
  EXPECT_TRUE(throws([&] { rsa::PrivateKey::load(text); }, ErrorCode::invalid_argument, "in place of its file's name"));
}

TEST_F(RsaJwk, WritesThePublicHalfWithItsThumbprint) {
  for (const SeededKey& seed : {one_, SeededKey(1025), SeededKey(1040)}) {
    // nlohmann/json orders members and leaves out white space, as RFC 7638 asks.
    json expected = {{"kty", "RSA"}, {"n", base64url(to_bytes(seed.n))}, {"e", base64url(to_bytes(seed.e))}};
    const std::string hashed = expected.dump();
    Bytes digest(32);
    EVP_Digest(hashed.data(), hashed.size(), digest.data(), nullptr, EVP_sha256(), nullptr);
    expected["kid"] = base64url(digest);

    const rsa::PublicKey key = seed.key().public_key();
    EXPECT_EQ(key.thumbprint(), base64url(digest));
    EXPECT_EQ(json::parse(key.jwk()), expected);
    EXPECT_EQ(rsa::PublicKey::parse(key.jwk(), {.kid = key.thumbprint()}).pem(), key.pem());
  }
}

TEST(RsaBase64url, AgreesWithLibcryptoAndTakesNoOtherDigit) {
  Random random(13);
  for (std::size_t length = 0; length < 200; ++length) {
    const Bytes bytes = random.bytes(length);
    EXPECT_EQ(rsa::encode_base64url(bytes), base64url(bytes));
    EXPECT_EQ(rsa::decode_base64url(base64url(bytes)), SecretBytes(bytes.begin(), bytes.end()));
  }
  for (int c = 0; c < 256; ++c) {
    const bool is_digit = std::isalnum(c) != 0 || c == '-' || c == '_' || c == '+' || c == '/';
    EXPECT_EQ(rsa::decode_base64url(std::string{static_cast<char>(c), 'A'}).has_value(), is_digit) << c;
  }
  EXPECT_FALSE(rsa::decode_base64url("AAAAA"));
}

}  // namespace
}  // namespace gpucrypt::test
