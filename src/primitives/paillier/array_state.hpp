// What lies behind EncryptedArray and PackedArray.
#pragma once

#include <memory>
#include <mutex>

#include "primitives/paillier/encoding.hpp"
#include "primitives/paillier/key_state.hpp"
#include "primitives/paillier/slots.hpp"

namespace gpucrypt::paillier {

/// Ciphertexts, which the arrays that differ only in shape or engine share. They are *fresh* while they are as an
/// encryption or a re-randomisation left them. The first export replaces those that are not.
class Ciphertexts {
 public:
  struct Version {
    std::shared_ptr<Buffer> records;
    bool is_fresh = false;
  };

  explicit Ciphertexts(Version version) : version_(std::move(version)) {}

  [[nodiscard]] Version now() const {
    const std::scoped_lock lock(mutex_);
    return version_;
  }
  /// Of threads that race, the first wins.
  void refresh(std::shared_ptr<Buffer> records) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(version_.is_fresh, true)) return;
    version_.records.swap(records);
  }

 private:
  mutable std::mutex mutex_;
  Version version_;
};

struct detail::ArrayState {
  PublicKey key;
  RingPointer ring;
  Shape shape;
  std::size_t size = 0;
  Format format;
  std::shared_ptr<Ciphertexts> ciphertexts;

  [[nodiscard]] Vector vector() const { return {ring, size, ciphertexts->now().records}; }
  /// The same, at a scale that is no smaller.
  [[nodiscard]] Vector vector_at_scale(unsigned scale) const;
};

struct detail::PackedState {
  /// Its last axis counts plaintexts, and its format is that of a slot.
  EncryptedArray array;
  Slots slots;
};

using detail::ArrayState;
using detail::PackedState;

/// Throws ErrorCode::overflow unless the key can hold it. Call it before the arithmetic.
Format checked(const PublicKey& key, Format format);
/// Throws if they differ.
void require_same_key(const PublicKey& a, const PublicKey& b);

EncryptedArray make_array(const PublicKey& key, const Shape& shape, const Format& format, const Vector& x,
                          bool is_fresh = false);

/// 1 + m n for the plaintexts [first, first + count) that hold `values`, which are secret.
Vector embed(const RingPointer& ring, const PublicKey& key, const Slots& slots, const LimbTable& values,
             std::size_t first, std::size_t count);

}  // namespace gpucrypt::paillier
