#include "backend/ntru_randomness.hpp"

#include <openssl/rand.h>

#include "base/secret.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt {

void draw_secret_bytes(std::span<std::uint8_t> bytes) {
  if (RAND_priv_bytes_ex(nullptr, bytes.data(), bytes.size(), 0) != 1) {
    throw Error(ErrorCode::backend_unavailable, "libcrypto's random generator failed");
  }
  mark_secret(bytes);
}

}  // namespace gpucrypt
