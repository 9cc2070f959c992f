#include <cstdint>

#include "kernels/common/keccak.hpp"
#include "kernels/common/ntru/trits.hpp"
#include "kernels/cuda/ntru/kem_block.cuh"
#include "kernels/cuda/ntru/kernels.hpp"

namespace gpucrypt::cuda::ntru {

__global__ void __launch_bounds__(kKemBlockWarps* kWarpSize) kem_encrypt(KemArguments job) {
  __shared__ KemShared shared;
  KemBlock block(job, shared);
  const KemSet& set = job.set;
  const int item = blockIdx.x;

  const std::uint8_t* random = record(job.input, item);
  const Coefficients r = block.sample_uniform(random);
  random += set.n - 1;
  const Coefficients m = set.weight == 0 ? block.sample_uniform(random) : block.sample_fixed_weight(random);
  block.pack_trits(record(job.trits, item), r);
  block.pack_trits(record(job.trits, item) + set.trit_bytes, m);

  block.set_factor(block.unpack_sum_zero(record(job.key, item)));
  const Coefficients r_times_h = block.times(block.to_signed(r));
  const Coefficients lifted = block.lift(m);
  block.pack_mod_q(record(job.ciphertext, item),
                   make_coefficients([&](int d) { return r_times_h.of[d] + lifted.of[d]; }));
  wipe_shared(&shared, sizeof shared);
}

__global__ void __launch_bounds__(kKemBlockWarps* kWarpSize) kem_decrypt(KemArguments job) {
  __shared__ KemShared shared;
  KemBlock block(job, shared);
  const KemSet& set = job.set;
  const int item = blockIdx.x;
  const std::uint8_t* key = record(job.key, item);
  const std::uint8_t* ciphertext = record(job.input, item);

  const Coefficients c = block.unpack_sum_zero(ciphertext);
  block.set_factor(c);
  const Coefficients c_times_f = block.times(block.to_signed(block.unpack_trits(key)));
  block.set_factor(make_coefficients([&](int d) { return trits::centred_mod3(c_times_f.of[d], set.log_q); }));
  const Coefficients unreduced_m = block.times(block.unpack_trits(key + set.trit_bytes));
  const std::uint32_t m_top = block.last_coefficient(unreduced_m);
  const Coefficients m = block.polynomial([&](int, int d) { return trits::mod3(unreduced_m.of[d] + 2 * m_top); });
  block.pack_trits(record(job.trits, item) + set.trit_bytes, m);

  const int spare_bits = 8 * set.packed_bytes - (set.n - 1) * set.log_q;
  std::uint32_t fault = ciphertext[set.packed_bytes - 1] >> (8 - spare_bits);
  if (set.weight != 0) {  // ones are counted in the low half of a word, and minus ones in the high half
    const Coefficients counted = make_coefficients([&](int d) { return (m.of[d] & 1) | m.of[d] >> 1 << 16; });
    fault |= block.sums(counted).all ^ set.weight / 2 * 0x10001;
  }

  const Coefficients lifted = block.lift(m);
  block.set_factor(make_coefficients([&](int d) { return c.of[d] - lifted.of[d]; }));
  const Coefficients h_inverse = block.unpack_mod_q(key + 2 * set.trit_bytes);
  const Coefficients low = block.times(h_inverse);
  const Coefficients high = block.times(make_coefficients([&](int d) { return high_byte(h_inverse.of[d]); }));
  const Coefficients unreduced_r = make_coefficients([&](int d) { return low.of[d] + (high.of[d] << 8); });
  const std::uint32_t r_top = block.last_coefficient(unreduced_r);
  const Coefficients r = block.polynomial([&](int, int d) { return unreduced_r.of[d] - r_top; });
  fault |= block.sums(make_coefficients([&](int d) { return trits::excess(r.of[d], set.log_q); })).all;
  block.pack_trits(record(job.trits, item), make_coefficients([&](int d) { return trits::from_signed(r.of[d]); }));
  if (threadIdx.x == 0) job.faults[item] = fault;
  wipe_shared(&shared, sizeof shared);
}

__global__ void __launch_bounds__(kSecretBlockThreads) kem_secret(KemArguments job) {
  const KemSet& set = job.set;
  const int item = blockIdx.x * blockDim.x + threadIdx.x;
  if (item >= job.items) return;
  std::uint64_t secret[keccak::kDigestWords];
  const auto* trits = reinterpret_cast<const std::uint64_t*>(record(job.trits, item));
  keccak::sha3_256(secret, 2 * set.trit_bytes, [&](int word) { return trits[word]; });

  if (job.faults != nullptr) {
    constexpr int kKeyWords = kKemSecretBytes / 8;
    const std::uint8_t* key = record(job.key, item) + set.private_key_bytes - kKemSecretBytes;  // unaligned
    const auto* ciphertext = reinterpret_cast<const std::uint64_t*>(record(job.input, item));
    std::uint64_t rejection[keccak::kDigestWords];
    keccak::sha3_256(rejection, kKemSecretBytes + set.packed_bytes, [&](int word) {
      if (word >= kKeyWords) return ciphertext[word - kKeyWords];
      std::uint64_t joined = 0;
#pragma unroll 1
      for (int i = 7; i >= 0; --i) joined = joined << 8 | key[8 * word + i];
      return joined;
    });
    // In assembly, or the compiler would see a choice in it, and might make that a branch.
    const std::uint64_t fault = job.faults[item];
    std::uint64_t rejected;
    asm("shr.s64 %0, %1, 63;" : "=l"(rejected) : "l"(0 - fault));
#pragma unroll
    for (int i = 0; i < keccak::kDigestWords; ++i) secret[i] ^= (secret[i] ^ rejection[i]) & rejected;
  }
#pragma unroll
  for (int i = 0; i < keccak::kDigestWords; ++i) {
    reinterpret_cast<std::uint64_t*>(record(job.secret, item))[i] = secret[i];
  }
}

Kernel<KemArguments> encrypt_kernel() { return make_kernel(kem_encrypt, "NTRU encapsulation"); }
Kernel<KemArguments> decrypt_kernel() { return make_kernel(kem_decrypt, "NTRU decapsulation"); }
Kernel<KemArguments> secret_kernel() { return make_kernel(kem_secret, "NTRU hashing"); }

}  // namespace gpucrypt::cuda::ntru
