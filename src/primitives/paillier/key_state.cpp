#include "primitives/paillier/key_state.hpp"

#include <string>

#include "gpucrypt/gmp.hpp"
#include "primitives/residues/products.hpp"

namespace gpucrypt::paillier {
namespace {

using residues::Arithmetic;

BaseTable table_of_short_base(const RingPointer& ring, const PublicState& key) {
  return {residues::powers_vartime(residues::from_numbers(ring, key.h), key.n_bytes), key.short_exponent_bits()};
}

Vector moved_to(const RingPointer& ring, const Vector& x) {
  return residues::from_numbers(ring, residues::to_numbers(x));
}

}  // namespace

PublicState::PublicState(ByteView modulus, ByteView base) : n(to_mpz(modulus)), bits(mpz_sizeinbase(n.get_mpz_t(), 2)) {
  if (bits + 1 < kMinKeyBits || bits > kMaxKeyBits) {
    throw Error(ErrorCode::bad_key, "a Paillier key has " + std::to_string(kMinKeyBits) + " to " +
                                        std::to_string(kMaxKeyBits) + " bits, not " + std::to_string(bits));
  }
  mpz_class small_primes;
  mpz_primorial_ui(small_primes.get_mpz_t(), 1000);
  if (gcd(n, small_primes) != 1) throw Error(ErrorCode::bad_key, "n has a small factor, so it is no Paillier key");
  n_squared = n * n;
  n_bytes = to_bytes(n);
  n_limbs = to_limbs(n_bytes);
  if (base.empty()) return;
  const mpz_class number = to_mpz(base);
  if (number >= n || mpz_jacobi(number.get_mpz_t(), n.get_mpz_t()) != 1 || number * number % n == 1)
    throw Error(ErrorCode::bad_key, "the key's base for short randomness does not suit its n");
  h = to_bytes(number, n_bytes.size());
}

RingPointer PublicState::ring(const Engine& engine) const {
  return ring_.get(engine, [&] { return residues::square_ring(engine, n_bytes); });
}

std::shared_ptr<const BaseTable> PublicState::short_table(const Engine& engine) const {
  return short_table_.get(engine,
                          [&] { return std::make_shared<BaseTable>(table_of_short_base(ring(engine), *this)); });
}

Vector Crt::combine(const Vector& modulo_p2, const Vector& modulo_q2) const {
  const Vector second = moved_to(whole, modulo_q2);
  const Vector difference = elementwise(Arithmetic::difference, moved_to(whole, modulo_p2), second);
  return elementwise(Arithmetic::sum, elementwise(Arithmetic::product, difference, idempotent), second);
}

std::shared_ptr<const Crt> PrivateState::crt(const Engine& engine) const {
  return crt_.get(engine, [&] {
    auto crt = std::make_shared<Crt>();
    crt->whole = Access::state(public_key).ring(engine);
    crt->halves = {residues::square_ring(engine, primes[0]), residues::square_ring(engine, primes[1])};
    const Vector q = residues::from_numbers(crt->whole, primes[1]);
    const Vector q_squared = elementwise(Arithmetic::product, q, q);
    const Vector inverse = residues::inverses(moved_to(crt->halves[0], q_squared));
    crt->idempotent = elementwise(Arithmetic::product, q_squared, moved_to(crt->whole, inverse));
    return crt;
  });
}

std::shared_ptr<const std::array<BaseTable, 2>> PrivateState::short_tables(const Engine& engine) const {
  return short_tables_.get(engine, [&] {
    const auto rings = crt(engine)->halves;
    const PublicState& key = Access::state(public_key);
    return std::make_shared<std::array<BaseTable, 2>>(
        std::array{table_of_short_base(rings[0], key), table_of_short_base(rings[1], key)});
  });
}

}  // namespace gpucrypt::paillier
