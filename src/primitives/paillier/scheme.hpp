// Paillier's scheme on one block of items. Plaintexts, randomness and private keys are secret.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "primitives/paillier/key_state.hpp"
#include "primitives/paillier/signed_limbs.hpp"

namespace gpucrypt::paillier {

enum class Randomness : std::uint8_t { full, short_if_allowed };

/// g^m = 1 + m n, for plaintexts that are below n and in as many limbs.
Vector powers_of_g(const RingPointer& ring, const PublicState& key, const LimbTable& plaintexts);
/// x times fresh n-th powers, one for each item.
Vector randomize(const EncryptionKey& key, const Vector& x, Randomness randomness);

/// Items [first, first + count). One that is no ciphertext fails, and 1 stands in its place.
Vector load_ciphertexts(const RingPointer& ring, const PublicState& key, const Numbers& numbers, std::size_t first,
                        std::size_t count);
/// Why load_ciphertexts() or open() failed an item.
std::string describe_ciphertext(Status status);

struct Opened {
  LimbTable plaintexts;
  std::vector<Status> statuses;
};
/// Decrypts what load_ciphertexts() has passed, or was computed from such. An item keeps its failure, or gets
/// Status::fault, and is then 0.
Opened open(const Engine& engine, const PrivateState& key, const Vector& ciphertexts);

}  // namespace gpucrypt::paillier
