// Keys as SubjectPublicKeyInfo and PKCS#8 (RFC 9935). libcrypto reads and writes the structures around a key, for which
// it need not know the algorithm, so this works with OpenSSL 3.0 too.
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/der.hpp"
#include "base/key_file.hpp"
#include "base/pem.hpp"
#include "base/secret.hpp"
#include "gpucrypt/mlkem.hpp"
#include "primitives/mlkem/params.hpp"

namespace gpucrypt::mlkem {
namespace {

using AnyKey = std::variant<PublicKey, PrivateKey>;
using Pkcs8 = Owned<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free>;

constexpr std::size_t kMaxFileBytes = 1'000'000;
// In the order of Params.
constexpr std::array kIdentifiers = {"2.16.840.1.101.3.4.4.1", "2.16.840.1.101.3.4.4.2", "2.16.840.1.101.3.4.4.3"};

std::string text_of(const ASN1_OBJECT* identifier, bool as_numbers) {
  std::array<char, 128> text{};
  OBJ_obj2txt(text.data(), text.size(), identifier, as_numbers ? 1 : 0);
  return text.data();
}

[[noreturn]] void throw_other_algorithm(const std::string& name) {
  throw Error(ErrorCode::unsuitable_key, "the key's algorithm is " + name + ", not ML-KEM");
}

[[noreturn]] void throw_encrypted() {
  throw Error(ErrorCode::unsuitable_key,
              "the key is encrypted; decrypt it with `openssl pkey -in FILE -out NEW` of OpenSSL 3.5 or later");
}

Params params_of(const X509_ALGOR& algorithm) {
  const auto* found = std::ranges::find(kIdentifiers, text_of(algorithm.algorithm, true));
  if (found == kIdentifiers.end()) throw_other_algorithm(text_of(algorithm.algorithm, false));
  if (algorithm.parameter != nullptr)
    throw Error(ErrorCode::bad_key, "the key's algorithm has parameters, which ML-KEM's must not");
  return kAllParams[found - kIdentifiers.begin()];
}

PublicKey from_public_key_info(const X509_PUBKEY* wrapped) {
  const unsigned char* key = nullptr;
  int length = 0;
  X509_ALGOR* algorithm = nullptr;
  X509_PUBKEY_get0_param(nullptr, &key, &length, &algorithm, wrapped);
  return {params_of(*algorithm), {key, static_cast<std::size_t>(length)}};
}

// The kinds of element in a private key.
struct Tag {
  int form;
  int number;
  int tag_class;
  bool operator==(const Tag&) const = default;
};
constexpr Tag kSeedTag{0, 0, V_ASN1_CONTEXT_SPECIFIC};
constexpr Tag kOctetsTag{0, V_ASN1_OCTET_STRING, V_ASN1_UNIVERSAL};
constexpr Tag kSequenceTag{V_ASN1_CONSTRUCTED, V_ASN1_SEQUENCE, V_ASN1_UNIVERSAL};

// If `der` begins with such an element, takes that off and returns its contents, which it does not read. Else nothing.
ByteView take_element(ByteView& der, Tag wanted) {
  if (der.empty()) return {};
  const ErrorQueueGuard guard;
  const unsigned char* next = der.data();
  long length = 0;
  Tag tag{};
  tag.form = ASN1_get_object(&next, &length, &tag.number, &tag.tag_class, std::ssize(der));  // or a bit for an error
  if (tag != wanted || length == 0) return {};
  der = der.subspan(next + length - der.data());
  return {next, static_cast<std::size_t>(length)};
}

// ML-KEM-PrivateKey ::= CHOICE { seed [0] OCTET STRING, expandedKey OCTET STRING, both SEQUENCE { seed, expandedKey } }
PrivateKey from_choice(Params params, ByteView der) {
  ByteView both = take_element(der, kSequenceTag);
  const bool has_both = !both.empty();
  const ByteView seed = has_both ? take_element(both, kOctetsTag) : take_element(der, kSeedTag);
  const ByteView expanded = take_element(has_both || !seed.empty() ? both : der, kOctetsTag);
  if (!der.empty() || !both.empty() || (expanded.empty() && (has_both || seed.empty())))
    throw Error(ErrorCode::bad_key, "the private key is damaged: it is not a seed, an expanded key or both");
  if (!seed.empty() && seed.size() != kKeySeedBytes)
    throw Error(ErrorCode::bad_key, "the key's seed has " + std::to_string(seed.size()) + " bytes, not 64");
  if (!expanded.empty() && expanded.size() != info(params).private_key)
    throw Error(ErrorCode::bad_key, wrong_length(params, Encoding::private_key, expanded.size()));
  const PrivateKey key(params, seed.empty() ? expanded : seed);
  if (has_both && declassify(mask_if_same(key.encoded(), expanded)) == 0)
    throw Error(ErrorCode::bad_key, "the key's seed and its expanded form do not agree");
  return key;
}

std::optional<AnyKey> decode_der(ByteView der) {
  if (const Pkcs8 pkcs8 = try_parse<PKCS8_PRIV_KEY_INFO_free>(d2i_PKCS8_PRIV_KEY_INFO, der)) {
    const unsigned char* choice = nullptr;
    int length = 0;
    const X509_ALGOR* algorithm = nullptr;
    PKCS8_pkey_get0(nullptr, &choice, &length, &algorithm, pkcs8.get());
    return from_choice(params_of(*algorithm), {choice, static_cast<std::size_t>(length)});
  }
  if (const auto wrapped = try_parse<X509_PUBKEY_free>(d2i_X509_PUBKEY, der))
    return from_public_key_info(wrapped.get());
  if (const auto certificate = try_parse<X509_free>(d2i_X509, der))
    return from_public_key_info(X509_get_X509_PUBKEY(certificate.get()));
  if (try_parse<X509_SIG_free>(d2i_X509_SIG, der)) throw_encrypted();
  return std::nullopt;
}

// Hex, Base64 or PEM. Only the verdict is made public.
bool is_text(ByteView bytes) {
  std::uint8_t all = 0;
  for (const std::uint8_t byte : bytes) all |= byte;
  return declassify(all >> 7) == 0;
}

// No DER of a key has one of these lengths, so raw secrets meet no parser.
std::optional<AnyKey> decode_raw(ByteView contents, const LoadOptions& options) {
  if (is_text(contents) && contents.size() != kKeySeedBytes) return std::nullopt;
  if (const auto params = params_with_length(Encoding::public_key, contents.size()))
    return PublicKey(*params, contents);
  if (const auto params = params_with_length(Encoding::private_key, contents.size()))
    return PrivateKey(*params, contents);
  if (contents.size() != kKeySeedBytes) return std::nullopt;
  if (!options.params)
    throw Error(ErrorCode::invalid_argument, "64 bytes may be a key's seed, but then its parameter set must be given");
  return PrivateKey(*options.params, contents);
}

// The block of lowest rank is read, and the first of those. A key comes before a certificate.
constexpr int kUnrelated = 3;
int rank(const PemBlock& block, bool wants_private) {
  if (block.label.ends_with("PRIVATE KEY")) return wants_private ? 0 : 1;
  if (block.label.ends_with("PUBLIC KEY")) return wants_private ? 1 : 0;
  return block.label.ends_with("CERTIFICATE") ? 2 : kUnrelated;
}

std::optional<AnyKey> decode_pem(const std::vector<PemBlock>& blocks, bool wants_private) {
  const auto rank_of = [&](const PemBlock& block) { return rank(block, wants_private); };
  const PemBlock& best = *std::ranges::min_element(blocks, {}, rank_of);
  if (best.label.empty()) throw Error(ErrorCode::bad_key, "a BEGIN line is cut off or damaged");
  if (rank_of(best) == kUnrelated)
    throw Error(ErrorCode::unsuitable_key, "this is PEM without a key: its first block is " + best.label);
  for (const std::string algorithm : {"RSA", "EC", "DSA", "OPENSSH"}) {
    if (best.label.starts_with(algorithm + " ")) throw_other_algorithm(algorithm);
  }
  if (!best.problem.empty()) throw Error(ErrorCode::bad_key, "the " + best.label + " block " + best.problem);
  return decode_der(best.der);
}

AnyKey decode_key(ByteView contents, bool wants_private, const LoadOptions& options) {
  if (contents.empty()) throw Error(ErrorCode::bad_key, "this is empty, and not a key");
  if (contents.size() > kMaxFileBytes) throw Error(ErrorCode::bad_key, "this is larger than 1 MB, too large for a key");
  std::optional<AnyKey> key = decode_raw(contents, options);
  if (!key) key = decode_der(contents);
  if (!key) {
    const std::vector<PemBlock> blocks = find_pem_blocks(contents);
    if (!blocks.empty()) {
      key = decode_pem(blocks, wants_private);
    } else if (const std::optional<SecretBytes> der = decode_bare_base64(contents)) {
      key = decode_der(*der);
    }
  }
  if (!key) {
    throw Error(ErrorCode::bad_key,
                "this is not an ML-KEM key in a known form, or it is damaged; the forms are PKCS#8 and "
                "SubjectPublicKeyInfo as PEM or DER, and raw bytes, of which no key has " +
                    std::to_string(contents.size()));
  }
  const Params found = std::visit([](const auto& either) { return either.params(); }, *key);
  if (options.params && found != *options.params) {
    throw Error(ErrorCode::unsuitable_key, "the key's parameter set is " + std::string(info(found).name) + ", not " +
                                               std::string(info(*options.params).name));
  }
  return *key;
}

Owned<ASN1_OBJECT, ASN1_OBJECT_free> identifier_of(Params params) {
  return Owned<ASN1_OBJECT, ASN1_OBJECT_free>(OBJ_txt2obj(kIdentifiers.at(static_cast<std::size_t>(params)), 1));
}

// Calls set0(identifier, a copy of the key, its length), which takes over both if it succeeds.
template <class Set0>
bool hand_over(Params params, ByteView key, const Set0& set0) {
  auto identifier = identifier_of(params);
  auto* copy = static_cast<unsigned char*>(CRYPTO_memdup(key.data(), key.size(), nullptr, 0));
  if (identifier && copy != nullptr && set0(identifier.get(), copy, static_cast<int>(key.size())) == 1)
    return identifier.release() != nullptr;
  CRYPTO_clear_free(copy, key.size(), nullptr, 0);
  return false;
}

SecretBytes element(Tag tag, ByteView contents) {
  const int length = static_cast<int>(contents.size());
  SecretBytes der(static_cast<std::size_t>(ASN1_object_size(0, length, tag.number)));
  unsigned char* next = der.data();
  ASN1_put_object(&next, 0, length, tag.number, tag.tag_class);
  std::ranges::copy(contents, next);
  return der;
}

}  // namespace

PublicKey PublicKey::parse(ByteArgument contents, const LoadOptions& options) {
  const AnyKey key = decode_key(contents, /*wants_private=*/false, options);
  const PrivateKey* pair = std::get_if<PrivateKey>(&key);
  return pair != nullptr ? pair->public_key() : std::get<PublicKey>(key);
}

PrivateKey PrivateKey::parse(ByteArgument contents, const LoadOptions& options) {
  const AnyKey key = decode_key(contents, /*wants_private=*/true, options);
  if (const PrivateKey* pair = std::get_if<PrivateKey>(&key)) return *pair;
  throw Error(ErrorCode::unsuitable_key, "this is a public key or a certificate, and a private key is needed");
}

PublicKey PublicKey::load(const std::filesystem::path& file, const LoadOptions& options) {
  return load_key_file<PublicKey>(file, kMaxFileBytes, options);
}

PrivateKey PrivateKey::load(const std::filesystem::path& file, const LoadOptions& options) {
  return load_key_file<PrivateKey>(file, kMaxFileBytes, options);
}

std::string PublicKey::pem() const {
  const ErrorQueueGuard guard;
  const Owned<X509_PUBKEY, X509_PUBKEY_free> wrapped(X509_PUBKEY_new());
  const MemoryFile text(BIO_new(BIO_s_mem()));
  const auto set0 = [&](ASN1_OBJECT* identifier, unsigned char* key, int length) {
    return X509_PUBKEY_set0_param(wrapped.get(), identifier, V_ASN1_UNDEF, nullptr, key, length);
  };
  if (!wrapped || !text || !hand_over(params(), encoded(), set0) ||
      PEM_write_bio_X509_PUBKEY(text.get(), wrapped.get()) != 1) {
    throw_crypto_failure("write the public key");
  }
  return contents_of<std::string>(text);
}

SecretBytes PrivateKey::pem() const {
  const ErrorQueueGuard guard;
  const Pkcs8 wrapped(PKCS8_PRIV_KEY_INFO_new());
  const MemoryFile text(BIO_new(BIO_s_secmem()));
  const auto set0 = [&](ASN1_OBJECT* identifier, unsigned char* key, int length) {
    return PKCS8_pkey_set0(wrapped.get(), identifier, 0, V_ASN1_UNDEF, nullptr, key, length);
  };
  const SecretBytes choice = seed().empty() ? element(kOctetsTag, encoded()) : element(kSeedTag, seed());
  if (!wrapped || !text || !hand_over(params(), choice, set0) ||
      PEM_write_bio_PKCS8_PRIV_KEY_INFO(text.get(), wrapped.get()) != 1) {
    throw_crypto_failure("write the private key");
  }
  return contents_of<SecretBytes>(text);
}

}  // namespace gpucrypt::mlkem
