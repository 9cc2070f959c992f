#include "primitives/mlkem/operations.hpp"

#include "base/kernel_scratch.hpp"
#include "base/random.hpp"
#include "primitives/mlkem/plain.hpp"

namespace gpucrypt::mlkem {
namespace {

// `microseconds` is for ML-KEM-768, and the time goes nearly with k^2.
template <class Op>
Workload workload_like(const Set& set, std::size_t items, double microseconds) {
  return {.items = items,
          .item_seconds = 1e-6 * microseconds * (set.k * set.k + 3) / 12,
          .gpu_latency_in_items = 64,
          .useful_level = SimdLevel::avx512,
          .cpu_lanes = 16,
          .timing_class = static_cast<std::size_t>(set.k),
          .load = Load::of<Op>(set, items)};
}

std::uint8_t* room(SampleArena& arena, int bytes) { return arena.make<Bytes>(bytes).data(); }

// Its hash is followed by a z.
GenerateItem sample_key(const Set& set, SampleArena& arena) {
  const GenerateItem key{.d = arena.arbitrary_bytes(kSeedBytes).data(),
                         .s = room(arena, set.vector_bytes),
                         .public_key = room(arena, set.public_key_bytes),
                         .key_hash = arena.arbitrary_bytes(2 * kSeedBytes).data()};
  plain::generate(set, key);
  return key;
}

}  // namespace

void Generate::reference(const Set& set, std::span<Item> items) {
  const StackWiper stack;
  for (const Item& item : items) plain::generate(set, item);
}

GenerateItem Generate::sample(const Set& set, std::size_t /*which*/, SampleArena& arena) {
  return {.d = arena.arbitrary_bytes(kSeedBytes).data(), .shape = &set};
}

Workload Generate::workload(const Set& set, std::size_t items) { return workload_like<Generate>(set, items, 6); }

void Encapsulate::reference(const Set& set, std::span<Item> items) {
  const StackWiper stack;
  SecretBytes drawn(kSeedBytes);
  for (Item item : items) {
    if (item.randomness == nullptr) {
      draw_secret_bytes(drawn);
      item.randomness = drawn.data();
    }
    plain::encapsulate(set, item);
  }
}

EncapsulateItem Encapsulate::sample(const Set& set, std::size_t /*which*/, SampleArena& arena) {
  return {.public_key = sample_key(set, arena).public_key,
          .randomness = arena.arbitrary_bytes(kSeedBytes).data(),
          .shape = &set};
}

Workload Encapsulate::workload(const Set& set, std::size_t items) { return workload_like<Encapsulate>(set, items, 6); }

void Decapsulate::reference(const Set& set, std::span<Item> items) {
  const StackWiper stack;
  for (const Item& item : items) plain::decapsulate(set, item);
}

DecapsulateItem Decapsulate::sample(const Set& set, std::size_t which, SampleArena& arena) {
  const GenerateItem key = sample_key(set, arena);
  const EncapsulateItem sent{.public_key = key.public_key,
                             .randomness = arena.arbitrary_bytes(kSeedBytes).data(),
                             .secret = room(arena, kSeedBytes),
                             .ciphertext = room(arena, set.ciphertext_bytes)};
  plain::encapsulate(set, sent);
  sent.ciphertext[0] ^= which;
  return {.s = key.s,
          .public_key = key.public_key,
          .hash_and_z = key.key_hash,
          .ciphertext = sent.ciphertext,
          .shape = &set};
}

Workload Decapsulate::workload(const Set& set, std::size_t items) { return workload_like<Decapsulate>(set, items, 7); }

}  // namespace gpucrypt::mlkem
