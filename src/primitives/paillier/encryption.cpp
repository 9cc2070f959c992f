// Arrays from their values, and back.
#include <atomic>
#include <string>

#include "primitives/paillier/array_state.hpp"
#include "primitives/paillier/blocks.hpp"
#include "primitives/paillier/scheme.hpp"
#include "primitives/paillier/shape.hpp"

namespace gpucrypt::paillier {
namespace {

constexpr std::size_t kSlotsGrain = 256;

EncryptedArray encrypt_slots(const Engine& engine, const EncryptionKey& key, const PlainState& plain,
                             const Format& format, const Slots& slots, const Shape& shape, bool short_randomness) {
  const PublicKey& public_key = Access::public_key(key);
  const RingPointer ring = Access::state(public_key).ring(engine);
  const LimbTable values = encode(plain, format);
  const Randomness randomness = short_randomness ? Randomness::short_if_allowed : Randomness::full;
  const Vector x = in_blocks(ring, volume(shape), [&](std::size_t first, std::size_t count) {
    return randomize(key, embed(ring, public_key, slots, values, first, count), randomness);
  });
  return make_array(public_key, shape, format, x, true);
}

Decrypted decrypt_slots(const Engine& engine, const PrivateKey& key, const ArrayState& array, const Slots& slots,
                        const Shape& shape) {
  if (array.key != key.public_key()) throw Error(ErrorCode::unsuitable_key, "the array is encrypted under another key");
  ThreadPool& pool = EngineCore::enter(engine).pool();
  const Vector x = array.vector();
  DecryptedState decrypted{shape, array.format.scale, LimbTable(volume(shape), array.format.limbs())};
  for_blocks(engine, x.size, [&](std::size_t first, std::size_t count) {
    Opened opened = open(engine, Access::state(key), part_of(x, first, count));
    pool.for_each(count, kSlotsGrain, [&](std::size_t i) {
      const Mask fits = slots.unpack(opened.plaintexts[i], first + i, array.format.bound, decrypted.numbers);
      if (declassify(fits) == 0) opened.statuses[i] = Status::out_of_range;
    });
    for (std::size_t i = 0; i < count; ++i) {
      if (opened.statuses[i] == Status::ok) continue;
      const std::string item = name_item(shape, slots.first_value(first + i));
      if (opened.statuses[i] != Status::out_of_range)
        throw Error(ErrorCode::item_failed, item + ": " + describe_ciphertext(opened.statuses[i]));
      throw Error(ErrorCode::overflow, item + (slots.count() > 1 ? ", or one that is packed with it," : "") +
                                           " decrypts to a value outside the array's bound. If it came from another "
                                           "program, it may need a larger `bound`.");
    }
  });
  return Access::make<Decrypted>(std::move(decrypted));
}

Format format_to_encrypt(const EncryptionKey& key, const PlainState& plain, const EncryptOptions& options) {
  return checked(Access::public_key(key), format_of_plaintexts(plain.is_real, {options.scale, options.bound}));
}

}  // namespace

Vector embed(const RingPointer& ring, const PublicKey& key, const Slots& slots, const LimbTable& values,
             std::size_t first, std::size_t count) {
  LimbTable plaintexts(count, Access::state(key).n_limbs.size());
  EngineCore::of(ring->engine).pool().for_each(count, kSlotsGrain, [&](std::size_t i) {
    slots.pack(plaintexts[i], first + i, values);
  });
  return powers_of_g(ring, Access::state(key), plaintexts);
}

EncryptedArray encrypt(const Engine& engine, const EncryptionKey& key, const Plain& values,
                       const EncryptOptions& options) {
  const PlainState& plain = Access::state(values);
  const Format format = format_to_encrypt(key, plain, options);
  const Slots slots = Slots::single(Access::state(Access::public_key(key)), format.bound);
  return encrypt_slots(engine, key, plain, format, slots, plain.shape, options.short_randomness);
}

PackedArray encrypt_packed(const Engine& engine, const EncryptionKey& key, const Plain& values, std::size_t additions,
                           const EncryptOptions& options) {
  const PlainState& plain = Access::state(values);
  if (plain.shape.empty()) throw Error(ErrorCode::invalid_argument, "a single number has no axis to pack");
  const PublicKey& public_key = Access::public_key(key);
  const Format format = format_to_encrypt(key, plain, options);
  const Format full = checked(public_key, {format.scale, format.bound * additions + format.bound});
  const Slots slots = Slots::packed(Access::state(public_key), full.bound, plain.shape.back());
  Shape shape = plain.shape;
  shape.back() = slots.plaintexts_per_row();
  return Access::make<PackedArray>(
      PackedState{encrypt_slots(engine, key, plain, format, slots, shape, options.short_randomness), slots});
}

Decrypted decrypt(const Engine& engine, const PrivateKey& key, const EncryptedArray& array) {
  const ArrayState& state = Access::state(array);
  return decrypt_slots(engine, key, state, Slots::single(Access::state(state.key), state.format.bound), state.shape);
}

Decrypted decrypt(const Engine& engine, const PrivateKey& key, const PackedArray& array) {
  const PackedState& state = Access::state(array);
  return decrypt_slots(engine, key, Access::state(state.array), state.slots, array.shape());
}

}  // namespace gpucrypt::paillier
