#include "backend/host_crt.hpp"

#include <gmp.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace gpucrypt {
namespace {

// Hands out pieces of one wiped buffer.
class Arena {
 public:
  explicit Arena(std::size_t bytes) : buffer_(bytes) {}
  std::span<std::uint8_t> take(std::size_t bytes) {
    return std::span(buffer_).subspan(std::exchange(used_, used_ + bytes), bytes);
  }

 private:
  SecretBytes buffer_;
  std::size_t used_ = 0;
};

PowerItem half_power(LimbView input, const OddModulus& prime, ByteView exponent, Arena& arena) {
  const std::span<std::uint8_t> residue = arena.take(prime.bytes());
  store_limbs(residue, prime.divisor().remainder(input));
  return {.base = residue, .exponent = exponent, .modulus = &prime, .result = arena.take(prime.bytes()).data()};
}

// Garner's formula: x = xq + q * ((xp - xq) / q mod p).
Limbs recombine(const CrtKey& key, ByteView xp, ByteView xq) {
  const LimbView p = key.p->limbs();
  const Limbs low = to_limbs(xq, p.size() + key.q->limbs().size());
  const Limbs xq_mod_p = key.p->divisor().remainder(LimbView(low).first(key.q->limbs().size()));
  Limbs difference = to_limbs(xp);
  const Limb borrow = mpn_cnd_sub_n(1, difference.data(), difference.data(), xq_mod_p.data(), std::ssize(p));
  mpn_cnd_add_n(borrow, difference.data(), difference.data(), p.data(), std::ssize(p));
  Limbs x = product(key.q->limbs(), key.p->divisor().remainder(product(difference, to_limbs(key.q_inverse))));
  mpn_add_n(x.data(), x.data(), low.data(), std::ssize(x));
  return x;
}

}  // namespace

void crt_on_host(const HostPowers& powers, std::span<CrtItem> items) {
  std::size_t bytes = 0;
  for (const CrtItem& item : items) bytes += 2 * (item.key->p->bytes() + item.key->q->bytes()) + item.key->n->bytes();
  Arena arena(bytes);

  // All the halves mod p, then all those mod q.
  const std::size_t count = items.size();
  std::vector<PowerItem> halves(2 * count);
  for (std::size_t i = 0; i < count; ++i) {
    const CrtKey& key = *items[i].key;
    const Limbs input = to_limbs(items[i].input);
    halves[i] = half_power(input, *key.p, key.dp, arena);
    halves[count + i] = half_power(input, *key.q, key.dq, arena);
  }
  powers.fixed_window(halves);

  // The check reads the very bytes that the caller will get.
  std::vector<PlanItem> checks(count);
  for (std::size_t i = 0; i < count; ++i) {
    const CrtKey& key = *items[i].key;
    store_limbs(items[i].output(), recombine(key, halves[i].output(), halves[count + i].output()));
    checks[i] = {.base = items[i].output(),
                 .plan = key.public_plan.get(),
                 .modulus = key.n.get(),
                 .result = arena.take(key.n->bytes()).data()};
  }
  powers.run_plans(checks);

  for (std::size_t i = 0; i < count; ++i) {
    items[i].faulty = declassify(mask_if_same(checks[i].output(), items[i].input)) == 0;
    if (items[i].faulty) std::ranges::fill(items[i].output(), 0);
  }
}

}  // namespace gpucrypt
