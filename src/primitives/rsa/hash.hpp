// The hashes that RSA's paddings use, and what they build from them. All data may be secret; lengths are not.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/rsa_schemes.hpp"

namespace gpucrypt::rsa {

using ByteSpan = std::span<std::uint8_t>;

struct HashInfo {
  std::string_view name;
  std::size_t bytes;
  int nid;  ///< libcrypto's number for it
  /// What precedes the digest in a DigestInfo (RFC 8017, section 9.2, note 1).
  std::string_view digest_info;
};

/// Throws if `hash` is none of the enumerators.
const HashInfo& info(Hash hash);
std::optional<Hash> hash_with_nid(int nid);

/// The hash of some byte strings, end to end. It wipes itself, and only SHA-3 allocates.
class Digest {
 public:
  Digest(Hash hash, std::initializer_list<ByteView> parts);
  Digest(const Digest&) = default;
  Digest& operator=(const Digest&) = default;
  ~Digest() { wipe(bytes_.data(), bytes_.size()); }

  [[nodiscard]] const std::uint8_t* begin() const { return bytes_.data(); }
  [[nodiscard]] const std::uint8_t* end() const { return begin() + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::array<std::uint8_t, 64> bytes_{};
  std::size_t size_;
};

/// data ^= MGF1(seed). The data is no longer than the largest modulus.
void apply_mgf1(Hash hash, ByteView seed, ByteSpan data);

/// HMAC-SHA-256 (RFC 2104) with a key of at most 64 bytes.
Digest hmac_sha256(ByteView key, ByteView message);

}  // namespace gpucrypt::rsa
