#include "primitives/rsa/crt.hpp"

#include "plan/planners.hpp"
#include "primitives/modexp/cpu.hpp"
#include "primitives/modexp/scalar_power.hpp"
#include "primitives/rsa/host_crt.hpp"

namespace gpucrypt {
namespace {

SecretBytes to_secret_bytes(LimbView number, std::size_t bytes) {
  SecretBytes big_endian(bytes);
  store_limbs(big_endian, number);
  return big_endian;
}

// With e = 1, any two coprime numbers make a key, and dp = dq = 1 is right for it.
const CrtKey& identity_key(const CrtShape& shape, std::uint8_t dp, SampleArena& arena) {
  const std::size_t p_bytes = std::min(shape.prime_bytes, shape.modulus_bytes - sizeof(Limb));
  const std::size_t q_bytes = std::min(p_bytes, shape.modulus_bytes - p_bytes);
  const auto odd_number = [&](std::size_t bytes) {
    Limbs number = to_limbs(arena.arbitrary_bytes(bytes));
    number.front() |= 1;
    const SecretBytes padded = to_secret_bytes(number, shape.prime_bytes);
    return std::make_shared<const OddModulus>(padded);
  };
  auto& key = arena.make<CrtKey>();
  key.p = odd_number(p_bytes);
  Limbs q_inverse;
  while (!key.q || !invert_public(q_inverse, *key.p)) {
    key.q = odd_number(q_bytes);
    q_inverse = key.p->divisor().remainder(key.q->limbs());
  }
  const SecretBytes n = to_secret_bytes(product(key.p->limbs(), key.q->limbs()), shape.modulus_bytes);
  key.n = std::make_shared<const OddModulus>(n);
  key.public_plan = std::make_shared<const Plan>(plan_binary_rtl(Bytes{1}));
  key.dp = {dp};
  key.dq = {1};
  key.q_inverse = to_secret_bytes(q_inverse, key.p->bytes());
  return key;
}

}  // namespace

void Crt::reference(const Shape& /*shape*/, std::span<Item> items) {
  const HostPowers powers = powers_on_one_thread(nullptr);
  for (Item& item : items) crt_on_host(powers, {&item, 1});
}

CrtItem Crt::sample(const Shape& shape, std::size_t which, SampleArena& arena) {
  const CrtKey& key = identity_key(shape, which == 0 ? 1 : 2, arena);
  const Limbs input = key.n->divisor().remainder(to_limbs(arena.arbitrary_bytes(shape.modulus_bytes)));
  return {.input = arena.make<SecretBytes>(to_secret_bytes(input, shape.modulus_bytes)), .key = &key};
}

// Two powers of half the size.
Workload Crt::workload(const Shape& shape, std::size_t items) {
  const PowerShape half{shape.prime_bytes, 8 * shape.prime_bytes, shape.shared_key};
  Workload work = FixedWindow::workload(half, 2 * items).as<Crt>(shape, items);
  work.has_cuda_kernel = 8 * shape.modulus_bytes <= kLargestCudaBits;
  return work;
}

}  // namespace gpucrypt
