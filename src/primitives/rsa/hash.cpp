// libcrypto's SHA*_Init functions are deprecated in favour of EVP, but EVP allocates for every digest and depends on
// the providers that the process has loaded. A PSS signature takes eight digests. SHA-3 has only EVP.
#define OPENSSL_SUPPRESS_DEPRECATED

#include "primitives/rsa/hash.hpp"

#include <openssl/evp.h>
#include <openssl/obj_mac.h>
#include <openssl/sha.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <string>

#include "base/libcrypto.hpp"
#include "gpucrypt/error.hpp"
#include "gpucrypt/rsa_keys.hpp"

namespace gpucrypt::rsa {
namespace {

using namespace std::string_view_literals;

// In the order of the enumerators.
constexpr std::array<HashInfo, 11> kHashes = {{
    {"sha1", 20, NID_sha1, "\x30\x21\x30\x09\x06\x05\x2b\x0e\x03\x02\x1a\x05\x00\x04\x14"sv},
    {"sha224", 28, NID_sha224, "\x30\x2d\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x04\x05\x00\x04\x1c"sv},
    {"sha256", 32, NID_sha256, "\x30\x31\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x01\x05\x00\x04\x20"sv},
    {"sha384", 48, NID_sha384, "\x30\x41\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x02\x05\x00\x04\x30"sv},
    {"sha512", 64, NID_sha512, "\x30\x51\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x03\x05\x00\x04\x40"sv},
    {"sha512-224", 28, NID_sha512_224,
     "\x30\x2d\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x05\x05\x00\x04\x1c"sv},
    {"sha512-256", 32, NID_sha512_256,
     "\x30\x31\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x06\x05\x00\x04\x20"sv},
    {"sha3-224", 28, NID_sha3_224, "\x30\x2d\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x07\x05\x00\x04\x1c"sv},
    {"sha3-256", 32, NID_sha3_256, "\x30\x31\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x08\x05\x00\x04\x20"sv},
    {"sha3-384", 48, NID_sha3_384, "\x30\x41\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x09\x05\x00\x04\x30"sv},
    {"sha3-512", 64, NID_sha3_512, "\x30\x51\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x0a\x05\x00\x04\x40"sv},
}};

template <class Matches>
std::optional<Hash> find_hash(const Matches& matches) {
  const auto found = std::ranges::find_if(kHashes, matches);
  if (found == kHashes.end()) return std::nullopt;
  return static_cast<Hash>(found - kHashes.begin());
}

// libcrypto exports no SHA512_256_Init. SHA-512/t is SHA-512 cut short, from an initial value that is itself a hash of
// its name (FIPS 180-4, section 5.3.6).
template <int kBits>
int truncated_sha512_init(SHA512_CTX* context) {
  static const SHA512_CTX initial = [] {
    const std::string name = "SHA-512/" + std::to_string(kBits);
    SHA512_CTX generator;
    SHA512_Init(&generator);
    for (auto& word : generator.h) word ^= 0xa5a5a5a5a5a5a5a5;
    SHA512_Update(&generator, name.data(), name.size());
    std::array<std::uint8_t, SHA512_DIGEST_LENGTH> value{};
    SHA512_Final(value.data(), &generator);

    SHA512_CTX start;
    SHA512_Init(&start);
    for (std::size_t i = 0; i < value.size(); ++i) start.h[i / 8] = start.h[i / 8] << 8 | value[i];
    return start;
  }();
  *context = initial;
  return 1;
}

// One hash function's state. Each digest starts it anew, so it is wiped only once.
template <class Context, auto kInit, auto kUpdate, auto kFinish>
class Hasher {
 public:
  Hasher() = default;
  Hasher(const Hasher&) = delete;
  Hasher& operator=(const Hasher&) = delete;
  ~Hasher() { wipe(&context_, sizeof context_); }

  void digest(std::initializer_list<ByteView> parts, std::uint8_t* out) {
    kInit(&context_);
    for (const ByteView part : parts) kUpdate(&context_, part.data(), part.size());
    kFinish(out, &context_);
  }

 private:
  Context context_;
};

// The same for SHA-3. libcrypto wipes the state when it frees it.
template <int kNid>
class Sha3Hasher {
 public:
  void digest(std::initializer_list<ByteView> parts, std::uint8_t* out) {
    static const EVP_MD* const algorithm = EVP_MD_fetch(own_library_context(), OBJ_nid2sn(kNid), nullptr);
    bool good = context_ && algorithm != nullptr && EVP_DigestInit_ex2(context_.get(), algorithm, nullptr) == 1;
    for (const ByteView part : parts) good = good && EVP_DigestUpdate(context_.get(), part.data(), part.size()) == 1;
    if (!good || EVP_DigestFinal_ex(context_.get(), out, nullptr) != 1) throw_crypto_failure("compute SHA-3");
  }

 private:
  ErrorQueueGuard guard_;
  Owned<EVP_MD_CTX, EVP_MD_CTX_free> context_{EVP_MD_CTX_new()};
};

template <class Use>
void with_hasher(Hash hash, const Use& use) {
  switch (hash) {
    case Hash::sha1:
      return use(Hasher<SHA_CTX, SHA1_Init, SHA1_Update, SHA1_Final>());
    case Hash::sha224:
      return use(Hasher<SHA256_CTX, SHA224_Init, SHA224_Update, SHA224_Final>());
    case Hash::sha256:
      return use(Hasher<SHA256_CTX, SHA256_Init, SHA256_Update, SHA256_Final>());
    case Hash::sha384:
      return use(Hasher<SHA512_CTX, SHA384_Init, SHA384_Update, SHA384_Final>());
    case Hash::sha512:
      return use(Hasher<SHA512_CTX, SHA512_Init, SHA512_Update, SHA512_Final>());
    case Hash::sha512_224:
      return use(Hasher<SHA512_CTX, truncated_sha512_init<224>, SHA512_Update, SHA512_Final>());
    case Hash::sha512_256:
      return use(Hasher<SHA512_CTX, truncated_sha512_init<256>, SHA512_Update, SHA512_Final>());
    case Hash::sha3_224:
      return use(Sha3Hasher<NID_sha3_224>());
    case Hash::sha3_256:
      return use(Sha3Hasher<NID_sha3_256>());
    case Hash::sha3_384:
      return use(Sha3Hasher<NID_sha3_384>());
    case Hash::sha3_512:
      return use(Sha3Hasher<NID_sha3_512>());
  }
}

std::string letters_and_digits(std::string_view name) {
  std::string kept;
  for (const unsigned char c : name) {
    if (std::isalnum(c) != 0) kept += static_cast<char>(std::tolower(c));
  }
  return kept;
}

}  // namespace

const HashInfo& info(Hash hash) {
  const auto index = static_cast<std::size_t>(hash);
  if (index >= kHashes.size()) throw Error(ErrorCode::invalid_argument, "there is no such rsa::Hash");
  return kHashes[index];
}

std::optional<Hash> hash_with_nid(int nid) {
  return find_hash([&](const HashInfo& hash) { return hash.nid == nid; });
}

Hash hash_named(std::string_view name) {
  const std::string wanted = letters_and_digits(name);
  if (const auto hash = find_hash([&](const HashInfo& known) { return letters_and_digits(known.name) == wanted; })) {
    return *hash;
  }
  std::string message = "unknown hash '" + std::string(name) + "'; choose from";
  for (const HashInfo& known : kHashes) message.append(" ").append(known.name);
  throw Error(ErrorCode::invalid_argument, message);
}

std::string_view hash_name(Hash hash) { return info(hash).name; }

Digest::Digest(Hash hash, std::initializer_list<ByteView> parts) : size_(info(hash).bytes) {
  with_hasher(hash, [&](auto&& hasher) { hasher.digest(parts, bytes_.data()); });
}

void apply_mgf1(Hash hash, ByteView seed, ByteSpan data) {
  const std::size_t digest_bytes = info(hash).bytes;
  std::array<std::uint8_t, kMaxKeyBits / 8 + SHA512_DIGEST_LENGTH> mask;
  std::size_t made = 0;
  with_hasher(hash, [&](auto&& hasher) {
    // The counter is big-endian. The longest mask takes 2,048 / 20 digests, so only its last byte moves.
    for (std::array<std::uint8_t, 4> counter{}; made < data.size(); made += digest_bytes, ++counter.back()) {
      hasher.digest({seed, counter}, &mask[made]);
    }
  });
  for (std::size_t i = 0; i < data.size(); ++i) data[i] ^= mask[i];
  wipe(mask.data(), made);
}

Digest hmac_sha256(ByteView key, ByteView message) {
  const auto keyed_digest = [&](std::uint8_t pad, ByteView text) {
    std::array<std::uint8_t, SHA256_CBLOCK> block{};
    std::ranges::copy(key, block.begin());
    for (std::uint8_t& byte : block) byte ^= pad;
    const Digest digest(Hash::sha256, {block, text});
    wipe(block.data(), block.size());
    return digest;
  };
  return keyed_digest(0x5c, keyed_digest(0x36, message));
}

}  // namespace gpucrypt::rsa
