#include "primitives/mlkem/lane_kem.hpp"

#include <algorithm>
#include <concepts>
#include <utility>

#include "base/random.hpp"
#include "base/secret.hpp"

namespace gpucrypt::mlkem {
namespace {

// Tails of one byte, and of two: a matrix's column and row.
constexpr std::array<std::uint8_t, 2 * kMaxK + 1> kCounting = {0, 1, 2, 3, 4, 5, 6, 7, 8};
constexpr auto kPlaces = [] {
  std::array<std::array<std::array<std::uint8_t, 2>, kMaxK>, kMaxK> places{};
  for (std::uint8_t row = 0; row < kMaxK; ++row) {
    for (std::uint8_t column = 0; column < kMaxK; ++column) places[row][column] = {column, row};
  }
  return places;
}();

// The standard's H, G and J.
HashShape key_hash_shape(const Set& set) { return {keccak::kSha3With256, set.vector_bytes, kSeedBytes}; }
HashShape seeds_shape(int tail_bytes) { return {keccak::kSha3With512, tail_bytes, 2 * kSeedBytes}; }
HashShape rejection_shape(const Set& set) { return {keccak::kShake256, set.ciphertext_bytes, kSeedBytes}; }

HashJob key_hash_job(const std::uint8_t* public_key, std::uint8_t* digest) {
  return {public_key, public_key + kSeedBytes, digest};
}

}  // namespace

struct alignas(64) LaneKem::Secrets {
  /// G's output: rho or the shared secret, and then the seed of the noise.
  std::array<std::uint8_t, 2 * kSeedBytes> seeds;
  std::array<std::uint8_t, kSeedBytes> message;
  std::array<std::uint8_t, kSeedBytes> rejection;
  std::array<std::uint8_t, kMostNoiseBytes> noise;
  std::array<std::uint8_t, kSet1024.ciphertext_bytes> ciphertext;
};

LaneKem::LaneKem(const Kernels& kernels, const Set& set, std::size_t most_items)
    : kernels_(kernels),
      set_(set),
      group_size_(std::min<std::size_t>(kernels.side_by_side.lanes, most_items)),
      scratch_(group_size_ * sizeof(Secrets) + pke_for(group_size_).scratch_bytes) {}

// Alone, an item takes about twice its share of full lanes.
const Pke& LaneKem::pke_for(std::size_t items) const {
  return std::cmp_greater(2 * items, kernels_.side_by_side.lanes) ? kernels_.side_by_side : kernels_.alone;
}

LaneKem::Secrets& LaneKem::secrets(std::size_t item) const {
  return reinterpret_cast<Secrets*>(scratch_.memory())[item];
}

template <class JobOf>
void LaneKem::hash(const HashShape& shape, std::size_t items, const JobOf& job_of) {
  for (std::size_t i = 0; i < items; ++i) jobs_[i] = job_of(i);
  kernels_.hash(shape, jobs_.data(), static_cast<int>(items));
}

// Any nonces before the first are those of eta1.
void LaneKem::sample_noise(std::size_t items, int first_nonce, int nonces, int eta) {
  const int bytes = 2 * eta * kBytesPerBit;
  for (std::size_t i = 0; i < items; ++i) {
    std::uint8_t* noise = &secrets(i).noise[2 * set_.eta1 * kBytesPerBit * first_nonce];
    pke_items_[i].noise = secrets(i).noise.data();
    for (int n = 0; n < nonces; ++n)
      jobs_[job_count_++] = {&secrets(i).seeds[kSeedBytes], &kCounting[first_nonce + n], noise + n * bytes};
  }
  kernels_.hash({keccak::kShake256, 1, bytes}, jobs_.data(), std::exchange(job_count_, 0));
}

std::uint8_t* LaneKem::passing_expansion(std::size_t item) {
  if (!passing_) passing_ = allocate_expansions(set_, group_size_);
  return passing_.get() + item * expansion_bytes(set_);
}

void LaneKem::add_matrix_jobs(const std::uint8_t* rho, std::uint8_t* matrix) {
  for (int row = 0; row < set_.k; ++row) {
    for (int column = 0; column < set_.k; ++column, matrix += kN * sizeof(std::uint16_t))
      jobs_[job_count_++] = {rho, kPlaces[row][column].data(), matrix};
  }
}

void LaneKem::sample_matrices() { kernels_.sample_entries(jobs_.data(), std::exchange(job_count_, 0)); }

// Points each item at its key's expansion, and makes those that are missing. Neighbours with one key share theirs.
template <class Item>
void LaneKem::expand_keys(std::span<const Item> items) {
  std::array<Expansions, kMostLanes> to_keep;
  std::array<HashJob, kMostLanes> key_hashes;
  std::size_t unhashed = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Item& item = items[i];
    pke_items_[i].matrix = item.expansion != nullptr ? item.expansion->find() : nullptr;
    if (pke_items_[i].matrix != nullptr || (i != 0 && item.public_key == items[i - 1].public_key)) continue;
    if (item.expansion != nullptr) to_keep[i] = allocate_expansions(set_, 1);
    std::uint8_t* made = to_keep[i] ? to_keep[i].get() : passing_expansion(i);
    pke_items_[i].matrix = made;
    add_matrix_jobs(item.public_key + set_.vector_bytes, made);
    if constexpr (std::same_as<Item, DecapsulateItem>) {
      std::copy_n(item.hash_and_z, kSeedBytes, made + matrix_bytes(set_));
    } else {
      key_hashes[unhashed++] = key_hash_job(item.public_key, made + matrix_bytes(set_));
    }
  }
  sample_matrices();
  hash(key_hash_shape(set_), unhashed, [&](std::size_t i) { return key_hashes[i]; });
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (to_keep[i]) pke_items_[i].matrix = items[i].expansion->keep(std::move(to_keep[i]));
    if (pke_items_[i].matrix == nullptr) pke_items_[i].matrix = pke_items_[i - 1].matrix;
  }
}

void LaneKem::compute(Pke::Function Pke::* function, std::size_t items) {
  const Pke& pke = pke_for(items);
  for (int done = 0, left = static_cast<int>(items); left > 0; done += pke.lanes, left -= pke.lanes)
    (pke.*function)(set_, &pke_items_[done], std::min(left, pke.lanes), &secrets(group_size_));
}

// All of the items but their noise is in place.
void LaneKem::encrypt(std::size_t items) {
  const int wider = set_.eta1 == kEta2 ? 0 : set_.k;
  if (wider != 0) sample_noise(items, 0, wider, set_.eta1);
  sample_noise(items, wider, 2 * set_.k + 1 - wider, kEta2);
  compute(&Pke::encrypt, items);
}

void LaneKem::run_group(std::span<const GenerateItem> items) {
  const std::size_t count = items.size();
  hash(seeds_shape(1), count,
       [&](std::size_t i) { return HashJob{items[i].d, &kCounting[set_.k], secrets(i).seeds.data()}; });
  for (std::size_t i = 0; i < count; ++i) {
    std::uint8_t* rho = items[i].public_key + set_.vector_bytes;
    std::copy_n(secrets(i).seeds.data(), kSeedBytes, rho);
    declassify_bytes({rho, kSeedBytes});
    add_matrix_jobs(rho, passing_expansion(i));
    pke_items_[i].matrix = passing_expansion(i);
    pke_items_[i].output = items[i].public_key;
    pke_items_[i].s = items[i].s;
  }
  sample_matrices();
  sample_noise(count, 0, 2 * set_.k, set_.eta1);
  compute(&Pke::make_keys, count);
  hash(key_hash_shape(set_), count,
       [&](std::size_t i) { return key_hash_job(items[i].public_key, items[i].key_hash); });
}

void LaneKem::run_group(std::span<const EncapsulateItem> items) {
  const std::size_t count = items.size();
  // One call draws for the group, into room that only a decapsulation needs.
  auto& drawn = secrets(0).ciphertext;
  static_assert(sizeof drawn >= kMostLanes * kSeedBytes);
  if (items.front().randomness == nullptr) draw_secret_bytes({drawn.data(), count * kSeedBytes});
  expand_keys(items);
  for (std::size_t i = 0; i < count; ++i) {
    pke_items_[i].key = items[i].public_key;
    pke_items_[i].input = items[i].randomness != nullptr ? items[i].randomness : &drawn[i * kSeedBytes];
    pke_items_[i].output = items[i].ciphertext;
  }
  hash(seeds_shape(kSeedBytes), count, [&](std::size_t i) {
    return HashJob{pke_items_[i].input, pke_items_[i].matrix + matrix_bytes(set_), secrets(i).seeds.data()};
  });
  encrypt(count);
  for (std::size_t i = 0; i < count; ++i) std::copy_n(secrets(i).seeds.data(), kSeedBytes, items[i].secret);
}

void LaneKem::run_group(std::span<const DecapsulateItem> items) {
  const std::size_t count = items.size();
  hash(rejection_shape(set_), count, [&](std::size_t i) {
    return HashJob{items[i].hash_and_z + kSeedBytes, items[i].ciphertext, secrets(i).rejection.data()};
  });
  for (std::size_t i = 0; i < count; ++i) {
    pke_items_[i].key = items[i].s;
    pke_items_[i].input = items[i].ciphertext;
    pke_items_[i].output = secrets(i).message.data();
  }
  compute(&Pke::decrypt, count);

  hash(seeds_shape(kSeedBytes), count,
       [&](std::size_t i) { return HashJob{secrets(i).message.data(), items[i].hash_and_z, secrets(i).seeds.data()}; });
  expand_keys(items);
  for (std::size_t i = 0; i < count; ++i) {
    pke_items_[i].key = items[i].public_key;
    pke_items_[i].input = secrets(i).message.data();
    pke_items_[i].output = secrets(i).ciphertext.data();
  }
  encrypt(count);

  const auto bytes = static_cast<std::size_t>(set_.ciphertext_bytes);
  for (std::size_t i = 0; i < count; ++i) {
    Secrets& own = secrets(i);
    const Mask genuine = mask_if_same({items[i].ciphertext, bytes}, {own.ciphertext.data(), bytes});
    for (int b = 0; b < kSeedBytes; ++b)
      own.seeds[b] = static_cast<std::uint8_t>(choose(genuine, own.seeds[b], own.rejection[b]));
    std::copy_n(own.seeds.data(), kSeedBytes, items[i].secret);
  }
}

}  // namespace gpucrypt::mlkem
