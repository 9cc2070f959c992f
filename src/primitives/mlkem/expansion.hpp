// What a public key stands for, and is slow to derive from it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

#include "kernels/common/mlkem/sets.hpp"

namespace gpucrypt::mlkem {

/// An expansion is the matrix A, by rows and with two bytes for each coefficient, and then the key's hash. All of it is
/// public. It starts and ends at a cache line.
inline constexpr std::size_t kExpansionAlignment = 64;
inline std::size_t matrix_bytes(const Set& set) { return sizeof(std::uint16_t) * kN * set.k * set.k; }
inline std::size_t expansion_bytes(const Set& set) { return matrix_bytes(set) + kExpansionAlignment; }

struct FreeExpansions {
  void operator()(std::uint8_t* memory) const { ::operator delete(memory, std::align_val_t{kExpansionAlignment}); }
};
using Expansions = std::unique_ptr<std::uint8_t, FreeExpansions>;

/// Room for `count` of them, end to end.
inline Expansions allocate_expansions(const Set& set, std::size_t count) {
  return Expansions(
      static_cast<std::uint8_t*>(::operator new(count * expansion_bytes(set), std::align_val_t{kExpansionAlignment})));
}

/// Where a key keeps its expansion. Thread-safe, and without a lock that a fork could leave shut.
class KeptExpansion {
 public:
  KeptExpansion() = default;
  KeptExpansion(const KeptExpansion&) = delete;
  KeptExpansion& operator=(const KeptExpansion&) = delete;
  ~KeptExpansion() { FreeExpansions()(kept_.load()); }

  /// Null if there is none yet.
  [[nodiscard]] const std::uint8_t* find() const { return kept_.load(); }

  /// Takes this one, unless another thread was first. Returns the one that is kept.
  const std::uint8_t* keep(Expansions made) const {
    std::uint8_t* first = nullptr;
    return kept_.compare_exchange_strong(first, made.get()) ? made.release() : first;
  }

 private:
  mutable std::atomic<std::uint8_t*> kept_ = nullptr;
};

}  // namespace gpucrypt::mlkem
