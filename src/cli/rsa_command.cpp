#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/rsa_job.hpp"
#include "gpucrypt/rsa_keys.hpp"

namespace gpucrypt::cli {
namespace {

RsaArguments arguments;

void add_password_file(CLI::App& command, const std::string& help) {
  command.add_option("--password-file", arguments.password_file, help)->type_name("F");
}

void define_keygen(CLI::App& command) {
  command.add_option("--bits", arguments.bits, "The size of the modulus")
      ->required()
      ->check(CLI::Range(rsa::kMinKeyBits, rsa::kMaxKeyBits));
  command.add_option("--out", arguments.key, "Writes KEY (PKCS#8 PEM, mode 0600) and KEY.pub")
      ->required()
      ->type_name("KEY");
  command.add_flag("--force", arguments.force, "Replace files that exist");
  add_password_file(command, "Encrypt the key with the first line of this file");
  set_action(command, [] {
    rsa_keygen(arguments);
    return ExitStatus::ok;
  });
}

enum class Needs : std::uint8_t { public_key, private_key };

void define_batch(CLI::App& command, Needs needs, const std::vector<std::string>& schemes,
                  LineJob (*make_job)(const RsaArguments&)) {
  const bool is_private = needs == Needs::private_key;
  command
      .add_option(
          "--key", arguments.key,
          is_private ? "A private key, in PEM or DER" : "A public key, certificate or private key, in PEM or DER")
      ->required()
      ->type_name("KEY");
  command.add_option("--scheme", arguments.scheme, "The padding")
      ->required()
      ->transform(CLI::IsMember(schemes, CLI::ignore_case));
  command.add_option("--hash", arguments.hash,
                     "sha1, sha224, sha256 (the default), sha384, sha512, sha512-224 or sha512-256");
  command.add_option("--mgf1-hash", arguments.mgf1_hash, "The hash in MGF1 (default: the same)");
  add_password_file(command, "A file whose first line is the key's password");
  if (is_private) command.add_flag("--no-crt", arguments.no_crt, "Do without the Chinese remainder theorem (slower)");
  add_engine_options(command, arguments.engine);
  add_input_file(command, arguments.input);
  set_action(command, [make_job] { return run_lines(make_job(arguments), arguments.input); });
}

void define_signatures(CLI::App& command, Needs needs, LineJob (*make_job)(const RsaArguments&)) {
  define_batch(command, needs, {"pkcs1", "pss"}, make_job);
  command
      .add_option("--salt-length", arguments.salt_length,
                  needs == Needs::private_key ? "For pss, in bytes (default: the digest's length)"
                                              : "For pss, in bytes (default: any)")
      ->check(CLI::Range(std::size_t{0}, rsa::kMaxKeyBits / 8));
}

void define_encryption(CLI::App& command, Needs needs, LineJob (*make_job)(const RsaArguments&)) {
  define_batch(command, needs, {"oaep", "pkcs1", "raw"}, make_job);
  command.add_option("--label", arguments.label, "For oaep (default: none)")->type_name("HEX");
}

void define_rsa(CLI::App& rsa) {
  rsa.require_subcommand(1);
  define_keygen(*rsa.add_subcommand("keygen", "Make a key"));
  define_signatures(*rsa.add_subcommand("sign", "Sign a message, in hex, on each line"), Needs::private_key,
                    rsa_sign_job);
  define_signatures(*rsa.add_subcommand("verify", "Print ok or bad for each line of a message and its signature"),
                    Needs::public_key, rsa_verify_job);
  define_encryption(*rsa.add_subcommand("encrypt", "Encrypt a message, in hex, on each line"), Needs::public_key,
                    rsa_encrypt_job);
  define_encryption(*rsa.add_subcommand("decrypt", "Decrypt a ciphertext, in hex, on each line"), Needs::private_key,
                    rsa_decrypt_job);
}

const Command kRsaCommand("rsa", "Make RSA keys; sign, verify, encrypt and decrypt", define_rsa);

}  // namespace
}  // namespace gpucrypt::cli
