// From a key's numbers to a checked key.
#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <vector>

#include "bignum/inverse.hpp"
#include "gpucrypt/error.hpp"
#include "plan/planners.hpp"
#include "primitives/modexp/scalar_power.hpp"
#include "primitives/rsa/hash.hpp"
#include "primitives/rsa/key_state.hpp"

namespace gpucrypt::rsa {
namespace detail {
namespace {

void require(bool condition, const char* otherwise) {
  if (!condition) throw Error(ErrorCode::bad_key, std::string("the key's numbers do not agree: ") + otherwise);
}

// Makes the number's length in bytes public, and nothing else.
ByteView without_leading_zeros(ByteView number) {
  while (!number.empty() && declassify(mask_if_zero(number.front())) != 0) number = number.subspan(1);
  return number;
}

// The same secret in exactly `length` bytes.
SecretBytes with_length(ByteView number, std::size_t length, const char* if_too_long) {
  const std::size_t kept = std::min(number.size(), length);
  require(declassify(mask_if_all_zero(number.first(number.size() - kept))) != 0, if_too_long);
  SecretBytes bytes(length);
  std::ranges::copy(number.last(kept), std::span(bytes).last(kept).begin());
  return bytes;
}

// Of the secrets, only the answer becomes public.
bool equal(LimbView a, LimbView b) {
  Limb difference = 0;
  for (std::size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
    difference |= (i < a.size() ? a[i] : 0) ^ (i < b.size() ? b[i] : 0);
  }
  return declassify(mask_if_zero(difference)) != 0;
}

bool is_one(LimbView x) { return equal(x, std::array<Limb, 1>{1}); }

SecretBytes as_long_as(const OddModulus& modulus, LimbView x) {
  SecretBytes bytes(modulus.bytes());
  store_limbs(bytes, x);
  return bytes;
}

// Items share SIMD lanes only if they share a plan object, and nearly all keys have this exponent.
std::shared_ptr<const Plan> plan_for(ByteView e) {
  constexpr std::array<std::uint8_t, 3> kUsual = {1, 0, 1};
  // Never destroyed, since an atexit handler may load a key.
  static const auto& usual_plan = *new auto(std::make_shared<const Plan>(plan_binary_rtl(kUsual)));
  return std::ranges::equal(e, kUsual) ? usual_plan : std::make_shared<const Plan>(plan_binary_rtl(e));
}

std::vector<std::shared_ptr<const OddModulus>> checked_primes(const PrivateNumbers& numbers, const PublicState& key) {
  std::vector<ByteView> given = {numbers.p, numbers.q};
  given.insert(given.end(), numbers.other_primes.begin(), numbers.other_primes.end());

  constexpr const char* kWrongProduct = "n is not the product of the primes";
  std::vector<std::shared_ptr<const OddModulus>> primes;
  Limbs all = {1};
  std::size_t least_bytes = 0;  // of their product; it bounds the work that a bad key can cause
  for (const ByteView padded : given) {
    const ByteView prime = without_leading_zeros(padded);
    require(!prime.empty(), "one prime is missing or 0");
    least_bytes += std::max<std::size_t>(prime.size() - 1, 1);
    require(least_bytes <= key.n.size() && declassify(prime.back() & 1) != 0, kWrongProduct);
    primes.push_back(std::make_shared<const OddModulus>(prime));
    require(!is_one(primes.back()->limbs()), "one prime is 1");
    all = product(all, primes.back()->limbs());
  }
  require(equal(all, key.modulus->limbs()), kWrongProduct);
  return primes;
}

// d mod (prime - 1). Checking the key's own dp or dq would take the same work, so they are not read.
SecretBytes checked_exponent(const PrivateState& key, const OddModulus& prime) {
  Limbs order(prime.limbs().begin(), prime.limbs().end());
  order.front() ^= 1;
  const Divisor divisor(order);
  const Limbs exponent = divisor.remainder(to_limbs(key.d));
  require(is_one(divisor.remainder(product(exponent, to_limbs(key.public_half->e)))), "d does not undo e");
  return as_long_as(prime, exponent);
}

// Meaningless if there is no inverse.
Limbs inverse_of(LimbView x, const OddModulus& modulus) {
  Limbs inverse = modulus.divisor().remainder(x);
  invert_secret(inverse, modulus);
  return inverse;
}

// 1/q mod p. Inverting takes longer than all the rest of loading, so `given` serves if it is right. Whether it is
// becomes public.
SecretBytes checked_coefficient(const OddModulus& p, const OddModulus& q, ByteView given) {
  const auto is_inverse = [&](const Limbs& x) { return is_one(p.divisor().remainder(product(x, q.limbs()))); };
  Limbs inverse = p.divisor().remainder(to_limbs(given));
  if (!is_inverse(inverse)) {
    inverse = inverse_of(q.limbs(), p);
    require(is_inverse(inverse), "p and q have a common factor");
  }
  return as_long_as(p, inverse);
}

std::unique_ptr<CrtKey> checked_crt(const PrivateNumbers& numbers, const PrivateState& key) {
  const auto primes = checked_primes(numbers, *key.public_half);
  auto crt = std::make_unique<CrtKey>();
  crt->n = key.public_half->modulus;
  crt->public_plan = key.public_half->plan;
  crt->p = primes[0];
  crt->q = primes[1];
  crt->dp = checked_exponent(key, *crt->p);
  crt->dq = checked_exponent(key, *crt->q);
  crt->q_inverse = checked_coefficient(*crt->p, *crt->q, numbers.qi);
  for (std::size_t i = 2; i < primes.size(); ++i) checked_exponent(key, *primes[i]);
  return primes.size() == 2 ? std::move(crt) : nullptr;
}

// Without the primes, only a trial can show whether d undoes e.
void check_by_trial(const PrivateState& key) {
  const PublicState& public_half = *key.public_half;
  constexpr std::array<std::uint8_t, 1> kTwo = {2};
  SecretBytes root(public_half.n.size());
  SecretBytes back(public_half.n.size());
  scalar_fixed_window({.base = kTwo, .exponent = key.d, .modulus = public_half.modulus.get(), .result = root.data()});
  PlanItem check{
      .base = root, .plan = public_half.plan.get(), .modulus = public_half.modulus.get(), .result = back.data()};
  scalar_run_plan(check);
  require(equal(to_limbs(back), to_limbs(kTwo)), "d does not undo e");
}

}  // namespace

std::shared_ptr<const PublicState> make_public_state(const PublicNumbers& numbers, Restriction restriction) {
  const ByteView n = without_leading_zeros(numbers.n);
  const ByteView e = without_leading_zeros(numbers.e);
  require(!n.empty() && !e.empty(), "n or e is missing or 0");
  const std::size_t bits = 8 * n.size() - static_cast<std::size_t>(std::countl_zero(n.front()));
  if (bits < kMinKeyBits || bits > kMaxKeyBits) {
    throw Error(ErrorCode::unsuitable_key, "the key has " + std::to_string(bits) + " bits, outside the range of " +
                                               std::to_string(kMinKeyBits) + " to " + std::to_string(kMaxKeyBits));
  }
  require(n.back() % 2 != 0, "n is even");
  require(e.back() % 2 != 0 && (e.size() > 1 || e.back() > 1), "e is even or 1");
  require(e.size() < n.size() || (e.size() == n.size() && std::ranges::lexicographical_compare(e, n)),
          "e is not below n");
  return std::make_shared<const PublicState>(PublicState{.n = {n.begin(), n.end()},
                                                         .e = {e.begin(), e.end()},
                                                         .bits = bits,
                                                         .modulus = std::make_shared<const OddModulus>(n),
                                                         .plan = plan_for(e),
                                                         .restriction = std::move(restriction)});
}

std::shared_ptr<PrivateState> make_private_state(const PrivateNumbers& numbers, Restriction restriction) {
  auto key = std::make_shared<PrivateState>();
  key->public_half = make_public_state({.n = numbers.n, .e = numbers.e}, std::move(restriction));
  require(!numbers.d.empty(), "d is missing");
  key->d = with_length(numbers.d, key->public_half->n.size(), "d is longer than n");
  const Digest digest(Hash::sha256, {key->d});
  key->rejection_key.assign(digest.begin(), digest.end());

  if (numbers.p.empty() && numbers.q.empty() && numbers.other_primes.empty()) {
    check_by_trial(*key);
  } else {
    key->crt = checked_crt(numbers, *key);
  }
  return key;
}

}  // namespace detail

PublicKey PublicKey::from_numbers(const PublicNumbers& numbers) {
  return PublicKey(detail::make_public_state(numbers));
}

PrivateKey PrivateKey::from_numbers(const PrivateNumbers& numbers) {
  return PrivateKey(detail::make_private_state(numbers));
}

std::size_t PublicKey::bits() const noexcept { return state_->bits; }
std::size_t PublicKey::bytes() const noexcept { return state_->n.size(); }
PublicNumbers PublicKey::numbers() const noexcept { return {.n = state_->n, .e = state_->e, .owner = state_}; }
std::optional<Pss> PublicKey::pss_parameters() const noexcept { return state_->restriction.parameters; }
PublicKey PrivateKey::public_key() const noexcept { return detail::Access::key(state_->public_half); }

}  // namespace gpucrypt::rsa
