// Handing over a decrypted message, whose length would tell whether its padding was good.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/secret.hpp"

namespace gpucrypt::provider {

/// Copies the first `length` bytes of `block`, and leaves the rest of `out` as it was. `out` is at least as long as the
/// block. The bytes and the length are secret.
inline void copy_plaintext(std::span<std::uint8_t> out, std::span<const std::uint8_t> block, std::size_t length) {
  Mask inside = ~Mask{0};
  for (std::size_t i = 0; i < block.size(); ++i) {
    inside &= ~mask_if_equal(i, length);
    out[i] = static_cast<std::uint8_t>((block[i] & inside) | (out[i] & ~inside));
  }
}

}  // namespace gpucrypt::provider
