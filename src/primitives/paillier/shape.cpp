#include "primitives/paillier/shape.hpp"

#include <algorithm>
#include <ranges>

namespace gpucrypt::paillier {
namespace {

std::vector<std::size_t> strides_of(const Shape& shape) {
  std::vector<std::size_t> strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

}  // namespace

// Empty axes count as 1 against the limit, so that no part of a shape can overflow, nor a count of bytes.
std::size_t volume(std::span<const std::size_t> shape) {
  constexpr std::size_t kMostItems = std::size_t{1} << 48;
  std::size_t items = 1;
  for (const std::size_t length : shape) {
    if (length > kMostItems / items) throw Error(ErrorCode::invalid_argument, "the shape is too large");
    items *= std::max<std::size_t>(length, 1);
  }
  return std::ranges::count(shape, 0) != 0 ? 0 : items;
}

std::string describe(const Shape& shape) {
  std::string text;
  for (const std::size_t length : shape) text += (text.empty() ? "" : ", ") + std::to_string(length);
  return '(' + text + (shape.size() == 1 ? ",)" : ")");
}

std::string name_item(const Shape& shape, std::size_t index) {
  if (shape.size() < 2) return "item " + std::to_string(index);
  Shape position = strides_of(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) position[axis] = index / position[axis] % shape[axis];
  return "item " + describe(position);
}

void require_volume(const Shape& shape, std::size_t items) {
  if (volume(shape) == items) return;
  throw Error(ErrorCode::invalid_argument, std::to_string(items) + " items cannot have the shape " + describe(shape));
}

Shape broadcast(const Shape& a, const Shape& b) {
  Shape result = a.size() > b.size() ? a : b;
  for (std::size_t i = 1; i <= std::min(a.size(), b.size()); ++i) {
    const std::size_t left = a[a.size() - i];
    const std::size_t right = b[b.size() - i];
    if (left != right && left != 1 && right != 1) {
      throw Error(ErrorCode::invalid_argument,
                  "the shapes " + describe(a) + " and " + describe(b) + " cannot be broadcast together");
    }
    result[result.size() - i] = left == 1 ? right : left;
  }
  return result;
}

AxisSplit::AxisSplit(const Shape& shape, std::size_t axis) {
  if (axis >= shape.size()) {
    throw Error(ErrorCode::invalid_argument, "the shape " + describe(shape) + " has no axis " + std::to_string(axis));
  }
  outer = volume(std::span(shape).first(axis));
  length = shape[axis];
  inner = volume(std::span(shape).subspan(axis + 1));
}

StridedView StridedView::broadcasting(const Shape& from, const Shape& to) {
  if (broadcast(from, to) != to) {
    throw Error(ErrorCode::invalid_argument, "the shape " + describe(from) + " cannot be broadcast to " + describe(to));
  }
  std::vector<std::size_t> strides = strides_of(from);
  for (std::size_t axis = 0; axis < from.size(); ++axis) strides[axis] *= from[axis] == 1 ? 0 : 1;
  strides.insert(strides.begin(), to.size() - from.size(), 0);
  return {to, strides};
}

StridedView StridedView::transposing(const Shape& from, const std::vector<std::size_t>& axes) {
  if (!std::ranges::is_permutation(axes, std::views::iota(std::size_t{0}, from.size()))) {
    throw Error(ErrorCode::invalid_argument,
                describe(axes) + " is no order of the axes of the shape " + describe(from));
  }
  const std::vector<std::size_t> strides = strides_of(from);
  StridedView view;
  for (const std::size_t axis : axes) {
    view.shape.push_back(from[axis]);
    view.strides.push_back(strides[axis]);
  }
  return view;
}

std::size_t StridedView::operator()(std::size_t index) const {
  std::size_t source = 0;
  for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) source += index % shape[axis] * strides[axis];
  return source;
}

}  // namespace gpucrypt::paillier
