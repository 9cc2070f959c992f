// Keys as SubjectPublicKeyInfo and PKCS#8 (RFC 9935). libcrypto reads and writes the structures around a key, for which
// it need not know the algorithm, so this works with OpenSSL 3.0 too.
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <algorithm>
#include <array>
#include <exception>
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

[[noreturn]] void throw_other_algorithm(const std::string& name) {
  throw Error(ErrorCode::unsuitable_key, "the key's algorithm is " + name + ", not ML-KEM");
}

// A test runs this command.
constexpr const char* kConvert = " it with `openssl pkey -in FILE -out NEW` of OpenSSL 3.5 or later";

[[noreturn]] void throw_encrypted() {
  throw Error(ErrorCode::unsuitable_key, std::string("the key is encrypted; decrypt") + kConvert);
}

[[noreturn]] void throw_older_form(const std::string& name) {
  throw Error(ErrorCode::unsuitable_key,
              "the key has the form " + name + ", from before the standard; convert" + kConvert);
}

Params params_of(const X509_ALGOR& algorithm) {
  const auto* found = std::ranges::find(kIdentifiers, identifier_text(algorithm.algorithm, true));
  if (found == kIdentifiers.end()) throw_other_algorithm(identifier_text(algorithm.algorithm, false));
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
  const ParamsInfo lengths = info(params);
  if (der.size() == kKeySeedBytes) throw_older_form("bare-seed");
  if (der.size() == lengths.private_key) throw_older_form("bare-priv");
  ByteView both = take_element(der, kSequenceTag);
  const bool has_both = !both.empty();
  const ByteView seed = has_both ? take_element(both, kOctetsTag) : take_element(der, kSeedTag);
  const ByteView expanded = take_element(has_both || !seed.empty() ? both : der, kOctetsTag);
  if (!der.empty() || !both.empty() || (expanded.empty() && (has_both || seed.empty())))
    throw Error(ErrorCode::bad_key, "the private key is damaged: it is not a seed, an expanded key or both");
  if (!seed.empty() && seed.size() != kKeySeedBytes)
    throw Error(ErrorCode::bad_key, "the key's seed has " + std::to_string(seed.size()) + " bytes, not 64");
  if (!has_both && expanded.size() == lengths.private_key + lengths.public_key) throw_older_form("oqskeypair");
  if (!expanded.empty() && expanded.size() != lengths.private_key)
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

// These two make only their verdict public, since the bytes may be a raw private key.
bool is_text(ByteView bytes) {
  Mask all = ~Mask{0};
  for (const std::uint8_t c : bytes) {
    const auto is_between = [c](std::uint8_t first, std::uint8_t last) {
      return ~mask_if_less(c, first) & ~mask_if_less(last, c);
    };
    all &= is_between(' ', '~') | is_between('\t', '\r');
  }
  return declassify(all) != 0;
}

bool contains(ByteView bytes, ByteArgument part) {
  Mask found = 0;
  for (std::size_t at = 0; at + part.size() <= bytes.size(); ++at)
    found |= mask_if_same(bytes.subspan(at, part.size()), part);
  return declassify(found) != 0;
}

// Any 64 bytes give a key. So what may be text, or the start of a key's file, must not pass for a seed: others know it.
PrivateKey from_raw_seed(ByteView seed, const LoadOptions& options) {
  constexpr std::array<std::uint8_t, 8> kIdentifierStart = {0x60, 0x86, 0x48, 1, 0x65, 3, 4, 4};
  if (is_text(seed) || contains(seed, "-----BEGIN") || contains(seed, kIdentifierStart)) {
    throw Error(ErrorCode::bad_key,
                "these 64 bytes are text or the start of a key's file, and not a seed, which is raw random bytes");
  }
  if (!options.params)
    throw Error(ErrorCode::invalid_argument, "64 bytes may be a key's seed, but then its parameter set must be given");
  return {*options.params, seed};
}

bool has_raw_length(std::size_t length) {
  return params_with_length(Encoding::public_key, length) || params_with_length(Encoding::private_key, length);
}

AnyKey decode_raw(ByteView contents) {
  if (const auto params = params_with_length(Encoding::public_key, contents.size()))
    return PublicKey(*params, contents);
  return PrivateKey(params_with_length(Encoding::private_key, contents.size()).value_or(Params{}), contents);
}

// Blocks are tried by rank, and then in their order. A key comes before a certificate.
constexpr int kUnrelated = 3;
int rank(const PemBlock& block, bool wants_private) {
  if (block.label.ends_with("PRIVATE KEY")) return wants_private ? 0 : 1;
  if (block.label.ends_with("PUBLIC KEY")) return wants_private ? 1 : 0;
  return block.label.ends_with("CERTIFICATE") ? 2 : kUnrelated;
}

std::optional<AnyKey> decode_block(const PemBlock& block) {
  for (const std::string algorithm : {"RSA", "EC", "DSA", "OPENSSH"}) {
    if (block.label.starts_with(algorithm + " ")) throw_other_algorithm(algorithm);
  }
  if (!block.problem.empty()) throw Error(ErrorCode::bad_key, "the " + block.label + " block " + block.problem);
  return decode_der(block.der);
}

// A block that is encrypted, or of another algorithm, gives way to the next that could serve. A damaged one does not.
std::optional<AnyKey> decode_pem(const std::vector<PemBlock>& blocks, bool wants_private) {
  std::exception_ptr first_refusal;
  for (int turn = 0; turn < kUnrelated && !(wants_private && first_refusal); ++turn) {
    for (const PemBlock& block : blocks) {
      if (rank(block, wants_private) != turn) continue;
      try {
        return decode_block(block);
      } catch (const Error& error) {
        if (error.code() != ErrorCode::unsuitable_key) throw;
        if (!first_refusal) first_refusal = std::current_exception();
      }
    }
  }
  if (first_refusal) std::rethrow_exception(first_refusal);
  if (blocks.front().label.empty()) throw Error(ErrorCode::bad_key, "a BEGIN line is cut off or damaged");
  throw Error(ErrorCode::unsuitable_key, "this is PEM without a key: its first block is " + blocks.front().label);
}

std::optional<AnyKey> decode_wrapped(ByteView contents, bool wants_private) {
  if (std::optional<AnyKey> key = decode_der(contents)) return key;
  if (const std::vector<PemBlock> blocks = find_pem_blocks(contents); !blocks.empty())
    return decode_pem(blocks, wants_private);
  const std::optional<SecretBytes> der = decode_bare_base64(contents);
  return der ? decode_der(*der) : std::nullopt;
}

[[noreturn]] void throw_unknown_form(ByteView contents) {
  const std::size_t length = contents.size();
  const std::size_t newline = contents.back() != '\n' ? 0 : length > 1 && contents[length - 2] == '\r' ? 2 : 1;
  std::string hint = "no raw key has " + std::to_string(length) + " bytes";
  if (is_text(contents)) {
    hint = "this looks like text, and a raw key is not in hex or Base64";
  } else if (has_raw_length(length - newline) || length - newline == kKeySeedBytes) {
    hint = newline != 0 ? "this looks like a raw key with a newline after it" : "a seed is not read as a public key";
  }
  throw Error(ErrorCode::bad_key,
              "this is not an ML-KEM key in a known form, or it is damaged; the forms are PKCS#8 and "
              "SubjectPublicKeyInfo as PEM or DER, and raw bytes; " +
                  hint);
}

// A raw key comes first, so that its secrets meet no parser. Another form may have its length by chance.
AnyKey decode_any_form(ByteView contents, bool wants_private, const LoadOptions& options) {
  if (wants_private && contents.size() == kKeySeedBytes) return from_raw_seed(contents, options);
  if (has_raw_length(contents.size()) && !is_text(contents)) {
    try {
      return decode_raw(contents);
    } catch (const Error&) {
      if (const std::optional<AnyKey> key = decode_wrapped(contents, wants_private)) return *key;
      throw;
    }
  }
  if (const std::optional<AnyKey> key = decode_wrapped(contents, wants_private)) return *key;
  throw_unknown_form(contents);
}

AnyKey decode_key(ByteView contents, bool wants_private, const LoadOptions& options) {
  if (contents.empty()) throw Error(ErrorCode::bad_key, "this is empty, and not a key");
  if (contents.size() > kMaxFileBytes) throw Error(ErrorCode::bad_key, "this is larger than 1 MB, too large for a key");
  const AnyKey key = decode_any_form(contents, wants_private, options);
  const Params found = std::visit([](const auto& either) { return either.params(); }, key);
  if (options.params && found != *options.params) {
    throw Error(ErrorCode::unsuitable_key, "the key's parameter set is " + std::string(info(found).name) + ", not " +
                                               std::string(info(*options.params).name));
  }
  return key;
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
