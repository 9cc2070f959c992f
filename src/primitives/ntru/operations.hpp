// NTRU's three operations. Their shapes and items are in kernels/common/ntru/work.hpp.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "engine/operation.hpp"
#include "engine/workload.hpp"
#include "kernels/common/ntru/work.hpp"

namespace gpucrypt::ntru {

struct Convolve : ShapedOperation<Convolution, ConvolutionItem> {
  static auto columns(const Shape& shape) {
    const auto n = static_cast<std::size_t>(shape.n);
    const Role role_of_r = shape.method == ConvolutionMethod::sparse ? Role::public_input : Role::secret_input;
    return std::array{column<&Item::r>("r", role_of_r, shape.ternary ? n : 2 * n),
                      column<&Item::h>("h", Role::secret_input, 2 * n),
                      column<&Item::addend>("addend", Role::secret_input, shape.has_addend ? n : 0),
                      column<&Item::result>("result", Role::secret_output, 2 * n)};
  }
  static void reference(const Shape& shape, std::span<Item> items);
  static Item sample(const Shape& shape, std::size_t which, SampleArena& arena);
  static Workload workload(const Shape& shape, std::size_t items);
  /// With and without a shared h and an addend, by this shape's method and for its kind of r.
  static std::array<Shape, 2> test_shapes(const Shape& shape);
};

struct KemOperation : ShapedOperation<KemSet, KemItem> {
  /// HPS and HRSS.
  static std::array<Shape, 2> test_shapes(const Shape& /*set*/) { return {kHps2048509, kHrss701}; }
};

struct Encapsulate : KemOperation {
  static auto columns(const Shape& set) {
    return std::array{column<&Item::key>("public key", Role::public_input, set.packed_bytes),
                      column<&Item::input>("randomness", Role::randomness, set.sample_bytes),
                      column<&Item::secret>("secret", Role::secret_output, kKemSecretBytes),
                      column<&Item::ciphertext>("ciphertext", Role::public_output, set.packed_bytes)};
  }
  static void reference(const Shape& set, std::span<Item> items);
  static Item sample(const Shape& set, std::size_t which, SampleArena& arena);
  static Workload workload(const Shape& set, std::size_t items);
};

/// Whether a ciphertext is genuine is secret too.
struct Decapsulate : KemOperation {
  static auto columns(const Shape& set) {
    return std::array{column<&Item::key>("private key", Role::secret_input, set.private_key_bytes),
                      column<&Item::input>("ciphertext", Role::public_input, set.packed_bytes),
                      column<&Item::secret>("secret", Role::secret_output, kKemSecretBytes)};
  }
  static void reference(const Shape& set, std::span<Item> items);
  /// The first is genuine, and the second is not.
  static Item sample(const Shape& set, std::size_t which, SampleArena& arena);
  static Workload workload(const Shape& set, std::size_t items);
};

}  // namespace gpucrypt::ntru
