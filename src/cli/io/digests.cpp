#include "cli/io/digests.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "base/libcrypto.hpp"
#include "cli/io/input.hpp"
#include "gpucrypt/rsa_keys.hpp"

namespace gpucrypt::cli {
namespace {

// Only a fetched hash knows all its names, such as SHA2-256.
Owned<EVP_MD, EVP_MD_free> openssl_hash(rsa::Hash hash) {
  return Owned<EVP_MD, EVP_MD_free>(EVP_MD_fetch(nullptr, std::string(rsa::hash_name(hash)).c_str(), nullptr));
}

bool is_hex_digest(std::string_view text) {
  return text.size() >= 32 && text.size() <= 2 * EVP_MAX_MD_SIZE && text.size() % 2 == 0 &&
         text.find_first_not_of(kHexDigits) == std::string_view::npos;
}

// Digests of two hashes may be equally long, so nothing else would show the mistake.
void require_tag(std::string_view tag, rsa::Hash hash) {
  std::string name(tag);
  if (name.starts_with("RSA-")) name.erase(0, 4);
  if (name.starts_with("SHA512/")) name[6] = '-';
  if (EVP_MD_is_a(openssl_hash(hash).get(), name.c_str()) == 1) return;
  throw BadText("the digest was made with " + std::string(tag) + ", but --hash is " +
                std::string(rsa::hash_name(hash)));
}

}  // namespace

Bytes digest_of_file(const std::string& path, rsa::Hash hash) {
  const auto require = [hash](bool succeeded) {
    if (!succeeded) throw std::runtime_error("libcrypto cannot compute " + std::string(rsa::hash_name(hash)));
  };
  InputFile file(path);
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  const auto algorithm = openssl_hash(hash);
  require(context && algorithm && EVP_DigestInit_ex(context.get(), algorithm.get(), nullptr) == 1);
  SecretText piece(1 << 16, 0);
  while (const std::size_t count = file.read(piece)) require(EVP_DigestUpdate(context.get(), piece.data(), count) == 1);
  Bytes digest(static_cast<std::size_t>(EVP_MD_CTX_get_size(context.get())));
  require(EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) == 1);
  return digest;
}

std::optional<SecretBytes> parse_checksum_line(std::string_view line, rsa::Hash hash) {
  // All the lines after the first would pass for its file's name.
  if (line.find('\0') != std::string_view::npos) {
    throw BadText("the line holds a zero byte; make the digests without --zero, and save them as UTF-8");
  }
  if (line.starts_with('\\')) line.remove_prefix(1);  // which says that the name has escapes
  const std::string_view first = line.substr(0, line.find(' '));
  const std::string_view rest = line.substr(first.size());
  if (is_hex_digest(first) && rest.size() > 2 && (rest[1] == ' ' || rest[1] == '*'))
    return parse_bytes(first, Encoding::hex);

  const std::size_t equals = line.rfind("= ");
  if (equals == std::string_view::npos || !trimmed(line.substr(0, equals)).ends_with(')')) return std::nullopt;
  const std::string_view tag = trimmed(line.substr(0, line.find('(')));
  const std::string_view last = trimmed(line.substr(equals + 2));
  const auto in_tag = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '/'; };
  if (tag.empty() || tag.size() > 32 || !std::ranges::all_of(tag, in_tag) || !is_hex_digest(last)) return std::nullopt;
  require_tag(tag, hash);
  return parse_bytes(last, Encoding::hex);
}

std::optional<std::vector<SecretBytes>> parse_signed_checksum_line(std::string_view line, rsa::Hash hash,
                                                                   Encoding encoding) {
  line = trimmed(line);
  const std::size_t separator = line.find_last_of(" \t,;");
  if (separator == std::string_view::npos) return std::nullopt;
  const std::string_view signature = line.substr(separator + 1);
  // The end of a comment after a plain digest and signature.
  if (signature.size() < rsa::kMinKeyBits / 8 && line.find('#') != std::string_view::npos) return std::nullopt;
  std::optional<SecretBytes> digest = parse_checksum_line(line.substr(0, separator), hash);
  if (!digest || signature.empty()) return std::nullopt;
  try {
    return std::vector{std::move(*digest), parse_field(signature, encoding)};
  } catch (const BadText& problem) {
    throw BadText(std::string("the signature ") + problem.what());
  }
}

}  // namespace gpucrypt::cli
