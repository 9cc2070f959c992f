// EME-OAEP and EME-PKCS1-v1_5 (RFC 8017, section 7). A block is as long as the modulus and at least as long as the
// padding's overhead. Blocks and messages are secret, and so is all that decoding returns. Decoding leaves the message
// at the front of the block, with zeros after it.
#pragma once

#include <cstddef>

#include "base/random.hpp"
#include "base/secret.hpp"
#include "primitives/rsa/hash.hpp"

namespace gpucrypt::rsa {

class OaepPadding {
 public:
  struct Decoded {
    Mask valid;
    std::size_t length;  ///< 0 unless valid
  };

  explicit OaepPadding(const Oaep& scheme);

  [[nodiscard]] Hash hash() const { return hash_; }
  [[nodiscard]] std::size_t overhead() const { return 2 * label_digest_.size() + 2; }
  /// The message fits beside the overhead.
  void encode(ByteSpan block, ByteView message, RandomBytes& random) const;
  [[nodiscard]] Decoded decode(ByteSpan block) const;

 private:
  Hash hash_;
  Hash mgf1_hash_;
  Digest label_digest_;
};

/// 00 02, at least eight random bytes that are not zero, 00.
inline constexpr std::size_t kPkcs1EncryptionOverhead = 11;

/// The message fits beside the overhead.
void encode_pkcs1_encryption(ByteSpan block, ByteView message, RandomBytes& random);

/// Returns the length of the message, which for bad padding is a substitute (draft-irtf-cfrg-rsa-guidance, "Implicit
/// rejection"). `rejection_key` is SHA-256 of d, written as long as the modulus.
std::size_t decode_pkcs1_encryption(ByteSpan block, ByteView ciphertext, ByteView rejection_key);

}  // namespace gpucrypt::rsa
