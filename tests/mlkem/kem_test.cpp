// The batch calls, on every back end.
#include <openssl/sha.h>

#include <algorithm>
#include <map>
#include <set>
#include <thread>

#include "gpucrypt/queue.hpp"
#include "mlkem/fixture.hpp"
#include "primitives/mlkem/keys.hpp"
#include "support/vectors.hpp"

namespace gpucrypt::test {
namespace {

class MlKem : public BackendTest {
 protected:
  std::vector<Bytes> strings(std::size_t count, std::size_t length) {
    std::vector<Bytes> made(count);
    for (Bytes& string : made) string = random_.bytes(length);
    return made;
  }

  Random random_{203};
};
GPUCRYPT_ON_EVERY_BACKEND(MlKem);

std::vector<mlkem::PublicKey> public_halves(const std::vector<mlkem::PrivateKey>& keys) {
  std::vector<mlkem::PublicKey> halves;
  for (const mlkem::PrivateKey& key : keys) halves.push_back(key.public_key());
  return halves;
}

// Each digest is of what OpenSSL 4.0.1 gave: the private key of the seed 0, 1, ..., 63; its ciphertext and secret for
// the randomness 64, ..., 95; and the secret of that ciphertext with the low bit of its last byte flipped.
TEST_P(MlKem, GivesWhatOpensslGave) {
  const std::map<Params, std::string> digests = {
      {Params::mlkem512, "56bb707a2b2c46d73fdea30336c0ed03ad1f5be2ea2bd975d6997829bf1d6682"},
      {Params::mlkem768, "1d3fbd390097d6e67da8543481d538d0d653ad538e2f5170e4b83c08d367ac43"},
      {Params::mlkem1024, "85e07bb8c10b02161c8137c3bb19adaf665eeed99e14d0cd7bf25f4a904eb3f2"}};
  for (const auto& [params, expected] : digests) {
    const mlkem::PrivateKey key = mlkem::generate_keys_from(engine(), params, {counting_from(0, 64)}).at(0);
    const mlkem::Encapsulations made = mlkem::encapsulate_from(engine(), key.public_key(), {counting_from(64, 32)});
    Bytes forged = bytes_of(made.ciphertexts[0]);
    forged.back() ^= 1;
    const Results secrets = mlkem::decapsulate(engine(), key, {made.ciphertexts[0], forged});
    EXPECT_EQ(to_hex(secrets[0]), to_hex(made.secrets[0]));
    Bytes all;
    for (const ByteView part : {key.encoded(), made.ciphertexts[0], made.secrets[0], secrets[1]})
      all.insert(all.end(), part.begin(), part.end());
    Bytes digest(32);
    SHA256(all.data(), all.size(), digest.data());
    EXPECT_EQ(to_hex(digest), expected);
  }
  EXPECT_EQ(items_run(), 12);
}

// The cases of a set and function go in one batch, and so does that batch twice over, which fills the widest lanes.
TEST_P(MlKem, MatchesTheVectors) {
  std::map<std::pair<std::string, std::string>, std::vector<Vector>> groups;
  for (const Vector& vector : read_vectors("mlkem.jsonl"))
    groups[{vector.text("params"), vector.text("function")}].push_back(vector);
  if (groups.empty()) GTEST_SKIP() << "GPUCRYPT_VECTORS is not set";
  for (auto& [name, cases] : groups) {
    SCOPED_TRACE(name.first + " " + name.second);
    const Params params = mlkem::params_named(name.first);
    for (std::size_t i = 0; !on_cuda() && GetParam() != "reference" && cases.size() < 35; ++i)
      cases.push_back(cases[i]);
    const auto column = [&](const std::string& first, const std::string& second = "") {
      std::vector<Bytes> values;
      for (const Vector& each : cases)
        values.push_back(from_hex(each.text(first) + (second.empty() ? "" : each.text(second))));
      return values;
    };
    if (name.second == "keyGen") {
      const std::vector<mlkem::PrivateKey> keys = mlkem::generate_keys_from(engine(), params, column("d", "z"));
      for (std::size_t i = 0; i < cases.size(); ++i) {
        EXPECT_EQ(to_hex(keys[i].encoded()), cases[i].text("dk"));
        EXPECT_EQ(to_hex(keys[i].public_key().encoded()), cases[i].text("ek"));
      }
    } else if (name.second == "encapsulation") {
      const mlkem::Encapsulations made = mlkem::encapsulate_from(engine(), params, column("ek"), column("m"));
      EXPECT_EQ(in_hex(made.ciphertexts), in_hex(column("c")));
      EXPECT_EQ(in_hex(made.secrets), in_hex(column("k")));
    } else if (name.second == "decapsulation") {
      std::vector<mlkem::PrivateKey> keys;
      for (const Bytes& encoded : column("dk")) keys.emplace_back(params, encoded);
      EXPECT_EQ(in_hex(mlkem::decapsulate(engine(), keys, column("c"))), in_hex(column("k")));
    } else if (name.second == "encapsulationKeyCheck") {
      const mlkem::Encapsulations made = mlkem::encapsulate(engine(), params, column("ek"));
      for (std::size_t i = 0; i < cases.size(); ++i) EXPECT_EQ(made.secrets.ok(i), cases[i].text("valid") == "true");
    } else {
      ASSERT_EQ(name.second, "decapsulationKeyCheck");
      for (const Vector& each : cases) {
        const auto load = [&] { return mlkem::PrivateKey(params, each.bytes("dk")); };
        EXPECT_EQ(bool(throws(load, ErrorCode::bad_key, "")), each.text("valid") == "false") << each.text("id");
      }
    }
  }
}

// 50 items end in a partial group side by side on AVX-512, and in lone ones on the other paths. With so many entries,
// some need a fourth block of SHAKE128.
TEST_P(MlKem, MatchesThePlainVersionWithAKeyForEachItem) {
  if (GetParam() == "reference") GTEST_SKIP() << "this is the plain version";
  const std::size_t count = emulated() ? 9 : 50;
  for (const Params params : mlkem::kAllParams) {
    const std::vector<Bytes> seeds = strings(count, 64);
    const std::vector<Bytes> randomness = strings(count, 32);
    const std::vector<mlkem::PrivateKey> keys = mlkem::generate_keys_from(engine(), params, seeds);
    const std::vector<mlkem::PrivateKey> expected_keys = mlkem::generate_keys_from(plain_engine(), params, seeds);
    std::vector<Bytes> encoded;
    for (std::size_t i = 0; i < count; ++i) {
      ASSERT_EQ(to_hex(keys[i].encoded()), to_hex(expected_keys[i].encoded()));
      encoded.push_back(bytes_of(keys[i].public_key().encoded()));
    }

    const mlkem::Encapsulations expected = mlkem::encapsulate_from(plain_engine(), params, encoded, randomness);
    std::vector<Bytes> ciphertexts;
    for (const ByteView ciphertext : expected.ciphertexts) ciphertexts.push_back(bytes_of(ciphertext));
    for (std::size_t i = 0; i < count; i += 2) ciphertexts[i][random_.index(ciphertexts[i].size())] ^= 1 << i % 8;
    std::ranges::fill(ciphertexts[2], 0xff);
    const Results secrets = mlkem::decapsulate(engine(), keys, ciphertexts);
    EXPECT_EQ(in_hex(secrets), in_hex(mlkem::decapsulate(plain_engine(), keys, ciphertexts)));
    for (std::size_t i = 0; i < count; ++i) EXPECT_EQ(std::ranges::equal(secrets[i], expected.secrets[i]), i % 2 == 1);

    // From bytes, with what a decapsulation has kept, and with nothing kept.
    for (const mlkem::Encapsulations& made :
         {mlkem::encapsulate_from(engine(), params, encoded, randomness),
          mlkem::encapsulate_from(engine(), public_halves(keys), randomness),
          mlkem::encapsulate_from(engine(), public_halves(expected_keys), randomness)}) {
      EXPECT_EQ(in_hex(made.ciphertexts), in_hex(expected.ciphertexts));
      EXPECT_EQ(in_hex(made.secrets), in_hex(expected.secrets));
    }
  }
}

TEST_P(MlKem, OneKeyServesABatchAndKeepsItsMatrix) {
  const mlkem::PrivateKey key = mlkem::generate_keys(engine(), Params::mlkem768, 1).at(0);
  const mlkem::KeptExpansion& kept = mlkem::detail::Access::state(key).public_half->expansion;
  EXPECT_EQ(kept.find(), nullptr);
  const mlkem::Encapsulations made = mlkem::encapsulate(engine(), key.public_key(), emulated() ? 5 : 37);
  const std::uint8_t* first = kept.find();
  EXPECT_EQ(first != nullptr, !on_cuda() && GetParam() != "reference");
  const std::vector<std::string> secrets = in_hex(made.secrets);
  EXPECT_EQ(std::set(secrets.begin(), secrets.end()).size(), secrets.size());
  EXPECT_EQ(in_hex(mlkem::decapsulate(engine(), key, made.ciphertexts)), secrets);
  EXPECT_EQ(in_hex(mlkem::decapsulate(plain_engine(), key, made.ciphertexts)), secrets);
  EXPECT_EQ(kept.find(), first);
}

TEST_P(MlKem, MixesSetsAndRepeatsKeys) {
  std::vector<mlkem::PrivateKey> keys;
  for (const Params params : mlkem::kAllParams) {
    for (const mlkem::PrivateKey& key : mlkem::generate_keys(engine(), params, 2)) keys.push_back(key);
  }
  EXPECT_NE(to_hex(keys[0].seed()), to_hex(keys[1].seed()));
  for (const std::size_t again : {0, 0, 5, 2, 1}) keys.push_back(keys[again]);
  const mlkem::Encapsulations made = mlkem::encapsulate(engine(), public_halves(keys), keys.size());
  EXPECT_EQ(in_hex(mlkem::decapsulate(engine(), keys, made.ciphertexts)), in_hex(made.secrets));
  EXPECT_EQ(in_hex(mlkem::decapsulate(plain_engine(), keys, made.ciphertexts)), in_hex(made.secrets));
}

TEST_P(MlKem, ABadItemFailsAlone) {
  const auto key = mlkem::PrivateKey::generate_from(Params::mlkem768, random_.bytes(64));
  const Bytes good = bytes_of(key.public_key().encoded());
  const std::vector<Bytes> keys = {with_coefficient(good, 767, 3329), good, Bytes(800), good, good};
  std::vector<Bytes> randomness = strings(5, 32);
  randomness[3].pop_back();
  const mlkem::Encapsulations made = mlkem::encapsulate_from(engine(), Params::mlkem768, keys, randomness);
  const Results secrets = mlkem::decapsulate(engine(), key, made.ciphertexts);
  const std::vector expected = {Status::unsuitable_key, Status::ok, Status::wrong_length, Status::wrong_length,
                                Status::ok};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    for (const Results* results : {&made.ciphertexts, &made.secrets, &secrets})
      EXPECT_EQ(results->status(i), expected[i]);
  }
  EXPECT_EQ(in_hex(secrets), in_hex(made.secrets));
  EXPECT_EQ(made.secrets.message(0), "this is no ML-KEM-768 public key: it has a coefficient of 3329 or more");
  EXPECT_EQ(made.secrets.message(2),
            "an ML-KEM-768 public key has 1184 bytes, not 800; that length would fit an ML-KEM-512 public key");
  EXPECT_EQ(made.secrets.message(3), "an ML-KEM encapsulation takes 32 random bytes, not 31");
  EXPECT_EQ(mlkem::decapsulate(engine(), key, {Bytes(1568)}).message(0),
            "an ML-KEM-768 ciphertext has 1088 bytes, not 1568; that length would fit an ML-KEM-1024 ciphertext");
  EXPECT_EQ(mlkem::encapsulate(engine(), Params::mlkem768, {secrets[0]}).secrets.status(0), Status::unsuitable_key);
}

TEST_P(MlKem, TheQueueServesEveryRequest) {
  Queue queue(engine());
  std::vector<Future> pairs;
  for (const Params params : mlkem::kAllParams) pairs.push_back(queue.submit(mlkem::generate_request(params)));
  for (const Params params : mlkem::kAllParams) {
    const Result& pair = pairs[static_cast<std::size_t>(params)].get();
    const mlkem::PrivateKey key(params, pair.secret());
    for (const Request& request :
         {mlkem::encapsulate_request(key.public_key()), mlkem::encapsulate_request(params, pair.bytes())}) {
      const Result sent = queue.submit(request).get();
      EXPECT_EQ(queue.submit(mlkem::decapsulate_request(key, sent.bytes())).get().secret(), sent.secret());
      EXPECT_EQ(mlkem::decapsulate(plain_engine(), key, {sent.bytes()})[0], sent.secret());
    }
    EXPECT_EQ(queue.submit(mlkem::decapsulate_request(key, Bytes(5))).get().status(), Status::wrong_length);
    const Bytes unreduced(pair.bytes().size(), 0xff);
    EXPECT_EQ(queue.submit(mlkem::encapsulate_request(params, unreduced)).get().status(), Status::unsuitable_key);
  }
}

TEST(MlKemCalls, RefuseWhatMakesNoSense) {
  const Engine engine({.backend = Backend::cpu});
  const std::vector<mlkem::PrivateKey> keys = mlkem::generate_keys(engine, Params::mlkem512, 2);
  const auto refuses = [](const auto& call, const char* words) {
    return throws(call, ErrorCode::invalid_argument, words);
  };
  EXPECT_TRUE(refuses([&] { return mlkem::encapsulate(engine, public_halves(keys), 3); }, "2 keys for 3 items"));
  EXPECT_TRUE(refuses([&] { return mlkem::decapsulate(engine, keys, {Bytes(768)}); }, "2 keys for 1 items"));
  EXPECT_TRUE(
      refuses([&] { return mlkem::encapsulate_from(engine, Params::mlkem512, {Bytes(800)}, {}); }, "1 keys for 0"));
  EXPECT_TRUE(
      refuses([&] { return mlkem::generate_keys_from(engine, Params::mlkem512, {Bytes(32)}); }, "64 bytes, not 32"));
  EXPECT_TRUE(refuses([&] { return mlkem::generate_keys(engine, Params::mlkem512, SIZE_MAX); }, "that many"));
  EXPECT_TRUE(refuses([&] { return mlkem::encapsulate(engine, Params{3}, {}); }, "number 3"));
  EXPECT_TRUE(refuses([&] { return mlkem::params_named("kyber768"); }, "the sets are ML-KEM-512, ML-KEM-768"));
  EXPECT_EQ(mlkem::params_named("mlkem1024"), Params::mlkem1024);

  mlkem::Encapsulations made = mlkem::encapsulate(engine, public_halves(keys), 2);
  EXPECT_TRUE(refuses([&] { mlkem::encapsulate_from(engine, public_halves(keys), made.secrets, made); }, "also the"));
  EXPECT_TRUE(refuses([&] { mlkem::decapsulate(engine, keys, made.ciphertexts, made.ciphertexts); }, "also the"));
  EXPECT_TRUE(mlkem::generate_keys(engine, Params::mlkem512, 0).empty());
  mlkem::encapsulate(engine, Params::mlkem512, {}, made);
  EXPECT_TRUE(made.ciphertexts.empty() && made.secrets.empty());
}

TEST(MlKemThreads, MayAllBeTheFirstToUseAKey) {
  const Engine engine({.backend = Backend::cpu, .threads = 2});
  const std::vector<mlkem::PrivateKey> keys = mlkem::generate_keys(engine, Params::mlkem512, 70);
  std::vector<mlkem::Encapsulations> made(3);
  {
    std::vector<std::jthread> threads;
    for (mlkem::Encapsulations& each : made)
      threads.emplace_back([&] { mlkem::encapsulate(engine, public_halves(keys), keys.size(), each); });
  }
  for (const mlkem::Encapsulations& each : made)
    EXPECT_EQ(in_hex(mlkem::decapsulate(engine, keys, each.ciphertexts)), in_hex(each.secrets));
}

}  // namespace
}  // namespace gpucrypt::test
