// Making, checking, writing and reading keys. The primes are secret, but for their lengths and whether they suit.
#include <algorithm>
#include <string>

#include "base/random.hpp"
#include "bignum/gcd.hpp"
#include "gpucrypt/gmp.hpp"
#include "gpucrypt/primes.hpp"
#include "primitives/paillier/container.hpp"
#include "primitives/paillier/key_state.hpp"
#include "primitives/paillier/signed_limbs.hpp"

namespace gpucrypt::paillier {
namespace {

constexpr std::size_t kShortestPrimeBytes = 32;

using Primes = std::array<SecretBytes, 2>;

void require_of_key(bool condition, const std::string& otherwise) {
  if (!condition) throw Error(ErrorCode::bad_key, otherwise);
}

SecretBytes trimmed(ByteView number) {
  while (!number.empty() && declassify(mask_if_zero(number.front())) != 0) number = number.subspan(1);
  return {number.begin(), number.end()};
}

Bytes modulus_of(const Primes& primes) {
  Bytes n(primes[0].size() + primes[1].size());
  store_limbs(n, product(to_limbs(primes[0]), to_limbs(primes[1])));
  declassify_bytes(n);
  return n;
}

// p - 1 and q - 1, of odd primes, in equally many limbs.
std::array<Limbs, 2> orders_of(const Primes& primes) {
  const std::size_t limbs = limbs_for_bytes(std::max(primes[0].size(), primes[1].size()));
  std::array orders = {to_limbs(primes[0], limbs), to_limbs(primes[1], limbs)};
  for (Limbs& order : orders) order.front() ^= 1;
  return orders;
}

// Whether p = q = 3 mod 4 and gcd(p - 1, q - 1) = 2. Then the numbers with Jacobi symbol 1 form a cyclic group.
bool suit_short_randomness(const Primes& primes) {
  const auto [a, b] = orders_of(primes);
  const Limbs twice_lcm = product(least_common_multiple(a, b), std::array<Limb, 1>{2});
  return declassify(mask_if_equal(a[0] & b[0] & 2, 2) & ~mask_if_above(product(a, b), twice_lcm)) != 0;
}

// -x^2 mod n, for a secret random x.
Bytes draw_short_base(ByteView n) {
  SecretBytes x(n.size() + 16);  // so its remainder is uniform to within 2^-128
  draw_secret_bytes(x);
  const Limbs limbs = to_limbs(x);
  Bytes square(n.size());
  store_limbs(square, Divisor(to_limbs(n)).remainder(product(limbs, limbs)));
  declassify_bytes(square);
  return to_bytes(to_mpz(n) - to_mpz(square));
}

PublicKey make_public_key(ByteView n, ByteView h) {
  return Access::handle<PublicKey>(std::make_shared<PublicState>(n, h));
}

PrivateKey make_private_key(const PublicKey& key, Primes primes) {
  return Access::handle<PrivateKey>(std::make_shared<PrivateState>(key, std::move(primes)));
}

PrivateKey checked_private_key(const Engine& engine, ByteView p, ByteView q, ByteView h) {
  Primes primes = {trimmed(p), trimmed(q)};
  for (const SecretBytes& prime : primes) {
    require_of_key(prime.size() > kShortestPrimeBytes ||
                       (prime.size() == kShortestPrimeBytes && declassify(prime.front() >> 7) != 0),
                   "each prime of a Paillier key has at least " + std::to_string(8 * kShortestPrimeBytes) + " bits");
    require_of_key(prime.size() < kMaxKeyBits / 8,
                   "a Paillier key has at most " + std::to_string(kMaxKeyBits) + " bits");
  }
  const Results verdicts = primes::check(engine, primes);
  require_of_key(verdicts.ok(0), "p is not prime");
  require_of_key(verdicts.ok(1), "q is not prime");
  const auto orders = orders_of(primes);
  require_of_key(declassify(mask_if_above(orders[0], orders[1]) | mask_if_above(orders[1], orders[0])) != 0,
                 "p and q must differ");
  for (const std::size_t i : {0, 1}) {
    const Limbs rest = Divisor(to_limbs(primes[i])).remainder(orders[1 - i]);
    require_of_key(declassify(mask_if_above(rest, {})) != 0, "one prime divides the other less 1");
  }
  require_of_key(h.empty() || suit_short_randomness(primes), "the primes do not allow short randomness");
  const PublicKey key = make_public_key(modulus_of(primes), h);
  return make_private_key(key, std::move(primes));
}

}  // namespace

PublicKey::PublicKey(ByteArgument n) : state_(std::make_shared<PublicState>(n, ByteView())) {}

PublicKey PublicKey::parse(ByteArgument bytes) {
  ContainerReader reader(bytes, Content::public_key);
  const ByteView n = reader.field();
  const ByteView h = reader.field();
  reader.finish();
  return make_public_key(n, h);
}

Bytes PublicKey::serialize() const {
  ContainerWriter writer(Content::public_key);
  writer.field(state_->n_bytes);
  writer.field(state_->h);
  Bytes bytes(writer.size());
  writer.write(bytes);
  return bytes;
}

Bytes PublicKey::n() const { return state_->n_bytes; }
std::size_t PublicKey::bits() const noexcept { return state_->bits; }
std::size_t PublicKey::bytes() const noexcept { return state_->n_bytes.size(); }
bool PublicKey::has_short_randomness() const noexcept { return !state_->h.empty(); }
bool PublicKey::operator==(const PublicKey& other) const noexcept { return state_->n == other.state_->n; }

// Primes of one length cannot divide each other less 1, and equal ones fail the test of the gcd.
PrivateKey PrivateKey::generate(const Engine& engine, std::size_t bits, const GenerateOptions& options) {
  if (bits < kMinKeyBits || bits > kMaxKeyBits || bits % 2 != 0) {
    throw Error(ErrorCode::invalid_argument, "a new Paillier key has an even number of bits from " +
                                                 std::to_string(kMinKeyBits) + " to " + std::to_string(kMaxKeyBits) +
                                                 ", not " + std::to_string(bits));
  }
  for (;;) {
    const Results found = primes::generate(engine, bits / 2, 2, {.three_mod_four = true, .top_two_bits = true});
    Primes primes = {trimmed(found[0]), trimmed(found[1])};
    if (!suit_short_randomness(primes)) continue;
    const Bytes n = modulus_of(primes);
    const Bytes h = options.short_randomness ? draw_short_base(n) : Bytes();
    return make_private_key(make_public_key(n, h), std::move(primes));
  }
}

PrivateKey PrivateKey::from_primes(const Engine& engine, ByteArgument p, ByteArgument q) {
  return checked_private_key(engine, p, q, {});
}

PrivateKey PrivateKey::parse(const Engine& engine, ByteArgument bytes) {
  ContainerReader reader(bytes, Content::private_key);
  const ByteView p = reader.field();
  const ByteView q = reader.field();
  const ByteView h = reader.field();
  reader.finish();
  return checked_private_key(engine, p, q, h);
}

SecretBytes PrivateKey::serialize() const {
  ContainerWriter writer(Content::private_key);
  for (const SecretBytes& prime : state_->primes) writer.field(prime);
  writer.field(Access::state(state_->public_key).h);
  SecretBytes bytes(writer.size());
  writer.write(bytes);
  return bytes;
}

PublicKey PrivateKey::public_key() const { return state_->public_key; }
SecretBytes PrivateKey::p() const { return state_->primes[0]; }
SecretBytes PrivateKey::q() const { return state_->primes[1]; }

EncryptionKey::EncryptionKey(const PublicKey& key) : public_key_(key) {}
EncryptionKey::EncryptionKey(const PrivateKey& key)
    : public_key_(key.public_key()), private_state_(Access::shared_state(key)) {}

}  // namespace gpucrypt::paillier
