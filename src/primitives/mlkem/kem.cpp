#include <cstddef>
#include <string>

#include "base/failed_input.hpp"
#include "base/one_or_each.hpp"
#include "base/results_writer.hpp"
#include "engine/run.hpp"
#include "gpucrypt/mlkem.hpp"
#include "primitives/mlkem/keys.hpp"
#include "primitives/mlkem/params.hpp"

namespace gpucrypt::mlkem {
namespace {

std::size_t secret_bytes(std::size_t /*item*/) { return kSeedBytes; }

// The key of an item.
struct Recipient {
  Params params;
  ByteView key;
  /// Null for a key that came as bytes, and so has not been checked.
  const KeptExpansion* expansion = nullptr;
};

// What keeps an item from being encapsulated.
Fault find_fault(const Recipient& recipient, const ByteView* randomness) {
  for (const ByteView input : {recipient.key, randomness != nullptr ? *randomness : ByteView()}) {
    if (const Status status = gpucrypt::detail::status_of(input); status != Status::ok)
      return {status, failed_input_message(status)};
  }
  if (randomness != nullptr && randomness->size() != kSeedBytes) {
    return {Status::wrong_length, "an ML-KEM encapsulation takes " + std::to_string(kSeedBytes) +
                                      " random bytes, not " + std::to_string(randomness->size())};
  }
  return recipient.expansion == nullptr ? check_public_key(recipient.params, recipient.key) : Fault{};
}

void reject_overlap(const Encapsulations& results, const Batch& inputs) {
  ResultsWriter::reject_overlap(results.ciphertexts, inputs);
  ResultsWriter::reject_overlap(results.secrets, inputs);
}

// `randomness` is null if it is to be drawn.
template <class RecipientOf>
void encapsulate_all(const Engine& engine, std::size_t count, const RecipientOf& recipient_of, const Batch* randomness,
                     Encapsulations& results) {
  EngineCore& core = EngineCore::enter(engine);
  if (randomness != nullptr) reject_overlap(results, *randomness);
  ResultsWriter ciphertexts(
      results.ciphertexts, count, [&](std::size_t item) { return set_of(recipient_of(item).params).ciphertext_bytes; },
      core.pool());
  ResultsWriter secrets(results.secrets, count, secret_bytes);
  if (count == 0) return;

  run_in_slices<Encapsulate>(core, set_of(recipient_of(0).params), count, [&](std::size_t item) -> EncapsulateItem {
    const Recipient recipient = recipient_of(item);
    const ByteView random = randomness != nullptr ? (*randomness)[item] : ByteView();
    if (const Fault fault = find_fault(recipient, randomness != nullptr ? &random : nullptr);
        fault.status != Status::ok) {
      ciphertexts.fail(item, fault.status, fault.message);
      secrets.fail(item, fault.status, fault.message);
      return {};
    }
    return {.public_key = recipient.key.data(),
            .randomness = random.data(),
            .secret = secrets[item].data(),
            .ciphertext = ciphertexts[item].data(),
            .expansion = recipient.expansion,
            .shape = &set_of(recipient.params)};
  });
}

void encapsulate_for_handles(const Engine& engine, const OneOrEach<PublicKey>& keys, std::size_t count,
                             const Batch* randomness, Encapsulations& results) {
  require_a_key_for_each(keys, count);
  const auto recipient_of = [&](std::size_t item) {
    const detail::PublicKeyState& key = detail::Access::state(keys[item]);
    return Recipient{key.params, key.bytes, &key.expansion};
  };
  encapsulate_all(engine, count, recipient_of, randomness, results);
}

void encapsulate_for_bytes(const Engine& engine, Params params, const Batch& keys, const Batch* randomness,
                           Encapsulations& results) {
  static_cast<void>(set_of(params));
  if (randomness != nullptr && randomness->size() != keys.size()) {
    throw Error(ErrorCode::invalid_argument, "there are " + std::to_string(keys.size()) + " keys for " +
                                                 std::to_string(randomness->size()) + " items");
  }
  reject_overlap(results, keys);
  const auto recipient_of = [&](std::size_t item) { return Recipient{params, keys[item]}; };
  encapsulate_all(engine, keys.size(), recipient_of, randomness, results);
}

}  // namespace

void encapsulate(const Engine& engine, const OneOrEach<PublicKey>& keys, std::size_t count, Encapsulations& results) {
  encapsulate_for_handles(engine, keys, count, nullptr, results);
}

void encapsulate(const Engine& engine, Params params, const Batch& encoded_keys, Encapsulations& results) {
  encapsulate_for_bytes(engine, params, encoded_keys, nullptr, results);
}

void encapsulate_from(const Engine& engine, const OneOrEach<PublicKey>& keys, const Batch& randomness,
                      Encapsulations& results) {
  encapsulate_for_handles(engine, keys, randomness.size(), &randomness, results);
}

void encapsulate_from(const Engine& engine, Params params, const Batch& encoded_keys, const Batch& randomness,
                      Encapsulations& results) {
  encapsulate_for_bytes(engine, params, encoded_keys, &randomness, results);
}

void decapsulate(const Engine& engine, const OneOrEach<PrivateKey>& keys, const Batch& ciphertexts, Results& secrets) {
  EngineCore& core = EngineCore::enter(engine);
  require_a_key_for_each(keys, ciphertexts.size());
  ResultsWriter::reject_overlap(secrets, ciphertexts);
  ResultsWriter writer(secrets, ciphertexts.size(), secret_bytes);
  if (ciphertexts.empty()) return;

  run_in_slices<Decapsulate>(core, set_of(keys[0].params()), ciphertexts.size(), [&](std::size_t item) {
    const Params params = keys[item].params();
    const ByteView ciphertext = ciphertexts[item];
    if (carry_failure(writer, item, {ciphertext})) return DecapsulateItem{};
    if (std::ssize(ciphertext) != set_of(params).ciphertext_bytes) {
      writer.fail(item, Status::wrong_length, wrong_length(params, Encoding::ciphertext, ciphertext.size()));
      return DecapsulateItem{};
    }
    return decapsulation(detail::Access::state(keys[item]), ciphertext.data(), writer[item].data());
  });
}

}  // namespace gpucrypt::mlkem
