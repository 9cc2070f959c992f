#include "cli/rsa_job.hpp"

#include <cerrno>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "cli/key_pair_files.hpp"
#include "gpucrypt/rsa.hpp"

namespace gpucrypt::cli {
namespace {

Column message_column() { return {{"message", "messages", "msg", "plaintext", "data", "m"}}; }

// The file's first line, as in `openssl -passin file:`. LineReader will not do, as it turns UTF-16 into ASCII.
std::optional<SecretText> read_password(const RsaArguments& arguments) {
  if (!arguments.password_file) return std::nullopt;
  const std::string& path = *arguments.password_file;
  std::ifstream file;
  file.rdbuf()->pubsetbuf(nullptr, 0);  // a buffer would not be wiped
  file.open(path == "-" ? "/dev/stdin" : path);
  SecretText line;
  for (char c = 0; file.get(c) && c != '\n' && c != '\r'; line += c) {
    if (c == 0) throw std::invalid_argument(path + " holds a zero byte; save the password as UTF-8, not UTF-16");
  }
  if (!file && !file.eof()) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  if (line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
  return line;
}

bool is_standard_input(const std::string& path) { return path.empty() || path == "-" || path == "/dev/stdin"; }

template <class Key>
Key load_key(const RsaArguments& arguments) {
  if (arguments.password_file && is_standard_input(*arguments.password_file) && is_standard_input(arguments.input)) {
    throw std::invalid_argument("the password and the items cannot both come from standard input");
  }
  const std::optional<SecretText> password = read_password(arguments);
  try {
    return Key::load(arguments.key, {.password = password});
  } catch (const Error& error) {
    if (error.code() != ErrorCode::wrong_password || password) throw;
    throw Error(error.code(), std::string(error.what()) + "; give it with --password-file");
  }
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
    const SecretBytes label = parse_bytes(hex.empty() ? "-" : hex);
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

}  // namespace

LineJob rsa_sign_job(const RsaArguments& arguments) {
  const auto key = load_key<rsa::PrivateKey>(arguments);
  return {.columns = {message_column()},
          .compute = [engine = Engine(arguments.engine), key, scheme = signature_scheme(arguments, key.public_key()),
                      crt = !arguments.no_crt](std::span<const Batch> columns, Results& results) {
            rsa::sign(engine, key, scheme, columns[0], results, {.crt = crt});
          }};
}

LineJob rsa_verify_job(const RsaArguments& arguments) {
  const auto key = load_key<rsa::PublicKey>(arguments);
  return {.columns = {message_column(), {{"signature", "signatures", "sig", "s"}}},
          .compute = [engine = Engine(arguments.engine), key, scheme = signature_scheme(arguments, key)](
                         std::span<const Batch> columns,
                         Results& results) { rsa::verify(engine, key, scheme, columns[0], columns[1], results); },
          .print = [](SecretText& out, ByteView /*nothing*/) { out += "ok"; }};
}

LineJob rsa_encrypt_job(const RsaArguments& arguments) {
  return {.columns = {message_column()},
          .compute = [engine = Engine(arguments.engine), key = load_key<rsa::PublicKey>(arguments),
                      scheme = encryption_scheme(arguments)](std::span<const Batch> columns, Results& results) {
            rsa::encrypt(engine, key, scheme, columns[0], results);
          }};
}

LineJob rsa_decrypt_job(const RsaArguments& arguments) {
  return {.columns = {{{"ciphertext", "ciphertexts", "ct"}}},
          .compute = [engine = Engine(arguments.engine), key = load_key<rsa::PrivateKey>(arguments),
                      scheme = encryption_scheme(arguments),
                      crt = !arguments.no_crt](std::span<const Batch> columns, Results& results) {
            rsa::decrypt(engine, key, scheme, columns[0], results, {.crt = crt});
          }};
}

void rsa_keygen(const RsaArguments& arguments) {
  const KeyPairFiles files(arguments.key, arguments.force);
  const std::optional<SecretText> password = read_password(arguments);
  const SecretBytes pem = rsa::generate_private_pem(arguments.bits, {.password = password});
  files.write(pem, rsa::PrivateKey::parse(pem, {.password = password}).public_key().pem());
}

}  // namespace gpucrypt::cli
