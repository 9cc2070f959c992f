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
/// For the trial of this name, with as many keys. It must be OpenSSL 3.5 or later.
std::optional<speed::Peer> other_libcrypto_mlkem(const std::string& trial, std::size_t items);

}  // namespace gpucrypt::bench
