// From a file or its contents to the one key that is meant.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <system_error>

#include "gpucrypt/error.hpp"
#include "rsa/key_der.hpp"
#include "rsa/pem.hpp"

namespace gpucrypt::rsa {
namespace {

constexpr std::size_t kMaxFileBytes = 1'000'000;

enum class Half : std::uint8_t { public_half, private_half };

void require_key_size(std::size_t bytes) {
  if (bytes > kMaxFileBytes) throw Error(ErrorCode::bad_key, "this is larger than 1 MB, too large for a key");
}

// Read without stdio, whose buffer would not be wiped. It may be a pipe, or endless.
class KeyFile {
 public:
  explicit KeyFile(const std::filesystem::path& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) throw_errno();
  }
  KeyFile(const KeyFile&) = delete;
  KeyFile& operator=(const KeyFile&) = delete;
  ~KeyFile() { close(descriptor_); }

  [[nodiscard]] SecretBytes contents() const {
    constexpr std::size_t kPiece = 8192;
    struct stat status{};
    if (fstat(descriptor_, &status) == 0) require_key_size(static_cast<std::size_t>(status.st_size));
    SecretBytes bytes;
    for (ssize_t count = -1; count != 0;) {
      const std::size_t had = bytes.size();
      bytes.resize(had + kPiece);
      count = read(descriptor_, &bytes[had], kPiece);
      if (count < 0 && errno != EINTR) throw_errno();
      bytes.resize(had + static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
      require_key_size(bytes.size());
    }
    return bytes;
  }

 private:
  [[noreturn]] static void throw_errno() { throw Error(ErrorCode::io, std::generic_category().message(errno)); }

  int descriptor_;
};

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

DecodedKey decode_block(const PemBlock& block, const LoadOptions& options) {
  for (const std::string algorithm : {"EC", "DSA"}) {
    if (block.label.starts_with(algorithm + " ")) {
      throw Error(ErrorCode::unsuitable_key, "the key's algorithm is " + algorithm + ", not RSA");
    }
  }
  if (block.label.starts_with("OPENSSH")) {
    throw Error(ErrorCode::unsuitable_key, "this is OpenSSH's format; convert a copy with `ssh-keygen -p -m PKCS8 -f`");
  }
  if (!block.problem.empty()) throw Error(ErrorCode::bad_key, "the " + block.label + " block " + block.problem);
  return block.dek_info.empty() ? decode_key(block.der, options.password)
                                : decode_encrypted_pem_key(block.der, block.dek_info, options.password);
}

DecodedKey decode_without_armour(ByteView contents, const LoadOptions& options) {
  const std::string_view text(reinterpret_cast<const char*>(contents.data()), contents.size());
  if (text.empty()) throw Error(ErrorCode::bad_key, "this is empty, and not a key");
  if (text.starts_with("ssh-")) {
    throw Error(ErrorCode::unsuitable_key, "this is OpenSSH's format; convert it with `ssh-keygen -e -m PKCS8 -f`");
  }
  if (text.find("\"kty\"") != std::string_view::npos) {
    throw Error(ErrorCode::unsuitable_key, "this is a JWK; convert it to PEM, or give its numbers to from_numbers()");
  }
  // In base64, a SEQUENCE begins with M. Raw DER begins with the character 0, and is never taken for base64 here.
  const std::optional<SecretBytes> decoded = text.starts_with('0') ? std::nullopt : decode_bare_base64(contents);
  return decode_key(decoded ? ByteView(*decoded) : contents, options.password);
}

DecodedKey decode_contents(ByteView contents, Half wanted, const LoadOptions& options) {
  require_key_size(contents.size());
  const std::vector<PemBlock> blocks = find_pem_blocks(contents);
  if (blocks.empty()) return decode_without_armour(contents, options);
  const auto rank_of = [&](const PemBlock& block) { return rank(block, wanted, options); };
  const PemBlock& best = *std::ranges::min_element(blocks, {}, rank_of);
  if (best.label.empty()) throw Error(ErrorCode::bad_key, "a BEGIN line is cut off or damaged");
  if (rank_of(best) != kUnrelated) return decode_block(best, options);
  throw Error(ErrorCode::unsuitable_key, "this is PEM with no key in it; its first block is " + best.label);
}

template <class Key>
Key load_key(const std::filesystem::path& file, const LoadOptions& options) {
  // Messages name the file, and a key must not get into a log that way.
  if (file.native().find("-----BEGIN") != std::string::npos) {
    throw Error(ErrorCode::invalid_argument, "a key's text was given in place of its file's name");
  }
  try {
    return Key::parse(KeyFile(file).contents(), options);
  } catch (const Error& error) {
    throw Error(error.code(), file.native() + ": " + error.what());
  }
}

}  // namespace

PublicKey PublicKey::parse(ByteView contents, const LoadOptions& options) {
  return PublicKey(decode_contents(contents, Half::public_half, options).public_half);
}

PrivateKey PrivateKey::parse(ByteView contents, const LoadOptions& options) {
  const DecodedKey key = decode_contents(contents, Half::private_half, options);
  if (!key.secrets) {
    throw Error(ErrorCode::unsuitable_key, "this is a public key or a certificate, and a private key is needed");
  }
  return PrivateKey(key.secrets);
}

PublicKey PublicKey::load(const std::filesystem::path& file, const LoadOptions& options) {
  return load_key<PublicKey>(file, options);
}

PrivateKey PrivateKey::load(const std::filesystem::path& file, const LoadOptions& options) {
  return load_key<PrivateKey>(file, options);
}

}  // namespace gpucrypt::rsa
