#include "primitives/residues/scalar.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "base/watcher.hpp"

namespace gpucrypt::residues {
namespace {

static_assert(std::endian::native == std::endian::little, "a record is read as limbs");

// Records are aligned to 16 bytes.
LimbView limbs_at(const ResidueShape& shape, const std::uint8_t* record) {
  return {reinterpret_cast<const Limb*>(record), shape.bytes() / sizeof(Limb)};
}
std::span<Limb> result_of(const ResidueShape& shape, const ResidueItem& item) {
  return {reinterpret_cast<Limb*>(item.result), shape.bytes() / sizeof(Limb)};
}

void add_or_subtract(const ResidueShape& shape, const ResidueItem& item) {
  const bool adds = shape.arithmetic == Arithmetic::sum;
  const auto routine =
      shape.two_digits ? (adds ? add_two_digits : subtract_two_digits) : (adds ? add_modulo : subtract_modulo);
  routine(result_of(shape, item), limbs_at(shape, item.first), limbs_at(shape, item.second), shape.modulus->limbs());
}

void multiply_from_split_table(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items) {
  TwoDigitArithmetic arithmetic(*shape.modulus, routines);
  const LimbView m = shape.modulus->limbs();
  Limbs entry(arithmetic.size());
  Limbs rest(arithmetic.size());  // 1 - m times the sum of the t
  const std::span<Limb> sum = std::span(rest).last(m.size());
  for (const ResidueItem& item : items) {
    const std::span<Limb> x = result_of(shape, item);
    poll_watcher();
    std::ranges::copy(limbs_at(shape, item.constants + ConstantsLayout{shape.bytes()}.one()), rest.begin());
    std::ranges::copy(rest, x.begin());
    for (std::size_t i = 0; i < shape.factors; ++i) {
      routines.select(entry.data(), limbs_at(shape, TableProduct::row(shape, item, i)).data(), x.size(),
                      std::size_t{1} << shape.window, item.second[i]);
      arithmetic.multiply(x, x, LimbView(entry).first(m.size()));
      add_modulo(sum, sum, LimbView(entry).last(m.size()), m);
    }
    arithmetic.multiply(x, x, rest);
  }
}

}  // namespace

ScalarRecords::ScalarRecords(const ResidueShape& shape, const LimbRoutines& routines) {
  if (shape.two_digits) {
    two_ = std::make_unique<TwoDigitArithmetic>(*shape.modulus, routines);
  } else {
    one_ = std::make_unique<ScalarMontgomery>(*shape.modulus, routines);
  }
}

void ScalarRecords::enter(std::span<Limb> x) {
  two_ ? two_->enter(x) : one_->enter(x);
  finish(x);
}

void scalar_elementwise(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items) {
  ScalarRecords arithmetic(shape, routines);
  for (const ResidueItem& item : items) {
    if (shape.arithmetic != Arithmetic::product) {
      add_or_subtract(shape, item);
      continue;
    }
    arithmetic.multiply(result_of(shape, item), limbs_at(shape, item.first), limbs_at(shape, item.second));
    arithmetic.finish(result_of(shape, item));
  }
}

void scalar_list_product(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items) {
  ScalarRecords arithmetic(shape, routines);
  for (const ResidueItem& item : items) {
    const std::span<Limb> x = result_of(shape, item);
    std::memcpy(item.result, ListProduct::factor(shape, item, 0), shape.bytes());
    for (std::size_t i = 1; i < shape.factors; ++i) {
      if (shape.squarings == 0 && ListProduct::index(item, i) == kNoIndex) continue;
      for (unsigned done = 0; done < shape.squarings; ++done) arithmetic.square(x, x);
      arithmetic.multiply(x, x, limbs_at(shape, ListProduct::factor(shape, item, i)));
    }
    arithmetic.finish(x);
  }
}

void scalar_table_product(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items) {
  if (shape.split_table) return multiply_from_split_table(routines, shape, items);
  ScalarRecords arithmetic(shape, routines);
  Limbs factor(arithmetic.size());
  for (const ResidueItem& item : items) {
    const std::span<Limb> x = result_of(shape, item);
    for (std::size_t i = 0; i < shape.factors; ++i) {
      routines.select(i == 0 ? x.data() : factor.data(), limbs_at(shape, TableProduct::row(shape, item, i)).data(),
                      x.size(), std::size_t{1} << shape.window, item.second[i]);
      if (i > 0) arithmetic.multiply(x, x, factor);
    }
    arithmetic.finish(x);
  }
}

void power_by(const LimbRoutines& routines, const ResidueShape& shape, std::span<ResidueItem> items, ThreadPool& pool,
              const std::function<void(std::span<PowerItem>)>& fixed_window) {
  const auto for_each_result = [&](const auto& convert) {
    constexpr std::size_t kGrain = 256;
    pool.for_pieces(items.size(), kGrain, [&](std::size_t begin, std::size_t end) {
      ScalarRecords arithmetic(shape, routines);
      for (std::size_t i = begin; i < end; ++i) convert(arithmetic, i, result_of(shape, items[i]));
    });
  };
  const OddModulus* modulus = shape.two_digits ? &square_of(*shape.modulus) : shape.modulus;
  const std::size_t exponent_bytes = ceil_div(shape.exponent_bits, 8);
  const std::size_t stride = 2 * shape.bytes() + exponent_bytes;
  SecretBytes numbers(items.size() * stride);
  std::vector<PowerItem> powers(items.size());
  for_each_result([&](ScalarRecords& arithmetic, std::size_t i, std::span<Limb> x) {
    std::memcpy(x.data(), items[i].first, shape.bytes());
    arithmetic.leave(x);
    std::uint8_t* base = &numbers[i * stride];
    store_limbs({base, shape.bytes()}, x);
    std::uint8_t* exponent = base + shape.bytes();
    std::uint8_t* power = std::reverse_copy(items[i].second, items[i].second + exponent_bytes, exponent);
    powers[i] = {{base, shape.bytes()}, {exponent, exponent_bytes}, modulus, power};
  });
  fixed_window(powers);
  for_each_result([&](ScalarRecords& arithmetic, std::size_t i, std::span<Limb> x) {
    load_limbs(x, powers[i].output());
    arithmetic.enter(x);
  });
}

}  // namespace gpucrypt::residues
