// Encrypted arrays of signed integers and fractions, which broadcast and reduce as NumPy's do.
//
// A value x is held as the integer x 2^scale, rounded to nearest. Each array has a public scale, and a public bound on
// |x|. An operation whose bound would not fit the key throws ErrorCode::overflow, and so no result wraps around.
//
// Secrets: as in paillier.hpp. Shapes, indices, bins, scales and bounds are public.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "gpucrypt/paillier.hpp"

namespace gpucrypt::paillier {

/// The length of each axis. The last index runs fastest, and a single number has no axes.
using Shape = std::vector<std::size_t>;

namespace detail {
struct PlainState;
struct DecryptedState;
struct ArrayState;
struct PackedState;

template <class T>
concept Number = std::is_arithmetic_v<T> && sizeof(T) <= sizeof(double);
template <Number T>
using Widest = std::conditional_t<std::floating_point<T>, double,
                                  std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>;
}  // namespace detail

/// Its own copy of an array of plain numbers, which it wipes. They are all integers, or all floating-point.
class GPUCRYPT_API Plain {
 public:
  template <detail::Number T>
  Plain(T number) : Plain(std::span(&number, 1), Shape()) {}
  template <detail::Number T>
  Plain(std::initializer_list<T> numbers) : Plain(numbers, Shape{numbers.size()}) {}
  /// Bytes need a shape, since elsewhere they are one big-endian number.
  template <std::ranges::sized_range R>
    requires detail::Number<std::ranges::range_value_t<R>> && (!ByteString<R>)
  Plain(const R& numbers) : Plain(numbers, Shape{std::ranges::size(numbers)}) {}
  /// Throws unless the shape has as many items.
  template <std::ranges::sized_range R>
    requires detail::Number<std::ranges::range_value_t<R>>
  Plain(const R& numbers, const Shape& shape) {
    using Wide = detail::Widest<std::ranges::range_value_t<R>>;
    std::vector<Wide, WipingAllocator<Wide>> wide(std::ranges::size(numbers));
    std::ranges::copy(numbers, wide.begin());
    assign(wide, shape);
  }
  /// Integers of any length, big-endian and in two's complement.
  static Plain from_signed_bytes(const Numbers& integers, const Shape& shape);
  Plain(const Plain&) = default;
  Plain& operator=(const Plain&) = default;
  ~Plain() = default;

  [[nodiscard]] const Shape& shape() const noexcept;

 private:
  friend struct detail::Access;
  explicit Plain(std::shared_ptr<const detail::PlainState> state) : state_(std::move(state)) {}
  void assign(std::span<const double> numbers, const Shape& shape);
  void assign(std::span<const std::int64_t> numbers, const Shape& shape);
  void assign(std::span<const std::uint64_t> numbers, const Shape& shape);
  std::shared_ptr<const detail::PlainState> state_;
};

inline constexpr unsigned kMaxScale = 16384;

/// How plain numbers become integers. Both parts are public. A value past the bound throws ErrorCode::overflow, and a
/// NaN throws ErrorCode::invalid_argument.
struct Encoding {
  /// Bits after the binary point. Unless the call says otherwise, it is 0 for integers and 128 for floating-point.
  std::optional<unsigned> scale{};
  /// A single positive number. Unless the call says otherwise, it is 2^64.
  std::optional<Plain> bound{};
};

/// What decrypt() gives. It is wiped with its last copy.
class GPUCRYPT_API Decrypted {
 public:
  Decrypted(const Decrypted&) = default;
  Decrypted& operator=(const Decrypted&) = default;
  ~Decrypted() = default;

  [[nodiscard]] const Shape& shape() const noexcept;
  [[nodiscard]] unsigned scale() const noexcept;
  /// The nearest of each. Throws ErrorCode::overflow if one is too large for a double.
  [[nodiscard]] std::vector<double> doubles() const;
  /// Throws unless the scale is 0, and ErrorCode::overflow if one does not fit.
  [[nodiscard]] std::vector<std::int64_t> integers() const;
  /// Each value times 2^scale, exactly: big-endian, in two's complement, and all equally long.
  [[nodiscard]] Results signed_bytes() const;

 private:
  friend struct detail::Access;
  explicit Decrypted(std::shared_ptr<const detail::DecryptedState> state) : state_(std::move(state)) {}
  std::shared_ptr<const detail::DecryptedState> state_;
};

/// Its values never change, so copies are cheap and threads may share it. Operands must have the same key.
class GPUCRYPT_API EncryptedArray {
 public:
  /// Another program's ciphertexts, in which a negative x is n + x. Number i holds its value times 2^scales[i], or
  /// without `scales` times 2^encoding.scale. The default scale is 0 if none of them is above that, and otherwise 128
  /// or the largest. Throws, naming the item, for a ciphertext that is not below n^2 or shares a factor with n.
  static EncryptedArray from_ciphertexts(const Engine& engine, const PublicKey& key, const Numbers& ciphertexts,
                                         const Shape& shape, const Encoding& encoding = {},
                                         std::span<const int> scales = {});
  /// What serialize() gave, with the same checks.
  static EncryptedArray parse(const Engine& engine, ByteArgument bytes);
  EncryptedArray(const EncryptedArray&) = default;
  EncryptedArray& operator=(const EncryptedArray&) = default;
  ~EncryptedArray() = default;

  /// These three re-randomise an array that was computed or rearranged, and keep the outcome for the next time.
  [[nodiscard]] Bytes serialize(const ExportOptions& options = {}) const;
  /// Throws unless there are exactly serialized_size() bytes.
  void serialize_into(std::span<std::uint8_t> bytes, const ExportOptions& options = {}) const;
  [[nodiscard]] Results ciphertexts(const ExportOptions& options = {}) const;
  [[nodiscard]] std::size_t serialized_size() const;
  /// The same values in ciphertexts that nobody can link to these.
  [[nodiscard]] EncryptedArray rerandomized() const;
  /// The same ciphertexts, for another engine to compute with.
  [[nodiscard]] EncryptedArray on(const Engine& engine) const;
  /// The same ciphertexts with a bound that is no smaller, and so need not show how many terms went into them.
  [[nodiscard]] EncryptedArray with_bound(const Plain& bound) const;

  [[nodiscard]] PublicKey key() const;
  [[nodiscard]] const Shape& shape() const noexcept;
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] unsigned scale() const noexcept;
  /// The bound times 2^scale, which is a whole number.
  [[nodiscard]] Bytes scaled_bound() const;

  /// The scale is the larger one, and the bounds add up.
  [[nodiscard]] EncryptedArray operator+(const EncryptedArray& other) const;
  [[nodiscard]] EncryptedArray operator-(const EncryptedArray& other) const;
  [[nodiscard]] EncryptedArray operator-() const;
  /// The default bound is 2^64, or if a number is larger, the next multiple of 8 bits.
  [[nodiscard]] EncryptedArray add(const Plain& terms, const Encoding& encoding = {}) const;
  [[nodiscard]] EncryptedArray subtract(const Plain& terms, const Encoding& encoding = {}) const;
  /// The scales add up, and the bounds multiply. What `encoding` leaves open is taken from the factors, and **shows the
  /// sizes of the largest and the smallest** to within 8 bits: see docs/paillier.md.
  [[nodiscard]] EncryptedArray multiply(const Plain& factors, const Encoding& encoding = {}) const;
  /// Multiplies by the reciprocals, whose encoding this is. Throws ErrorCode::division_by_zero for a 0.
  [[nodiscard]] EncryptedArray divide(const Plain& divisors, const Encoding& encoding = {}) const;

  /// Without an axis, these take all items in their order.
  [[nodiscard]] EncryptedArray sum(std::optional<std::size_t> axis = {}) const;
  [[nodiscard]] EncryptedArray mean(std::optional<std::size_t> axis = {}) const;
  [[nodiscard]] EncryptedArray cumsum(std::optional<std::size_t> axis = {}) const;
  /// `count` sums along the first axis: position i goes into number bins[i]. The bound shows nothing of the bins.
  [[nodiscard]] EncryptedArray bincount(const std::vector<std::size_t>& bins, std::size_t count) const;

  [[nodiscard]] EncryptedArray reshape(const Shape& shape) const;
  [[nodiscard]] EncryptedArray broadcast_to(const Shape& shape) const;
  /// Axis i of the result is axes[i]. Without any, they are reversed.
  [[nodiscard]] EncryptedArray transpose(const std::vector<std::size_t>& axes = {}) const;
  /// These positions along one axis, in this order.
  [[nodiscard]] EncryptedArray take(const std::vector<std::size_t>& positions, std::size_t axis = 0) const;
  /// Positions [first, end) along one axis.
  [[nodiscard]] EncryptedArray slice(std::size_t first, std::size_t end, std::size_t axis = 0) const;

 private:
  friend struct detail::Access;
  explicit EncryptedArray(std::shared_ptr<const detail::ArrayState> state) : state_(std::move(state)) {}
  std::shared_ptr<const detail::ArrayState> state_;
};

[[nodiscard]] inline EncryptedArray operator+(const EncryptedArray& x, const Plain& y) { return x.add(y); }
[[nodiscard]] inline EncryptedArray operator+(const Plain& x, const EncryptedArray& y) { return y.add(x); }
[[nodiscard]] inline EncryptedArray operator-(const EncryptedArray& x, const Plain& y) { return x.subtract(y); }
[[nodiscard]] inline EncryptedArray operator-(const Plain& x, const EncryptedArray& y) { return (-y).add(x); }
inline EncryptedArray& operator+=(EncryptedArray& x, const EncryptedArray& y) { return x = x + y; }
inline EncryptedArray& operator-=(EncryptedArray& x, const EncryptedArray& y) { return x = x - y; }
[[nodiscard]] inline EncryptedArray operator*(const EncryptedArray& x, const Plain& y) { return x.multiply(y); }
[[nodiscard]] inline EncryptedArray operator*(const Plain& x, const EncryptedArray& y) { return y.multiply(x); }
[[nodiscard]] inline EncryptedArray operator/(const EncryptedArray& x, const Plain& y) { return x.divide(y); }

/// Matrix products. The right side has one or two axes, and the left at least one. `encoding` is as for multiply().
[[nodiscard]] GPUCRYPT_API EncryptedArray matmul(const EncryptedArray& left, const Plain& right,
                                                 const Encoding& encoding = {});
[[nodiscard]] GPUCRYPT_API EncryptedArray matmul(const Plain& left, const EncryptedArray& right,
                                                 const Encoding& encoding = {});
/// One or more arrays whose other axes agree. The scale and the bound are the largest.
[[nodiscard]] GPUCRYPT_API EncryptedArray concatenate(const std::vector<EncryptedArray>& arrays, std::size_t axis = 0);

/// An array whose last axis lies side by side in a few ciphertexts. Operands must have the same key, shape and packing.
/// An operation throws ErrorCode::overflow if its bound would pass the room that the packing has left.
class GPUCRYPT_API PackedArray {
 public:
  static PackedArray parse(const Engine& engine, ByteArgument bytes);
  PackedArray(const PackedArray&) = default;
  PackedArray& operator=(const PackedArray&) = default;
  ~PackedArray() = default;

  /// All of these are as for EncryptedArray, but never work along the last axis.
  [[nodiscard]] Bytes serialize(const ExportOptions& options = {}) const;
  void serialize_into(std::span<std::uint8_t> bytes, const ExportOptions& options = {}) const;
  [[nodiscard]] std::size_t serialized_size() const;
  [[nodiscard]] PackedArray rerandomized() const;
  [[nodiscard]] PackedArray on(const Engine& engine) const;
  [[nodiscard]] PublicKey key() const;
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] unsigned scale() const noexcept;
  [[nodiscard]] Bytes scaled_bound() const;
  [[nodiscard]] PackedArray operator+(const PackedArray& other) const;
  [[nodiscard]] PackedArray operator-(const PackedArray& other) const;
  [[nodiscard]] PackedArray operator-() const;
  [[nodiscard]] PackedArray sum(std::size_t axis) const;
  [[nodiscard]] PackedArray cumsum(std::size_t axis) const;
  [[nodiscard]] PackedArray bincount(const std::vector<std::size_t>& bins, std::size_t count) const;
  [[nodiscard]] PackedArray take(const std::vector<std::size_t>& positions, std::size_t axis = 0) const;

  [[nodiscard]] std::size_t values_per_ciphertext() const noexcept;

 private:
  friend struct detail::Access;
  explicit PackedArray(std::shared_ptr<const detail::PackedState> state) : state_(std::move(state)) {}
  std::shared_ptr<const detail::PackedState> state_;
};

struct EncryptOptions {
  /// As in Encoding.
  std::optional<unsigned> scale{};
  std::optional<Plain> bound{};
  /// Whether to use it if the key allows it.
  bool short_randomness = true;
};

[[nodiscard]] GPUCRYPT_API EncryptedArray encrypt(const Engine& engine, const EncryptionKey& key, const Plain& values,
                                                  const EncryptOptions& options = {});
/// With room for the sum of `additions` + 1 values. A smaller bound and scale put more values in a ciphertext.
[[nodiscard]] GPUCRYPT_API PackedArray encrypt_packed(const Engine& engine, const EncryptionKey& key,
                                                      const Plain& values, std::size_t additions,
                                                      const EncryptOptions& options = {});

/// Throws ErrorCode::overflow, naming the item and not its value, if one lies outside the array's bound.
[[nodiscard]] GPUCRYPT_API Decrypted decrypt(const Engine& engine, const PrivateKey& key, const EncryptedArray& array);
[[nodiscard]] GPUCRYPT_API Decrypted decrypt(const Engine& engine, const PrivateKey& key, const PackedArray& array);

}  // namespace gpucrypt::paillier
