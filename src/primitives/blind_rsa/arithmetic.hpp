// The host's arithmetic around the powers. Numbers are modulo a key's n, and have as many limbs.
// Residues will not do: they have one modulus, of at most half the length of the largest key.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/engine_core.hpp"
#include "primitives/modexp/host_powers.hpp"

namespace gpucrypt::blind_rsa {

/// Enough items to be worth a thread's while, and to make one inversion cheap.
inline constexpr std::size_t kPieceItems = 128;

/// The fastest routines that the engine allows.
HostPowers host_arithmetic(const EngineCore& engine);

/// Inverts numbers below n, which lie end to end, by Montgomery's trick: one inversion, and three products for each.
/// Returns which have an inverse, which is public; the others then mean nothing. The numbers are secret.
std::vector<bool> invert_all(std::span<Limb> numbers, const OddModulus& n, const HostPowers& arithmetic);

/// Whether x, which is secret and below n, has no factor in common with n.
bool is_coprime(Limbs x, const OddModulus& n);

}  // namespace gpucrypt::blind_rsa
