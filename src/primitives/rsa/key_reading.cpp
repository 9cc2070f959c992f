// From a file or its contents to the one key that is meant.
#include <algorithm>
#include <string>

#include "base/key_file.hpp"
#include "base/pem.hpp"
#include "gpucrypt/error.hpp"
#include "primitives/rsa/key_der.hpp"
#include "primitives/rsa/key_jwk.hpp"

namespace gpucrypt::rsa {
namespace {

constexpr std::size_t kMaxFileBytes = 1'000'000;

DecodedKey key_or_refusal(std::optional<DecodedKey> key) {
  if (!key) throw Error(ErrorCode::bad_key, std::string("this is not a key in a known form; ") + kFormsRead);
  return std::move(*key);
}

bool is_encrypted(const PemBlock& block) { return !block.dek_info.empty() || block.label.starts_with("ENCRYPTED"); }

// The block of lowest rank is read, and the first of those. A key comes before a certificate, which may be its
// issuer's.
constexpr int kUnrelated = 4;
int rank(const PemBlock& block, Half wanted, const LoadOptions& options) {
  if (block.label.ends_with("PRIVATE KEY")) {
    return wanted == Half::public_half && is_encrypted(block) && !options.password ? 3 : 0;
  }
  if (block.label.ends_with("PUBLIC KEY")) return wanted == Half::public_half ? 0 : 1;
  if (block.label.empty()) return 1;  // it may have been the key
  return block.label.ends_with("CERTIFICATE") ? 2 : kUnrelated;
}

DecodedKey decode_block(const PemBlock& block, Half wanted, const LoadOptions& options) {
  for (const std::string algorithm : {"EC", "DSA"}) {
    if (block.label.starts_with(algorithm + " ")) {
      throw Error(ErrorCode::unsuitable_key, "the key's algorithm is " + algorithm + ", not RSA");
    }
  }
  if (block.label.starts_with("OPENSSH")) {
    throw Error(ErrorCode::unsuitable_key,
                "this is OpenSSH's format; if it is an RSA key, convert a copy with `cp FILE NEW && ssh-keygen -p -m "
                "PKCS8 -f NEW`");
  }
  if (!block.problem.empty()) throw Error(ErrorCode::bad_key, "the " + block.label + " block " + block.problem);
  return block.dek_info.empty() ? key_or_refusal(decode_der(block.der, wanted, options.password))
                                : decode_encrypted_pem_key(block.der, block.dek_info, options.password);
}

DecodedKey decode_without_armour(ByteView contents, Half wanted, const LoadOptions& options) {
  const std::string_view text(reinterpret_cast<const char*>(contents.data()), contents.size());
  if (text.empty()) throw Error(ErrorCode::bad_key, "this is empty, and not a key");
  if (text.starts_with("ssh-rsa")) {
    throw Error(ErrorCode::unsuitable_key,
                "this is OpenSSH's format; convert it with `ssh-keygen -e -m PKCS8 -f FILE > NEW`");
  }
  if (std::optional<DecodedKey> key = decode_jwk(contents, wanted, std::nullopt)) return std::move(*key);
  // In base64, a SEQUENCE begins with M. Raw DER begins with the character 0, and is never taken for base64 here.
  const std::optional<SecretBytes> decoded = text.starts_with('0') ? std::nullopt : decode_bare_base64(contents);
  return key_or_refusal(decode_der(decoded ? ByteView(*decoded) : contents, wanted, options.password));
}

DecodedKey decode_contents(ByteView contents, Half wanted, const LoadOptions& options) {
  if (contents.size() > kMaxFileBytes) throw Error(ErrorCode::bad_key, "this is larger than 1 MB, too large for a key");
  if (options.kid) {
    if (std::optional<DecodedKey> key = decode_jwk(contents, wanted, options.kid)) return std::move(*key);
    throw Error(ErrorCode::unsuitable_key, "a kid was given, but this is not a JWK or a JWK set");
  }
  // PEM comes before JSON, which may have a block in one of its strings.
  const std::vector<PemBlock> blocks = find_pem_blocks(contents);
  if (blocks.empty()) return decode_without_armour(contents, wanted, options);
  const auto rank_of = [&](const PemBlock& block) { return rank(block, wanted, options); };
  const PemBlock& best = *std::ranges::min_element(blocks, {}, rank_of);
  if (best.label.empty()) throw Error(ErrorCode::bad_key, "a BEGIN line is cut off or damaged");
  if (rank_of(best) != kUnrelated) return decode_block(best, wanted, options);
  throw Error(ErrorCode::unsuitable_key, "this is PEM, but its first block is " + best.label + "; " + kFormsRead);
}

}  // namespace

PublicKey PublicKey::parse(ByteArgument contents, const LoadOptions& options) {
  return PublicKey(decode_contents(contents, Half::public_half, options).public_half);
}

PrivateKey PrivateKey::parse(ByteArgument contents, const LoadOptions& options) {
  const DecodedKey key = decode_contents(contents, Half::private_half, options);
  if (!key.secrets) {
    throw Error(ErrorCode::unsuitable_key, "this is a public key or a certificate, and a private key is needed");
  }
  return PrivateKey(key.secrets);
}

PublicKey PublicKey::load(const std::filesystem::path& file, const LoadOptions& options) {
  return load_key_file<PublicKey>(file, kMaxFileBytes, options);
}

PrivateKey PrivateKey::load(const std::filesystem::path& file, const LoadOptions& options) {
  return load_key_file<PrivateKey>(file, kMaxFileBytes, options);
}

}  // namespace gpucrypt::rsa
