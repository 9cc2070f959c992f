#include <cstddef>
#include <string>

#include "base/failed_input.hpp"
#include "base/one_or_each.hpp"
#include "base/results_writer.hpp"
#include "engine/run.hpp"
#include "gpucrypt/ntru.hpp"
#include "primitives/ntru/operations.hpp"
#include "primitives/ntru/params.hpp"

namespace gpucrypt::ntru {
namespace {

std::size_t secret_bytes(std::size_t /*item*/) { return kKemSecretBytes; }

// `randomness` is null if it is to be drawn.
void encapsulate_all(const Engine& engine, const OneOrEach<PublicKey>& keys, std::size_t count, const Batch* randomness,
                     Encapsulations& results) {
  EngineCore& core = EngineCore::enter(engine);
  require_a_key_for_each(keys, count);
  ResultsWriter ciphertexts(results.ciphertexts, count, [&](std::size_t item) { return keys[item].encoded().size(); });
  ResultsWriter secrets(results.secrets, count, secret_bytes);
  if (count == 0) return;

  run_in_slices<Encapsulate>(core, kem_set(keys[0].params()), count, [&](std::size_t item) -> KemItem {
    const PublicKey& key = keys[item];
    const ParamsInfo lengths = info(key.params());
    const ByteView random = randomness != nullptr ? (*randomness)[item] : ByteView();
    if (carry_failure(ciphertexts, item, {random})) {
      carry_failure(secrets, item, {random});
      return {};
    }
    if (randomness != nullptr && random.size() != lengths.encapsulation_randomness) {
      const std::string message = "an " + std::string(lengths.name) + " encapsulation takes " +
                                  std::to_string(lengths.encapsulation_randomness) + " random bytes, not " +
                                  std::to_string(random.size());
      ciphertexts.fail(item, Status::wrong_length, message);
      secrets.fail(item, Status::wrong_length, message);
      return {};
    }
    return {.key = key.encoded().data(),
            .input = random.data(),
            .ciphertext = ciphertexts[item].data(),
            .secret = secrets[item].data(),
            .shape = &kem_set(key.params())};
  });
}

}  // namespace

void encapsulate(const Engine& engine, const OneOrEach<PublicKey>& keys, std::size_t count, Encapsulations& results) {
  encapsulate_all(engine, keys, count, nullptr, results);
}

void encapsulate_from(const Engine& engine, const OneOrEach<PublicKey>& keys, const Batch& randomness,
                      Encapsulations& results) {
  ResultsWriter::reject_overlap(results.ciphertexts, randomness);
  ResultsWriter::reject_overlap(results.secrets, randomness);
  encapsulate_all(engine, keys, randomness.size(), &randomness, results);
}

void decapsulate(const Engine& engine, const OneOrEach<PrivateKey>& keys, const Batch& ciphertexts, Results& secrets) {
  EngineCore& core = EngineCore::enter(engine);
  require_a_key_for_each(keys, ciphertexts.size());
  ResultsWriter::reject_overlap(secrets, ciphertexts);
  ResultsWriter writer(secrets, ciphertexts.size(), secret_bytes);
  if (ciphertexts.empty()) return;

  run_in_slices<Decapsulate>(core, kem_set(keys[0].params()), ciphertexts.size(), [&](std::size_t item) -> KemItem {
    const PrivateKey& key = keys[item];
    const ByteView ciphertext = ciphertexts[item];
    if (carry_failure(writer, item, {ciphertext})) return {};
    if (ciphertext.size() != info(key.params()).ciphertext) {
      writer.fail(item, Status::wrong_length, wrong_length(key.params(), Encoding::ciphertext, ciphertext.size()));
      return {};
    }
    return {.key = key.encoded().data(),
            .input = ciphertext.data(),
            .secret = writer[item].data(),
            .shape = &kem_set(key.params())};
  });
}

}  // namespace gpucrypt::ntru
