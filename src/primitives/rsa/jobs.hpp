// The jobs behind the calls of rsa.hpp, for the queue, which mixes them in one batch. Each views its arguments.
#pragma once

#include <memory>

#include "primitives/rsa/pipeline.hpp"

namespace gpucrypt::rsa {

std::unique_ptr<Job> digest_signing_job(const SignatureScheme& scheme, const Batch& digests);
std::unique_ptr<Job> raw_signing_job(const Batch& blocks);
std::unique_ptr<Job> digest_verifying_job(const SignatureScheme& scheme, const Batch& digests, const Batch& signatures);
std::unique_ptr<Job> encrypting_job(const EncryptionScheme& scheme, const Batch& messages);
std::unique_ptr<Job> decrypting_job(const EncryptionScheme& scheme, const Batch& ciphertexts, const PrivateKeys& keys);

}  // namespace gpucrypt::rsa
