// Timed RSA batches, for `speed` and the benchmarks: messages of 32 bytes, and SHA-256.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/speed.hpp"
#include "gpucrypt/bytes.hpp"

namespace gpucrypt::cli {

struct RsaTrialKind {
  std::string name;  ///< "sign", say
  SpeedCase::MakeTrial make;
};

/// sign (PKCS#1 v1.5), sign-pss, sign-no-crt, sign-key-per-item, verify (PKCS#1 v1.5), encrypt and decrypt (OAEP).
std::vector<RsaTrialKind> rsa_trials(std::size_t bits);

/// The key that they use, as PEM. It is generated on first use, and guards nothing.
ByteView rsa_trial_pem(std::size_t bits);

}  // namespace gpucrypt::cli
