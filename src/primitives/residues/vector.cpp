#include "primitives/residues/vector.hpp"

#include <algorithm>
#include <cassert>
#include <string>
#include <utility>

#include "base/results_writer.hpp"
#include "engine/run.hpp"
#include "primitives/modexp/operations.hpp"

namespace gpucrypt::residues {
namespace {

constexpr std::size_t kConversionGrain = 512;

SecretBytes padded_modulus(ByteView big_endian) {
  if (const Status status = gpucrypt::detail::status_of(big_endian); status != Status::ok)
    throw Error(ErrorCode::item_failed, "the modulus is an item that had failed: " + std::string(describe(status)));
  const std::size_t length = std::min(big_endian.size(), kMaxModulusBits / 8);
  const std::size_t excess = big_endian.size() - length;
  if (declassify(mask_if_all_zero({big_endian.data(), excess})) == 0) {
    throw Error(ErrorCode::invalid_argument,
                "a modulus for residues has at most " + std::to_string(kMaxModulusBits) + " bits");
  }
  if (big_endian.empty() || declassify(big_endian.back() & 1) == 0)
    throw Error(ErrorCode::invalid_argument, "a modulus for residues must be odd");
  SecretBytes padded(size_class(length) / 8);
  std::copy_backward(big_endian.begin() + static_cast<std::ptrdiff_t>(excess), big_endian.end(), padded.end());
  return padded;
}

BufferColumn constant_at(const Ring& ring, std::size_t offset = 0) { return {ring.constants.get(), offset, 0}; }
BufferColumn each_of(const Vector& x) { return {x.records.get(), 0, x.size == 1 ? 0 : x.ring->record_bytes()}; }
BufferColumn whole(const Vector& x) { return {x.records.get()}; }

template <class Op>
Vector compute(const std::shared_ptr<const Ring>& ring, ResidueShape shape, std::size_t count, BufferColumn first,
               BufferColumn second, BufferColumn third = {}) {
  if (count == 0) return {ring};
  shape.modulus = &ring->modulus;
  const auto results = std::make_shared<Buffer>(count * shape.bytes());
  run_in_buffers<Op>(ring->engine, shape, count,
                     {constant_at(*ring), first, second, third, {results.get(), 0, shape.bytes()}});
  return {ring, count, results};
}

void inherit_failures(Vector& results, const Vector& x) {
  for (std::size_t i = 0; !x.statuses.empty() && i < results.size; ++i) results.fail(i, x.status(x.size == 1 ? 0 : i));
}

}  // namespace

Ring::Ring(const Engine& on, ByteView big_endian)
    : engine(on),
      value_bytes(big_endian.size()),
      modulus(ByteArgument(padded_modulus(big_endian))),
      constants(std::make_shared<Buffer>(constants_of(modulus))) {}

std::shared_ptr<const Ring> square_ring(const Engine& engine, ByteView root) {
  const Limbs limbs = to_limbs(root);
  SecretBytes square(2 * root.size());
  store_limbs(square, product(limbs, limbs));
  return std::make_shared<Ring>(engine, ByteView(square));
}

Lists::Lists(std::size_t count, std::size_t width) : count_(count), width_(width) {
  if (count > bytes_.max_size() / stride()) throw std::bad_alloc();
  bytes_.assign(count * stride(), 0xff);
}

Vector from_numbers(const std::shared_ptr<const Ring>& ring, const Numbers& numbers) {
  const std::size_t bytes = ring->record_bytes();
  SecretBytes plain(numbers.size() * bytes);
  EngineCore::enter(ring->engine).pool().for_each(numbers.size(), kConversionGrain, [&](std::size_t i) {
    const std::span<Limb> limbs(reinterpret_cast<Limb*>(&plain[i * bytes]), bytes / sizeof(Limb));
    if (numbers[i].size() <= bytes) return load_limbs(limbs, numbers[i]);
    std::ranges::copy(ring->modulus.divisor().remainder(to_limbs(numbers[i])), limbs.begin());
  });
  Buffer input(std::move(plain));
  Vector x = compute<Elementwise>(ring, {}, numbers.size(), {&input, 0, bytes},
                                  constant_at(*ring, ConstantsLayout{bytes}.r_squared()));
  for (std::size_t i = 0; i < x.size; ++i) x.fail(i, gpucrypt::detail::status_of(numbers[i]));
  return x;
}

Results to_numbers(const Vector& x) {
  const Ring& ring = *x.ring;
  const std::size_t bytes = ring.record_bytes();
  const Vector plain =
      compute<Elementwise>(x.ring, {}, x.size, each_of(x), constant_at(ring, ConstantsLayout{bytes}.unit()));
  const ByteView records = x.size != 0 ? plain.records->read() : ByteView();
  Results results;
  ThreadPool& pool = EngineCore::of(ring.engine).pool();
  ResultsWriter writer(results, x.size, [&](std::size_t /*item*/) { return ring.value_bytes; }, pool);
  pool.for_each(x.size, kConversionGrain, [&](std::size_t i) {
    if (x.status(i) != Status::ok) return writer.fail(i, x.status(i));
    store_limbs(writer[i], {reinterpret_cast<const Limb*>(&records[i * bytes]), bytes / sizeof(Limb)});
  });
  return results;
}

std::size_t broadcast_size(std::size_t left, std::size_t right) {
  if (left == right || left == 1 || right == 1) return left == 1 ? right : left;
  throw Error(ErrorCode::invalid_argument, "the operands have " + std::to_string(left) + " and " +
                                               std::to_string(right) +
                                               " items: they must be equally many, or one of them single");
}

Vector elementwise(Arithmetic arithmetic, const Vector& left, const Vector& right) {
  const auto modulus_of = [](const Vector& x) { return x.ring->constants->read().first(x.ring->record_bytes()); };
  if (left.ring != right.ring) {
    if (left.ring->record_bytes() != right.ring->record_bytes())
      throw Error(ErrorCode::invalid_argument, "the operands' moduli differ, or were passed in different lengths");
    if (declassify(mask_if_same(modulus_of(left), modulus_of(right))) == 0)
      throw Error(ErrorCode::invalid_argument, "the operands have different moduli");
  }
  Vector results = compute<Elementwise>(left.ring, {.arithmetic = arithmetic}, broadcast_size(left.size, right.size),
                                        each_of(left), each_of(right));
  inherit_failures(results, left);
  inherit_failures(results, right);
  return results;
}

Vector list_product(const Vector& x, Lists lists, unsigned squarings, const Vector* more) {
  assert(squarings != 0 || lists.width() <= kMostFactors);
  Vector failures{x.ring, lists.count()};
  const bool may_fail = !x.statuses.empty() || (more != nullptr && !more->statuses.empty());
  for (std::size_t i = 0; may_fail && i < lists.count(); ++i) {
    for (const Index index : lists[i]) {
      if (index == kNoIndex) continue;
      failures.fail(i, more == nullptr || index < x.size ? x.status(index) : more->status(index - x.size));
    }
  }
  const ResidueShape shape{.table_records = x.size,
                           .second_table_records = more != nullptr ? more->size : 0,
                           .factors = static_cast<std::uint16_t>(lists.width()),
                           .squarings = static_cast<std::uint16_t>(squarings)};
  const std::size_t stride = lists.stride();
  Buffer indices(std::move(lists).release());
  Vector results = compute<ListProduct>(x.ring, shape, failures.size, whole(x), {&indices, 0, stride},
                                        more != nullptr ? whole(*more) : BufferColumn());
  results.statuses = std::move(failures.statuses);
  return results;
}

Vector table_product(const Vector& table, unsigned window, std::size_t factors, SecretBytes digits, Lists first_rows) {
  assert(factors <= kMostFactors);
  const std::size_t stride = BufferColumn::stride_for(factors);
  const std::size_t rows_stride = first_rows.count() == 1 ? 0 : first_rows.stride();
  Buffer digit_buffer(std::move(digits));
  Buffer rows(std::move(first_rows).release());
  const ResidueShape shape{.table_records = table.size,
                           .factors = static_cast<std::uint16_t>(factors),
                           .window = static_cast<std::uint8_t>(window)};
  return compute<TableProduct>(table.ring, shape, digit_buffer.size() / stride, whole(table),
                               {&digit_buffer, 0, stride}, {&rows, 0, rows_stride});
}

Vector power(const Vector& x, SecretBytes exponents, std::size_t bits) {
  const ResidueShape shape{.exponent_bits = static_cast<std::uint16_t>(bits)};
  const std::size_t stride = BufferColumn::stride_for(Power::exponent_bytes(shape));
  const std::size_t count = exponents.size() / stride;
  Buffer buffer(std::move(exponents));
  Vector results =
      compute<Power>(x.ring, shape, broadcast_size(x.size, count), each_of(x), {&buffer, 0, count == 1 ? 0 : stride});
  inherit_failures(results, x);
  return results;
}

Vector join(std::span<const Vector> parts) {
  if (parts.size() == 1) return parts.front();
  const Vector left = join(parts.first(parts.size() / 2));
  const Vector right = join(parts.subspan(parts.size() / 2));
  return gather(left, left.size + right.size, [](std::size_t i) { return i; }, &right);
}

}  // namespace gpucrypt::residues
