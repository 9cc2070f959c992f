#include "primitives/rsa/key_generation.hpp"

#include <gmp.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "bignum/gcd.hpp"
#include "bignum/inverse.hpp"
#include "engine/engine_core.hpp"
#include "gpucrypt/primes.hpp"
#include "gpucrypt/rsa_keygen.hpp"
#include "primitives/rsa/key_state.hpp"

namespace gpucrypt::rsa {
namespace {

constexpr std::array<Limb, 1> kNewE = {65537};
constexpr std::array<std::uint8_t, 3> kNewEBytes = {1, 0, 1};

SecretBytes in_bytes(LimbView x, std::size_t length) {
  SecretBytes bytes(length);
  store_limbs(bytes, x);
  return bytes;
}

Limbs order_of(ByteView prime) {
  Limbs order = to_limbs(prime);
  order.front() ^= 1;
  return order;
}

// Whether x > 2^bit, which lies within x's limbs.
Mask mask_if_above_power(LimbView x, std::size_t bit) {
  Limbs difference(x.size());
  difference[bit / kLimbBits] = Limb{1} << bit % kLimbBits;
  return mask_from_bit(mpn_cnd_sub_n(1, difference.data(), difference.data(), x.data(), std::ssize(x)));
}

Limbs distance(Limbs a, Limbs b) {
  Limbs difference(a.size());
  const mp_size_t size = std::ssize(a);
  mpn_cnd_swap(mpn_cnd_sub_n(1, difference.data(), a.data(), b.data(), size), a.data(), b.data(), size);
  mpn_cnd_sub_n(1, difference.data(), a.data(), b.data(), size);
  return difference;
}

// 1 / x mod an odd number, or 0 if there is none.
Limbs inverse_or_zero(LimbView x, ByteView odd) {
  const OddModulus modulus(odd);
  Limbs inverse = modulus.divisor().remainder(x);
  const Mask exists = invert_secret(inverse, modulus);
  for (Limb& limb : inverse) limb &= exists;
  return inverse;
}

void complete_key(ByteView p, ByteView q, ByteView d, const std::function<void(const PrivateNumbers&)>& take) {
  const auto d_for = [&](ByteView prime) {
    return in_bytes(Divisor(order_of(prime)).remainder(to_limbs(d)), prime.size());
  };
  const SecretBytes n = in_bytes(product(to_limbs(p), to_limbs(q)), 2 * p.size());
  declassify_bytes(n);
  const SecretBytes dp = d_for(p);
  const SecretBytes dq = d_for(q);
  const SecretBytes qi = in_bytes(inverse_or_zero(to_limbs(q), p), p.size());
  take({.n = n, .e = kNewEBytes, .d = d, .p = p, .q = q, .dp = dp, .dq = dq, .qi = qi});
}

}  // namespace

void require_new_key_size(std::size_t bits) {
  // The two primes are equally long.
  if (bits < kMinKeyBits || bits > kMaxKeyBits || bits % 2 != 0) {
    throw Error(ErrorCode::invalid_argument, "a new key has an even number of bits from " +
                                                 std::to_string(kMinKeyBits) + " to " + std::to_string(kMaxKeyBits) +
                                                 ", not " + std::to_string(bits));
  }
}

// With k = -1 / lambda mod e, d is (k lambda + 1) / e. The division drops a remainder of e - 1 from k lambda, so d is 1
// more than that quotient.
std::optional<SecretBytes> private_exponent_for(ByteView p, ByteView q, std::size_t prime_bits) {
  const Limbs lambda = least_common_multiple(order_of(p), order_of(q));
  const Limbs k = {kNewE[0] - inverse_or_zero(lambda, kNewEBytes).front()};
  Limbs d = quotient(product(lambda, k), kNewE);
  Limbs scratch(static_cast<std::size_t>(mpn_sec_add_1_itch(std::ssize(d))));
  mpn_sec_add_1(d.data(), d.data(), std::ssize(d), 1, scratch.data());

  const Mask suits = ~mask_if_equal(k.front(), kNewE[0]) & mask_if_above_power(d, prime_bits) &
                     mask_if_above_power(distance(to_limbs(p), to_limbs(q)), prime_bits - 100);
  if (declassify(suits) == 0) return std::nullopt;
  return in_bytes(d, 2 * p.size());
}

void generate_key_numbers(const Engine& engine, std::size_t bits, std::size_t count,
                          const std::function<void(std::size_t, const PrivateNumbers&)>& take) {
  constexpr std::size_t kMostAtOnce = 4096;
  EngineCore& core = EngineCore::enter(engine);
  require_new_key_size(bits);
  // A pair that misses a condition is discarded whole, and a later one takes its place.
  for (std::atomic<std::size_t> made = 0; made < count;) {
    const std::size_t pairs = std::min(count - made, kMostAtOnce);
    // 3/2 is above the square root of 2, which is the standard's bound on a prime's leading bits.
    const Results found = primes::generate(engine, bits / 2, 2 * pairs, {.top_two_bits = true});
    core.pool().for_each(pairs, 1, [&](std::size_t pair) {
      const ByteView p = found[2 * pair];
      const ByteView q = found[2 * pair + 1];
      if (const std::optional<SecretBytes> d = private_exponent_for(p, q, bits / 2))
        complete_key(p, q, *d, [&](const PrivateNumbers& numbers) { take(made++, numbers); });
    });
  }
}

std::vector<PrivateKey> generate_private_keys(const Engine& engine, std::size_t bits, std::size_t count) {
  std::vector<std::shared_ptr<const detail::PrivateState>> states(count);
  generate_key_numbers(engine, bits, count, [&](std::size_t index, const PrivateNumbers& numbers) {
    states[index] = detail::make_private_state(numbers);
  });
  std::vector<PrivateKey> keys;
  keys.reserve(count);
  for (auto& state : states) keys.push_back(detail::Access::key(std::move(state)));
  return keys;
}

}  // namespace gpucrypt::rsa
