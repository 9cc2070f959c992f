// Sums and products of arrays, item by item, and matrix products. Plain operands are secret.
#include <algorithm>
#include <string>

#include "gpucrypt/gmp.hpp"
#include "primitives/paillier/array_state.hpp"
#include "primitives/paillier/blocks.hpp"
#include "primitives/paillier/shape.hpp"
#include "primitives/residues/products.hpp"

namespace gpucrypt::paillier {
namespace {

using residues::Arithmetic;

// Some items of an operand that is broadcast to a result's shape. A single item stays single.
Vector broadcast_part(const Vector& x, const Shape& from, const Shape& to, std::size_t first, std::size_t count) {
  if (x.size == 1) return x;
  if (x.size == volume(to)) return part_of(x, first, count);
  const StridedView view = StridedView::broadcasting(from, to);
  return pick(x, count, [&](std::size_t i) { return view(first + i); });
}

// The ciphertexts of the sums. Operands that need no copy need no blocks.
Vector sums(const Vector& x, const Shape& x_shape, const Vector& y, const Shape& y_shape, const Shape& shape) {
  const std::size_t size = volume(shape);
  const auto is_ready = [&](const Vector& operand) { return operand.size == size || operand.size == 1; };
  if (is_ready(x) && is_ready(y)) return elementwise(Arithmetic::product, x, y);
  return in_blocks(x.ring, size, [&](std::size_t first, std::size_t count) {
    return elementwise(Arithmetic::product, broadcast_part(x, x_shape, shape, first, count),
                       broadcast_part(y, y_shape, shape, first, count));
  });
}

Format format_of_sum(const PublicKey& key, const Format& a, const Format& b) {
  const unsigned scale = std::max(a.scale, b.scale);
  return checked(key, {scale, a.at_scale(scale).bound + b.at_scale(scale).bound});
}

// Of a sum of `terms` products. With at least 1 for each bound, the factors fit the key too.
Format format_of_product(const PublicKey& key, const Format& a, const Format& b, std::size_t terms = 1) {
  return checked(key, {a.scale + b.scale, a.bound * b.bound * std::max<std::size_t>(terms, 1)});
}

EncryptedArray add_plain(const ArrayState& array, const Plain& terms, const Encoding& encoding, Mask negate) {
  const PlainState& plain = Access::state(terms);
  const Shape shape = broadcast(array.shape, plain.shape);
  // Unless a scale is stated, the terms are rounded no more than the array's own values.
  const unsigned finest = std::max(array.format.scale, plain.is_real ? kDefaultRealScale : 0);
  const Format own = format_of_terms(plain, {encoding.scale.value_or(finest), encoding.bound});
  const Format format = format_of_sum(array.key, array.format, own);

  const LimbTable rounded = encode(plain, own);
  const Format scaled = own.at_scale(format.scale);
  LimbTable values(rounded.size(), scaled.limbs());
  Limbs magnitude(rounded.width());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Mask is_negative = copy_magnitude(magnitude, rounded[i]);
    insert_bits(values[i], magnitude, scaled.scale - own.scale);
    negate_if(is_negative ^ negate, values[i]);
  }
  const Slots slots = Slots::single(Access::state(array.key), scaled.bound);
  const Vector y = in_blocks(array.ring, values.size(), [&](std::size_t first, std::size_t count) {
    return embed(array.ring, array.key, slots, values, first, count);
  });
  return make_array(array.key, shape, format,
                    sums(array.vector_at_scale(format.scale), array.shape, y, plain.shape, shape));
}

// `encode_factors` is called only if the result fits the key, as they could otherwise be very long.
EncryptedArray times(const ArrayState& array, const Shape& factors_shape, const Format& own,
                     const std::function<LimbTable()>& encode_factors) {
  const Shape shape = broadcast(array.shape, factors_shape);
  const Format format = format_of_product(array.key, array.format, own);
  const LimbTable factors = encode_factors();
  const StridedView view = StridedView::broadcasting(factors_shape, shape);
  const std::size_t bits = bit_length(own.bound);
  const std::size_t width = ceil_div(bits, 8);
  const Vector x = array.vector();
  const auto block = [&](std::size_t first, std::size_t count) {
    SecretBytes exponents(count * width);
    SecretBytes signs(count);
    Limbs magnitude(factors.width());
    for (std::size_t i = 0; i < count; ++i) {
      signs[i] = copy_magnitude(magnitude, factors[view(first + i)]) & 1;
      store_limbs({&exponents[i * width], width}, magnitude);
    }
    return residues::signed_powers(broadcast_part(x, array.shape, shape, first, count), Batch::flat(exponents, width),
                                   signs, bits);
  };
  return make_array(array.key, shape, format, in_blocks(x.ring, volume(shape), block));
}

// Result (g, r) is the sum over j of x(g, j) times the factor at index_of(r, j). To make the exponents unsigned, the
// bound is added to each, and taken out again through each row's sum.
template <class IndexOf>
Vector rows_times_rows(const Vector& x, std::size_t groups, std::size_t depth, std::size_t rows,
                       const LimbTable& factors, const mpz_class& bound, const IndexOf& index_of) {
  if (depth == 0 || groups * rows == 0)
    return residues::gather(x, groups * rows, [](std::size_t /*item*/) { return residues::kNoIndex; });
  const std::size_t bits = bit_length(bound) + 1;
  const std::size_t width = ceil_div(bits, 8);
  SecretBytes exponents(rows * depth * width);
  Limbs exponent(factors.width());
  for (std::size_t i = 0; i < rows * depth; ++i) {
    std::ranges::copy(factors[index_of(i / depth, i % depth)], exponent.begin());
    add_to(exponent, limbs_of(bound));
    store_limbs({&exponents[i * width], width}, exponent);
  }
  const Vector shifted = residues::multi_powers_of_groups(x, depth, Batch::flat(exponents, width), bits);
  const Vector totals = residues::products_of_bins(x, residues::sort_into_bins(groups, [&](const auto& put) {
                                                     for (std::size_t i = 0; i < x.size; ++i) put(i / depth, i);
                                                   }));
  const Vector excess = residues::powers_vartime(residues::inverses(totals), to_bytes(bound));
  return sums(shifted, {groups, rows}, excess, {groups, 1}, {groups, rows});
}

// The left side has `rows` rows of `depth`, and the right `depth` rows of `columns`.
struct MatrixShapes {
  MatrixShapes(const Shape& left, const Shape& right) {
    if (left.empty() || right.empty() || right.size() > 2 || left.back() != right.front()) {
      throw Error(ErrorCode::invalid_argument,
                  "the shapes " + describe(left) + " and " + describe(right) + " have no matrix product");
    }
    result.assign(left.begin(), left.end() - 1);
    rows = volume(result);
    depth = left.back();
    columns = right.size() == 2 ? right.back() : 1;
    if (right.size() == 2) result.push_back(columns);
    volume(result);
  }

  std::size_t rows;
  std::size_t depth;
  std::size_t columns;
  Shape result;
};

Vector transposed(const Vector& x, std::size_t rows, std::size_t columns) {
  if (rows == 1 || columns == 1) return x;
  return pick(x, x.size, StridedView::transposing({rows, columns}, {1, 0}));
}

}  // namespace

EncryptedArray EncryptedArray::operator+(const EncryptedArray& other) const {
  const ArrayState& left = *state_;
  const ArrayState& right = *other.state_;
  require_same_key(left.key, right.key);
  const Shape shape = broadcast(left.shape, right.shape);
  const Format format = format_of_sum(left.key, left.format, right.format);
  return make_array(
      left.key, shape, format,
      sums(left.vector_at_scale(format.scale), left.shape, right.vector_at_scale(format.scale), right.shape, shape));
}

// The negation of a long operand is never whole in memory.
EncryptedArray EncryptedArray::operator-(const EncryptedArray& other) const {
  if (shape() != other.shape() || scale() != other.scale()) return *this + -other;
  require_same_key(key(), other.key());
  const Format format = format_of_sum(key(), state_->format, other.state_->format);
  const Vector x = state_->vector();
  const Vector y = other.state_->vector();
  return make_array(key(), shape(), format, in_blocks(x.ring, x.size, [&](std::size_t first, std::size_t count) {
                      return elementwise(Arithmetic::product, part_of(x, first, count),
                                         residues::inverses(part_of(y, first, count)));
                    }));
}

EncryptedArray EncryptedArray::operator-() const {
  const Vector x = state_->vector();
  return make_array(key(), shape(), state_->format,
                    in_blocks(x.ring, x.size, [&](std::size_t first, std::size_t count) {
                      return residues::inverses(part_of(x, first, count));
                    }));
}

EncryptedArray EncryptedArray::add(const Plain& terms, const Encoding& encoding) const {
  return add_plain(*state_, terms, encoding, 0);
}

EncryptedArray EncryptedArray::subtract(const Plain& terms, const Encoding& encoding) const {
  return add_plain(*state_, terms, encoding, ~Mask{0});
}

EncryptedArray EncryptedArray::multiply(const Plain& factors, const Encoding& encoding) const {
  const PlainState& plain = Access::state(factors);
  const Format own = format_of_factors(plain, encoding);
  return times(*state_, plain.shape, own, [&] { return encode(plain, own); });
}

// With 16 bits beyond a double's, a quotient that is a double decrypts to just that.
EncryptedArray EncryptedArray::divide(const Plain& divisors, const Encoding& encoding) const {
  const Reciprocals reciprocals(Access::state(divisors));
  const bool is_stated = encoding.scale || encoding.bound;
  Format own = format_of_factors(reciprocals.nearest, encoding);
  if (!is_stated) own = own.at_scale(own.scale + 16);
  return times(*state_, divisors.shape(), own, [&] {
    LimbTable values = encode(reciprocals.nearest, own);
    if (is_stated) return values;
    const LimbTable rest = encode(reciprocals.rest, own);
    for (std::size_t i = 0; i < values.size(); ++i) add_to(values[i], rest[i]);
    return values;
  });
}

EncryptedArray matmul(const EncryptedArray& left, const Plain& right, const Encoding& encoding) {
  const ArrayState& array = Access::state(left);
  const MatrixShapes shapes(left.shape(), right.shape());
  const Format own = format_of_factors(Access::state(right), encoding);
  const Format format = format_of_product(array.key, array.format, own, shapes.depth);
  const Vector products =
      rows_times_rows(array.vector(), shapes.rows, shapes.depth, shapes.columns, encode(Access::state(right), own),
                      own.bound, [&](std::size_t column, std::size_t j) { return j * shapes.columns + column; });
  return make_array(array.key, shapes.result, format, products);
}

// The transpose of the product of the transposes.
EncryptedArray matmul(const Plain& left, const EncryptedArray& right, const Encoding& encoding) {
  const ArrayState& array = Access::state(right);
  const MatrixShapes shapes(left.shape(), right.shape());
  const Format own = format_of_factors(Access::state(left), encoding);
  const Format format = format_of_product(array.key, array.format, own, shapes.depth);
  const Vector products = rows_times_rows(transposed(array.vector(), shapes.depth, shapes.columns), shapes.columns,
                                          shapes.depth, shapes.rows, encode(Access::state(left), own), own.bound,
                                          [&](std::size_t row, std::size_t j) { return row * shapes.depth + j; });
  return make_array(array.key, shapes.result, format, transposed(products, shapes.columns, shapes.rows));
}

}  // namespace gpucrypt::paillier
