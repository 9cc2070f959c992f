// An encrypted array's properties, and the calls that rearrange its items.
#include <algorithm>
#include <numeric>
#include <string>

#include "gpucrypt/gmp.hpp"
#include "primitives/paillier/array_state.hpp"
#include "primitives/paillier/blocks.hpp"
#include "primitives/paillier/shape.hpp"

namespace gpucrypt::paillier {
namespace {

// Which ciphertexts were picked can be told from them, so the result is not fresh.
EncryptedArray rearranged(const ArrayState& array, const Shape& shape,
                          const std::function<std::size_t(std::size_t)>& index_of) {
  return make_array(array.key, shape, array.format, pick(array.vector(), volume(shape), index_of));
}

template <class PositionOf>
EncryptedArray along_axis(const ArrayState& array, std::size_t axis, std::size_t length,
                          const PositionOf& position_of) {
  const AxisSplit split(array.shape, axis);
  Shape shape = array.shape;
  shape[axis] = length;
  return rearranged(array, shape, [&](std::size_t i) {
    return split.index(i / split.inner / length, position_of(i / split.inner % length), i % split.inner);
  });
}

[[noreturn]] void refuse_positions(const std::string& positions, std::size_t length) {
  throw Error(ErrorCode::invalid_argument, "an axis of length " + std::to_string(length) + " has no " + positions);
}

}  // namespace

// The thirds are as in python-paillier: one for each sign, and one between them that shows an overflow.
Format checked(const PublicKey& key, Format format) {
  if (format.scale > kMaxScale) {
    throw Error(ErrorCode::overflow, "the result would need a scale of " + std::to_string(format.scale) +
                                         " bits, and the largest is " + std::to_string(kMaxScale));
  }
  if (format.bound < Access::state(key).n / 3) return format;
  throw Error(ErrorCode::overflow,
              "the result could overflow: its integers would take " + std::to_string(bit_length(format.bound)) +
                  " bits, which is too many for a key of " + std::to_string(key.bits()) +
                  ". State a smaller `scale` or `bound`, or after many products decrypt and encrypt again.");
}

void require_same_key(const PublicKey& a, const PublicKey& b) {
  if (a != b) throw Error(ErrorCode::unsuitable_key, "the arrays are encrypted under different keys");
}

EncryptedArray make_array(const PublicKey& key, const Shape& shape, const Format& format, const Vector& x,
                          bool is_fresh) {
  // Only a fault can make an operation on checked ciphertexts fail.
  for (std::size_t i = 0; i < x.statuses.size(); ++i) {
    if (x.status(i) != Status::ok) throw Error(ErrorCode::device_failure, name_item(shape, i) + " was miscomputed");
  }
  const auto ciphertexts = std::make_shared<Ciphertexts>(Ciphertexts::Version{x.records, is_fresh});
  return Access::make<EncryptedArray>(ArrayState{key, x.ring, shape, x.size, format, ciphertexts});
}

Vector ArrayState::vector_at_scale(unsigned scale) const {
  Vector x = vector();
  if (scale == format.scale) return x;
  return residues::powers_vartime(x, to_bytes(mpz_class(1) << (scale - format.scale)));
}

PublicKey EncryptedArray::key() const { return state_->key; }
const Shape& EncryptedArray::shape() const noexcept { return state_->shape; }
std::size_t EncryptedArray::size() const noexcept { return state_->size; }
unsigned EncryptedArray::scale() const noexcept { return state_->format.scale; }
Bytes EncryptedArray::scaled_bound() const { return to_bytes(state_->format.bound); }

EncryptedArray EncryptedArray::on(const Engine& engine) const {
  if (&EngineCore::of(engine) == &EngineCore::of(state_->ring->engine)) return *this;
  ArrayState moved = *state_;
  moved.ring = Access::state(state_->key).ring(engine);
  return Access::make<EncryptedArray>(std::move(moved));
}

EncryptedArray EncryptedArray::with_bound(const Plain& bound) const {
  ArrayState loosened = *state_;
  loosened.format = checked(key(), format_of_plaintexts(true, {scale(), bound}));
  if (loosened.format.bound < state_->format.bound)
    throw Error(ErrorCode::invalid_argument, "a bound can be raised, but not lowered");
  return Access::make<EncryptedArray>(std::move(loosened));
}

EncryptedArray EncryptedArray::reshape(const Shape& shape) const {
  require_volume(shape, size());
  ArrayState reshaped = *state_;
  reshaped.shape = shape;
  return Access::make<EncryptedArray>(std::move(reshaped));
}

EncryptedArray EncryptedArray::broadcast_to(const Shape& shape) const {
  const StridedView view = StridedView::broadcasting(state_->shape, shape);
  return volume(shape) == size() ? reshape(shape) : rearranged(*state_, shape, view);
}

EncryptedArray EncryptedArray::transpose(const std::vector<std::size_t>& axes) const {
  std::vector<std::size_t> reversed(shape().size());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  const std::vector<std::size_t>& order = axes.empty() ? reversed : axes;
  const StridedView view = StridedView::transposing(shape(), order);
  return std::ranges::is_sorted(order) ? *this : rearranged(*state_, view.shape, view);
}

EncryptedArray EncryptedArray::take(const std::vector<std::size_t>& positions, std::size_t axis) const {
  const std::size_t length = AxisSplit(shape(), axis).length;
  for (const std::size_t position : positions) {
    if (position >= length) refuse_positions("position " + std::to_string(position), length);
  }
  return along_axis(*state_, axis, positions.size(), [&](std::size_t i) { return positions[i]; });
}

EncryptedArray EncryptedArray::slice(std::size_t first, std::size_t end, std::size_t axis) const {
  const std::size_t length = AxisSplit(shape(), axis).length;
  if (first > end || end > length)
    refuse_positions("slice from " + std::to_string(first) + " to " + std::to_string(end), length);
  return along_axis(*state_, axis, end - first, [&](std::size_t i) { return first + i; });
}

EncryptedArray concatenate(const std::vector<EncryptedArray>& arrays, std::size_t axis) {
  if (arrays.empty()) throw Error(ErrorCode::invalid_argument, "there are no arrays to join");
  const ArrayState& front = Access::state(arrays.front());
  const AxisSplit split(front.shape, axis);
  Shape shape = front.shape;
  shape[axis] = 0;
  Format format{std::ranges::max(arrays, {}, &EncryptedArray::scale).scale(), 0};
  for (const EncryptedArray& array : arrays) {
    require_same_key(front.key, array.key());
    Shape expected = front.shape;
    if (array.shape().size() == expected.size()) expected[axis] = array.shape()[axis];
    if (array.shape() != expected) {
      throw Error(ErrorCode::invalid_argument, "the shapes " + describe(front.shape) + " and " +
                                                   describe(array.shape()) + " cannot be joined along axis " +
                                                   std::to_string(axis));
    }
    shape[axis] += expected[axis];
    format.bound = std::max(format.bound, Access::state(array).format.at_scale(format.scale).bound);
  }
  format = checked(front.key, format);
  const std::size_t size = volume(shape);
  if (size == 0) return make_array(front.key, shape, format, {front.ring});

  std::vector<Vector> parts;
  for (const EncryptedArray& array : arrays) {
    if (array.size() != 0) parts.push_back(Access::state(array).vector_at_scale(format.scale));
  }
  // Each part gives a run of records to each row of the result.
  SecretBytes records;
  records.reserve(size * front.ring->record_bytes());
  for (std::size_t row = 0; row < split.outer; ++row) {
    for (const Vector& part : parts) {
      const std::size_t run = part.records->size() / split.outer;
      append_records(records, part.records->read().subspan(row * run, run));
    }
  }
  return make_array(front.key, shape, format, {front.ring, size, std::make_shared<Buffer>(std::move(records))});
}

}  // namespace gpucrypt::paillier
