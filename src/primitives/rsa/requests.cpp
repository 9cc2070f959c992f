#include <bit>
#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "primitives/rsa/encodings.hpp"
#include "primitives/rsa/primitives.hpp"
#include "queue/request.hpp"

namespace gpucrypt::rsa {
namespace {

using gpucrypt::detail::Kind;
using gpucrypt::detail::QueueAccess;
using gpucrypt::detail::request_for_failed;
using gpucrypt::detail::RequestState;

// A batch of one item that owns its bytes.
struct OwnedItem {
  explicit OwnedItem(ByteView input) : bytes(input.begin(), input.end()), batch{ByteView(bytes)} {}

  SecretBytes bytes;
  Batch batch;
};

// A batch whose every item has an encoding of its own, to which it is item 0.
class MixedEncoding final : public Encoding {
 public:
  explicit MixedEncoding(std::vector<const Encoding*> encodings) : encodings_(std::move(encodings)) {}

  [[nodiscard]] std::string key_problem(const PublicState& /*key*/) const override { return {}; }

  [[nodiscard]] Outcome encode(const Block& block, Encoders& encoders) const override {
    const Encoding& encoding = *encodings_[block.item];
    std::string problem = encoding.key_problem(block.key);
    if (!problem.empty()) return {Status::unsuitable_key, std::move(problem)};
    return encoding.encode({0, block.key, block.bytes}, encoders);
  }

  [[nodiscard]] Status decode(const Block& block, std::size_t& length) const override {
    return encodings_[block.item]->decode({0, block.key, block.bytes}, length);
  }

 private:
  std::vector<const Encoding*> encodings_;
};

template <class Key>
class RsaRequest : public RequestState {
 public:
  [[nodiscard]] Kind kind() const override {
    return {.call = typeid(RsaRequest),
            .size_class = size_class(public_half().n.size()),
            .exponent_bytes = std::bit_ceil(exponent_bytes()),
            .method = (options_.crt ? 1U : 0U) | (options_.blinding ? 2U : 0U)};
  }

  [[nodiscard]] Workload workload(std::size_t count) const override {
    return workload_of(count, power_by(key_), /*shared=*/false, options_);
  }

  [[nodiscard]] std::size_t result_room() const override { return public_half().n.size(); }

  void compute(const Engine& engine, std::span<const RequestState* const> batch, Outputs& outputs) const override {
    std::vector<std::reference_wrapper<const Key>> keys;
    std::vector<const Encoding*> encodings;
    keys.reserve(batch.size());
    encodings.reserve(batch.size());
    for (const RequestState* state : batch) {
      const auto& request = static_cast<const RsaRequest&>(*state);
      keys.emplace_back(request.key_);
      encodings.push_back(&request.encoding());
    }
    if constexpr (kPrivate) {
      encode_and_raise(engine, keys, batch.size(), MixedEncoding(std::move(encodings)), outputs.results, options_);
    } else {
      encode_and_raise(engine, keys, batch.size(), MixedEncoding(std::move(encodings)), outputs.results);
    }
  }

 protected:
  RsaRequest(const Key& key, ByteView input, const Options& options = {})
      : key_(key), input_(input), options_(options) {}

  Key key_;
  OwnedItem input_;
  Options options_;

 private:
  static constexpr bool kPrivate = std::same_as<Key, PrivateKey>;

  [[nodiscard]] virtual const Encoding& encoding() const = 0;
  [[nodiscard]] const PublicState& public_half() const { return detail::Access::public_half(key_); }

  [[nodiscard]] std::size_t powers() const {
    if constexpr (kPrivate) return options_.crt && detail::Access::secrets(key_).crt ? 2 : 1;
    return 1;
  }
  [[nodiscard]] std::size_t exponent_bytes() const {
    return kPrivate ? ceil_div(public_half().n.size(), powers()) : public_half().e.size();
  }
};

// A value that is no Hash would throw in the middle of a batch, and so fail the neighbours too.
template <class Scheme>
Scheme with_known_hashes(Scheme any_scheme) {
  const auto check = [](const auto& scheme) {
    if constexpr (requires { scheme.hash; }) std::ignore = info(scheme.hash);
    if constexpr (requires { scheme.mgf1_hash; }) std::ignore = info(scheme.mgf1_hash.value_or(scheme.hash));
  };
  std::visit(check, any_scheme);
  return any_scheme;
}

class SignRequest final : public RsaRequest<PrivateKey> {
 public:
  SignRequest(const PrivateKey& key, const SignatureScheme& scheme, ByteView digest, const Options& options)
      : RsaRequest(key, digest, options),
        scheme_(with_known_hashes(scheme)),
        encoding_(digest_signature_encoding(scheme_, input_.batch)) {}
  SignRequest(const PrivateKey& key, ByteView block, const Options& options)
      : RsaRequest(key, block, options), encoding_(raw_signature_encoding(input_.batch)) {}

 private:
  [[nodiscard]] const Encoding& encoding() const override { return *encoding_; }

  SignatureScheme scheme_;
  std::unique_ptr<Encoding> encoding_;
};

class VerifyRequest final : public RsaRequest<PublicKey> {
 public:
  VerifyRequest(const PublicKey& key, const SignatureScheme& scheme, ByteView digest, ByteView signature)
      : RsaRequest(key, digest),
        scheme_(with_known_hashes(scheme)),
        signature_(signature),
        encoding_(digest_verification_encoding(scheme_, input_.batch, signature_.batch)) {}

 private:
  [[nodiscard]] const Encoding& encoding() const override { return *encoding_; }

  SignatureScheme scheme_;
  OwnedItem signature_;
  std::unique_ptr<Encoding> encoding_;
};

class EncryptRequest final : public RsaRequest<PublicKey> {
 public:
  EncryptRequest(const PublicKey& key, const EncryptionScheme& scheme, ByteView message)
      : RsaRequest(key, message),
        scheme_(with_known_hashes(scheme)),
        encoding_(encryption_encoding(scheme_, input_.batch)) {}

 private:
  [[nodiscard]] const Encoding& encoding() const override { return *encoding_; }

  EncryptionScheme scheme_;
  std::unique_ptr<Encoding> encoding_;
};

class DecryptRequest final : public RsaRequest<PrivateKey> {
 public:
  DecryptRequest(const PrivateKey& key, const EncryptionScheme& scheme, ByteView ciphertext, const Options& options)
      : RsaRequest(key, ciphertext, options),
        scheme_(with_known_hashes(scheme)),
        keys_(key_),
        encoding_(decryption_encoding(scheme_, input_.batch, keys_)) {}

 private:
  [[nodiscard]] const Encoding& encoding() const override { return *encoding_; }

  EncryptionScheme scheme_;
  PrivateKeys keys_;
  std::unique_ptr<Encoding> encoding_;
};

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
  return QueueAccess::request(std::make_shared<SignRequest>(key, scheme, digest, options));
}

Request sign_raw_request(const PrivateKey& key, ByteArgument block, const Options& options) {
  if (const auto failed = request_for_failed({block})) return *failed;
  return QueueAccess::request(std::make_shared<SignRequest>(key, block, options));
}

Request verify_request(const PublicKey& key, const SignatureScheme& scheme, ByteArgument message,
                       ByteArgument signature) {
  if (const auto failed = request_for_failed({message})) return *failed;
  return verify_digest_request(key, scheme, digest_under(scheme, message), signature);
}

Request verify_digest_request(const PublicKey& key, const SignatureScheme& scheme, ByteArgument digest,
                              ByteArgument signature) {
  if (const auto failed = request_for_failed({digest, signature})) return *failed;
  return QueueAccess::request(std::make_shared<VerifyRequest>(key, scheme, digest, signature));
}

Request encrypt_request(const PublicKey& key, const EncryptionScheme& scheme, ByteArgument message) {
  if (const auto failed = request_for_failed({message})) return *failed;
  return QueueAccess::request(std::make_shared<EncryptRequest>(key, scheme, message));
}

Request decrypt_request(const PrivateKey& key, const EncryptionScheme& scheme, ByteArgument ciphertext,
                        const Options& options) {
  if (const auto failed = request_for_failed({ciphertext})) return *failed;
  return QueueAccess::request(std::make_shared<DecryptRequest>(key, scheme, ciphertext, options));
}

}  // namespace gpucrypt::rsa
