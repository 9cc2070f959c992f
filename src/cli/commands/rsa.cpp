// `gpucrypt rsa`.
#include "gpucrypt/rsa.hpp"

#include <algorithm>
#include <stdexcept>

#include "cli/commands/command.hpp"
#include "cli/commands/rsa_files.hpp"
#include "cli/io/digests.hpp"
#include "cli/io/input.hpp"
#include "cli/io/line_job.hpp"
#include "cli/io/new_files.hpp"
#include "gpucrypt/rsa_keygen.hpp"

namespace gpucrypt::cli {
namespace {

// The options as they were typed.
struct RsaArguments {
  EngineOptions engine{};
  std::string key{};
  std::optional<std::string> password_file{};
  std::optional<std::string> kid{};
  std::string scheme{};
  std::optional<std::string> hash{};
  std::optional<std::string> mgf1_hash{};
  std::optional<std::size_t> salt_length{};
  std::optional<std::string> label{};
  bool no_crt = false;
  bool digests = false;
  Encodings encodings{};
  std::string input{};
  std::vector<std::string> inputs{};  // of sign and verify, until sort_inputs()
  bool whole_files = false;
  SignedFiles files{};

  std::size_t bits = 0;
  std::optional<std::size_t> count{};
  bool force = false;
  bool jwk = false;
};

std::optional<SecretText> password_of(const RsaArguments& arguments) {
  if (!arguments.password_file) return std::nullopt;
  return read_password(*arguments.password_file);
}

template <class Key>
Key load_key(const RsaArguments& arguments) {
  const std::optional<SecretText> password = password_of(arguments);
  try {
    return Key::load(arguments.key, {.password = password, .kid = arguments.kid});
  } catch (const Error& error) {
    // The library cannot know the options' names.
    const std::string message = error.what();
    if (error.code() == ErrorCode::wrong_password && !password) {
      throw Error(error.code(), message + "; give it with --password-file");
    }
    if (message.find("choose one by its kid") != std::string::npos) {
      throw Error(error.code(), message + "; give it with --kid");
    }
    throw;
  }
}

template <class Key>
Key load_key_for_items(const RsaArguments& arguments) {
  const SignedFiles& files = arguments.files;
  const bool items_from_input =
      files.paths.empty() ? is_standard_input(arguments.input) : std::ranges::any_of(files.paths, is_standard_input);
  if (arguments.password_file && is_standard_input(*arguments.password_file) && items_from_input) {
    throw std::invalid_argument("the password and the items cannot both come from standard input");
  }
  return load_key<Key>(arguments);
}

// Ignoring the option would hide a mistake in the scheme, and PKCS#1 v1.5 decryption would never show it.
template <class Value>
void refuse(const std::optional<Value>& value, const std::string& option, const RsaArguments& arguments) {
  if (value) throw std::invalid_argument(option + " has no meaning with --scheme " + arguments.scheme);
}

template <class Scheme>
void set_hashes(Scheme& scheme, const RsaArguments& arguments) {
  if (arguments.hash) scheme.hash = rsa::hash_named(*arguments.hash);
  if constexpr (requires { scheme.mgf1_hash; }) {
    if (arguments.mgf1_hash) scheme.mgf1_hash = rsa::hash_named(*arguments.mgf1_hash);
  } else {
    refuse(arguments.mgf1_hash, "--mgf1-hash", arguments);
  }
}

rsa::SignatureScheme signature_scheme(const RsaArguments& arguments, const rsa::PublicKey& key) {
  if (arguments.scheme == "pkcs1") {
    refuse(arguments.salt_length, "--salt-length", arguments);
    rsa::Pkcs1Signature pkcs1;
    set_hashes(pkcs1, arguments);
    return pkcs1;
  }
  rsa::Pss pss = key.pss_parameters().value_or(rsa::Pss{});
  set_hashes(pss, arguments);
  pss.salt_length = arguments.salt_length;
  return pss;
}

Bytes parse_label(const std::string& hex) {
  try {
    const SecretBytes label = parse_bytes(hex.empty() ? "-" : hex, Encoding::hex);
    return {label.begin(), label.end()};
  } catch (const BadText& problem) {
    throw std::invalid_argument(std::string("--label ") + problem.what());
  }
}

rsa::EncryptionScheme encryption_scheme(const RsaArguments& arguments) {
  if (arguments.scheme == "oaep") {
    rsa::Oaep oaep{.label = parse_label(arguments.label.value_or(""))};
    set_hashes(oaep, arguments);
    return oaep;
  }
  refuse(arguments.hash, "--hash", arguments);
  refuse(arguments.mgf1_hash, "--mgf1-hash", arguments);
  refuse(arguments.label, "--label", arguments);
  if (arguments.scheme == "pkcs1") return rsa::Pkcs1Encryption{};
  return rsa::Raw{};
}

Column message_column(const RsaArguments& arguments) {
  if (arguments.digests)
    return arguments.encodings.column({"digest", "digests", "hash", "checksum", "message", "msg", "m"});
  return arguments.encodings.column({"message", "messages", "msg", "plaintext", "data", "m"});
}

// The files that are named are signed whole, or else there is one, which holds the items.
RsaArguments sort_inputs(RsaArguments arguments) {
  if (arguments.whole_files) {
    if (arguments.inputs.empty()) throw std::invalid_argument("--files needs the name of a file, or -");
    arguments.files.paths = arguments.inputs;
    arguments.files.key_files = {arguments.key};
    if (arguments.password_file) arguments.files.key_files.push_back(*arguments.password_file);
  } else if (arguments.inputs.size() > 1) {
    throw std::invalid_argument("the items come from one file, so '" + arguments.inputs[1] +
                                "' is one too many; --files takes each file as a whole");
  } else if (!arguments.inputs.empty()) {
    arguments.input = arguments.inputs.front();
  }
  return arguments;
}

ExitStatus rsa_sign(const RsaArguments& arguments) {
  const Engine engine(arguments.engine);
  const auto key = load_key_for_items<rsa::PrivateKey>(arguments);
  const rsa::SignatureScheme scheme = signature_scheme(arguments, key.public_key());
  const rsa::Options options{.crt = !arguments.no_crt};
  if (!arguments.files.paths.empty()) return sign_files(engine, key, scheme, options, arguments.files);

  LineJob job{.format = {{message_column(arguments)}},
              .compute =
                  [&](std::span<const Batch> columns, Results& results) {
                    if (arguments.digests) {
                      rsa::sign_digests(engine, key, scheme, columns[0], results, options);
                    } else {
                      rsa::sign(engine, key, scheme, columns[0], results, options);
                    }
                  },
              .print = arguments.encodings.printer()};
  if (arguments.digests) {
    job.format.parse_special = [hash = hash_of(scheme)](std::string_view line) {
      const std::optional<SecretBytes> digest = parse_checksum_line(line, hash);
      return digest ? std::optional(std::vector<SecretBytes>{*digest}) : std::nullopt;
    };
  }
  return run_lines(job, arguments.input);
}

ExitStatus rsa_verify(const RsaArguments& arguments) {
  const Engine engine(arguments.engine);
  const auto key = load_key_for_items<rsa::PublicKey>(arguments);
  const rsa::SignatureScheme scheme = signature_scheme(arguments, key);
  if (!arguments.files.paths.empty()) return verify_files(engine, key, scheme, arguments.files);

  LineJob job{
      .format = {{message_column(arguments), arguments.encodings.column({"signature", "signatures", "sig", "s"})}},
      .compute =
          [&](std::span<const Batch> columns, Results& results) {
            if (arguments.digests) {
              rsa::verify_digests(engine, key, scheme, columns[0], columns[1], results);
            } else {
              rsa::verify(engine, key, scheme, columns[0], columns[1], results);
            }
          },
      .print = [](SecretText& out, ByteView /*nothing*/) { out += "ok"; }};
  if (arguments.digests) {
    job.format.parse_special = [&, hash = hash_of(scheme)](std::string_view line) {
      return parse_signed_checksum_line(line, hash, arguments.encodings.both);
    };
  }
  return run_lines(job, arguments.input);
}

ExitStatus rsa_encrypt(const RsaArguments& arguments) {
  const Engine engine(arguments.engine);
  const auto key = load_key_for_items<rsa::PublicKey>(arguments);
  const rsa::EncryptionScheme scheme = encryption_scheme(arguments);
  return run_lines({.format = {{message_column(arguments)}},
                    .compute = [&](std::span<const Batch> columns,
                                   Results& results) { rsa::encrypt(engine, key, scheme, columns[0], results); },
                    .print = arguments.encodings.printer()},
                   arguments.input);
}

ExitStatus rsa_decrypt(const RsaArguments& arguments) {
  const Engine engine(arguments.engine);
  const auto key = load_key_for_items<rsa::PrivateKey>(arguments);
  const rsa::EncryptionScheme scheme = encryption_scheme(arguments);
  return run_lines({.format = {{arguments.encodings.column({"ciphertext", "ciphertexts", "ct"})}},
                    .compute =
                        [&](std::span<const Batch> columns, Results& results) {
                          rsa::decrypt(engine, key, scheme, columns[0], results, {.crt = !arguments.no_crt});
                        },
                    .print = arguments.encodings.printer()},
                   arguments.input);
}

ExitStatus rsa_keygen_many(const RsaArguments& arguments, std::size_t count) {
  constexpr std::size_t kKeysAtOnce = 1024;  // enough to fill a GPU; each such batch is written before the next
  const Engine engine(arguments.engine);
  const std::optional<SecretText> password = password_of(arguments);
  const auto generate = [&](std::size_t keys) {
    return rsa::generate_private_pems(engine, arguments.bits, keys, {.password = password});
  };
  generate(0);  // which refuses bad arguments before there is a folder
  const KeyPairFolder folder(arguments.key, count, arguments.force);
  for (std::size_t written = 0; written < count;) {
    for (const SecretBytes& pem : generate(std::min(kKeysAtOnce, count - written))) {
      const std::string public_pem = rsa::PrivateKey::parse(pem, {.password = password}).public_key().pem();
      folder.write(++written, pem, public_pem);
    }
  }
  return ExitStatus::ok;
}

ExitStatus rsa_keygen(const RsaArguments& arguments) {
  if (arguments.count) return rsa_keygen_many(arguments, *arguments.count);
  const KeyPairFiles files(arguments.key, arguments.force);
  const std::optional<SecretText> password = password_of(arguments);
  const SecretBytes pem = rsa::generate_private_pem(arguments.bits, {.password = password});
  const std::string public_pem = rsa::PrivateKey::parse(pem, {.password = password}).public_key().pem();
  files.write(pem, public_pem);
  return ExitStatus::ok;
}

ExitStatus rsa_public(const RsaArguments& arguments) {
  const auto key = load_key<rsa::PublicKey>(arguments);
  write_output(arguments.jwk ? key.jwk() + "\n" : key.pem());
  return ExitStatus::ok;
}

RsaArguments rsa_arguments;

enum class Needs : std::uint8_t { public_key, private_key };

CLI::App& add_rsa_command(CLI::App& rsa, const std::string& name, ExitStatus (*action)(const RsaArguments&),
                          const std::string& summary) {
  CLI::App& command = *rsa.add_subcommand(name, summary);
  set_action(command, [action] { return action(sort_inputs(rsa_arguments)); });
  return command;
}

void add_password_file(CLI::App& command, const std::string& help) {
  command.add_option("--password-file", rsa_arguments.password_file, help)->type_name("FILE");
}

void add_key_options(CLI::App& command, Needs needs) {
  const std::string what = needs == Needs::private_key ? "A private key" : "A public key, certificate or private key";
  command.add_option("--key", rsa_arguments.key, what + ": PEM, DER, PKCS#12, a JWK or a JWK set")
      ->required()
      ->type_name("KEY");
  command.add_option("--kid", rsa_arguments.kid, "Which key of a JWK set");
  add_password_file(command, "A file whose first line is the key's password");
}

void define_keygen(CLI::App& command) {
  add_number(
      command, "--bits", rsa::kMinKeyBits, rsa::kMaxKeyBits, [](std::uint64_t bits) { rsa_arguments.bits = bits; },
      "The size of the modulus: an even number from 512 to 16384")
      ->required();
  command
      .add_option("--out", rsa_arguments.key, "Writes KEY (PKCS#8 PEM, mode 0600) and KEY.pub; with --count, a folder")
      ->required()
      ->type_name("KEY");
  command.add_flag("--force", rsa_arguments.force, "Replace files that exist");
  add_password_file(command, "Encrypt the key with the first line of this file");
  CLI::Option* count = add_number(
      command, "--count", 1, 1'000'000, [](std::uint64_t keys) { rsa_arguments.count = keys; },
      "Make this many pairs, as key-1.pem, key-1.pem.pub and so on");
  add_engine_options(command, rsa_arguments.engine);
  for (const char* name : {"--backend", "--threads"}) command.get_option(name)->needs(count);
}

void define_public(CLI::App& command) {
  add_key_options(command, Needs::public_key);
  command.add_flag("--jwk", rsa_arguments.jwk, "Print a JWK, whose kid is its thumbprint (default: PEM)");
}

void define_batch(CLI::App& command, Needs needs, const std::vector<std::string>& schemes) {
  const std::string hashes = choices({"sha1", "sha224", "sha256", "sha384", "sha512", "sha512-224", "sha512-256",
                                      "sha3-224", "sha3-256", "sha3-384", "sha3-512"});
  add_key_options(command, needs);
  command.add_option("--scheme", rsa_arguments.scheme, "The padding")
      ->required()
      ->transform(CLI::IsMember(schemes, CLI::ignore_case));
  command.add_option("--hash", rsa_arguments.hash, "The hash (default: sha256)")->type_name(hashes);
  command.add_option("--mgf1-hash", rsa_arguments.mgf1_hash, "The hash in MGF1 (default: the same)")->type_name(hashes);
  if (needs == Needs::private_key) {
    command.add_flag("--no-crt", rsa_arguments.no_crt, "Do without the Chinese remainder theorem (slower)");
  }
  add_encoding(command, rsa_arguments.encodings);
  add_engine_options(command, rsa_arguments.engine);
}

void define_signatures(CLI::App& command, Needs needs) {
  const bool signs = needs == Needs::private_key;
  define_batch(command, needs, {"pkcs1", "pss"});
  add_number(
      command, "--salt-length", 0, rsa::kMaxKeyBits / 8,
      [](std::uint64_t length) { rsa_arguments.salt_length = length; },
      signs ? "For pss, in bytes (default: the digest's length)" : "For pss, in bytes (default: any)");
  CLI::Option* digests = command.add_flag("--digests", rsa_arguments.digests,
                                          "Lines hold a digest, or a line of sha256sum, in place of the message");
  CLI::Option* files =
      command.add_flag("--files", rsa_arguments.whole_files,
                       signs ? "Sign each FILE whole, into FILE.sig" : "Verify each FILE whole, by FILE.sig");
  files->excludes(digests, "--encoding");
  add_input_files(command, rsa_arguments.inputs, "One item a line (default, or -: standard input), unless --files");
  command.add_option("--signature", rsa_arguments.files.signature, "For a single file, the name in place of FILE.sig")
      ->type_name("FILE")
      ->needs(files);
  if (!signs) return;
  command.add_flag("--force", rsa_arguments.files.force, "Replace signature files that exist")->needs(files);
  add_output_encoding(command, rsa_arguments.encodings)->excludes(files);
}

void define_encryption(CLI::App& command, Needs needs) {
  define_batch(command, needs, {"oaep", "pkcs1", "raw"});
  add_input_file(command, rsa_arguments.input);
  command.add_option("--label", rsa_arguments.label, "For oaep (default: none)")->type_name("HEX");
  add_output_encoding(command, rsa_arguments.encodings);
}

void define_rsa(CLI::App& rsa) {
  rsa.require_subcommand(1);
  define_keygen(add_rsa_command(rsa, "keygen", rsa_keygen, "Make a key, or many"));
  define_public(add_rsa_command(rsa, "public", rsa_public, "Print the public part of a key"));
  define_signatures(add_rsa_command(rsa, "sign", rsa_sign, "Sign the message on each line, or files"),
                    Needs::private_key);
  define_signatures(add_rsa_command(rsa, "verify", rsa_verify,
                                    "Print ok or bad for each line of a message and its signature, or for files"),
                    Needs::public_key);
  define_encryption(add_rsa_command(rsa, "encrypt", rsa_encrypt, "Encrypt the message on each line"),
                    Needs::public_key);
  define_encryption(add_rsa_command(rsa, "decrypt", rsa_decrypt, "Decrypt the ciphertext on each line"),
                    Needs::private_key);
}

const Command kRsaCommand("rsa", "Make RSA keys; sign, verify, encrypt and decrypt", define_rsa);

}  // namespace
}  // namespace gpucrypt::cli
