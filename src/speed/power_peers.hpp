// Inputs for timing powers, and the same powers by GMP and OpenSSL. `speed` and the benchmarks share them.
#pragma once

#include <gmpxx.h>
#include <openssl/bn.h>

#include <cstddef>
#include <memory>

#include "gpucrypt/batch.hpp"

namespace gpucrypt::speed {

/// Seeded random numbers: an odd modulus and exponents of exactly `bits` bits, and bases below the modulus.
class PowerInputs {
 public:
  PowerInputs(std::size_t items, std::size_t bits);

  /// Gives every item this exponent, which is as long as the modulus.
  void share_exponent(ByteView exponent);

  [[nodiscard]] ByteView modulus() const { return modulus_; }
  [[nodiscard]] Batch bases() const { return Batch::flat(bases_, modulus_.size()); }
  [[nodiscard]] Batch exponents() const { return Batch::flat(exponents_, modulus_.size()); }

 private:
  Bytes modulus_;
  Bytes bases_;
  Bytes exponents_;
};

/// By mpz_powm, which is not constant-time.
mpz_class gmp_power(const PowerInputs& inputs, std::size_t item);

/// By BN_mod_exp_mont_consttime, with the Montgomery constants kept. For one thread.
class OpensslPower {
 public:
  explicit OpensslPower(const PowerInputs& inputs);
  Bytes operator()(std::size_t item);

 private:
  using Number = std::unique_ptr<BIGNUM, decltype(&BN_free)>;
  static Number number(ByteView big_endian);

  const PowerInputs& inputs_;
  Number modulus_;
  std::unique_ptr<BN_CTX, decltype(&BN_CTX_free)> scratch_{BN_CTX_new(), BN_CTX_free};
  std::unique_ptr<BN_MONT_CTX, decltype(&BN_MONT_CTX_free)> constants_{BN_MONT_CTX_new(), BN_MONT_CTX_free};
};

}  // namespace gpucrypt::speed
