#include "primitives/residues/scalar.hpp"

#include <gmp.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "bignum/scalar_montgomery.hpp"

namespace gpucrypt::residues {
namespace {

static_assert(std::endian::native == std::endian::little, "a record is read as limbs");

// Records are aligned to 16 bytes.
LimbView limbs_at(const ResidueShape& shape, const std::uint8_t* record) {
  return {reinterpret_cast<const Limb*>(record), shape.modulus->limbs().size()};
}
std::span<Limb> result_of(const ResidueShape& shape, const ResidueItem& item) {
  return {reinterpret_cast<Limb*>(item.result), shape.modulus->limbs().size()};
}

void add_or_subtract(const ResidueShape& shape, const ResidueItem& item) {
  const Limb* m = shape.modulus->limbs().data();
  const Limb* left = limbs_at(shape, item.first).data();
  const Limb* right = limbs_at(shape, item.second).data();
  const std::span<Limb> x = result_of(shape, item);
  const bool adds = shape.arithmetic == Arithmetic::sum;
  const Limb carry = adds ? mpn_cnd_add_n(1, x.data(), left, right, std::ssize(x)) : 0;
  const Limb borrow = mpn_cnd_sub_n(1, x.data(), adds ? x.data() : left, adds ? m : right, std::ssize(x));
  mpn_cnd_add_n(borrow ^ carry, x.data(), x.data(), m, std::ssize(x));
}

}  // namespace

// Here and below, a product is under 2m because its last factor is below m.
void scalar_elementwise(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items) {
  ScalarMontgomery arithmetic(*shape.modulus, routines);
  for (const ResidueItem& item : items) {
    if (shape.arithmetic != Arithmetic::product) {
      add_or_subtract(shape, item);
      continue;
    }
    arithmetic.multiply(result_of(shape, item), limbs_at(shape, item.first), limbs_at(shape, item.second));
    arithmetic.subtract_modulus_if_it_fits(result_of(shape, item));
  }
}

void scalar_list_product(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items) {
  ScalarMontgomery arithmetic(*shape.modulus, routines);
  for (const ResidueItem& item : items) {
    const std::span<Limb> x = result_of(shape, item);
    std::memcpy(item.result, ListProduct::factor(shape, item, 0), shape.bytes());
    for (std::size_t i = 1; i < shape.factors; ++i) {
      if (shape.squarings == 0 && ListProduct::index(item, i) == kNoIndex) continue;
      for (unsigned done = 0; done < shape.squarings; ++done) arithmetic.square(x, x);
      arithmetic.multiply(x, x, limbs_at(shape, ListProduct::factor(shape, item, i)));
    }
    arithmetic.subtract_modulus_if_it_fits(x);
  }
}

void scalar_table_product(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items) {
  ScalarMontgomery arithmetic(*shape.modulus, routines);
  Limbs factor(arithmetic.size());
  for (const ResidueItem& item : items) {
    const std::span<Limb> x = result_of(shape, item);
    for (std::size_t i = 0; i < shape.factors; ++i) {
      routines.select(i == 0 ? x.data() : factor.data(), limbs_at(shape, TableProduct::row(shape, item, i)).data(),
                      x.size(), std::size_t{1} << shape.window, item.second[i]);
      if (i > 0) arithmetic.multiply(x, x, factor);
    }
    arithmetic.subtract_modulus_if_it_fits(x);
  }
}

void power_by(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items,
              const std::function<void(std::span<const PowerItem>)>& fixed_window) {
  ScalarMontgomery arithmetic(*shape.modulus, routines);
  const std::size_t exponent_bytes = ceil_div(shape.exponent_bits, 8);
  SecretBytes numbers(items.size() * (2 * shape.bytes() + exponent_bytes));
  std::vector<PowerItem> powers;
  powers.reserve(items.size());
  std::uint8_t* next = numbers.data();
  for (const ResidueItem& item : items) {
    const std::span<Limb> x = result_of(shape, item);
    std::memcpy(item.result, item.first, shape.bytes());
    arithmetic.leave(x);
    store_limbs({next, shape.bytes()}, x);
    std::uint8_t* exponent = next + shape.bytes();
    std::uint8_t* power = std::reverse_copy(item.second, item.second + exponent_bytes, exponent);
    powers.push_back({{next, shape.bytes()}, {exponent, exponent_bytes}, shape.modulus, power});
    next = power + shape.bytes();
  }
  fixed_window(powers);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::span<Limb> x = result_of(shape, items[i]);
    load_limbs(x, powers[i].output());
    arithmetic.enter(x);
    arithmetic.subtract_modulus_if_it_fits(x);
  }
}

}  // namespace gpucrypt::residues
