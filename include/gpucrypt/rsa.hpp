// Batches of RSA operations (RFC 8017).
//
// Each call takes one key for the batch or a key for each item, of any mix of sizes. A key that is too short for the
// scheme, or restricted to another, makes the call throw if it is the only one; otherwise its items fail with
// Status::unsuitable_key. Signatures, ciphertexts and raw blocks are exactly as long as the modulus. A ciphertext or
// block that is not fails with Status::wrong_length, and one that is not below the modulus with Status::out_of_range.
//
// No branch or address depends on a private key or a plaintext. Every private result is checked with the public key,
// and one that is wrong twice is withheld with Status::fault.
#pragma once

#include "gpucrypt/batch.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/export.hpp"
#include "gpucrypt/results.hpp"
#include "gpucrypt/rsa_keys.hpp"
#include "gpucrypt/rsa_schemes.hpp"

namespace gpucrypt::rsa {

using PublicKeys = OneOrEach<PublicKey>;
using PrivateKeys = OneOrEach<PrivateKey>;

struct Options {
  /// Whether private operations use the Chinese remainder theorem. The results are the same; without it they are
  /// several times slower.
  bool crt = true;
  /// Whether each input is multiplied by a fresh random power before the private key meets it, as OpenSSL does. The
  /// results are the same. It guards against side channels that constant time leaves open, such as power and frequency.
  bool blinding = false;
};

/// Hashes and signs each message.
GPUCRYPT_API void sign(const Engine& engine, const PrivateKeys& keys, const SignatureScheme& scheme,
                       const Batch& messages, Results& signatures, const Options& options = {});

/// The same for messages that are already hashed with the scheme's hash.
GPUCRYPT_API void sign_digests(const Engine& engine, const PrivateKeys& keys, const SignatureScheme& scheme,
                               const Batch& digests, Results& signatures, const Options& options = {});

/// block^d mod n, with no hash and no padding: BlindSign of RFC 9474. A block is as long as the modulus and below it.
/// Whoever chooses the blocks can sign and decrypt anything with the key, so keep such a key for this alone.
GPUCRYPT_API void sign_raw(const Engine& engine, const PrivateKeys& keys, const Batch& blocks, Results& signatures,
                           const Options& options = {});

/// An item is valid if and only if verdicts.ok(item), and has no bytes. Whatever is wrong with a signature, its length
/// included, gives Status::bad_signature. A message or signature that is a failed item keeps its status.
GPUCRYPT_API void verify(const Engine& engine, const PublicKeys& keys, const SignatureScheme& scheme,
                         const Batch& messages, const Batch& signatures, Results& verdicts);

GPUCRYPT_API void verify_digests(const Engine& engine, const PublicKeys& keys, const SignatureScheme& scheme,
                                 const Batch& digests, const Batch& signatures, Results& verdicts);

/// A message that does not fit fails with Status::message_too_long.
GPUCRYPT_API void encrypt(const Engine& engine, const PublicKeys& keys, const EncryptionScheme& scheme,
                          const Batch& messages, Results& ciphertexts);

/// Under Oaep, whatever is wrong with the padding gives Status::decryption_failed. Under Pkcs1Encryption, nothing does.
GPUCRYPT_API void decrypt(const Engine& engine, const PrivateKeys& keys, const EncryptionScheme& scheme,
                          const Batch& ciphertexts, Results& messages, const Options& options = {});

// The same calls, returning new Results.

[[nodiscard]] inline Results sign(const Engine& engine, const PrivateKeys& keys, const SignatureScheme& scheme,
                                  const Batch& messages, const Options& options = {}) {
  Results signatures;
  sign(engine, keys, scheme, messages, signatures, options);
  return signatures;
}

[[nodiscard]] inline Results sign_digests(const Engine& engine, const PrivateKeys& keys, const SignatureScheme& scheme,
                                          const Batch& digests, const Options& options = {}) {
  Results signatures;
  sign_digests(engine, keys, scheme, digests, signatures, options);
  return signatures;
}

[[nodiscard]] inline Results sign_raw(const Engine& engine, const PrivateKeys& keys, const Batch& blocks,
                                      const Options& options = {}) {
  Results signatures;
  sign_raw(engine, keys, blocks, signatures, options);
  return signatures;
}

[[nodiscard]] inline Results verify(const Engine& engine, const PublicKeys& keys, const SignatureScheme& scheme,
                                    const Batch& messages, const Batch& signatures) {
  Results verdicts;
  verify(engine, keys, scheme, messages, signatures, verdicts);
  return verdicts;
}

[[nodiscard]] inline Results verify_digests(const Engine& engine, const PublicKeys& keys, const SignatureScheme& scheme,
                                            const Batch& digests, const Batch& signatures) {
  Results verdicts;
  verify_digests(engine, keys, scheme, digests, signatures, verdicts);
  return verdicts;
}

[[nodiscard]] inline Results encrypt(const Engine& engine, const PublicKeys& keys, const EncryptionScheme& scheme,
                                     const Batch& messages) {
  Results ciphertexts;
  encrypt(engine, keys, scheme, messages, ciphertexts);
  return ciphertexts;
}

[[nodiscard]] inline Results decrypt(const Engine& engine, const PrivateKeys& keys, const EncryptionScheme& scheme,
                                     const Batch& ciphertexts, const Options& options = {}) {
  Results messages;
  decrypt(engine, keys, scheme, ciphertexts, messages, options);
  return messages;
}

}  // namespace gpucrypt::rsa
