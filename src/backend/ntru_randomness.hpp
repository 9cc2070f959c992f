#pragma once

#include <cstdint>
#include <span>

namespace gpucrypt {

/// Fills `bytes` from libcrypto's private generator, and marks them as secret. Throws if the generator fails.
void draw_secret_bytes(std::span<std::uint8_t> bytes);

}  // namespace gpucrypt
