// The four operations on residues. All work on records: x R mod m in little-endian bytes, below m, where R = 2^(8
// bytes) and `bytes` is a size class. That is Montgomery's form for the GPU's kernels and for 64-bit limbs, and the
// SIMD kernels shift it into theirs as they load it. So a buffer of records can go to any back end.
//
// Modulo a square m^2, a record is the two digits of x R (kernels/common/residues.hpp), each below m, and R is that of
// one digit.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "bignum/odd_modulus.hpp"
#include "engine/operation.hpp"
#include "engine/workload.hpp"
#include "kernels/common/residues.hpp"

namespace gpucrypt::residues {

/// Each operation reads only its own part of this. Items of one shape share their constants and tables.
struct ResidueShape {
  /// Secret, and as long as a digit.
  const OddModulus* modulus = nullptr;
  std::size_t table_records = 0;
  std::size_t second_table_records = 0;
  std::uint16_t factors = 0;
  std::uint16_t squarings = 0;
  std::uint16_t exponent_bits = 0;
  std::uint8_t window : 4 = 0;
  /// Whether the work is modulo the square of `modulus`.
  bool two_digits : 1 = false;
  /// For two digits: whether the table holds each x0 (1 - t m) as x0 and t R mod m. A product then multiplies by one
  /// digit, and adds up the t.
  bool split_table : 1 = false;
  /// Whether all items have the same exponent, which may steer branches.
  bool public_exponent : 1 = false;
  Arithmetic arithmetic = Arithmetic::product;

  [[nodiscard]] std::size_t digits() const { return two_digits ? 2 : 1; }
  /// Of a record.
  [[nodiscard]] std::size_t bytes() const { return digits() * modulus->bytes(); }
};

struct ResidueItem {
  const std::uint8_t* constants = nullptr;
  const std::uint8_t* first = nullptr;
  const std::uint8_t* second = nullptr;
  const std::uint8_t* third = nullptr;
  std::uint8_t* result = nullptr;
  const ResidueShape* shape = nullptr;
};

/// Where a modulus's constants lie, in bytes: m itself, R and R^2 as records hold them, -1/m mod 2^64, and the
/// number 1.
struct ConstantsLayout {
  std::size_t bytes;

  [[nodiscard]] std::size_t one() const { return bytes; }
  [[nodiscard]] std::size_t r_squared() const { return 2 * bytes; }
  [[nodiscard]] std::size_t inverse() const { return 3 * bytes; }
  [[nodiscard]] std::size_t unit() const { return 3 * bytes + 16; }
  [[nodiscard]] std::size_t size() const { return 4 * bytes + 16; }
};
SecretBytes constants_of(const OddModulus& modulus, bool two_digits = false);

/// A public modulus for samples, which lasts for ever.
const OddModulus& sample_modulus(std::size_t bytes);

/// The most factors of a product without squarings. It bounds the power of two that lane_products.hpp corrects.
inline constexpr std::size_t kMostFactors = 64;
/// The same for a split table. It bounds the sum of the t.
inline constexpr std::size_t kMostSplitFactors = 255;

struct ResidueOperation : ShapedOperation<ResidueShape, ResidueItem> {
  static constexpr std::size_t kSampleCases = 4;

 protected:
  struct Operand {
    const char* name = "";
    Role role = Role::public_input;
    std::size_t width = 0;
  };
  static auto columns_with(const Shape& shape, Operand first, Operand second, Operand third) {
    return std::array{column<&Item::constants>("constants", Role::secret_input, ConstantsLayout{shape.bytes()}.size()),
                      column<&Item::first>(first.name, first.role, first.width),
                      column<&Item::second>(second.name, second.role, second.width),
                      column<&Item::third>(third.name, third.role, third.width),
                      column<&Item::result>("result", Role::secret_output, shape.bytes())};
  }
};

/// The product, sum or difference. One factor of a product may have any digits below R.
struct Elementwise : ResidueOperation {
  static auto columns(const Shape& shape) {
    return columns_with(shape, {"left", Role::secret_input, shape.bytes()},
                        {"right", Role::secret_input, shape.bytes()}, {});
  }
  static void reference(const Shape& shape, std::span<Item> items);
  static Item sample(const Shape& shape, std::size_t which, SampleArena& arena);
  static Workload workload(const Shape& shape, std::size_t items);
  static std::array<Shape, 3> test_shapes(const Shape& shape);
};

/// An exponent is little-endian, with zeros above its `exponent_bits`.
struct Power : ResidueOperation {
  /// The GPU reads one word beyond a digit.
  static std::size_t exponent_bytes(const Shape& shape) { return 4 * (ceil_div(shape.exponent_bits, 32) + 1); }

  static auto columns(const Shape& shape) {
    return columns_with(
        shape, {"base", Role::secret_input, shape.bytes()},
        {"exponent", shape.public_exponent ? Role::public_input : Role::secret_input, exponent_bytes(shape)}, {});
  }
  static void reference(const Shape& shape, std::span<Item> items);
  static Item sample(const Shape& shape, std::size_t which, SampleArena& arena);
  static Workload workload(const Shape& shape, std::size_t items);
  static std::array<Shape, 1> test_shapes(const Shape& shape);
  static Shape timing_shape(const Shape& shape);
};

/// The product of the records that `factors` public indices name, in two tables that count as one. kNoIndex stands for
/// 1. Before each factor but the first, it squares `squarings` times, which is Horner's rule.
struct ListProduct : ResidueOperation {
  static auto columns(const Shape& shape) {
    return columns_with(shape, {"table", Role::secret_input, shape.table_records * shape.bytes()},
                        {"indices", Role::public_input, shape.factors * sizeof(Index)},
                        {"second table", Role::secret_input, shape.second_table_records * shape.bytes()});
  }
  static void reference(const Shape& shape, std::span<Item> items);
  static Item sample(const Shape& shape, std::size_t which, SampleArena& arena);
  static Workload workload(const Shape& shape, std::size_t items);
  static std::array<Shape, 2> test_shapes(const Shape& shape);
  static Shape timing_shape(const Shape& shape);

  static Index index(const Item& item, std::size_t factor) {
    Index index = 0;
    std::memcpy(&index, item.second + factor * sizeof index, sizeof index);
    return index;
  }
  static const std::uint8_t* factor(const Shape& shape, const Item& item, std::size_t factor) {
    const Index at = index(item, factor);
    if (at == kNoIndex) return item.constants + ConstantsLayout{shape.bytes()}.one();
    return at < shape.table_records ? item.first + at * shape.bytes()
                                    : item.third + (at - shape.table_records) * shape.bytes();
  }
};

/// The table has rows of 2^window records, for a window of 2 to 8. This is the product of one record from each of
/// `factors` rows in turn. Secret digits, a byte each, say which; so the rows are read whole.
struct TableProduct : ResidueOperation {
  static auto columns(const Shape& shape) {
    return columns_with(shape, {"table", Role::secret_input, shape.table_records * shape.bytes()},
                        {"digits", Role::secret_input, shape.factors},
                        {"first row", Role::public_input, sizeof(Index)});
  }
  static void reference(const Shape& shape, std::span<Item> items);
  static Item sample(const Shape& shape, std::size_t which, SampleArena& arena);
  static Workload workload(const Shape& shape, std::size_t items);
  static std::array<Shape, 1> test_shapes(const Shape& shape);
  static Shape timing_shape(const Shape& shape);

  static const std::uint8_t* row(const Shape& shape, const Item& item, std::size_t factor) {
    Index first = 0;
    std::memcpy(&first, item.third, sizeof first);
    return item.first + ((first + factor) << shape.window) * shape.bytes();
  }
};

}  // namespace gpucrypt::residues
