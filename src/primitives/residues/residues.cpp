// The public calls, and their checks on arguments.
#include "gpucrypt/residues.hpp"

#include <algorithm>
#include <string>

#include "primitives/residues/powers.hpp"
#include "primitives/residues/products.hpp"

namespace gpucrypt::residues {
namespace {

void require_below(std::size_t number, std::size_t count, const std::string& name) {
  if (number < count) return;
  throw Error(ErrorCode::invalid_argument,
              "there is no " + name + " " + std::to_string(number) + " among " + std::to_string(count));
}

std::size_t volume(std::span<const std::size_t> lengths) {
  std::size_t items = 1;
  for (const std::size_t length : lengths) {
    if (__builtin_mul_overflow(items, length, &items))
      throw Error(ErrorCode::invalid_argument, "the shape is too large");
  }
  return items;
}

}  // namespace

std::size_t Residues::size() const noexcept { return vector_->size; }

Status Residues::status(std::size_t item) const {
  require_below(item, size(), "item");
  return vector_->status(item);
}

Results Residues::values() const { return to_numbers(*vector_); }

Residues Residues::operator*(const Residues& other) const {
  return elementwise(Arithmetic::product, *vector_, *other.vector_).publish();
}

Residues Residues::operator+(const Residues& other) const {
  return elementwise(Arithmetic::sum, *vector_, *other.vector_).publish();
}

Residues Residues::operator-(const Residues& other) const {
  return elementwise(Arithmetic::difference, *vector_, *other.vector_).publish();
}

Residues Residues::inverse() const { return inverses(*vector_).publish(); }

Residues Residues::pow(const Numbers& exponents, std::size_t bits) const {
  return powers(*vector_, exponents, bits).publish();
}

Residues Residues::gather(const std::vector<std::size_t>& indices) const {
  for (const std::size_t index : indices) require_below(index, size(), "item");
  return residues::gather(*vector_, indices.size(), [&](std::size_t i) { return indices[i]; }).publish();
}

Residues Residues::prod() const { return prod_along({size()}, 0); }

Residues Residues::prod_along(const std::vector<std::size_t>& shape, std::size_t axis) const {
  require_below(axis, shape.size(), "axis");
  if (volume(shape) != size()) {
    throw Error(ErrorCode::invalid_argument,
                "the shape has " + std::to_string(volume(shape)) + " items, not " + std::to_string(size()));
  }
  std::vector<std::size_t> reduced = shape;
  reduced[axis] = 1;
  const std::size_t inner = volume(std::span(shape).subspan(axis + 1));
  const Bins bins = sort_into_bins(volume(reduced), [&](const auto& put) {
    for (std::size_t i = 0; i < size(); ++i) put(i / (inner * shape[axis]) * inner + i % inner, i);
  });
  return products_of_bins(*vector_, bins).publish();
}

Residues Residues::prod_by(const std::vector<std::size_t>& bins, std::size_t count) const {
  if (bins.size() != size()) {
    throw Error(ErrorCode::invalid_argument,
                std::to_string(size()) + " items need a bin each, not " + std::to_string(bins.size()) + " in all");
  }
  for (const std::size_t bin : bins) require_below(bin, count, "bin");
  const Bins sorted = sort_into_bins(count, [&](const auto& put) {
    for (std::size_t i = 0; i < size(); ++i) put(bins[i], i);
  });
  return products_of_bins(*vector_, sorted).publish();
}

Residues Residues::multi_pow(const Numbers& exponents, std::size_t bits) const {
  return multi_powers(*vector_, exponents, bits).publish();
}

Residues Residues::multi_pow_vartime(const Numbers& exponents) const {
  return multi_powers_vartime(*vector_, exponents).publish();
}

Residues FixedBase::pow(const Numbers& exponents) const { return table_->powers(exponents).publish(); }

Modulus::Modulus(const Engine& engine, ByteArgument big_endian) : ring_(std::make_shared<Ring>(engine, big_endian)) {}

Residues Modulus::residues(const Numbers& values) const { return from_numbers(ring_, values).publish(); }

FixedBase Modulus::fixed_base(ByteArgument base, std::size_t bits) const {
  const ByteView number = base;
  const Vector one_base = from_numbers(ring_, number);
  if (const Status status = one_base.status(0); status != Status::ok)
    throw Error(ErrorCode::item_failed, "the base is an item that had failed: " + std::string(describe(status)));
  return FixedBase(std::make_shared<detail::BaseTable>(one_base, bits));
}

}  // namespace gpucrypt::residues
