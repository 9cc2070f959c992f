#include "primitives/residues/operations.hpp"

#include <algorithm>
#include <memory>

#include "base/memo.hpp"
#include "primitives/modexp/scalar_power.hpp"
#include "primitives/residues/scalar.hpp"
#include "primitives/residues/two_digit_powers.hpp"

namespace gpucrypt::residues {
namespace {

void put_limbs(std::uint8_t* record, LimbView limbs) { std::memcpy(record, limbs.data(), limbs.size_bytes()); }

// The digits of its first record are m - 1, and so make the longest carries.
std::uint8_t* sample_records(const ResidueShape& shape, std::size_t count, bool has_extreme, SampleArena& arena) {
  const std::size_t digit_bytes = shape.modulus->bytes();
  Bytes& records = arena.arbitrary_bytes(count * shape.bytes());
  for (std::size_t end = digit_bytes; end <= records.size(); end += digit_bytes) records[end - 1] = 0;
  for (std::size_t at = 0; has_extreme && count != 0 && at < shape.bytes(); at += digit_bytes) {
    put_limbs(&records[at], shape.modulus->limbs());
    records[at] ^= 1;
  }
  return records.data();
}

// `shape`, with a public modulus of the size and kind that `like` has.
ResidueShape with_sample_modulus(const ResidueShape& like, ResidueShape shape) {
  shape.modulus = &sample_modulus(like.modulus->bytes());
  shape.two_digits = like.two_digits;
  shape.split_table = like.split_table;
  return shape;
}

struct SharedSamples {
  const std::uint8_t* constants;
  const std::uint8_t* table;
  const std::uint8_t* second_table;
};

ResidueItem sample_with_tables(const ResidueShape& shape, SampleArena& arena) {
  const auto& shared = arena.shared<SharedSamples>([&]() -> SharedSamples {
    return {arena.make<SecretBytes>(constants_of(*shape.modulus, shape.two_digits)).data(),
            sample_records(shape, shape.table_records, true, arena),
            sample_records(shape, shape.second_table_records, false, arena)};
  });
  return {.constants = shared.constants, .first = shared.table, .third = shared.second_table, .shape = &shape};
}

const std::uint8_t* bytes_of(const std::vector<Index>& indices) {
  return reinterpret_cast<const std::uint8_t*>(indices.data());
}

// A GPU takes about 10 microseconds for a launch, and then as long for a chain of products as 8 items take on a core.
template <class Op>
Workload workload_of_products(const ResidueShape& shape, std::size_t items, double products, std::size_t variant = 0) {
  constexpr double kSecondsAt1024Bits = 160e-9;
  const double size = static_cast<double>(shape.bytes()) / 128;
  const double share = !shape.two_digits ? 1 : shape.split_table ? 0.5 : 0.625;
  if (shape.two_digits) variant += shape.split_table ? 4 : 2;
  return {.items = items,
          .item_seconds = kSecondsAt1024Bits * size * size * share * products,
          .gpu_latency_in_items = 8 + static_cast<std::size_t>(256 / std::max(products, 1.0)),
          .timing_class = shape.bytes() + variant,
          .load = Load::of<Op>(shape, items)};
}

constexpr double kCopyInProducts = 0.05;

}  // namespace

SecretBytes constants_of(const OddModulus& modulus, bool two_digits) {
  const std::size_t r_bits = 8 * modulus.bytes();
  const ConstantsLayout layout{(two_digits ? 2 : 1) * modulus.bytes()};
  SecretBytes constants(layout.size());
  const Limb inverse = modulus.negated_inverse();
  put_limbs(constants.data(), modulus.limbs());
  if (two_digits) {
    put_limbs(&constants[layout.one()], digits_of_power_of_two(modulus, r_bits));
    put_limbs(&constants[layout.r_squared()], digits_of_power_of_two(modulus, 2 * r_bits));
  } else {
    put_limbs(&constants[layout.one()], modulus.divisor().power_of_two(r_bits));
    put_limbs(&constants[layout.r_squared()], modulus.r_squared(r_bits));
  }
  put_limbs(&constants[layout.inverse()], {&inverse, 1});
  constants[layout.unit()] = 1;
  return constants;
}

// Just below R, so that sums overflow. Never destroyed, since a thread may outlive main().
const OddModulus& sample_modulus(std::size_t bytes) {
  static const Memo& moduli = *new Memo;
  return *moduli.get<std::unique_ptr<OddModulus>>(bytes, [&] {
    Bytes modulus = SampleArena().arbitrary_bytes(bytes);
    std::fill_n(modulus.begin(), bytes / 4, 0xff);
    modulus.back() |= 1;
    return std::make_unique<OddModulus>(modulus);
  });
}

void Elementwise::reference(const Shape& shape, std::span<Item> items) {
  scalar_elementwise(kGmpRoutines, shape, items);
}

ResidueItem Elementwise::sample(const Shape& shape, std::size_t which, SampleArena& arena) {
  Item item = sample_with_tables(shape, arena);
  item.first = sample_records(shape, 1, (which & 1) != 0, arena);
  item.second = sample_records(shape, 1, (which & 2) != 0, arena);
  return item;
}

Workload Elementwise::workload(const Shape& shape, std::size_t items) {
  const bool multiplies = shape.arithmetic == Arithmetic::product;
  return workload_of_products<Elementwise>(shape, items, multiplies ? 1 : kCopyInProducts, multiplies ? 0 : 1);
}

std::array<ResidueShape, 3> Elementwise::test_shapes(const Shape& shape) {
  return {with_sample_modulus(shape, {.arithmetic = Arithmetic::product}),
          with_sample_modulus(shape, {.arithmetic = Arithmetic::sum}),
          with_sample_modulus(shape, {.arithmetic = Arithmetic::difference})};
}

void Power::reference(const Shape& shape, std::span<Item> items) {
  if (shape.two_digits) return scalar_two_digit_power(kGmpRoutines, shape, items);
  ThreadPool one_thread(1);
  power_by(kGmpRoutines, shape, items, one_thread, [](std::span<const PowerItem> powers) {
    for (const PowerItem& power : powers) scalar_fixed_window(power);
  });
}

ResidueItem Power::sample(const Shape& shape, std::size_t which, SampleArena& arena) {
  Item item = sample_with_tables(shape, arena);
  item.first = sample_records(shape, 1, which == 1, arena);
  const auto draw = [&] {
    Bytes exponent = arena.arbitrary_bytes(shape.exponent_bits / 8);
    exponent.resize(exponent_bytes(shape));
    return exponent;
  };
  item.second = shape.public_exponent ? arena.shared<Bytes>(draw).data() : arena.make<Bytes>(draw()).data();
  return item;
}

Workload Power::workload(const Shape& shape, std::size_t items) {
  return workload_of_products<Power>(shape, items, 4 + 1.1 * shape.exponent_bits);
}

std::array<ResidueShape, 1> Power::test_shapes(const Shape& shape) {
  return {with_sample_modulus(shape, {.exponent_bits = 16})};
}

ResidueShape Power::timing_shape(const Shape& shape) { return with_sample_modulus(shape, {.exponent_bits = 64}); }

void ListProduct::reference(const Shape& shape, std::span<Item> items) {
  scalar_list_product(kGmpRoutines, shape, items);
}

// Lists of several lengths.
ResidueItem ListProduct::sample(const Shape& shape, std::size_t which, SampleArena& arena) {
  Item item = sample_with_tables(shape, arena);
  auto& indices = arena.make<std::vector<Index>>(shape.factors, kNoIndex);
  for (std::size_t i = 0; i + which < indices.size(); ++i)
    indices[i] = i * (which + 1) % (shape.table_records + shape.second_table_records);
  item.second = bytes_of(indices);
  return item;
}

Workload ListProduct::workload(const Shape& shape, std::size_t items) {
  const double products = (shape.factors - 1.0) * (shape.squarings + 1);
  return workload_of_products<ListProduct>(shape, items, products + kCopyInProducts);
}

std::array<ResidueShape, 2> ListProduct::test_shapes(const Shape& shape) {
  return {with_sample_modulus(shape, {.table_records = 2, .second_table_records = 2, .factors = 4}),
          with_sample_modulus(shape, {.table_records = 3, .factors = 3, .squarings = 2})};
}

ResidueShape ListProduct::timing_shape(const Shape& shape) {
  return with_sample_modulus(shape, {.table_records = 64, .factors = 16});
}

void TableProduct::reference(const Shape& shape, std::span<Item> items) {
  scalar_table_product(kGmpRoutines, shape, items);
}

ResidueItem TableProduct::sample(const Shape& shape, std::size_t which, SampleArena& arena) {
  Item item = sample_with_tables(shape, arena);
  Bytes& digits = arena.arbitrary_bytes(shape.factors);
  for (std::uint8_t& digit : digits) digit &= (1U << shape.window) - 1;
  item.second = digits.data();
  const std::size_t spare_rows = (shape.table_records >> shape.window) - shape.factors;
  item.third = bytes_of(arena.make<std::vector<Index>>(1, which == 3 ? spare_rows : 0));
  return item;
}

Workload TableProduct::workload(const Shape& shape, std::size_t items) {
  return workload_of_products<TableProduct>(shape, items, 1.2 * shape.factors);
}

std::array<ResidueShape, 1> TableProduct::test_shapes(const Shape& shape) {
  return {with_sample_modulus(shape, {.table_records = 4 << 5, .factors = 3, .window = 5})};
}

ResidueShape TableProduct::timing_shape(const Shape& shape) {
  return with_sample_modulus(shape, {.table_records = 16 << 5, .factors = 16, .window = 5});
}

}  // namespace gpucrypt::residues
