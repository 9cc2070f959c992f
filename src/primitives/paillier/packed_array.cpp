// A packed array computes through the array of its ciphertexts, and keeps each slot's bound within the slot's room.
#include <string>

#include "primitives/paillier/array_state.hpp"
#include "primitives/paillier/shape.hpp"

namespace gpucrypt::paillier {
namespace {

PackedArray repacked(const PackedState& like, const EncryptedArray& array) {
  if (Access::state(array).format.bound > like.slots.room()) {
    throw Error(ErrorCode::overflow,
                "the result could overflow: it takes more additions than the array was packed with room for");
  }
  return Access::make<PackedArray>(PackedState{array, like.slots});
}

std::size_t unpacked_axis(const PackedState& packed, std::size_t axis) {
  if (axis + 1 != packed.array.shape().size()) return axis;
  throw Error(ErrorCode::invalid_argument,
              "axis " + std::to_string(axis) + " is the packed one, whose values cannot be parted before decryption");
}

}  // namespace

PublicKey PackedArray::key() const { return state_->array.key(); }
unsigned PackedArray::scale() const noexcept { return state_->array.scale(); }
Bytes PackedArray::scaled_bound() const { return state_->array.scaled_bound(); }
std::size_t PackedArray::values_per_ciphertext() const noexcept { return state_->slots.count(); }

Shape PackedArray::shape() const {
  Shape shape = state_->array.shape();
  shape.back() = state_->slots.row_length();
  return shape;
}

PackedArray PackedArray::rerandomized() const { return repacked(*state_, state_->array.rerandomized()); }
PackedArray PackedArray::on(const Engine& engine) const { return repacked(*state_, state_->array.on(engine)); }

PackedArray PackedArray::operator+(const PackedArray& other) const {
  require_same_key(key(), other.key());
  if (shape() != other.shape()) {
    throw Error(ErrorCode::invalid_argument,
                "packed arrays must have one shape, not " + describe(shape()) + " and " + describe(other.shape()));
  }
  if (scale() != other.scale() || state_->slots.room() != other.state_->slots.room())
    throw Error(ErrorCode::invalid_argument, "the arrays were packed with different scales, bounds or additions");
  return repacked(*state_, state_->array + other.state_->array);
}

PackedArray PackedArray::operator-(const PackedArray& other) const { return *this + -other; }
PackedArray PackedArray::operator-() const { return repacked(*state_, -state_->array); }

PackedArray PackedArray::sum(std::size_t axis) const {
  return repacked(*state_, state_->array.sum(unpacked_axis(*state_, axis)));
}

PackedArray PackedArray::cumsum(std::size_t axis) const {
  return repacked(*state_, state_->array.cumsum(unpacked_axis(*state_, axis)));
}

PackedArray PackedArray::bincount(const std::vector<std::size_t>& bins, std::size_t count) const {
  unpacked_axis(*state_, 0);
  return repacked(*state_, state_->array.bincount(bins, count));
}

PackedArray PackedArray::take(const std::vector<std::size_t>& positions, std::size_t axis) const {
  return repacked(*state_, state_->array.take(positions, unpacked_axis(*state_, axis)));
}

}  // namespace gpucrypt::paillier
