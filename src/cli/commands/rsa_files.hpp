// `rsa sign --files` and `rsa verify --files`. A signature file holds the bytes alone, as `openssl dgst` has them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/io/output.hpp"
#include "gpucrypt/rsa.hpp"

namespace gpucrypt::cli {

struct SignedFiles {
  std::vector<std::string> paths{};
  /// For a single file. Otherwise the signature of PATH is PATH.sig.
  std::optional<std::string> signature{};
  bool force = false;
  /// The key and its password, which no signature may replace.
  std::vector<std::string> key_files{};
};

rsa::Hash hash_of(const rsa::SignatureScheme& scheme);

/// Each prints a line for each file. A file that fails does not stop the rest.
ExitStatus sign_files(const Engine& engine, const rsa::PrivateKey& key, const rsa::SignatureScheme& scheme,
                      const rsa::Options& options, const SignedFiles& files);
ExitStatus verify_files(const Engine& engine, const rsa::PublicKey& key, const rsa::SignatureScheme& scheme,
                        const SignedFiles& files);

}  // namespace gpucrypt::cli
