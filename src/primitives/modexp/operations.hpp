// The two operations behind every power. Numbers are big-endian.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <tuple>
#include <utility>

#include "bignum/odd_modulus.hpp"
#include "engine/operation.hpp"
#include "engine/workload.hpp"
#include "gpucrypt/bytes.hpp"
#include "plan/plan.hpp"

namespace gpucrypt {

/// result = base^exponent mod modulus. All four are secret; their lengths are not.
struct PowerItem {
  ByteView base;      ///< At most modulus->bytes() long, though its value may exceed the modulus. May be empty.
  ByteView exponent;  ///< At most 2,048 bytes. May be empty.
  const OddModulus* modulus = nullptr;
  std::uint8_t* result = nullptr;  ///< modulus->bytes() bytes

  [[nodiscard]] std::span<std::uint8_t> output() const { return {result, modulus->bytes()}; }
  [[nodiscard]] LimbView modulus_limbs() const { return modulus->limbs(); }
};

/// The same by a plan, which is public. The base may be secret if the plan does not invert.
struct PlanItem {
  ByteView base;
  const Plan* plan = nullptr;
  const OddModulus* modulus = nullptr;
  std::uint8_t* result = nullptr;
  /// The back end sets this for every item. If true, a step found no inverse and the result means nothing.
  bool no_inverse = false;

  [[nodiscard]] std::span<std::uint8_t> output() const { return {result, modulus->bytes()}; }
  [[nodiscard]] LimbView modulus_limbs() const { return modulus->limbs(); }
  [[nodiscard]] ByteView power() const { return no_inverse ? ByteView() : output(); }
};

/// The sizes, in bits, by which items are grouped.
inline constexpr std::array<std::size_t, 12> kSizeClasses = {256,  512,  768,  1024, 1536,  2048,
                                                             3072, 4096, 6144, 8192, 12288, 16384};
/// The GPU serves moduli up to this size, and so keys whose n is no larger.
inline constexpr std::size_t kLargestCudaBits = 8192;

/// The smallest class that holds a number of this many bytes.
constexpr std::size_t size_class(std::size_t bytes) {
  for (const std::size_t bits : kSizeClasses) {
    if (8 * bytes <= bits) return bits;
  }
  return kSizeClasses.back();
}

struct PowerShape {
  std::size_t modulus_bytes = 0;
  std::size_t exponent_bits = 0;
  bool shared_modulus = false;
};

/// Powers in constant time. A group's moduli are of one size_class(), and its longest exponent is at most twice the
/// shortest, or one byte. Items with the same modulus object and exponent length are neighbours.
struct FixedWindow {
  using Shape = PowerShape;
  using Item = PowerItem;

  static auto columns(const Shape& /*shape*/) {
    return std::array{column<&Item::base>("base", Role::secret_input),
                      column<&Item::exponent>("exponent", Role::secret_input),
                      column<&Item::modulus_limbs>("modulus", Role::secret_input),
                      column<&Item::result, &Item::output>("power", Role::secret_output)};
  }
  static void reference(const Shape& shape, std::span<Item> items);
  static Item sample(const Shape& shape, std::size_t which, SampleArena& arena);
  static Workload workload(const Shape& shape, std::size_t items);

  static constexpr std::size_t kSampleCases = std::numeric_limits<std::size_t>::max();
  static auto place_of(const Item& item) {
    return std::pair(std::pair(size_class(item.modulus->bytes()), std::bit_ceil(item.exponent.size())),
                     std::tuple(item.modulus->bytes(), identity(item.modulus), item.exponent.size()));
  }
  static PlaceId place_id_of(const Item& item) { return {identity(item.modulus), item.exponent.size()}; }
  static Shape shape_of(std::span<const Item> group) {
    const Item& last = group.back();
    return {last.modulus->bytes(), 8 * last.exponent.size(), last.modulus == group.front().modulus};
  }
  static Shape timing_shape(const Shape& shape);
};

struct PlanShape {
  std::size_t modulus_bytes = 0;
  std::size_t steps = 0;
};

/// Powers by plans. A group's moduli are of one size_class(). Items with the same plan object are neighbours.
struct PlannedPower {
  using Shape = PlanShape;
  using Item = PlanItem;

  /// Nothing is secret under a plan that inverts.
  static auto columns(const Shape& /*shape*/) {
    return std::array{column<&Item::base>("base", Role::secret_input),
                      column<&Item::modulus_limbs>("modulus", Role::secret_input),
                      column<&Item::result, &Item::power>("power", Role::secret_output),
                      column<&Item::no_inverse>("no inverse", Role::public_output)};
  }
  static void reference(const Shape& shape, std::span<Item> items);
  /// Their plan is short, and inverts unless `shape` has no steps.
  static Item sample(const Shape& shape, std::size_t which, SampleArena& arena);
  static Workload workload(const Shape& shape, std::size_t items);

  static constexpr std::size_t kSampleCases = FixedWindow::kSampleCases;
  static auto place_of(const Item& item) {
    return std::pair(size_class(item.modulus->bytes()), std::pair(identity(item.plan), identity(item.modulus)));
  }
  static PlaceId place_id_of(const Item& item) { return {identity(item.modulus), identity(item.plan)}; }
  static Shape shape_of(std::span<const Item> group) {
    return {group.back().modulus->bytes(), group.back().plan->steps.size()};
  }
  static Shape timing_shape(const Shape& shape) { return shape; }
};

}  // namespace gpucrypt
