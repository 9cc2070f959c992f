// BlindSign, Finalize and verification (RFC 9474, sections 4.3 to 4.5).
#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "base/failed_input.hpp"
#include "primitives/blind_rsa/arithmetic.hpp"
#include "primitives/blind_rsa/scheme.hpp"
#include "primitives/rsa/pipeline.hpp"

namespace gpucrypt::blind_rsa {
namespace {

using rsa::Block;
using rsa::Outcome;

// The first of the inputs that is a failed item, if any is.
Outcome earlier_failure(std::initializer_list<ByteView> inputs) {
  for (const ByteView input : inputs) {
    if (const Status status = detail::status_of(input); status != Status::ok)
      return {status, failed_input_message(status)};
  }
  return {};
}

void require_one_for_each_message(const Batch& batch, std::string_view name, const Batch& messages) {
  if (batch.size() == messages.size()) return;
  throw Error(ErrorCode::invalid_argument, "there are " + std::to_string(batch.size()) + " " + std::string(name) +
                                               " for " + std::to_string(messages.size()) + " messages");
}

class BlindSigning final : public rsa::Encoding {
 public:
  BlindSigning(const Scheme& scheme, const Batch& blinded_messages) : scheme_(scheme), blinded_(blinded_messages) {}

  [[nodiscard]] std::string key_problem(const PublicState& key) const override { return scheme_.key_problem(key); }
  [[nodiscard]] Outcome encode(const Block& block, rsa::Encoders& /*encoders*/) const override {
    const Outcome outcome = earlier_failure({blinded_[block.item]});
    return outcome.status != Status::ok ? outcome : rsa::copy_number(block, blinded_[block.item], "blinded message");
  }

 private:
  Scheme scheme_;
  const Batch& blinded_;
};

// Unlike rsa::verify(), it keeps message and signature secret: until they are spent, they would identify the client.
class SecretVerifying final : public rsa::Encoding {
 public:
  SecretVerifying(const Scheme& scheme, const Batch& prepared_messages, const Batch& signatures)
      : scheme_(scheme), messages_(prepared_messages), signatures_(signatures) {}

  [[nodiscard]] std::string key_problem(const PublicState& key) const override { return scheme_.key_problem(key); }

  [[nodiscard]] Outcome encode(const Block& block, rsa::Encoders& /*encoders*/) const override {
    Outcome outcome = earlier_failure({messages_[block.item], signatures_[block.item]});
    if (outcome.status != Status::ok) return outcome;
    // A client can have anything signed, and a verifier will cut the prefix off.
    if (messages_[block.item].size() < scheme_.prefix_bytes)
      return {Status::bad_signature, "the prepared message is shorter than its prefix"};
    outcome = rsa::copy_number(block, signatures_[block.item], "signature");
    if (outcome.status != Status::ok) outcome.status = Status::bad_signature;
    return outcome;
  }

  [[nodiscard]] Status decode(const Block& block, std::size_t& length) const override {
    const rsa::Digest digest(scheme_.hash, {messages_[block.item]});
    const Mask valid = scheme_.padding(block.key).mask_if_encodes(block.bytes, digest, scheme_.salt_bytes);
    std::ranges::fill(block.bytes, std::uint8_t{0});
    length = 0;
    return declassify(valid) != 0 ? Status::ok : Status::bad_signature;
  }

 private:
  Scheme scheme_;
  const Batch& messages_;
  const Batch& signatures_;
};

// The number is as long as n, and secret. Only one that neither blind() nor sign() has made can need reducing.
void load_residue(Limbs& residue, ByteView number, const PublicState& key) {
  residue.resize(key.modulus->limbs().size());
  load_limbs(residue, number);
  if (declassify(rsa::mask_if_below(number, key.n)) == 0) residue = key.modulus->divisor().remainder(residue);
}

// One thread's part of Finalize, up to the verification.
class Unblinder {
 public:
  Unblinder(const Scheme& scheme, const HostPowers& arithmetic) : scheme_(scheme), arithmetic_(arithmetic) {}

  Outcome unblind(const Block& signature, ByteView message, ByteView blind_signature, ByteView inverse) {
    const PublicState& key = signature.key;
    if (std::string problem = scheme_.key_problem(key); !problem.empty())
      return {Status::unsuitable_key, std::move(problem)};
    if (Outcome failure = earlier_failure({message, inverse, blind_signature}); failure.status != Status::ok)
      return failure;
    if (blind_signature.size() != key.n.size())
      return rsa::wrong_length("blind signature", blind_signature.size(), key.n.size());
    if (inverse.size() != key.n.size()) return rsa::wrong_length("inverse", inverse.size(), key.n.size());

    load_residue(product_, blind_signature, key);
    load_residue(factor_, inverse, key);
    const OddModulus& n = *key.modulus;
    arithmetic_.product(product_, product_, factor_, n);
    arithmetic_.product(product_, product_, n.r_squared(kLimbBits * product_.size()), n);
    store_limbs(signature.bytes, product_);
    return {};
  }

 private:
  Scheme scheme_;
  const HostPowers& arithmetic_;
  Limbs product_;
  Limbs factor_;
};

}  // namespace

void sign(const Engine& engine, const rsa::PrivateKeys& keys, Variant variant, const Batch& blinded_messages,
          Results& blind_signatures, const rsa::Options& options) {
  ResultsWriter::reject_overlap(blind_signatures, blinded_messages);
  rsa::encode_and_raise(engine, keys, blinded_messages.size(), BlindSigning(Scheme::of(variant), blinded_messages),
                        blind_signatures, options);
}

void finalize(const Engine& engine, const rsa::PublicKeys& keys, Variant variant, const Batch& prepared_messages,
              const Batch& blind_signatures, const Batch& inverses, Results& signatures) {
  EngineCore& core = EngineCore::enter(engine);
  const Scheme scheme = Scheme::of(variant);
  const std::size_t count = prepared_messages.size();
  require_one_for_each_message(blind_signatures, "blind signatures", prepared_messages);
  require_one_for_each_message(inverses, "inverses", prepared_messages);
  scheme.check_keys(keys, count);
  for (const Batch* input : {&prepared_messages, &blind_signatures, &inverses})
    ResultsWriter::reject_overlap(signatures, *input);

  const auto room = [&](std::size_t item) { return keys[item].bytes(); };
  ResultsWriter writer(signatures, count, room, core.pool());
  const HostPowers arithmetic = host_arithmetic(core);
  core.pool().for_pieces(count, kPieceItems, [&](std::size_t begin, std::size_t end) {
    Unblinder unblinder(scheme, arithmetic);
    for (std::size_t item = begin; item < end; ++item) {
      Outcome outcome = unblinder.unblind({item, state_of(keys[item]), writer[item]}, prepared_messages[item],
                                          blind_signatures[item], inverses[item]);
      if (outcome.status != Status::ok) writer.fail(item, outcome.status, std::move(outcome.detail));
    }
  });
  const Results verdicts = verify(engine, keys, variant, prepared_messages, signatures);
  for (std::size_t item = 0; item < count; ++item) {
    if (writer.ok(item) && !verdicts.ok(item)) writer.fail(item, verdicts.status(item), verdicts.message(item));
  }
}

void verify(const Engine& engine, const rsa::PublicKeys& keys, Variant variant, const Batch& prepared_messages,
            const Batch& signatures, Results& verdicts) {
  require_one_for_each_message(signatures, "signatures", prepared_messages);
  ResultsWriter::reject_overlap(verdicts, prepared_messages);
  ResultsWriter::reject_overlap(verdicts, signatures);
  rsa::encode_and_raise(engine, keys, prepared_messages.size(),
                        SecretVerifying(Scheme::of(variant), prepared_messages, signatures), verdicts);
}

}  // namespace gpucrypt::blind_rsa
