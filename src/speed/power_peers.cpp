#include "speed/power_peers.hpp"

#include <algorithm>
#include <cstring>
#include <random>
#include <stdexcept>

#include "gpucrypt/gmp.hpp"

namespace gpucrypt::speed {
namespace {

void require_power(bool success) {
  if (!success) throw std::runtime_error("OpenSSL failed to compute a power");
}

}  // namespace

PowerInputs::PowerInputs(std::size_t items, std::size_t bits)
    : modulus_(bits / 8), bases_(items * bits / 8), exponents_(bases_.size()) {
  std::mt19937_64 random(bits);
  for (Bytes* numbers : {&modulus_, &bases_, &exponents_}) {
    for (std::size_t i = 0; i < numbers->size(); i += sizeof(std::uint64_t)) {
      const std::uint64_t word = random();
      std::memcpy(numbers->data() + i, &word, std::min(sizeof word, numbers->size() - i));
    }
  }
  modulus_.front() |= 0x80;
  // Like a real one it has no small factor, so that a random base has an inverse.
  mpz_class small_primes;
  mpz_primorial_ui(small_primes.get_mpz_t(), 10000);
  mpz_class modulus = to_mpz(modulus_);
  while (gcd(modulus, small_primes) != 1) ++modulus;
  modulus_ = to_bytes(modulus);
  for (std::size_t top = 0; top < bases_.size(); top += modulus_.size()) {
    bases_[top] &= 0x7f;
    exponents_[top] |= 0x80;
  }
}

void PowerInputs::share_exponent(ByteView exponent) {
  for (auto next = exponents_.begin(); next != exponents_.end();) next = std::ranges::copy(exponent, next).out;
}

mpz_class gmp_power(const PowerInputs& inputs, std::size_t item) {
  mpz_class x = to_mpz(inputs.bases()[item]);
  mpz_powm(x.get_mpz_t(), x.get_mpz_t(), to_mpz(inputs.exponents()[item]).get_mpz_t(),
           to_mpz(inputs.modulus()).get_mpz_t());
  return x;
}

OpensslPower::OpensslPower(const PowerInputs& inputs) : inputs_(inputs), modulus_(number(inputs.modulus())) {
  require_power(scratch_ && constants_ && BN_MONT_CTX_set(constants_.get(), modulus_.get(), scratch_.get()) == 1);
}

Bytes OpensslPower::operator()(std::size_t item) {
  const Number power = number({});
  require_power(BN_mod_exp_mont_consttime(power.get(), number(inputs_.bases()[item]).get(),
                                          number(inputs_.exponents()[item]).get(), modulus_.get(), scratch_.get(),
                                          constants_.get()) == 1);
  Bytes bytes(inputs_.modulus().size());
  require_power(BN_bn2binpad(power.get(), bytes.data(), static_cast<int>(bytes.size())) > 0);
  return bytes;
}

OpensslPower::Number OpensslPower::number(ByteView big_endian) {
  Number result(BN_bin2bn(big_endian.data(), static_cast<int>(big_endian.size()), nullptr), BN_free);
  require_power(result != nullptr);
  return result;
}

}  // namespace gpucrypt::speed
