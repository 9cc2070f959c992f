// A second OpenSSL as a peer, beside the one that the program is linked with. GPUCRYPT_BENCH_LIBCRYPTO names its
// libcrypto.so. Without that variable there is no such peer.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "speed/trials.hpp"

namespace gpucrypt::bench {

/// Such as "4.0.0". Empty if there is none.
std::string other_libcrypto_version();

/// The same calls as the trials' own OpenSSL peers make. Each worker checks its first result.
std::optional<speed::Peer> other_libcrypto_sign(std::size_t bits);
std::optional<speed::Peer> other_libcrypto_verify(std::size_t bits);
std::optional<speed::Peer> other_libcrypto_power(std::size_t bits);

}  // namespace gpucrypt::bench
