// ML-KEM's three operations: algorithms 16, 17 and 18 of FIPS 203. A private key is three columns, since the public key
// in its middle steers the sampling of the matrix.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/operation.hpp"
#include "engine/workload.hpp"
#include "kernels/common/mlkem/sets.hpp"
#include "primitives/mlkem/expansion.hpp"

namespace gpucrypt::mlkem {

template <class Item>
struct Operation : ShapedOperation<Set, Item> {
  /// Between them they have every width of noise and of compression.
  static std::array<Set, 2> test_shapes(const Set& /*set*/) { return {kSet512, kSet1024}; }
};

struct GenerateItem {
  const std::uint8_t* d = nullptr;
  std::uint8_t* s = nullptr;
  std::uint8_t* public_key = nullptr;
  std::uint8_t* key_hash = nullptr;
  const Set* shape = nullptr;
};

struct Generate : Operation<GenerateItem> {
  static auto columns(const Set& set) {
    return std::array{column<&Item::d>("d", Role::secret_input, kSeedBytes),
                      column<&Item::s>("s", Role::secret_output, set.vector_bytes),
                      column<&Item::public_key>("public key", Role::public_output, set.public_key_bytes),
                      column<&Item::key_hash>("key's hash", Role::public_output, kSeedBytes)};
  }
  static void reference(const Set& set, std::span<Item> items);
  static Item sample(const Set& set, std::size_t which, SampleArena& arena);
  static Workload workload(const Set& set, std::size_t items);
};

struct EncapsulateItem {
  /// It has passed the modulus check.
  const std::uint8_t* public_key = nullptr;
  const std::uint8_t* randomness = nullptr;
  std::uint8_t* secret = nullptr;
  std::uint8_t* ciphertext = nullptr;
  /// Null for a key that is used once.
  const KeptExpansion* expansion = nullptr;
  const Set* shape = nullptr;
};

struct Encapsulate : Operation<EncapsulateItem> {
  static auto columns(const Set& set) {
    return std::array{column<&Item::public_key>("public key", Role::public_input, set.public_key_bytes),
                      column<&Item::randomness>("randomness", Role::randomness, kSeedBytes),
                      column<&Item::secret>("secret", Role::secret_output, kSeedBytes),
                      column<&Item::ciphertext>("ciphertext", Role::public_output, set.ciphertext_bytes)};
  }
  static void reference(const Set& set, std::span<Item> items);
  static Item sample(const Set& set, std::size_t which, SampleArena& arena);
  static Workload workload(const Set& set, std::size_t items);
};

struct DecapsulateItem {
  const std::uint8_t* s = nullptr;
  const std::uint8_t* public_key = nullptr;
  const std::uint8_t* hash_and_z = nullptr;
  const std::uint8_t* ciphertext = nullptr;
  std::uint8_t* secret = nullptr;
  const KeptExpansion* expansion = nullptr;
  const Set* shape = nullptr;
};

/// Whether a ciphertext is genuine is secret too.
struct Decapsulate : Operation<DecapsulateItem> {
  static auto columns(const Set& set) {
    return std::array{column<&Item::s>("s", Role::secret_input, set.vector_bytes),
                      column<&Item::public_key>("public key", Role::public_input, set.public_key_bytes),
                      column<&Item::hash_and_z>("key's hash and z", Role::secret_input, 2 * kSeedBytes),
                      column<&Item::ciphertext>("ciphertext", Role::public_input, set.ciphertext_bytes),
                      column<&Item::secret>("secret", Role::secret_output, kSeedBytes)};
  }
  static void reference(const Set& set, std::span<Item> items);
  /// The first is genuine, and the second is not.
  static Item sample(const Set& set, std::size_t which, SampleArena& arena);
  static Workload workload(const Set& set, std::size_t items);
};

}  // namespace gpucrypt::mlkem
