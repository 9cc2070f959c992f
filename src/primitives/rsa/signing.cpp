// Signing and verifying.
#include <algorithm>
#include <string>
#include <variant>

#include "base/failed_input.hpp"
#include "base/results_writer.hpp"
#include "primitives/rsa/encodings.hpp"
#include "primitives/rsa/pipeline.hpp"
#include "primitives/rsa/signature_padding.hpp"

namespace gpucrypt::rsa {
namespace {

// The two schemes have the same three functions each.

std::string problem_of_key(const Pkcs1Signature& scheme, const PublicState& key) {
  if (key.n.size() < pkcs1_signature_min_bytes(scheme.hash)) return too_short_for(key, "PKCS#1 v1.5", scheme.hash);
  return unless_unrestricted(key);
}

void pad(const Pkcs1Signature& scheme, const Block& block, ByteView digest, Encoders& /*encoders*/) {
  encode_pkcs1_signature(block.bytes, scheme.hash, digest);
}

bool is_padded(const Pkcs1Signature& scheme, const Block& block, ByteView digest) {
  return is_pkcs1_signature(block.bytes, scheme.hash, digest);
}

std::size_t shortest_salt(const PublicState& key) {
  const std::optional<Pss>& prescribed = key.restriction.parameters;
  return prescribed ? prescribed->salt_length.value_or(0) : 0;
}

std::string problem_of_key(const Pss& scheme, const PublicState& key) {
  const std::size_t salt_length = scheme.salt_length.value_or(shortest_salt(key));
  if (const std::optional<Pss>& prescribed = key.restriction.parameters) {
    const Hash mgf1_hash = prescribed->mgf1_hash.value_or(prescribed->hash);
    if (scheme.hash != prescribed->hash || scheme.mgf1_hash.value_or(scheme.hash) != mgf1_hash ||
        salt_length < shortest_salt(key)) {
      return "this RSA-PSS key allows only " + std::string(info(prescribed->hash).name) + ", MGF1 with " +
             std::string(info(mgf1_hash).name) + " and a salt of at least " + std::to_string(shortest_salt(key)) +
             " bytes";
    }
  }
  const std::optional<std::size_t> longest = PssPadding(scheme, key.bits).longest_salt();
  if (!longest) return too_short_for(key, "PSS", scheme.hash);
  if (salt_length <= *longest) return {};
  return too_short_for(key, "PSS", scheme.hash) + " and a salt of " + std::to_string(salt_length) + " bytes; " +
         std::to_string(*longest) + " fit";
}

void pad(const Pss& scheme, const Block& block, ByteView digest, Encoders& encoders) {
  const PssPadding padding(scheme, block.key.bits);
  // Like OpenSSL, take a key's prescribed length as it is: some verifiers read it as the only one allowed.
  const std::size_t usual_length = block.key.restriction.parameters
                                       ? shortest_salt(block.key)
                                       : std::min(digest.size(), padding.longest_salt().value_or(0));
  const std::size_t salt_length = scheme.salt_length.value_or(usual_length);
  encoders.random.fill(padding.salt_place(block.bytes, salt_length));
  encoders.pss.encode(padding, block.bytes, digest, salt_length);
}

bool is_padded(const Pss& scheme, const Block& block, ByteView digest) {
  const std::optional<std::size_t> salt_length = PssPadding(scheme, block.key.bits).check(block.bytes, digest);
  return salt_length && *salt_length >= shortest_salt(block.key) &&
         *salt_length == scheme.salt_length.value_or(*salt_length);
}

enum class Given : std::uint8_t { messages, digests };

class SignatureEncoding : public Encoding {
 public:
  SignatureEncoding(const SignatureScheme& scheme, const Batch& texts, Given given)
      : scheme_(scheme),
        hash_(std::visit([](const auto& s) { return s.hash; }, scheme)),
        texts_(texts),
        given_(given) {}

  [[nodiscard]] std::string key_problem(const PublicState& key) const override {
    return std::visit([&](const auto& scheme) { return problem_of_key(scheme, key); }, scheme_);
  }

 protected:
  [[nodiscard]] Outcome check_text(std::size_t item) const {
    if (const Status status = texts_.status(item); status != Status::ok) return {status, failed_input_message(status)};
    if (given_ == Given::messages || texts_[item].size() == info(hash_).bytes) return {};
    return wrong_length("digest", texts_[item].size(), info(hash_).bytes);
  }

  /// use(scheme, digest)
  template <class Use>
  [[nodiscard]] auto with_digest(std::size_t item, const Use& use) const {
    const auto with = [&](ByteView digest) {
      return std::visit([&](const auto& scheme) { return use(scheme, digest); }, scheme_);
    };
    return given_ == Given::digests ? with(texts_[item]) : with(Digest(hash_, {texts_[item]}));
  }

 private:
  const SignatureScheme& scheme_;
  Hash hash_;
  const Batch& texts_;
  Given given_;
};

class Signing final : public SignatureEncoding {
 public:
  using SignatureEncoding::SignatureEncoding;

  [[nodiscard]] Outcome encode(const Block& block, Encoders& encoders) const override {
    Outcome outcome = check_text(block.item);
    if (outcome.status == Status::ok) {
      with_digest(block.item, [&](const auto& scheme, ByteView digest) { pad(scheme, block, digest, encoders); });
    }
    return outcome;
  }
};

class Verifying final : public SignatureEncoding {
 public:
  Verifying(const SignatureScheme& scheme, const Batch& texts, Given given, const Batch& signatures)
      : SignatureEncoding(scheme, texts, given), signatures_(signatures) {}

  [[nodiscard]] Outcome encode(const Block& block, Encoders& /*encoders*/) const override {
    Outcome outcome = check_text(block.item);
    if (outcome.status != Status::ok) return outcome;
    if (const Status status = signatures_.status(block.item); status != Status::ok) {
      return {status, failed_input_message(status)};
    }
    outcome = copy_number(block, signatures_[block.item], "signature");
    // One status for all invalid signatures: under a wrong key, it is chance whether one is below the modulus.
    if (outcome.status != Status::ok) outcome.status = Status::bad_signature;
    return outcome;
  }

  [[nodiscard]] Status decode(const Block& block, std::size_t& length) const override {
    const bool valid =
        with_digest(block.item, [&](const auto& scheme, ByteView digest) { return is_padded(scheme, block, digest); });
    std::ranges::fill(block.bytes, std::uint8_t{0});
    length = 0;
    return valid ? Status::ok : Status::bad_signature;
  }

 private:
  const Batch& signatures_;
};

// An RSA-PSS key may serve: RFC 9474 asks for one, and the block is then a blinded PSS encoding.
class RawSigning final : public Encoding {
 public:
  explicit RawSigning(const Batch& blocks) : blocks_(blocks) {}

  [[nodiscard]] std::string key_problem(const PublicState& /*key*/) const override { return {}; }
  [[nodiscard]] Outcome encode(const Block& block, Encoders& /*encoders*/) const override {
    if (const Status status = blocks_.status(block.item); status != Status::ok)
      return {status, failed_input_message(status)};
    return copy_number(block, blocks_[block.item], "block");
  }

 private:
  const Batch& blocks_;
};

void verify_given(Given given, const Engine& engine, const PublicKeys& keys, const SignatureScheme& scheme,
                  const Batch& texts, const Batch& signatures, Results& verdicts) {
  if (texts.size() != signatures.size()) {
    throw Error(ErrorCode::invalid_argument, "there are " + std::to_string(signatures.size()) + " signatures for " +
                                                 std::to_string(texts.size()) + " messages");
  }
  ResultsWriter::reject_overlap(verdicts, texts);
  ResultsWriter::reject_overlap(verdicts, signatures);
  encode_and_raise(engine, keys, texts.size(), Verifying(scheme, texts, given, signatures), verdicts);
}

}  // namespace

std::unique_ptr<Encoding> digest_signature_encoding(const SignatureScheme& scheme, const Batch& digests) {
  return std::make_unique<Signing>(scheme, digests, Given::digests);
}

std::unique_ptr<Encoding> raw_signature_encoding(const Batch& blocks) { return std::make_unique<RawSigning>(blocks); }

std::unique_ptr<Encoding> digest_verification_encoding(const SignatureScheme& scheme, const Batch& digests,
                                                       const Batch& signatures) {
  return std::make_unique<Verifying>(scheme, digests, Given::digests, signatures);
}

std::string pss_key_problem(const Pss& scheme, const PublicState& key) { return problem_of_key(scheme, key); }

void sign(const Engine& engine, const PrivateKeys& keys, const SignatureScheme& scheme, const Batch& messages,
          Results& signatures, const Options& options) {
  ResultsWriter::reject_overlap(signatures, messages);
  encode_and_raise(engine, keys, messages.size(), Signing(scheme, messages, Given::messages), signatures, options);
}

void sign_digests(const Engine& engine, const PrivateKeys& keys, const SignatureScheme& scheme, const Batch& digests,
                  Results& signatures, const Options& options) {
  ResultsWriter::reject_overlap(signatures, digests);
  encode_and_raise(engine, keys, digests.size(), Signing(scheme, digests, Given::digests), signatures, options);
}

void sign_raw(const Engine& engine, const PrivateKeys& keys, const Batch& blocks, Results& signatures,
              const Options& options) {
  ResultsWriter::reject_overlap(signatures, blocks);
  encode_and_raise(engine, keys, blocks.size(), RawSigning(blocks), signatures, options);
}

void verify(const Engine& engine, const PublicKeys& keys, const SignatureScheme& scheme, const Batch& messages,
            const Batch& signatures, Results& verdicts) {
  verify_given(Given::messages, engine, keys, scheme, messages, signatures, verdicts);
}

void verify_digests(const Engine& engine, const PublicKeys& keys, const SignatureScheme& scheme, const Batch& digests,
                    const Batch& signatures, Results& verdicts) {
  verify_given(Given::digests, engine, keys, scheme, digests, signatures, verdicts);
}

}  // namespace gpucrypt::rsa
