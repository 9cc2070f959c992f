#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "base/failed_input.hpp"
#include "base/results_writer.hpp"
#include "base/secret.hpp"
#include "engine/engine_core.hpp"
#include "gpucrypt/ntru.hpp"
#include "primitives/ntru/params.hpp"
#include "primitives/ntru/workload.hpp"

namespace gpucrypt::ntru {
namespace {

// The items of a call, by parameter set.
class Groups {
 public:
  using Operation = void (ArithmeticBackend::*)(const KemSet&, std::span<const KemItem>);

  void add(Params params, const KemItem& item) { items_[static_cast<std::size_t>(params)].push_back(item); }

  void run(EngineCore& core, Operation operation, double products) const {
    for (const Params params : kAllParams) {
      const std::vector<KemItem>& items = items_[static_cast<std::size_t>(params)];
      if (items.empty()) continue;
      const KemSet& set = kem_set(params);
      core.dispatch(workload(items.size(), set.n, products),
                    [&](ArithmeticBackend& backend) { (backend.*operation)(set, items); });
    }
  }

 private:
  std::array<std::vector<KemItem>, kAllParams.size()> items_;
};

std::size_t secret_bytes(std::size_t /*item*/) { return kKemSecretBytes; }

// `randomness` is null if it is to be drawn.
void encapsulate_all(const Engine& engine, const OneOrEach<PublicKey>& keys, std::size_t count, const Batch* randomness,
                     Encapsulations& results) {
  EngineCore& core = EngineCore::enter(engine);
  require_a_key_for_each(keys, count);
  ResultsWriter ciphertexts(results.ciphertexts, count, [&](std::size_t item) { return keys[item].encoded().size(); });
  ResultsWriter secrets(results.secrets, count, secret_bytes);

  Groups groups;
  for (std::size_t item = 0; item < count; ++item) {
    const PublicKey& key = keys[item];
    const ParamsInfo lengths = info(key.params());
    const ByteView random = randomness != nullptr ? (*randomness)[item] : ByteView();
    if (carry_failure(ciphertexts, item, {random})) {
      carry_failure(secrets, item, {random});
      continue;
    }
    if (randomness != nullptr && random.size() != lengths.encapsulation_randomness) {
      const std::string message = "an " + std::string(lengths.name) + " encapsulation takes " +
                                  std::to_string(lengths.encapsulation_randomness) + " random bytes, not " +
                                  std::to_string(random.size());
      ciphertexts.fail(item, Status::wrong_length, message);
      secrets.fail(item, Status::wrong_length, message);
      continue;
    }
    groups.add(key.params(), {.key = key.encoded().data(),
                              .input = random.data(),
                              .ciphertext = ciphertexts[item].data(),
                              .secret = secrets[item].data()});
  }
  groups.run(core, &ArithmeticBackend::encapsulate, 2);
  for (std::size_t item = 0; item < count; ++item) declassify_bytes(ciphertexts[item]);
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

  Groups groups;
  for (std::size_t item = 0; item < ciphertexts.size(); ++item) {
    const PrivateKey& key = keys[item];
    const ByteView ciphertext = ciphertexts[item];
    if (carry_failure(writer, item, {ciphertext})) continue;
    if (ciphertext.size() != info(key.params()).ciphertext) {
      writer.fail(item, Status::wrong_length, wrong_length(key.params(), Encoding::ciphertext, ciphertext.size()));
      continue;
    }
    groups.add(key.params(), {.key = key.encoded().data(), .input = ciphertext.data(), .secret = writer[item].data()});
  }
  groups.run(core, &ArithmeticBackend::decapsulate, 4);
}

}  // namespace gpucrypt::ntru
