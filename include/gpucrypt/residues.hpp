// Vectors of numbers modulo one odd modulus, which stay where they are computed.
//
// Secrets: the modulus, the values and the exponents may be secret in every call whose name does not end in `vartime`.
// Lengths, indices, bins and each item's Status are public.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/export.hpp"
#include "gpucrypt/modexp.hpp"
#include "gpucrypt/results.hpp"

namespace gpucrypt::residues {

inline constexpr std::size_t kMaxModulusBits = 8192;

/// One big-endian number, or a batch of them.
using modexp::Numbers;

namespace detail {
class Ring;
class Vector;
class BaseTable;
}  // namespace detail

/// It never changes, so copies are cheap and threads may share it. It is wiped with its last copy.
///
/// An item may have failed, as one of Results may. Whatever is computed from it fails with the same status.
/// Any call throws ErrorCode::device_failure if it needs values that lay on a lost GPU alone.
class GPUCRYPT_API Residues {
 public:
  Residues(const Residues&) = default;
  Residues& operator=(const Residues&) = default;
  ~Residues() = default;

  [[nodiscard]] std::size_t size() const noexcept;
  /// Throws if there is no such item.
  [[nodiscard]] Status status(std::size_t item) const;
  /// Each below the modulus, and in as many bytes as that was passed in.
  [[nodiscard]] Results values() const;

  /// Item by item. The moduli must be equal, and so must the sizes, unless one is 1: that item then goes with all.
  [[nodiscard]] Residues operator*(const Residues& other) const;
  [[nodiscard]] Residues operator+(const Residues& other) const;
  [[nodiscard]] Residues operator-(const Residues& other) const;

  /// An item that shares a factor with the modulus fails with Status::no_inverse.
  [[nodiscard]] Residues inverse() const;

  /// Item i to the power exponents[i]; either side may be a single one. Time follows `bits`, which is at most
  /// modexp::kMaxBits. An item whose exponent is longer fails with Status::number_too_large.
  [[nodiscard]] Residues pow(const Numbers& exponents, std::size_t bits) const;

  /// The items at these positions, in that order.
  [[nodiscard]] Residues gather(const std::vector<std::size_t>& indices) const;

  /// The product of all items, as one item. Here and below, an empty product is 1.
  [[nodiscard]] Residues prod() const;
  /// The products along one axis of an array with these lengths, whose last index runs fastest.
  [[nodiscard]] Residues prod_along(const std::vector<std::size_t>& shape, std::size_t axis) const;
  /// `count` products: item i goes into number bins[i].
  [[nodiscard]] Residues prod_by(const std::vector<std::size_t>& bins, std::size_t count) const;

  /// The product of all items, each to the power exponents[i]. With several rows of size() exponents, end to end, there
  /// is a result for each row. `bits` is as for pow(), and a longer exponent fails its row.
  [[nodiscard]] Residues multi_pow(const Numbers& exponents, std::size_t bits) const;
  /// The same by Pippenger's method, which is faster for many items. **Its time and addresses show the exponents.**
  [[nodiscard]] Residues multi_pow_vartime(const Numbers& exponents) const;

 private:
  friend class detail::Vector;
  explicit Residues(std::shared_ptr<const detail::Vector> vector) : vector_(std::move(vector)) {}
  std::shared_ptr<const detail::Vector> vector_;
};

/// A table of one number's powers, of at most 32 MiB. Copies are cheap, and threads may share it.
class GPUCRYPT_API FixedBase {
 public:
  FixedBase(const FixedBase&) = default;
  FixedBase& operator=(const FixedBase&) = default;
  ~FixedBase() = default;

  /// The base to the power of each exponent. One that is longer than the table serves fails with
  /// Status::number_too_large.
  [[nodiscard]] Residues pow(const Numbers& exponents) const;

 private:
  friend class Modulus;
  explicit FixedBase(std::shared_ptr<const detail::BaseTable> table) : table_(std::move(table)) {}
  std::shared_ptr<const detail::BaseTable> table_;
};

/// An odd modulus, and the engine that computes with it. Copies are cheap, and threads may share it.
class GPUCRYPT_API Modulus {
 public:
  /// Throws if it is even, or has more than kMaxModulusBits.
  Modulus(const Engine& engine, ByteArgument big_endian);
  Modulus(const Engine& engine, const char* digits) = delete;
  Modulus(const Modulus&) = default;
  Modulus& operator=(const Modulus&) = default;
  ~Modulus() = default;

  /// The remainders of numbers of any length.
  [[nodiscard]] Residues residues(const Numbers& values) const;
  /// For exponents of up to `bits` bits, which is at most modexp::kMaxBits.
  [[nodiscard]] FixedBase fixed_base(ByteArgument base, std::size_t bits) const;
  FixedBase fixed_base(const char* digits, std::size_t bits) const = delete;

 private:
  std::shared_ptr<const detail::Ring> ring_;
};

}  // namespace gpucrypt::residues
