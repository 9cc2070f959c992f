// Requests of all schemes share a batch if their keys are alike, so each brings its own encoding.
#include <bit>
#include <concepts>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "primitives/rsa/encodings.hpp"
#include "primitives/rsa/primitives.hpp"
#include "queue/make_request.hpp"

namespace gpucrypt::rsa {
namespace {

using gpucrypt::detail::make_request;
using gpucrypt::detail::Outputs;
using gpucrypt::detail::request_for_failed;

// The argument of a batch call that has one item, with its own copy of that item.
template <class Argument, class Item>
class ForOneItem {
 public:
  ForOneItem(const Item& item) : item_(item), argument_(item_) {}
  ForOneItem(ByteView bytes)
      : item_(bytes.begin(), bytes.end()), argument_(bytes.empty() ? Batch{item_} : Batch::flat(item_, bytes.size())) {}
  ForOneItem(const ForOneItem&) = delete;
  ForOneItem& operator=(const ForOneItem&) = delete;
  ~ForOneItem() = default;
  operator const Argument&() const { return argument_; }

 private:
  Item item_;
  Argument argument_;
};
using OwnedItem = ForOneItem<Batch, SecretBytes>;
using OwnedKey = ForOneItem<PrivateKeys, PrivateKey>;

// encoding_of(arguments...), which keeps the arguments that it views.
template <class... Kept, class... Arguments>
std::shared_ptr<const Encoding> with_copies(const auto& encoding_of, const Arguments&... arguments) {
  struct Owner {
    explicit Owner(const Arguments&... originals) : kept(originals...) {}
    std::tuple<Kept...> kept;
    std::unique_ptr<Encoding> encoding;
  };
  auto owner = std::make_shared<Owner>(arguments...);
  const Encoding* encoding = (owner->encoding = std::apply(encoding_of, owner->kept)).get();
  return {std::move(owner), encoding};
}

// A batch whose every item has an encoding of its own, to which it is item 0.
class MixedEncoding final : public Encoding {
 public:
  using Encodings = gpucrypt::detail::Each<std::shared_ptr<const Encoding>>;

  explicit MixedEncoding(const Encodings& encodings) : encodings_(encodings) {}

  [[nodiscard]] std::string key_problem(const PublicState& /*key*/) const override { return {}; }

  [[nodiscard]] Outcome encode(const Block& block, Encoders& encoders) const override {
    const Encoding& encoding = *encodings_[block.item].get();
    std::string problem = encoding.key_problem(block.key);
    if (!problem.empty()) return {Status::unsuitable_key, std::move(problem)};
    return encoding.encode({0, block.key, block.bytes}, encoders);
  }

  [[nodiscard]] Status decode(const Block& block, std::size_t& length) const override {
    return encodings_[block.item].get()->decode({0, block.key, block.bytes}, length);
  }

 private:
  const Encodings& encodings_;
};

template <class Key>
Request request_with(const Key& key, std::shared_ptr<const Encoding> encoding, const Options& options = {}) {
  const Power power = power_by(key);
  const std::size_t bytes = power.key->n.size();
  std::size_t exponent_bytes = power.key->e.size();
  if (power.secrets != nullptr) exponent_bytes = options.crt && power.secrets->crt ? ceil_div(bytes, 2) : bytes;
  return make_request(
      {.size_class = size_class(bytes),
       .exponent_bytes = std::bit_ceil(exponent_bytes),
       .method = (options.crt ? 1U : 0U) | (options.blinding ? 2U : 0U),
       .result_room = bytes},
      [=](std::size_t count) { return workload_of(count, power, /*shared=*/false, options); },
      [=](const Engine& engine, const auto& keys, const auto& encodings, Outputs& outputs) {
        if constexpr (std::same_as<Key, PrivateKey>) {
          encode_and_raise(engine, keys, keys.size(), MixedEncoding(encodings), outputs.results, options);
        } else {
          encode_and_raise(engine, keys, keys.size(), MixedEncoding(encodings), outputs.results);
        }
      },
      key, std::move(encoding));
}

// A value that is no Hash would throw in the middle of a batch, and so fail the neighbours too.
template <class Scheme>
const Scheme& with_known_hashes(const Scheme& any_scheme) {
  const auto check = [](const auto& scheme) {
    if constexpr (requires { scheme.hash; }) std::ignore = info(scheme.hash);
    if constexpr (requires { scheme.mgf1_hash; }) std::ignore = info(scheme.mgf1_hash.value_or(scheme.hash));
  };
  std::visit(check, any_scheme);
  return any_scheme;  // NOLINT(bugprone-return-const-ref-from-parameter): no caller keeps it
}

Digest digest_under(const SignatureScheme& scheme, ByteView message) {
  return {std::visit([](const auto& s) { return s.hash; }, with_known_hashes(scheme)), {message}};
}

}  // namespace

Request sign_request(const PrivateKey& key, const SignatureScheme& scheme, ByteArgument message,
                     const Options& options) {
  if (const auto failed = request_for_failed({message})) return *failed;
  return sign_digest_request(key, scheme, digest_under(scheme, message), options);
}

Request sign_digest_request(const PrivateKey& key, const SignatureScheme& scheme, ByteArgument digest,
                            const Options& options) {
  if (const auto failed = request_for_failed({digest})) return *failed;
  return request_with(
      key, with_copies<SignatureScheme, OwnedItem>(digest_signature_encoding, with_known_hashes(scheme), digest),
      options);
}

Request sign_raw_request(const PrivateKey& key, ByteArgument block, const Options& options) {
  if (const auto failed = request_for_failed({block})) return *failed;
  return request_with(key, with_copies<OwnedItem>(raw_signature_encoding, block), options);
}

Request verify_request(const PublicKey& key, const SignatureScheme& scheme, ByteArgument message,
                       ByteArgument signature) {
  if (const auto failed = request_for_failed({message})) return *failed;
  return verify_digest_request(key, scheme, digest_under(scheme, message), signature);
}

Request verify_digest_request(const PublicKey& key, const SignatureScheme& scheme, ByteArgument digest,
                              ByteArgument signature) {
  if (const auto failed = request_for_failed({digest, signature})) return *failed;
  return request_with(key, with_copies<SignatureScheme, OwnedItem, OwnedItem>(
                               digest_verification_encoding, with_known_hashes(scheme), digest, signature));
}

Request encrypt_request(const PublicKey& key, const EncryptionScheme& scheme, ByteArgument message) {
  if (const auto failed = request_for_failed({message})) return *failed;
  return request_with(
      key, with_copies<EncryptionScheme, OwnedItem>(encryption_encoding, with_known_hashes(scheme), message));
}

Request decrypt_request(const PrivateKey& key, const EncryptionScheme& scheme, ByteArgument ciphertext,
                        const Options& options) {
  if (const auto failed = request_for_failed({ciphertext})) return *failed;
  return request_with(key,
                      with_copies<EncryptionScheme, OwnedItem, OwnedKey>(decryption_encoding, with_known_hashes(scheme),
                                                                         ciphertext, key),
                      options);
}

}  // namespace gpucrypt::rsa
