// Sums of an array's own items. Axes and bins are public.
#include <algorithm>
#include <string>

#include "primitives/paillier/array_state.hpp"
#include "primitives/paillier/shape.hpp"
#include "primitives/residues/products.hpp"

namespace gpucrypt::paillier {
namespace {

using residues::Lists;

Format format_of_terms_added(const ArrayState& array, std::size_t terms) {
  return checked(array.key, {array.format.scale, array.format.bound * std::max<std::size_t>(terms, 1)});
}

// Position i of the axis goes into bin_of(i), one of `count`.
template <class BinOf>
EncryptedArray sums_by_bins(const ArrayState& array, std::size_t axis, std::size_t count, const BinOf& bin_of) {
  const AxisSplit from(array.shape, axis);
  const Format format = format_of_terms_added(array, from.length);
  Shape shape = array.shape;
  shape[axis] = count;
  const AxisSplit to(shape, axis);
  const residues::Bins bins = residues::sort_into_bins(volume(shape), [&](const auto& put) {
    for (std::size_t i = 0; i < array.size; ++i) {
      const std::size_t line = i / from.inner;
      put(to.index(line / from.length, bin_of(line % from.length), i % from.inner), i);
    }
  });
  return make_array(array.key, shape, format, residues::products_of_bins(array.vector(), bins));
}

// Brent and Kung's scan, in which every step is a batch: the running products of the pairs give those at the odd
// positions, and with one more factor those at the even ones.
Vector running_products(const Vector& x, const AxisSplit& split) {
  if (split.length < 2 || x.size == 0) return x;
  AxisSplit halved = split;
  halved.length /= 2;
  const auto for_each_item = [](const AxisSplit& of, const auto& visit) {
    for (std::size_t line = 0; line < of.outer * of.length; ++line) {
      for (std::size_t after = 0; after < of.inner; ++after) visit(line / of.length, line % of.length, after);
    }
  };

  Lists pairs(halved.outer * halved.length * halved.inner, 2);
  for_each_item(halved, [&](std::size_t before, std::size_t position, std::size_t after) {
    for (const std::size_t k : {0, 1})
      pairs[halved.index(before, position, after)][k] = split.index(before, 2 * position + k, after);
  });
  const Vector of_pairs = running_products(residues::list_product(x, std::move(pairs)), halved);

  Lists lists(x.size, 2);
  for_each_item(split, [&](std::size_t before, std::size_t position, std::size_t after) {
    const std::size_t i = split.index(before, position, after);
    if (position > 0) lists[i][0] = x.size + halved.index(before, (position - 1) / 2, after);
    if (position % 2 == 0) lists[i][1] = i;
  });
  return residues::list_product(x, std::move(lists), 0, &of_pairs);
}

}  // namespace

EncryptedArray EncryptedArray::sum(std::optional<std::size_t> axis) const {
  if (!axis) return reshape({size()}).sum(0);
  const EncryptedArray sums = sums_by_bins(*state_, *axis, 1, [](std::size_t /*position*/) { return std::size_t{0}; });
  Shape reduced = shape();
  reduced.erase(reduced.begin() + static_cast<std::ptrdiff_t>(*axis));
  return sums.reshape(reduced);
}

EncryptedArray EncryptedArray::mean(std::optional<std::size_t> axis) const {
  const std::size_t terms = axis ? AxisSplit(shape(), *axis).length : size();
  if (terms == 0) throw Error(ErrorCode::invalid_argument, "there is no mean of no items");
  return sum(axis).divide(terms);
}

EncryptedArray EncryptedArray::cumsum(std::optional<std::size_t> axis) const {
  if (!axis) return reshape({size()}).cumsum(0);
  const AxisSplit split(shape(), *axis);
  const Format format = format_of_terms_added(*state_, split.length);
  return make_array(key(), shape(), format, running_products(state_->vector(), split));
}

EncryptedArray EncryptedArray::bincount(const std::vector<std::size_t>& bins, std::size_t count) const {
  if (const std::size_t length = AxisSplit(shape(), 0).length; bins.size() != length) {
    throw Error(ErrorCode::invalid_argument, "the first axis has " + std::to_string(length) + " positions, but " +
                                                 std::to_string(bins.size()) + " bins are given");
  }
  for (std::size_t i = 0; i < bins.size(); ++i) {
    if (bins[i] < count) continue;
    throw Error(ErrorCode::invalid_argument, "item " + std::to_string(i) + ": there is no bin " +
                                                 std::to_string(bins[i]) + " among " + std::to_string(count));
  }
  return sums_by_bins(*state_, 0, count, [&](std::size_t position) { return bins[position]; });
}

}  // namespace gpucrypt::paillier
