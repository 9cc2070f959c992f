// Intel's crypto_mb as a peer. It takes eight items a call, and neither pads nor checks.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "speed/power_peers.hpp"
#include "speed/trials.hpp"

namespace gpucrypt::bench {

inline constexpr std::size_t kCryptoMbLanes = 8;

/// These give nothing if crypto_mb is not installed, cannot run here or lacks the size. Making a worker checks its
/// results, and throws if one is wrong.
std::optional<speed::Peer> crypto_mb_power(const speed::PowerInputs& inputs);
std::optional<speed::Peer> crypto_mb_private(std::size_t bits);
std::optional<speed::Peer> crypto_mb_public(std::size_t bits);

/// Adds the benchmark NAME/crypto_mb, if there is a peer.
void add_crypto_mb(const std::string& name, const std::optional<speed::Peer>& peer);

}  // namespace gpucrypt::bench
