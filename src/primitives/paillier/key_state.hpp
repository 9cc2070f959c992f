// A key's numbers, and what it keeps for the engine that last used it.
#pragma once

#include <gmpxx.h>

#include <array>
#include <memory>
#include <mutex>
#include <utility>

#include "engine/engine_core.hpp"
#include "primitives/paillier/access.hpp"
#include "primitives/residues/powers.hpp"

namespace gpucrypt::paillier {

using residues::Ring;
using residues::Vector;
using residues::detail::BaseTable;
using RingPointer = std::shared_ptr<const Ring>;

/// Something made for one engine, which it must keep alive. Threads that race each make one, as a lock that was held
/// meanwhile could be left locked by a fork.
template <class T>
class ForLastEngine {
 public:
  /// `make` returns a shared pointer.
  template <class Make>
  std::shared_ptr<const T> get(const Engine& engine, const Make& make) const {
    const EngineCore* core = &EngineCore::enter(engine);
    {
      const std::scoped_lock lock(mutex_);
      if (core_ == core) return value_;
    }
    std::shared_ptr<const T> made = make();
    std::shared_ptr<const T> older;  // goes after the lock
    const std::scoped_lock lock(mutex_);
    core_ = core;
    older = std::exchange(value_, made);
    return made;
  }

 private:
  mutable std::mutex mutex_;
  mutable const EngineCore* core_ = nullptr;
  mutable std::shared_ptr<const T> value_;
};

class detail::PublicState {
 public:
  /// Checks both. Without short randomness, `base` is empty.
  PublicState(ByteView modulus, ByteView base);

  /// The integers modulo n^2.
  [[nodiscard]] RingPointer ring(const Engine& engine) const;
  /// Of h^n.
  [[nodiscard]] std::shared_ptr<const BaseTable> short_table(const Engine& engine) const;
  [[nodiscard]] std::size_t short_exponent_bits() const { return ceil_div(bits, 2); }

  mpz_class n;
  mpz_class n_squared;
  std::size_t bits;
  Bytes n_bytes;
  Limbs n_limbs;
  /// -x^2 mod n, as long as n. A key holds h and not h^n, so that no h can make a ciphertext decrypt wrongly.
  Bytes h;

 private:
  ForLastEngine<Ring> ring_;
  ForLastEngine<BaseTable> short_table_;
};

/// The Chinese remainder theorem for p^2 and q^2. All of it is secret but `whole`.
struct Crt {
  RingPointer whole;
  std::array<RingPointer, 2> halves;
  /// 1 modulo p^2, and 0 modulo q^2.
  Vector idempotent;

  /// The numbers modulo n^2 that have these remainders.
  [[nodiscard]] Vector combine(const Vector& modulo_p2, const Vector& modulo_q2) const;
};

class detail::PrivateState {
 public:
  /// It checks nothing.
  PrivateState(const PublicKey& key, std::array<SecretBytes, 2> factors)
      : public_key(key), primes(std::move(factors)) {}

  [[nodiscard]] std::shared_ptr<const Crt> crt(const Engine& engine) const;
  /// Of h^n, modulo the square of each prime.
  [[nodiscard]] std::shared_ptr<const std::array<BaseTable, 2>> short_tables(const Engine& engine) const;

  PublicKey public_key;
  /// Secret, but for their lengths.
  std::array<SecretBytes, 2> primes;

 private:
  ForLastEngine<Crt> crt_;
  ForLastEngine<std::array<BaseTable, 2>> short_tables_;
};

using detail::PrivateState;
using detail::PublicState;

}  // namespace gpucrypt::paillier
