// The work of `gpucrypt rsa`.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "cli/line_job.hpp"
#include "gpucrypt/engine.hpp"

namespace gpucrypt::cli {

/// The options as they were typed.
struct RsaArguments {
  EngineOptions engine{};
  std::string key{};
  std::optional<std::string> password_file{};
  std::string scheme{};
  std::optional<std::string> hash{};
  std::optional<std::string> mgf1_hash{};
  std::optional<std::size_t> salt_length{};
  std::optional<std::string> label{};
  bool no_crt = false;
  std::string input{};

  std::size_t bits = 0;
  bool force = false;
};

/// Each loads the key, and throws if that fails or if an option does not suit the scheme.
LineJob rsa_sign_job(const RsaArguments& arguments);
LineJob rsa_verify_job(const RsaArguments& arguments);
LineJob rsa_encrypt_job(const RsaArguments& arguments);
LineJob rsa_decrypt_job(const RsaArguments& arguments);

/// Writes the files `key` and `key`.pub.
void rsa_keygen(const RsaArguments& arguments);

}  // namespace gpucrypt::cli
