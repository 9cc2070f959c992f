#include "primitives/rsa/cuda/device_key.hpp"

#include <gmp.h>

#include <algorithm>
#include <vector>

namespace gpucrypt::cuda {
namespace {

// x * 2^(32 limbs) mod m
Limbs to_montgomery(LimbView x, const OddModulus& modulus, int limbs) {
  Limbs shifted(bytes_of(limbs) / sizeof(Limb) + x.size());
  std::ranges::copy_backward(x, shifted.end());
  return modulus.divisor().remainder(shifted);
}

void write_numbers(ByteSpan out, const CrtKey& key) {
  const KeyLayout layout(key);
  const int half = layout.prime_limbs;
  const auto number_at = [&](std::size_t record, int offset, int limbs) {
    return out.subspan(record + bytes_of(offset), bytes_of(limbs));
  };
  write_record(out, *key.p, half);
  write_record(out.subspan(layout.q), *key.q, half);
  write_record(out.subspan(layout.n), *key.n, layout.limbs);

  Limbs factor = to_montgomery(to_limbs(key.q_inverse), *key.p, half);
  write_number(number_at(0, layout.q_inverse_factor(), half), factor);
  mpn_cnd_sub_n(1, factor.data(), key.p->limbs().data(), factor.data(), std::ssize(factor));
  write_number(number_at(0, layout.negated_q_inverse_factor(), half), factor);
  write_number(number_at(layout.n, layout.q_factor(), layout.limbs),
               to_montgomery(key.q->limbs(), *key.n, layout.limbs));

  write_number(out.subspan(layout.dp, layout.dq - layout.dp), ByteView(key.dp));
  write_number(out.subspan(layout.dq, layout.plan - layout.dq), ByteView(key.dq));
  write_plan(out.subspan(layout.plan), *key.public_plan);
}

void write_matrices(ByteSpan out, const CrtKey& key) {
  const KeyLayout layout(key);
  write_record_with_matrix(out.first(layout.matrix_bytes()), *key.p, layout.prime_limbs);
  write_record_with_matrix(out.last(layout.matrix_bytes()), *key.q, layout.prime_limbs);
}

// Keys travel as any piece does, through memory that is wiped afterwards, and are then copied to their own.
class UploadJob final : public Job {
 public:
  UploadJob(std::span<const CrtKey* const> keys, KeyPart part, const Device& device) : keys_(keys), part_(part) {
    for (const CrtKey* key : keys) {
      copies_.push_back(&DeviceKey::of(*key, device, part));
      offsets_.push_back(offsets_.back() + copies_.back()->size());
    }
  }

  [[nodiscard]] std::size_t size() const override { return keys_.size(); }
  [[nodiscard]] std::size_t piece_size(const Device& /*device*/, std::size_t /*begin*/) const override { return 256; }
  [[nodiscard]] Footprint footprint(const Device& /*device*/, Range items) const override {
    return {.input = offsets_[items.end] - offsets_[items.begin]};
  }

  void pack(const Piece& piece) override {
    piece.pool->for_each(piece.items.size(), 4, [&](std::size_t index) {
      const std::size_t i = piece.items.begin + index;
      const ByteSpan out = piece.input.subspan(offset_in(piece, i), copies_[i]->size());
      (part_ == KeyPart::numbers ? write_numbers : write_matrices)(out, *keys_[i]);
    });
  }

  void launch(const Piece& piece) override {
    for (std::size_t i = piece.items.begin; i < piece.items.end; ++i) {
      check(cudaMemcpyAsync(copies_[i]->data(), piece.device_input + offset_in(piece, i), copies_[i]->size(),
                            cudaMemcpyDeviceToDevice, piece.stream),
            "store a key on the device");
    }
  }

  // Only now is it known that they arrived whole.
  void unpack(const Piece& piece) override {
    for (std::size_t i = piece.items.begin; i < piece.items.end; ++i) copies_[i]->set_uploaded(true);
  }

 private:
  [[nodiscard]] std::size_t offset_in(const Piece& piece, std::size_t i) const {
    return offsets_[i] - offsets_[piece.items.begin];
  }

  std::span<const CrtKey* const> keys_;
  KeyPart part_;
  std::vector<const DeviceKey*> copies_;
  std::vector<std::size_t> offsets_ = {0};
};

}  // namespace

KeyLayout::KeyLayout(const CrtKey& key)
    : prime_limbs(kernel_limbs(key.longer_prime_bytes())), limbs(kernel_limbs(key.n->bytes())) {
  q = bytes_of(negated_q_inverse_factor() + prime_limbs);
  n = q + bytes_of(Record{prime_limbs}.size());
  dp = n + bytes_of(q_factor() + limbs);
  dq = dp + exponent_room(bytes_of(prime_limbs));
  plan = dq + exponent_room(bytes_of(prime_limbs));
}

const DeviceKey& DeviceKey::of(const CrtKey& key, const Device& device, KeyPart part) {
  const int index = device.info().index;
  return *key.memo.get<std::unique_ptr<DeviceKey>>(2 * index + static_cast<int>(part), [&] {
    const KeyLayout layout(key);
    return std::make_unique<DeviceKey>(device.context(), part == KeyPart::numbers
                                                             ? layout.plan + plan_room(*key.public_plan)
                                                             : 2 * layout.matrix_bytes());
  });
}

void upload_keys(std::span<const CrtKey* const> keys, KeyPart part, Device& device, ThreadPool& pool) {
  UploadJob job(keys, part, device);
  run_job(job, device, pool);
}

}  // namespace gpucrypt::cuda
