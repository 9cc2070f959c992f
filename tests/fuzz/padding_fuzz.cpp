// The four decoders agree with OpenSSL's on any block. The first two bytes choose the scheme, hash and size.
// A fuzzer cannot guess a hash, so the rest is laid over a block that is right, before that is masked.
#define OPENSSL_SUPPRESS_DEPRECATED  // no newer function checks padding alone

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>

#include <algorithm>

#include "base/libcrypto.hpp"
#include "fuzz.hpp"
#include "primitives/rsa/encryption_padding.hpp"
#include "primitives/rsa/signature_padding.hpp"

using namespace gpucrypt;
using namespace gpucrypt::rsa;
using fuzz::require;

namespace {

const EVP_MD* method_of(Hash hash) { return EVP_get_digestbynid(info(hash).nid); }

void overlay(ByteSpan block, ByteView changes) {
  for (std::size_t i = 0; i < std::min(block.size(), changes.size()); ++i) block[i] ^= changes[i];
}

void require_message(const Bytes& block, std::size_t length, Bytes theirs, int their_length) {
  require(length <= block.size() && mask_if_all_zero(ByteView(block).subspan(length)) != 0, "zeros follow a message");
  if (their_length < 0) return;
  theirs.resize(static_cast<std::size_t>(their_length));
  require(std::ranges::equal(ByteView(block).first(length), theirs), "the message is OpenSSL's");
}

void fuzz_oaep(Bytes block, Hash hash, ByteView changes) {
  const OaepPadding padding(Oaep{hash});
  if (block.size() < padding.overhead()) return;
  const ByteSpan seed = ByteSpan(block).subspan(1, info(hash).bytes);
  const ByteSpan data = ByteSpan(block).subspan(1 + seed.size());
  std::ranges::copy(Digest(hash, {}), data.begin());
  overlay(block, changes);
  apply_mgf1(hash, seed, data);
  apply_mgf1(hash, data, seed);

  Bytes theirs(block.size());
  const auto size = static_cast<int>(block.size());
  const int length = RSA_padding_check_PKCS1_OAEP_mgf1(theirs.data(), size, block.data(), size, size, nullptr, 0,
                                                       method_of(hash), method_of(hash));
  const OaepPadding::Decoded decoded = padding.decode(block);
  require((decoded.valid != 0) == (length >= 0), "OAEP accepts what OpenSSL does");
  require_message(block, decoded.length, theirs, length);
}

void fuzz_pkcs1_encryption(Bytes block, ByteView changes) {
  std::fill(block.begin() + 1, block.end(), 2);
  overlay(block, changes);
  Bytes theirs(block.size());
  const auto size = static_cast<int>(block.size());
  const int length = RSA_padding_check_PKCS1_type_2(theirs.data(), size, block.data(), size, size);

  Bytes unrelated(block.size(), 0xff);
  const std::size_t substitute_length = decode_pkcs1_encryption(unrelated, changes, "key");
  const std::size_t our_length = decode_pkcs1_encryption(block, changes, "key");
  require(our_length <= block.size() - kPkcs1EncryptionOverhead, "a message could have been encrypted");
  require(length >= 0 || (our_length == substitute_length && block == unrelated), "a substitute hides the block");
  require_message(block, our_length, theirs, length);
}

void fuzz_pss(Bytes block, std::size_t bits, Hash hash, ByteView changes) {
  const PssPadding padding(Pss{hash}, bits);
  const std::optional<std::size_t> longest = padding.longest_salt();
  if (!longest) return;
  const Digest digest(hash, {});
  padding.encode(block, digest, changes.size() % (*longest + 1));
  overlay(block, changes);

  const Owned<RSA, RSA_free> size_only(RSA_new());
  BIGNUM* n = BN_new();
  BN_set_bit(n, static_cast<int>(bits) - 1);
  RSA_set0_key(size_only.get(), n, BN_new(), nullptr);
  const int theirs =
      RSA_verify_PKCS1_PSS(size_only.get(), digest.begin(), method_of(hash), block.data(), RSA_PSS_SALTLEN_AUTO);
  require(padding.check(block, digest).has_value() == (theirs == 1), "PSS accepts what OpenSSL does");
}

void fuzz_pkcs1_signature(Bytes block, Hash hash, ByteView changes) {
  if (block.size() < pkcs1_signature_min_bytes(hash)) return;
  const Digest digest(hash, {});
  encode_pkcs1_signature(block, hash, digest);
  Bytes theirs(block.size());
  const auto size = static_cast<int>(block.size());
  require(RSA_padding_check_PKCS1_type_1(theirs.data(), size, block.data(), size, size) > 0,
          "OpenSSL accepts the padding");
  const Bytes right = block;
  overlay(block, changes);
  require(is_pkcs1_signature(block, hash, digest) == (block == right), "there is one encoding");
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const auto hash = static_cast<Hash>(data[0] / 4 % 7);
  const std::size_t bits = 512 + 7 * std::size_t{data[1]};
  const Bytes block((bits + 7) / 8);
  const ByteView changes(data + 2, size - 2);
  if (data[0] % 4 == 0) fuzz_oaep(block, hash, changes);
  if (data[0] % 4 == 1) fuzz_pkcs1_encryption(block, changes);
  if (data[0] % 4 == 2) fuzz_pss(block, bits, hash, changes);
  if (data[0] % 4 == 3) fuzz_pkcs1_signature(block, hash, changes);
  ERR_clear_error();
  return 0;
}
