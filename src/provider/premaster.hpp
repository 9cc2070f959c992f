// The padding of TLS's RSA key exchange (RFC 5246, section 7.4.7.1), for which libcrypto exports no function.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace gpucrypt::provider {

inline constexpr std::size_t kPremasterBytes = 48;

/// `premaster` holds random bytes. Replaces them with the secret in `block`, if that is well padded and starts with one
/// of the two versions. The block has at least 59 bytes. It is secret, and so is the outcome.
inline void take_premaster(std::span<std::uint8_t, kPremasterBytes> premaster, std::span<const std::uint8_t> block,
                           std::array<unsigned, 2> versions) {
  // All ones if x, which is below 2^31, is 0. The barrier keeps the compiler from turning masks into branches.
  const auto is_zero = [](std::uint32_t x) {
    std::uint32_t mask = 0U - ((x - 1) >> 31);
    asm("" : "+r"(mask));
    return mask;
  };
  const std::span secret = block.last<kPremasterBytes>();
  const std::size_t separator = block.size() - kPremasterBytes - 1;
  std::uint32_t good = is_zero(block[0] | (block[1] ^ 2U) | block[separator]);
  for (std::size_t i = 2; i < separator; ++i) good &= ~is_zero(block[i]);
  const std::uint32_t version = std::uint32_t{secret[0]} << 8 | secret[1];
  good &= is_zero(version ^ (versions[0] & 0xffff)) | is_zero(version ^ (versions[1] & 0xffff));
  for (std::size_t i = 0; i < kPremasterBytes; ++i) {
    premaster[i] = static_cast<std::uint8_t>((secret[i] & good) | (premaster[i] & ~good));
  }
}

}  // namespace gpucrypt::provider
