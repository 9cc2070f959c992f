// A private key's copy on a device. It is uploaded on first use, kept in the key's memo, and wiped with the key.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "backend/cuda/job.hpp"
#include "backend/cuda/persistent_memory.hpp"
#include "primitives/modexp/cuda/records.hpp"
#include "primitives/rsa/crt.hpp"

namespace gpucrypt::cuda {

/// Where the parts of a key lie. The records of p, q and n are each followed by the factors of their Terms.
struct KeyLayout {
  explicit KeyLayout(const CrtKey& key);

  int prime_limbs;
  int limbs;

  // In limbs from the record of p: R / q and -R / q mod p. From that of n: q R mod n.
  [[nodiscard]] int q_inverse_factor() const { return Record{prime_limbs}.size(); }
  [[nodiscard]] int negated_q_inverse_factor() const { return q_inverse_factor() + prime_limbs; }
  [[nodiscard]] int q_factor() const { return Record{limbs}.size(); }

  // In bytes from the start, where the record of p is.
  std::size_t q = 0;
  std::size_t n = 0;
  std::size_t dp = 0;
  std::size_t dq = 0;
  std::size_t plan = 0;

  /// The room of each prime among the matrices.
  [[nodiscard]] std::size_t matrix_bytes() const { return bytes_of(Record{prime_limbs}.size_with_matrix()); }
};

enum class KeyPart : std::uint8_t {
  numbers,   ///< as KeyLayout has them
  matrices,  ///< the tensor kernels' records of p and q, which only busy keys need
};

class DeviceKey {
 public:
  /// Takes the memory on the first call. Only upload_keys() fills it.
  static const DeviceKey& of(const CrtKey& key, const Device& device, KeyPart part);

  [[nodiscard]] std::uint8_t* data() const { return memory_.data(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Callers who race to upload a key write the same bytes, so neither waits for the other.
  [[nodiscard]] bool is_uploaded() const { return uploaded_; }
  void set_uploaded(bool uploaded) const { uploaded_ = uploaded; }

  DeviceKey(const Context& context, std::size_t size) : memory_(context, size), size_(size) {}

 private:
  PersistentMemory memory_;
  std::size_t size_;
  mutable std::atomic<bool> uploaded_ = false;
};

/// The keys are secret.
void upload_keys(std::span<const CrtKey* const> keys, KeyPart part, Device& device, ThreadPool& pool);

}  // namespace gpucrypt::cuda
