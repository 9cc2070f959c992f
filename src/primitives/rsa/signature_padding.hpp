// EMSA-PKCS1-v1_5 and EMSA-PSS (RFC 8017, section 9). A block is as long as the modulus, and a digest as long as its
// hash makes it. Encoding does not branch on the digest or the salt. Checking sees only what is public,
// except in mask_if_encodes().
#pragma once

#include <cstddef>
#include <optional>

#include "base/secret.hpp"
#include "primitives/rsa/hash.hpp"

namespace gpucrypt::rsa {

/// The shortest block that can hold a digest of this hash.
std::size_t pkcs1_signature_min_bytes(Hash hash);
/// The block is at least that long, here and below.
void encode_pkcs1_signature(ByteSpan block, Hash hash, ByteView digest);
bool is_pkcs1_signature(ByteView block, Hash hash, ByteView digest);

/// PSS for one size of modulus.
class PssPadding {
 public:
  PssPadding(const Pss& scheme, std::size_t modulus_bits);

  /// Nothing if the modulus is too short even for an empty salt. The other members must then not be called.
  [[nodiscard]] std::optional<std::size_t> longest_salt() const;

  /// Where in the block encode() expects to find a salt of this length.
  [[nodiscard]] ByteSpan salt_place(ByteSpan block, std::size_t length) const;
  void encode(ByteSpan block, ByteView digest, std::size_t salt_length) const;
  /// The length of the salt, if the block is an encoding of the digest. Overwrites the block.
  [[nodiscard]] std::optional<std::size_t> check(ByteSpan block, ByteView digest) const;
  /// The same for a secret block and digest, and a salt of a known length that fits.
  [[nodiscard]] Mask mask_if_encodes(ByteSpan block, ByteView digest, std::size_t salt_length) const;

 private:
  friend class PssEncoder;

  [[nodiscard]] bool uses_only(Hash hash) const { return hash_ == hash && mgf1_hash_ == hash; }
  [[nodiscard]] ByteSpan data_block(ByteSpan block) const;
  [[nodiscard]] ByteSpan salted_digest(ByteSpan block) const;
  [[nodiscard]] Digest hash_with_salt(ByteView digest, ByteView salt) const;
  void surround_salt(ByteSpan block, std::size_t salt_length) const;
  void clear_top_bits(ByteSpan block) const { data_block(block).front() &= top_byte_mask_; }
  void toggle_mask(ByteSpan block) const;

  Hash hash_;
  Hash mgf1_hash_;
  std::size_t digest_bytes_;
  // The encoding has one bit fewer than the modulus, so under a modulus of 8k + 1 bits it is a byte shorter.
  std::size_t encoded_bytes_;
  std::uint8_t top_byte_mask_;
};

}  // namespace gpucrypt::rsa
