// What lies behind the classes of gpucrypt/residues.hpp, and the four operations on whole vectors.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "engine/buffer.hpp"
#include "gpucrypt/residues.hpp"
#include "primitives/residues/operations.hpp"

namespace gpucrypt::residues {
namespace detail {

/// The integers modulo m or m^2, where m is secret, and where to compute in them.
class Ring {
 public:
  Ring(const Engine& on, ByteView big_endian, bool modulo_square = false);

  [[nodiscard]] ResidueShape shape() const { return {.modulus = &modulus, .two_digits = two_digits}; }
  [[nodiscard]] std::size_t record_bytes() const { return shape().bytes(); }

  Engine engine;
  bool two_digits;
  std::size_t value_bytes;  ///< of m as it was passed, or twice that
  OddModulus modulus;       ///< m, padded to its size class
  std::shared_ptr<Buffer> constants;
};

/// Records, which are secret. A failed item's is that of some number.
class Vector {
 public:
  std::shared_ptr<const Ring> ring;
  std::size_t size = 0;
  std::shared_ptr<Buffer> records{};  ///< null if there are none
  std::vector<Status> statuses{};     ///< may be empty if all are ok

  [[nodiscard]] Status status(std::size_t item) const { return statuses.empty() ? Status::ok : statuses[item]; }
  /// An item keeps its first failure.
  void fail(std::size_t item, Status why) {
    if (why == Status::ok) return;
    statuses.resize(size);
    if (statuses[item] == Status::ok) statuses[item] = why;
  }

  Residues publish() && { return Residues(std::make_shared<const Vector>(std::move(*this))); }
};

}  // namespace detail

using detail::Ring;
using detail::Vector;

/// `width` indices for each of some products. kNoIndex fills what is not used.
class Lists {
 public:
  Lists(std::size_t count, std::size_t width);

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t stride() const { return BufferColumn::stride_for(width_ * sizeof(Index)); }
  std::span<Index> operator[](std::size_t list) { return {reinterpret_cast<Index*>(&bytes_[list * stride()]), width_}; }
  SecretBytes release() && { return std::move(bytes_); }

 private:
  std::size_t count_;
  std::size_t width_;
  SecretBytes bytes_;
};

/// The integers modulo root^2. The root is secret, odd and big-endian, and has at most 4,096 bits.
std::shared_ptr<const Ring> square_ring(const Engine& engine, ByteView root);

/// The numbers are secret.
Vector from_numbers(const std::shared_ptr<const Ring>& ring, const Numbers& numbers);
Results to_numbers(const Vector& x);

/// How many results two operands of these sizes give. Throws unless they are equal, or one is 1.
std::size_t broadcast_size(std::size_t left, std::size_t right);

Vector elementwise(Arithmetic arithmetic, const Vector& left, const Vector& right);
/// Indices from x.size on name the items of `more`. Without squarings, a list has at most kMostFactors.
Vector list_product(const Vector& x, Lists lists, unsigned squarings = 0, const Vector* more = nullptr);
/// `digits`, which are secret, are `factors` for each item, BufferColumn::stride_for(factors) apart. `first_rows` has
/// one list for each item, or one for all. The table's statuses are not read. For `split`, see
/// ResidueShape::split_table.
Vector table_product(const Vector& table, unsigned window, std::size_t factors, SecretBytes digits, Lists first_rows,
                     bool split = false);
/// `exponents` are Power's, at the stride that their width gives. They are secret, or else there is one.
Vector power(const Vector& x, SecretBytes exponents, std::size_t bits, bool is_public = false);

/// Item i is that of x at index_of(i), or 1 for kNoIndex.
template <class IndexOf>
Vector gather(const Vector& x, std::size_t count, const IndexOf& index_of, const Vector* more = nullptr) {
  Lists lists(count, 1);
  for (std::size_t i = 0; i < count; ++i) lists[i][0] = index_of(i);
  return list_product(x, std::move(lists), 0, more);
}

/// One or more vectors, end to end.
Vector join(std::span<const Vector> parts);

}  // namespace gpucrypt::residues
