// The encodings behind the calls of rsa.hpp, for the queue, which mixes them in one batch. Each views its arguments.
#pragma once

#include <memory>
#include <string>

#include "primitives/rsa/pipeline.hpp"

namespace gpucrypt::rsa {

std::unique_ptr<Encoding> digest_signature_encoding(const SignatureScheme& scheme, const Batch& digests);
std::unique_ptr<Encoding> raw_signature_encoding(const Batch& blocks);
std::unique_ptr<Encoding> digest_verification_encoding(const SignatureScheme& scheme, const Batch& digests,
                                                       const Batch& signatures);
std::unique_ptr<Encoding> encryption_encoding(const EncryptionScheme& scheme, const Batch& messages);
std::unique_ptr<Encoding> decryption_encoding(const EncryptionScheme& scheme, const Batch& ciphertexts,
                                              const PrivateKeys& keys);

/// Why the key cannot serve the scheme, or nothing.
std::string pss_key_problem(const Pss& scheme, const PublicState& key);

}  // namespace gpucrypt::rsa
