// Batches of blind RSA signatures (RFC 9474). A client calls blind(), the signer sign(), the client finalize(), and
// anyone verify(). The signer sees neither the messages nor their signatures.
//
// Each call takes one key for the batch or a key for each item, of any mix of sizes. A key that is too short for the
// variant, or restricted to other parameters, makes the call throw if it is the only one; otherwise its items fail with
// Status::unsuitable_key. An input that is a failed item keeps its status.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpucrypt/batch.hpp"
#include "gpucrypt/bytes.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/export.hpp"
#include "gpucrypt/results.hpp"
#include "gpucrypt/rsa.hpp"

namespace gpucrypt::blind_rsa {

/// RSABSSA-SHA384-PSS-Randomized and so on. `pss` has a salt of 48 bytes, and `psszero` none. `randomized` puts a
/// random prefix before each message; without it, a dishonest key can expose a message that could be guessed.
/// A key must serve one variant, and nothing else. Later releases may add values.
enum class Variant : std::uint8_t {
  sha384_pss_randomized,
  sha384_psszero_randomized,
  sha384_pss_deterministic,
  sha384_psszero_deterministic,
};

/// How many bytes precede the message in a prepared message: 32 or 0.
[[nodiscard]] GPUCRYPT_API std::size_t prefix_bytes(Variant variant);

/// For each item, what to send and what to keep. An item that fails does so in all three.
struct Blindings {
  Results blinded_messages{};   ///< For the signer. Each is as long as the modulus.
  Results prepared_messages{};  ///< The prefix and then the message: what the signature will be valid for.
  Results inverses{};           ///< For finalize(), and never to be shown. Each is as long as the modulus.
};

/// Prepare and then Blind. If a message's encoding shares a factor with the modulus, which does not happen with an
/// honest key, the item fails with Status::unsuitable_key.
///
/// Secrets: messages, prefixes, salts, blinds and inverses. Time follows the messages' lengths.
GPUCRYPT_API void blind(const Engine& engine, const rsa::PublicKeys& keys, Variant variant, const Batch& messages,
                        Blindings& blindings);

/// BlindSign. A blinded message fails with Status::wrong_length or Status::out_of_range unless it is as long as the
/// modulus and below it. Every result is checked, and one that is wrong twice is withheld with Status::fault.
///
/// Secrets: the key.
GPUCRYPT_API void sign(const Engine& engine, const rsa::PrivateKeys& keys, Variant variant,
                       const Batch& blinded_messages, Results& blind_signatures, const rsa::Options& options = {});

/// Finalize: turns each blind signature into an RSASSA-PSS signature of its prepared message, and verifies that. An
/// item fails with Status::wrong_length if its blind signature or inverse is not as long as the modulus, and with
/// Status::bad_signature if anything else is wrong.
///
/// Secrets: prepared messages, inverses and signatures, with their salts. Whether an item fails is public.
GPUCRYPT_API void finalize(const Engine& engine, const rsa::PublicKeys& keys, Variant variant,
                           const Batch& prepared_messages, const Batch& blind_signatures, const Batch& inverses,
                           Results& signatures);

/// Verdicts have no bytes. An item is valid just if verdicts.ok(item). Whatever is wrong with a signature gives
/// Status::bad_signature, and so does a prepared message that is shorter than its prefix.
///
/// Secrets: prepared messages and signatures. The verdicts are public, as is whether a signature is below the modulus.
GPUCRYPT_API void verify(const Engine& engine, const rsa::PublicKeys& keys, Variant variant,
                         const Batch& prepared_messages, const Batch& signatures, Results& verdicts);

/// The key as a Privacy Pass issuer publishes it (RFC 9578, section 6.5): a SubjectPublicKeyInfo in DER, for RSA-PSS
/// with SHA-384. A key that was read with PSS parameters keeps them byte for byte, since they have several encodings.
/// Any other gets those of the RFC's examples. Throws if the key cannot serve Variant::sha384_pss_deterministic.
[[nodiscard]] GPUCRYPT_API Bytes privacy_pass_key(const rsa::PublicKey& key);

/// Its token_key_id: the SHA-256 hash of privacy_pass_key().
[[nodiscard]] GPUCRYPT_API Bytes privacy_pass_key_id(const rsa::PublicKey& key);

// The same calls, returning new Results.

[[nodiscard]] inline Blindings blind(const Engine& engine, const rsa::PublicKeys& keys, Variant variant,
                                     const Batch& messages) {
  Blindings blindings;
  blind(engine, keys, variant, messages, blindings);
  return blindings;
}

[[nodiscard]] inline Results sign(const Engine& engine, const rsa::PrivateKeys& keys, Variant variant,
                                  const Batch& blinded_messages, const rsa::Options& options = {}) {
  Results blind_signatures;
  sign(engine, keys, variant, blinded_messages, blind_signatures, options);
  return blind_signatures;
}

[[nodiscard]] inline Results finalize(const Engine& engine, const rsa::PublicKeys& keys, Variant variant,
                                      const Batch& prepared_messages, const Batch& blind_signatures,
                                      const Batch& inverses) {
  Results signatures;
  finalize(engine, keys, variant, prepared_messages, blind_signatures, inverses, signatures);
  return signatures;
}

[[nodiscard]] inline Results verify(const Engine& engine, const rsa::PublicKeys& keys, Variant variant,
                                    const Batch& prepared_messages, const Batch& signatures) {
  Results verdicts;
  verify(engine, keys, variant, prepared_messages, signatures, verdicts);
  return verdicts;
}

}  // namespace gpucrypt::blind_rsa
