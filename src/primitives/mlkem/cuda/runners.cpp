#include "primitives/mlkem/cuda/runners.hpp"

#include <array>
#include <cstddef>
#include <cstdint>

#include "backend/cuda/column_runner.hpp"
#include "base/limbs.hpp"
#include "kernels/cuda/mlkem/kernels.hpp"

namespace gpucrypt::cuda::mlkem {
namespace {

Output from(Output records, std::size_t offset) { return {records.first + offset, records.stride}; }

// A piece's scratch memory has this for each item, and then room for each item's matrix.
struct Between {
  std::array<std::uint8_t, 2 * kSeedBytes> seeds;
  std::array<std::uint8_t, kSeedBytes> key_hash;
  std::array<std::uint8_t, kSeedBytes> message;
  std::array<std::uint8_t, kSeedBytes> rejection;
  std::array<std::uint8_t, kMostNoiseBytes> noise;
};
static_assert(sizeof(Between) % kRecordAlignment == 0);

// The launches of a piece.
class Steps {
 public:
  Steps(const Set& set, const Piece& piece) : set_(set), piece_(piece), items_(static_cast<int>(piece.items.size())) {}

  void generate(Output d, Output s, Output public_key, Output key_hash) const {
    hash({.sponge = keccak::kSha3With512,
          .items = items_,
          .head = read_only(d),
          .first_nonce = set_.k,
          .digest_bytes = 2 * kSeedBytes,
          .digest = seeds_});
    sample_noise(0, 2 * set_.k, set_.eta1);
    compute(make_keys_kernel(), {.matrix = sample_matrices(seeds_), .output = public_key, .secret = s});
    hash_keys(public_key, key_hash);
  }

  void encapsulate(Output public_key, Output randomness, Output secret, Output ciphertext) const {
    Output key_hash = between(offsetof(Between, key_hash));
    if (public_key.stride == 0) key_hash.stride = 0;
    hash_keys(public_key, key_hash);
    encrypt(public_key, key_hash, randomness, {.output = ciphertext, .secret = secret});
  }

  void decapsulate(Output s, Output public_key, Output hash_and_z, Output ciphertext, Output secret) const {
    const Output message = between(offsetof(Between, message));
    const Output rejection = between(offsetof(Between, rejection));
    hash({.sponge = keccak::kShake256,
          .items = items_,
          .head = read_only(from(hash_and_z, kSeedBytes)),
          .tail = read_only(ciphertext),
          .tail_bytes = set_.ciphertext_bytes,
          .digest_bytes = kSeedBytes,
          .digest = rejection});
    compute(decrypt_kernel(), {.key = read_only(s), .input = read_only(ciphertext), .output = message});
    encrypt(public_key, hash_and_z, message,
            {.secret = secret, .expected = read_only(ciphertext), .rejection = read_only(rejection)});
  }

 private:
  [[nodiscard]] Output between(std::size_t offset) const { return {piece_.device_scratch + offset, sizeof(Between)}; }
  // A key that the items share is hashed and expanded once.
  [[nodiscard]] int keys_in(Output records) const { return records.stride == 0 ? 1 : items_; }

  void hash(const HashArguments& arguments) const {
    const std::size_t threads = static_cast<std::size_t>(arguments.items) * arguments.digests;
    piece_.launch(hash_kernel(), {static_cast<int>(ceil_div(threads, kHashBlockThreads)), kHashBlockThreads},
                  arguments);
  }

  void hash_keys(Output public_key, Output digest) const {
    hash({.sponge = keccak::kSha3With256,
          .items = keys_in(public_key),
          .head = read_only(public_key),
          .tail = read_only(from(public_key, kSeedBytes)),
          .tail_bytes = set_.vector_bytes,
          .digest_bytes = kSeedBytes,
          .digest = digest});
  }

  // Any nonces before the first are those of eta1.
  void sample_noise(int first_nonce, int nonces, int eta) const {
    hash({.sponge = keccak::kShake256,
          .items = items_,
          .head = read_only(from(seeds_, kSeedBytes)),
          .first_nonce = first_nonce,
          .digests = nonces,
          .digest_bytes = 2 * eta * kBytesPerBit,
          .digest = from(noise_, 2 * set_.eta1 * kBytesPerBit * first_nonce)});
  }

  [[nodiscard]] Input sample_matrices(Output rho) const {
    const MatrixArguments arguments{set_.k, keys_in(rho), read_only(rho),
                                    piece_.device_scratch + items_ * sizeof(Between)};
    const std::size_t threads = static_cast<std::size_t>(arguments.matrices) * set_.k * set_.k;
    piece_.launch(matrix_kernel(), {static_cast<int>(ceil_div(threads, kWarpSize)), kWarpSize}, arguments);
    return {arguments.entries, rho.stride == 0 ? 0 : static_cast<int>(matrix_bytes(set_))};
  }

  void compute(const Kernel<PkeArguments>& kernel, PkeArguments arguments) const {
    arguments.set = set_;
    arguments.noise = read_only(noise_);
    arguments.seed = read_only(seeds_);
    piece_.launch(kernel, {items_, kWarpSize}, arguments);
  }

  void encrypt(Output public_key, Output key_hash, Output message, PkeArguments results) const {
    hash({.sponge = keccak::kSha3With512,
          .items = items_,
          .head = read_only(message),
          .tail = read_only(key_hash),
          .tail_bytes = kSeedBytes,
          .digest_bytes = 2 * kSeedBytes,
          .digest = seeds_});
    const int wider = set_.eta1 == kEta2 ? 0 : set_.k;
    if (wider != 0) sample_noise(0, wider, set_.eta1);
    sample_noise(wider, 2 * set_.k + 1 - wider, kEta2);
    results.matrix = sample_matrices(from(public_key, set_.vector_bytes));
    results.key = read_only(public_key);
    results.input = read_only(message);
    compute(encrypt_kernel(), results);
  }

  const Set& set_;
  const Piece& piece_;
  int items_;
  Output seeds_ = between(offsetof(Between, seeds));
  Output noise_ = between(offsetof(Between, noise));
};

// kRun takes Op's columns in their order.
template <class Op, auto kRun, Kernel<PkeArguments> (*kOwnKernel)()>
class MlKemRunner final : public ColumnRunner<Op> {
 public:
  using ColumnRunner<Op>::ColumnRunner;

 private:
  [[nodiscard]] AnyKernel kernel(const Set& /*set*/) const override { return kOwnKernel(); }
  // Several times the blocks of K-PKE that a multiprocessor holds, and two blocks of the keys' hashes.
  [[nodiscard]] std::size_t items_per_multiprocessor(const Set& /*set*/) const override { return 128; }
  [[nodiscard]] std::size_t scratch_bytes(const Set& set, std::size_t items) const override {
    return items * (sizeof(Between) + matrix_bytes(set));
  }

  void launch(const Set& set, const Piece& piece, const typename MlKemRunner::DeviceColumns& columns) const override {
    std::apply([&](auto... each) { (Steps(set, piece).*kRun)(each...); }, columns);
  }
};

}  // namespace

std::shared_ptr<GpuRunner<Generate>> generation_runner(CudaBackend& backend) {
  return std::make_shared<MlKemRunner<Generate, &Steps::generate, make_keys_kernel>>(backend);
}

std::shared_ptr<GpuRunner<Encapsulate>> encapsulation_runner(CudaBackend& backend) {
  return std::make_shared<MlKemRunner<Encapsulate, &Steps::encapsulate, encrypt_kernel>>(backend);
}

std::shared_ptr<GpuRunner<Decapsulate>> decapsulation_runner(CudaBackend& backend) {
  return std::make_shared<MlKemRunner<Decapsulate, &Steps::decapsulate, decrypt_kernel>>(backend);
}

}  // namespace gpucrypt::cuda::mlkem
