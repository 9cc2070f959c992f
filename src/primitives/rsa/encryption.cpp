// Encrypting and decrypting.
#include <optional>
#include <string>
#include <variant>

#include "base/failed_input.hpp"
#include "base/results_writer.hpp"
#include "primitives/rsa/encodings.hpp"
#include "primitives/rsa/encryption_padding.hpp"
#include "primitives/rsa/pipeline.hpp"

namespace gpucrypt::rsa {
namespace {

class SchemeEncoding : public Encoding {
 public:
  SchemeEncoding(const EncryptionScheme& scheme, const Batch& inputs)
      : inputs_(inputs), raw_(std::holds_alternative<Raw>(scheme)) {
    if (const Oaep* oaep = std::get_if<Oaep>(&scheme)) oaep_.emplace(*oaep);
  }

  [[nodiscard]] std::string key_problem(const PublicState& key) const override {
    if (oaep_ && key.n.size() < oaep_->overhead()) return too_short_for(key, "OAEP", oaep_->hash());
    return unless_unrestricted(key);
  }

 protected:
  const Batch& inputs_;
  // If neither, the scheme is PKCS#1 v1.5.
  bool raw_;
  std::optional<OaepPadding> oaep_;
};

class Encrypting final : public SchemeEncoding {
 public:
  using SchemeEncoding::SchemeEncoding;

  [[nodiscard]] Outcome encode(const Block& block, Encoders& encoders) const override {
    if (const Status status = inputs_.status(block.item); status != Status::ok) {
      return {status, failed_input_message(status)};
    }
    const ByteView message = inputs_[block.item];
    if (raw_) return copy_number(block, message, "message");
    const std::size_t room = block.bytes.size() - (oaep_ ? oaep_->overhead() : kPkcs1EncryptionOverhead);
    if (message.size() > room) {
      return {Status::message_too_long, "the message has " + std::to_string(message.size()) + " bytes, and " +
                                            std::to_string(room) + " fit under this key"};
    }
    if (oaep_) {
      oaep_->encode(block.bytes, message, encoders.random);
    } else {
      encode_pkcs1_encryption(block.bytes, message, encoders.random);
    }
    return {};
  }
};

class Decrypting final : public SchemeEncoding {
 public:
  Decrypting(const EncryptionScheme& scheme, const Batch& ciphertexts, const PrivateKeys& keys)
      : SchemeEncoding(scheme, ciphertexts), keys_(keys) {}

  [[nodiscard]] Outcome encode(const Block& block, Encoders& /*encoders*/) const override {
    if (const Status status = inputs_.status(block.item); status != Status::ok) {
      return {status, failed_input_message(status)};
    }
    return copy_number(block, inputs_[block.item], "ciphertext");
  }

  [[nodiscard]] Status decode(const Block& block, std::size_t& length) const override {
    if (oaep_) {
      const OaepPadding::Decoded decoded = oaep_->decode(block.bytes);
      length = decoded.length;
      return declassify(decoded.valid) != 0 ? Status::ok : Status::decryption_failed;
    }
    if (!raw_) {
      const ByteView rejection_key = detail::Access::secrets(keys_[block.item]).rejection_key;
      length = decode_pkcs1_encryption(block.bytes, inputs_[block.item], rejection_key);
    }
    return Status::ok;
  }

 private:
  const PrivateKeys& keys_;
};

}  // namespace

std::unique_ptr<Encoding> encryption_encoding(const EncryptionScheme& scheme, const Batch& messages) {
  return std::make_unique<Encrypting>(scheme, messages);
}

std::unique_ptr<Encoding> decryption_encoding(const EncryptionScheme& scheme, const Batch& ciphertexts,
                                              const PrivateKeys& keys) {
  return std::make_unique<Decrypting>(scheme, ciphertexts, keys);
}

void encrypt(const Engine& engine, const PublicKeys& keys, const EncryptionScheme& scheme, const Batch& messages,
             Results& ciphertexts) {
  ResultsWriter::reject_overlap(ciphertexts, messages);
  encode_and_raise(engine, keys, messages.size(), Encrypting(scheme, messages), ciphertexts);
}

void decrypt(const Engine& engine, const PrivateKeys& keys, const EncryptionScheme& scheme, const Batch& ciphertexts,
             Results& messages, const Options& options) {
  ResultsWriter::reject_overlap(messages, ciphertexts);
  encode_and_raise(engine, keys, ciphertexts.size(), Decrypting(scheme, ciphertexts, keys), messages, options);
}

}  // namespace gpucrypt::rsa
