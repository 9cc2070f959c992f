// Shapes, and how the items of one array lie in another. All of it is public.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "gpucrypt/paillier_array.hpp"

namespace gpucrypt::paillier {

/// Throws if it is absurdly large.
std::size_t volume(std::span<const std::size_t> shape);
/// Such as "(2, 3)".
std::string describe(const Shape& shape);
/// Such as "item 4", or with several axes "item (1, 1)".
std::string name_item(const Shape& shape, std::size_t index);
/// Throws unless the shape has this many items.
void require_volume(const Shape& shape, std::size_t items);

/// By NumPy's rule. Throws if there is none.
Shape broadcast(const Shape& a, const Shape& b);

/// An array as three axes: those before one axis, that one, and those after it.
struct AxisSplit {
  /// Throws if there is no such axis.
  AxisSplit(const Shape& shape, std::size_t axis);

  [[nodiscard]] std::size_t index(std::size_t before, std::size_t position, std::size_t after) const {
    return (before * length + position) * inner + after;
  }

  std::size_t outer;
  std::size_t length;
  std::size_t inner;
};

/// Maps the items of an array of `shape` to those of another, which moves by `strides` along each axis.
struct StridedView {
  /// Throws unless `from` can be broadcast to `to`.
  static StridedView broadcasting(const Shape& from, const Shape& to);
  /// Throws unless `axes` names each axis once.
  static StridedView transposing(const Shape& from, const std::vector<std::size_t>& axes);

  std::size_t operator()(std::size_t index) const;

  Shape shape;
  std::vector<std::size_t> strides;
};

}  // namespace gpucrypt::paillier
