// Every route by which an array's ciphertexts leave or enter the library.
#include <algorithm>
#include <string>

#include "base/results_writer.hpp"
#include "gpucrypt/gmp.hpp"
#include "primitives/paillier/array_state.hpp"
#include "primitives/paillier/blocks.hpp"
#include "primitives/paillier/container.hpp"
#include "primitives/paillier/scheme.hpp"
#include "primitives/paillier/shape.hpp"

namespace gpucrypt::paillier {
namespace {

// Short randomness has the Jacobi symbol 1, and so would let a ciphertext's symbol show the parity of a factor.
Vector with_new_randomness(const ArrayState& array) {
  const Vector x = array.vector();
  return in_blocks(x.ring, x.size, [&](std::size_t first, std::size_t count) {
    return randomize(array.key, part_of(x, first, count), Randomness::full);
  });
}

Ciphertexts::Version version_to_export(const ArrayState& array, const ExportOptions& options) {
  if (options.rerandomize && !array.ciphertexts->now().is_fresh)
    array.ciphertexts->refresh(with_new_randomness(array).records);
  return array.ciphertexts->now();
}

// Calls take(item, ciphertext) for each, in order.
template <class Take>
void export_ciphertexts(const ArrayState& array, const Ciphertexts::Version& version, const Take& take) {
  const Vector x{array.ring, array.size, version.records};
  for_blocks(x.ring->engine, x.size, [&](std::size_t first, std::size_t count) {
    const Results numbers = residues::to_numbers(part_of(x, first, count));
    for (std::size_t i = 0; i < count; ++i) {
      declassify_bytes(numbers[i]);
      take(first + i, numbers[i]);
    }
  });
}

Vector import_ciphertexts(const Engine& engine, const PublicKey& key, const Numbers& numbers, const Shape& shape) {
  require_volume(shape, numbers.size());
  const RingPointer ring = Access::state(key).ring(engine);
  return in_blocks(ring, numbers.size(), [&](std::size_t first, std::size_t count) {
    Vector x = load_ciphertexts(ring, Access::state(key), numbers, first, count);
    for (std::size_t i = 0; i < x.statuses.size(); ++i) {
      if (x.status(i) == Status::ok) continue;
      throw Error(ErrorCode::invalid_argument, name_item(shape, first + i) + ": " + describe_ciphertext(x.status(i)));
    }
    return x;
  });
}

// Item i goes from scales[i] to `scale`.
Vector at_common_scale(const Vector& x, const Shape& shape, std::span<const int> scales, unsigned scale) {
  const auto shift_of = [&](std::size_t i) { return std::int64_t{scale} - scales[i]; };
  for (std::size_t i = 0; i < x.size; ++i) {
    if (shift_of(i) < 0) {
      throw Error(ErrorCode::invalid_argument, name_item(shape, i) + " has the scale " + std::to_string(scales[i]) +
                                                   ", and a ciphertext cannot be rounded to " + std::to_string(scale));
    }
    // Unless it is 0, it is then longer than any key.
    if (shift_of(i) > std::int64_t{kMaxKeyBits})
      throw Error(ErrorCode::overflow, name_item(shape, i) + " is past the bound");
  }
  return in_blocks(x.ring, x.size, [&](std::size_t first, std::size_t count) {
    std::vector<Bytes> factors(count);
    std::size_t bits = 0;
    for (std::size_t i = 0; i < count; ++i) {
      factors[i] = to_bytes(mpz_class(1) << shift_of(first + i));
      bits = std::max(bits, static_cast<std::size_t>(shift_of(first + i)) + 1);
    }
    return bits == 1 ? part_of(x, first, count) : residues::powers(part_of(x, first, count), factors, bits);
  });
}

ContainerWriter with_array(ContainerWriter writer, const ArrayState& array, bool is_fresh = false) {
  writer.field(array.key.serialize());
  writer.number(array.format.scale);
  writer.field(to_bytes(array.format.bound));
  writer.number(is_fresh ? 1 : 0);
  writer.number(array.shape.size());
  for (const std::size_t length : array.shape) writer.number(length);
  writer.long_field(array.size * 2 * array.key.bytes());
  return writer;
}

ContainerWriter start_of(const PackedState& packed) {
  ContainerWriter writer(Content::packed_array);
  writer.field(to_bytes(packed.slots.room()));
  writer.number(packed.slots.row_length());
  return writer;
}

void write_array(std::span<std::uint8_t> bytes, const ContainerWriter& start, const ArrayState& array,
                 const ExportOptions& options) {
  const Ciphertexts::Version version = version_to_export(array, options);
  with_array(start, array, version.is_fresh).write(bytes, [&](std::span<std::uint8_t> field) {
    export_ciphertexts(array, version, [&](std::size_t item, ByteView ciphertext) {
      std::ranges::copy(ciphertext, &field[item * ciphertext.size()]);
    });
  });
}

template <class Array>
Bytes serialized(const Array& array, const ExportOptions& options) {
  Bytes bytes(array.serialized_size());
  array.serialize_into(bytes, options);
  return bytes;
}

EncryptedArray read_array(const Engine& engine, ContainerReader& reader) {
  const PublicKey key = PublicKey::parse(reader.field());
  const std::uint64_t scale = reader.number();
  const mpz_class bound = to_mpz(reader.field());
  const std::uint64_t is_fresh = reader.number();
  Shape shape;
  for (std::uint64_t axes = reader.number(); axes > 0; --axes) shape.push_back(reader.number());
  const ByteView ciphertexts = reader.field();
  reader.finish();
  if (scale > kMaxScale || bound == 0 || bound >= Access::state(key).n / 3 || is_fresh > 1)
    reader.refuse("its scale, bound or flag is out of range");
  if (ciphertexts.size() != volume(shape) * 2 * key.bytes()) reader.refuse("its ciphertexts do not fill its shape");
  const Vector x = import_ciphertexts(engine, key, Batch::flat(ciphertexts, 2 * key.bytes()), shape);
  return make_array(key, shape, {static_cast<unsigned>(scale), bound}, x, is_fresh == 1);
}

}  // namespace

EncryptedArray EncryptedArray::rerandomized() const {
  return make_array(key(), shape(), state_->format, with_new_randomness(*state_), true);
}

Results EncryptedArray::ciphertexts(const ExportOptions& options) const {
  const Ciphertexts::Version version = version_to_export(*state_, options);
  Results results;
  ResultsWriter writer(results, size(), [&](std::size_t /*item*/) { return 2 * state_->key.bytes(); });
  export_ciphertexts(*state_, version, [&](std::size_t item, ByteView ciphertext) {
    std::ranges::copy(ciphertext, writer[item].begin());
  });
  return results;
}

// Nothing says how they were made, so they are not fresh.
EncryptedArray EncryptedArray::from_ciphertexts(const Engine& engine, const PublicKey& key, const Numbers& ciphertexts,
                                                const Shape& shape, const Encoding& encoding,
                                                std::span<const int> scales) {
  if (!scales.empty() && scales.size() != ciphertexts.size())
    throw Error(ErrorCode::invalid_argument, "each ciphertext needs a scale, or none may have one");
  const int finest = scales.empty() ? 0 : std::ranges::max(scales);
  const unsigned usual = finest > 0 ? std::max(static_cast<unsigned>(finest), kDefaultRealScale) : 0;
  const Format format = checked(key, format_of_plaintexts(true, {encoding.scale.value_or(usual), encoding.bound}));
  const Vector x = import_ciphertexts(engine, key, ciphertexts, shape);
  return make_array(key, shape, format, scales.empty() ? x : at_common_scale(x, shape, scales, format.scale));
}

std::size_t EncryptedArray::serialized_size() const {
  return with_array(ContainerWriter(Content::array), *state_).size();
}

void EncryptedArray::serialize_into(std::span<std::uint8_t> bytes, const ExportOptions& options) const {
  write_array(bytes, ContainerWriter(Content::array), *state_, options);
}

Bytes EncryptedArray::serialize(const ExportOptions& options) const { return serialized(*this, options); }

EncryptedArray EncryptedArray::parse(const Engine& engine, ByteArgument bytes) {
  ContainerReader reader(bytes, Content::array);
  return read_array(engine, reader);
}

std::size_t PackedArray::serialized_size() const {
  return with_array(start_of(*state_), Access::state(state_->array)).size();
}

void PackedArray::serialize_into(std::span<std::uint8_t> bytes, const ExportOptions& options) const {
  write_array(bytes, start_of(*state_), Access::state(state_->array), options);
}

Bytes PackedArray::serialize(const ExportOptions& options) const { return serialized(*this, options); }

PackedArray PackedArray::parse(const Engine& engine, ByteArgument bytes) {
  ContainerReader reader(bytes, Content::packed_array);
  const mpz_class room = to_mpz(reader.field());
  const std::size_t row_length = volume(Shape{reader.number()});
  const EncryptedArray array = read_array(engine, reader);
  const PublicState& key = Access::state(Access::state(array).key);
  if (room < Access::state(array).format.bound || room >= key.n / 3) reader.refuse("its room is out of range");
  const Slots slots = Slots::packed(key, room, row_length);
  if (array.shape().empty() || array.shape().back() != slots.plaintexts_per_row())
    reader.refuse("its ciphertexts do not fill its shape");
  return Access::make<PackedArray>(PackedState{array, slots});
}

}  // namespace gpucrypt::paillier
