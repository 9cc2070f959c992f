#include "primitives/residues/vector.hpp"

#include <algorithm>
#include <cassert>
#include <optional>
#include <string>
#include <utility>

#include "base/results_writer.hpp"
#include "engine/run.hpp"
#include "primitives/modexp/operations.hpp"
#include "primitives/residues/two_digits.hpp"

namespace gpucrypt::residues {
namespace {

constexpr std::size_t kConversionGrain = 512;

SecretBytes padded_modulus(ByteView big_endian, bool is_root) {
  constexpr std::size_t kShortestRoot = 64;  // what one thread of a GPU's team holds
  const std::size_t most_bits = is_root ? kMaxModulusBits / 2 : kMaxModulusBits;
  if (const Status status = gpucrypt::detail::status_of(big_endian); status != Status::ok)
    throw Error(ErrorCode::item_failed, "the modulus is an item that had failed: " + std::string(describe(status)));
  const std::size_t length = std::min(big_endian.size(), most_bits / 8);
  const std::size_t excess = big_endian.size() - length;
  if (declassify(mask_if_all_zero({big_endian.data(), excess})) == 0) {
    throw Error(ErrorCode::invalid_argument,
                "a modulus for residues has at most " + std::to_string(most_bits) + " bits");
  }
  if (big_endian.empty() || declassify(big_endian.back() & 1) == 0)
    throw Error(ErrorCode::invalid_argument, "a modulus for residues must be odd");
  SecretBytes padded(size_class(is_root ? std::max(length, kShortestRoot) : length) / 8);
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
  shape.two_digits = ring->two_digits;
  const auto results = std::make_shared<Buffer>(count * shape.bytes());
  run_in_buffers<Op>(ring->engine, shape, count,
                     {constant_at(*ring), first, second, third, {results.get(), 0, shape.bytes()}});
  return {ring, count, results};
}

void inherit_failures(Vector& results, const Vector& x) {
  for (std::size_t i = 0; !x.statuses.empty() && i < results.size; ++i) results.fail(i, x.status(x.size == 1 ? 0 : i));
}

Vector to_one_digit(const std::shared_ptr<const Ring>& ring, const Numbers& numbers) {
  const std::size_t bytes = ring->record_bytes();
  SecretBytes plain(numbers.size() * bytes);
  EngineCore::enter(ring->engine).pool().for_each(numbers.size(), kConversionGrain, [&](std::size_t i) {
    const std::span<Limb> limbs(reinterpret_cast<Limb*>(&plain[i * bytes]), bytes / sizeof(Limb));
    if (numbers[i].size() <= bytes) return load_limbs(limbs, numbers[i]);
    std::ranges::copy(ring->modulus.divisor().remainder(to_limbs(numbers[i])), limbs.begin());
  });
  Buffer input(std::move(plain));
  return compute<Elementwise>(ring, {}, numbers.size(), {&input, 0, bytes},
                              constant_at(*ring, ConstantsLayout{bytes}.r_squared()));
}

// A number is cut into parts below R. Part k, as a first digit, is multiplied by R^(k + 2), and these are added up.
Vector block_to_two_digits(const std::shared_ptr<const Ring>& ring, const Numbers& numbers, std::size_t first,
                           std::size_t count) {
  constexpr std::size_t kMostParts = 4;  // longer numbers are divided first
  const std::size_t bytes = ring->record_bytes();
  const std::size_t part_bytes = ring->modulus.bytes();
  std::size_t longest = 1;
  for (std::size_t i = 0; i < count; ++i) longest = std::max(longest, numbers[first + i].size());
  std::vector<SecretBytes> parts(std::min(ceil_div(longest, part_bytes), kMostParts));
  for (SecretBytes& part : parts) part.resize(count * bytes);
  EngineCore::enter(ring->engine).pool().for_each(count, kConversionGrain, [&](std::size_t i) {
    ByteView number = numbers[first + i];
    SecretBytes remainder;
    if (number.size() > kMostParts * part_bytes) {
      remainder.resize(bytes);
      store_limbs(remainder, square_of(ring->modulus).divisor().remainder(to_limbs(number)));
      number = remainder;
    }
    for (std::size_t k = 0, left = number.size(); left > 0; ++k) {
      const std::size_t length = std::min(left, part_bytes);
      left -= length;
      load_limbs({reinterpret_cast<Limb*>(&parts[k][i * bytes]), part_bytes / sizeof(Limb)},
                 {number.data() + left, length});
    }
  });
  Vector sum;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const ByteView weight(digits_of_power_of_two(ring->modulus, 8 * part_bytes * (k + 2)).data(), bytes);
    Buffer factor(SecretBytes(weight.begin(), weight.end()));
    Buffer input(std::move(parts[k]));
    const Vector term = compute<Elementwise>(ring, {}, count, {&input, 0, bytes}, {&factor});
    sum = k == 0 ? term : elementwise(Arithmetic::sum, sum, term);
  }
  return sum;
}

// The parts and terms are several times as large as the result, so many numbers go in blocks.
Vector to_two_digits(const std::shared_ptr<const Ring>& ring, const Numbers& numbers) {
  const std::size_t block = (std::size_t{16} << 20) / ring->record_bytes();
  if (numbers.size() <= block) return block_to_two_digits(ring, numbers, 0, numbers.size());
  SecretBytes records(numbers.size() * ring->record_bytes());
  for (std::size_t first = 0; first < numbers.size(); first += block) {
    const Vector some = block_to_two_digits(ring, numbers, first, std::min(block, numbers.size() - first));
    std::ranges::copy(some.records->read(), &records[first * ring->record_bytes()]);
  }
  return {ring, numbers.size(), std::make_shared<Buffer>(std::move(records))};
}

}  // namespace

Ring::Ring(const Engine& on, ByteView big_endian, bool modulo_square)
    : engine(on),
      two_digits(modulo_square),
      value_bytes((two_digits ? 2 : 1) * big_endian.size()),
      modulus(ByteArgument(padded_modulus(big_endian, two_digits))),
      constants(std::make_shared<Buffer>(constants_of(modulus, two_digits))) {}

std::shared_ptr<const Ring> square_ring(const Engine& engine, ByteView root) {
  return std::make_shared<Ring>(engine, root, /*modulo_square=*/true);
}

Lists::Lists(std::size_t count, std::size_t width) : count_(count), width_(width) {
  if (count > bytes_.max_size() / stride()) throw std::bad_alloc();
  bytes_.assign(count * stride(), 0xff);
}

Vector from_numbers(const std::shared_ptr<const Ring>& ring, const Numbers& numbers) {
  Vector x = ring->two_digits ? to_two_digits(ring, numbers) : to_one_digit(ring, numbers);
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
  pool.for_pieces(x.size, kConversionGrain, [&](std::size_t begin, std::size_t end) {
    std::optional<TwoDigitArithmetic> digits;
    if (ring.two_digits) digits.emplace(ring.modulus, kGmpRoutines);
    Limbs number(digits ? digits->size() : 0);
    for (std::size_t i = begin; i < end; ++i) {
      LimbView limbs(reinterpret_cast<const Limb*>(&records[i * bytes]), bytes / sizeof(Limb));
      if (digits) {
        std::ranges::copy(limbs, number.begin());
        digits->to_number(number);
        limbs = number;
      }
      x.status(i) == Status::ok ? store_limbs(writer[i], limbs) : writer.fail(i, x.status(i));
    }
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
    if (left.ring->record_bytes() != right.ring->record_bytes() || left.ring->two_digits != right.ring->two_digits)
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

Vector table_product(const Vector& table, unsigned window, std::size_t factors, SecretBytes digits, Lists first_rows,
                     bool split) {
  assert(factors <= (split ? kMostSplitFactors : kMostFactors));
  const std::size_t stride = BufferColumn::stride_for(factors);
  const std::size_t rows_stride = first_rows.count() == 1 ? 0 : first_rows.stride();
  Buffer digit_buffer(std::move(digits));
  Buffer rows(std::move(first_rows).release());
  const ResidueShape shape{.table_records = table.size,
                           .factors = static_cast<std::uint16_t>(factors),
                           .window = static_cast<std::uint8_t>(window),
                           .split_table = split};
  return compute<TableProduct>(table.ring, shape, digit_buffer.size() / stride, whole(table),
                               {&digit_buffer, 0, stride}, {&rows, 0, rows_stride});
}

Vector power(const Vector& x, SecretBytes exponents, std::size_t bits, bool is_public) {
  const ResidueShape shape{.exponent_bits = static_cast<std::uint16_t>(bits), .public_exponent = is_public};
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
