#include "primitives/paillier/scheme.hpp"

#include <gmp.h>

#include <algorithm>
#include <atomic>

#include "base/random.hpp"
#include "gpucrypt/gmp.hpp"
#include "primitives/residues/products.hpp"

namespace gpucrypt::paillier {
namespace {

using residues::Arithmetic;

constexpr std::size_t kHostGrain = 128;
constexpr std::array<std::uint8_t, 1> kOne = {1};

// Nothing is drawn ahead, so no thread, fork or copy of a key can use the same bytes.
Batch draw_numbers(std::size_t count, std::size_t bits) {
  const std::size_t width = ceil_div(bits, 8);
  SecretBytes bytes(count * width);
  draw_secret_bytes(bytes);
  for (std::size_t i = 0; i < count; ++i) bytes[i * width] &= 0xff >> (8 * width - bits);
  return Batch::flat(std::move(bytes), width);
}

// Modulo the ring's root they are uniform to within 2^-128, and a power by a multiple of the root depends on no more.
Vector draw_bases(const RingPointer& ring, std::size_t root_bytes, std::size_t count) {
  return residues::from_numbers(ring, draw_numbers(count, 8 * root_bytes + 128));
}

Vector noise_by_public_key(const RingPointer& ring, const PublicState& key, std::size_t count, bool is_short) {
  if (is_short) return key.short_table(ring->engine)->powers(draw_numbers(count, key.short_exponent_bits()));
  return residues::powers_vartime(draw_bases(ring, key.n_bytes.size(), count), key.n_bytes);
}

// Modulo p^2 the n-th powers are the p-th powers, since q is prime to p - 1.
Vector noise_by_crt(const Engine& engine, const PrivateState& key, std::size_t count, bool is_short) {
  const auto crt = key.crt(engine);
  if (is_short) {
    const auto tables = key.short_tables(engine);
    const Numbers exponents = draw_numbers(count, Access::state(key.public_key).short_exponent_bits());
    return crt->combine((*tables)[0].powers(exponents), (*tables)[1].powers(exponents));
  }
  const auto half = [&](std::size_t i) {
    const SecretBytes& prime = key.primes[i];
    return residues::powers(draw_bases(crt->halves[i], prime.size(), count), prime, 8 * prime.size());
  };
  return crt->combine(half(0), half(1));
}

bool is_below(ByteView number, const Bytes& limit) {
  while (number.size() > limit.size() && number.front() == 0) number = number.subspan(1);
  if (number.size() != limit.size()) return number.size() < limit.size();
  return std::ranges::lexicographical_compare(number, limit);
}

bool shares_factor(ByteView number, const PublicState& key) { return gcd(to_mpz(number), key.n) != 1; }

}  // namespace

Vector powers_of_g(const RingPointer& ring, const PublicState& key, const LimbTable& plaintexts) {
  const std::size_t width = 2 * key.n_bytes.size();
  SecretBytes bytes(plaintexts.size() * width);
  EngineCore::of(ring->engine).pool().for_each(plaintexts.size(), kHostGrain, [&](std::size_t i) {
    Limbs power = product(plaintexts[i], key.n_limbs);
    add_to(power, std::array<Limb, 1>{1});
    store_limbs({&bytes[i * width], width}, power);
  });
  return residues::from_numbers(ring, Batch::flat(bytes, width));
}

Vector randomize(const EncryptionKey& key, const Vector& x, Randomness randomness) {
  const PublicState& public_key = Access::state(Access::public_key(key));
  const PrivateState* private_key = Access::private_state(key);
  const bool is_short = randomness == Randomness::short_if_allowed && !public_key.h.empty();
  return elementwise(Arithmetic::product, x,
                     private_key != nullptr ? noise_by_crt(x.ring->engine, *private_key, x.size, is_short)
                                            : noise_by_public_key(x.ring, public_key, x.size, is_short));
}

// One gcd clears a whole block, since a product shares a factor with n just if one of its items does.
Vector load_ciphertexts(const RingPointer& ring, const PublicState& key, const Numbers& numbers, std::size_t first,
                        std::size_t count) {
  const Bytes limit = to_bytes(key.n_squared);
  Vector failures{ring, count};
  std::vector<ByteView> views(count);
  const auto fail = [&](std::size_t i, Status status) {
    failures.fail(i, status);
    views[i] = kOne;
  };
  for (std::size_t i = 0; i < count; ++i) {
    views[i] = numbers[first + i];
    if (const Status status = gpucrypt::detail::status_of(views[i]); status != Status::ok) fail(i, status);
    if (!is_below(views[i], limit)) fail(i, Status::out_of_range);
  }
  Vector x = residues::from_numbers(ring, views);
  const Results all = residues::to_numbers(residues::products_of_bins(x, residues::sort_into_bins(1, [&](auto put) {
                                                                        for (std::size_t i = 0; i < count; ++i)
                                                                          put(0, i);
                                                                      })));
  if (shares_factor(all[0], key)) {
    for (std::size_t i = 0; i < count; ++i) {
      if (shares_factor(views[i], key)) fail(i, Status::no_inverse);
    }
    x = residues::from_numbers(ring, views);
  }
  x.statuses = std::move(failures.statuses);
  return x;
}

std::string describe_ciphertext(Status status) {
  if (status == Status::out_of_range) return "the ciphertext is not below n^2";
  if (status == Status::no_inverse) return "the ciphertext shares a factor with n";
  return std::string(describe(status));
}

// c^(p - 1) = 1 + m (p - 1) n = 1 - m n modulo p^2, and likewise for q. So 1 less the combined powers is m n. A fault
// in a power leaves a number that n does not divide, as would a factor of n in c.
Opened open(const Engine& engine, const PrivateState& key, const Vector& ciphertexts) {
  const auto crt = key.crt(engine);
  const Results numbers = residues::to_numbers(ciphertexts);
  const auto half = [&](std::size_t i) {
    SecretBytes order = key.primes[i];
    order.back() ^= 1;
    return residues::powers(residues::from_numbers(crt->halves[i], numbers), order, 8 * order.size());
  };
  const Results multiples = residues::to_numbers(
      elementwise(Arithmetic::difference, residues::from_numbers(crt->whole, kOne), crt->combine(half(0), half(1))));

  const LimbView n = Access::state(key.public_key).n_limbs;
  const mp_size_t size = std::ssize(n);
  Opened opened{LimbTable(ciphertexts.size, n.size()), std::vector<Status>(ciphertexts.size)};
  std::atomic<std::size_t> faults = 0;
  EngineCore& core = EngineCore::of(engine);
  core.pool().for_each(ciphertexts.size, kHostGrain, [&](std::size_t i) {
    opened.statuses[i] = multiples.status(i);
    if (!multiples.ok(i)) return;
    Limbs rest = to_limbs(multiples[i], 2 * n.size());
    Limbs scratch(static_cast<std::size_t>(mpn_sec_div_qr_itch(2 * size, size)));
    mpn_sec_div_qr(opened.plaintexts[i].data(), rest.data(), 2 * size, n.data(), size, scratch.data());
    if (declassify(mask_if_above(LimbView(rest).first(n.size()), {})) == 0) return;
    std::ranges::fill(opened.plaintexts[i], 0);
    opened.statuses[i] = Status::fault;
    ++faults;
  });
  if (faults != 0) core.count_faults(faults);
  return opened;
}

}  // namespace gpucrypt::paillier
