#include "cuda/device/fixture.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "plan/planners.hpp"
#include "primitives/modexp/cuda/default_kernels.hpp"

namespace gpucrypt::test {
namespace {

mpz_class value_of(const OddModulus& modulus) {
  mpz_class value;
  mpz_import(value.get_mpz_t(), modulus.limbs().size(), -1, sizeof(Limb), 0, 0, modulus.limbs().data());
  return value;
}

SecretBytes secret(const mpz_class& number, std::size_t length) {
  const Bytes bytes = to_bytes(number, length);
  return {bytes.begin(), bytes.end()};
}

// The top two bits are set, so that a product's length does not depend on the seed.
mpz_class large_odd(std::size_t bits, Random& random) { return random.odd_number(bits) | power_of_two(bits - 2); }

TestKey assemble(const mpz_class& p, const mpz_class& q, const mpz_class& e, const mpz_class& d) {
  TestKey key{p * q, d, std::make_unique<CrtKey>()};
  CrtKey& crt = *key.crt;
  crt.n = std::make_shared<const OddModulus>(to_bytes(key.n));
  crt.p = std::make_shared<const OddModulus>(to_bytes(p));
  crt.q = std::make_shared<const OddModulus>(to_bytes(q));
  crt.public_plan = std::make_shared<const Plan>(plan_binary_rtl(to_bytes(e)));
  crt.dp = secret(d % (p - 1), d == 1 ? 1 : crt.p->bytes());
  crt.dq = secret(d % (q - 1), d == 1 ? 1 : crt.q->bytes());
  crt.q_inverse = secret(gmp_power(q, -1, p), crt.p->bytes());
  return key;
}

}  // namespace

bool device_is_slow() { return cuda_is_emulated() || std::getenv("GPUCRYPT_TEST_SLOW_DEVICE") != nullptr; }

void DeviceTest::SetUp() {
  if (const std::string problem = cuda_problem(); !problem.empty()) GTEST_SKIP() << problem;
  devices_ = std::make_unique<cuda::DeviceSet>(EngineOptions{}, pool_);
}

unsigned long DeviceTest::seed() {
  const char* seed = std::getenv("GPUCRYPT_TEST_SEED");
  return seed != nullptr ? std::stoul(seed) : 2017;
}

void Powers::add(const mpz_class& base, const mpz_class& exponent, const mpz_class& modulus,
                 std::size_t modulus_bytes) {
  const bool first = items_.empty();
  if (first || value_of(moduli_.back()) != modulus) {
    moduli_.emplace_back(modulus_bytes != 0 ? to_bytes(modulus, modulus_bytes) : to_bytes(modulus));
  }
  const bool same_exponent = !first && to_mpz(items_.back().exponent) == exponent;
  items_.push_back({.base = bytes_.emplace_back(to_bytes(base, moduli_.back().bytes())),
                    .exponent = same_exponent ? items_.back().exponent : bytes_.emplace_back(to_bytes(exponent)),
                    .modulus = &moduli_.back(),
                    .result = bytes_.emplace_back(moduli_.back().bytes(), 0xaa).data()});
}

std::span<PlanItem> Powers::planned(Planner planner) {
  plan_items_.clear();
  for (std::size_t i = 0; i < items_.size(); ++i) {
    const PowerItem& item = items_[i];
    if (i == 0 || item.exponent.data() != items_[i - 1].exponent.data()) plans_.push_back(planner(item.exponent));
    std::ranges::fill(item.output(), 0xaa);
    plan_items_.push_back({item.base, &plans_.back(), item.modulus, item.result, i % 2 == 0});
  }
  return plan_items_;
}

void Powers::expect_right(const PowerItem& item) const {
  const mpz_class modulus = value_of(*item.modulus);
  ASSERT_EQ(to_mpz(item.output()), gmp_power(to_mpz(item.base), to_mpz(item.exponent), modulus))
      << "item " << &item - items_.data() << ": " << to_hex(item.base) << " ^ " << to_hex(item.exponent) << " mod "
      << modulus;
}

void Powers::expect_right() const {
  for (const PowerItem& item : items_) ASSERT_NO_FATAL_FAILURE(expect_right(item));
}

void Powers::expect_planned_right(bool inverts) const {
  for (std::size_t i = 0; i < items_.size(); ++i) {
    const bool lacks_inverse = inverts && gcd(to_mpz(items_[i].base), value_of(*items_[i].modulus)) != 1;
    ASSERT_EQ(plan_items_[i].no_inverse, lacks_inverse) << "item " << i;
    if (lacks_inverse) continue;
    ASSERT_NO_FATAL_FAILURE(expect_right(items_[i]));
  }
}

TestKey rsa_key(std::size_t p_bits, std::size_t q_bits, Random& random, const mpz_class& e) {
  const auto prime = [&](std::size_t bits) {
    mpz_class candidate = large_odd(bits, random);
    do {
      mpz_nextprime(candidate.get_mpz_t(), candidate.get_mpz_t());
    } while (gcd(candidate - 1, e) != 1);
    return candidate;
  };
  const mpz_class p = prime(p_bits);
  const mpz_class q = prime(q_bits);
  return assemble(p, q, e, gmp_power(e, -1, (p - 1) * (q - 1)));
}

TestKey identity_key(std::size_t p_bits, std::size_t q_bits, Random& random) {
  const mpz_class p = large_odd(p_bits, random);
  mpz_class q = large_odd(q_bits, random);
  while (gcd(p, q) != 1) q += 2;
  return assemble(p, q, 1, 1);
}

void Signatures::add(const TestKey& key, const mpz_class& input) {
  const std::size_t length = key.crt->n->bytes();
  items_.push_back({.input = bytes_.emplace_back(to_bytes(input, length)),
                    .key = key.crt.get(),
                    .result = bytes_.emplace_back(length, 0xaa).data(),
                    .faulty = true});
  keys_[key.crt.get()] = &key;
}

void Signatures::add_random(const TestKey& key, std::size_t count, Random& random) {
  for (std::size_t i = 0; i < count; ++i) add(key, random.below(key.n));
}

std::size_t Signatures::withheld() const {
  for (const CrtItem& item : items_) {
    const TestKey& key = *keys_.at(item.key);
    EXPECT_EQ(to_mpz(item.output()), item.faulty ? 0 : gmp_power(to_mpz(item.input), key.d, key.n));
  }
  return static_cast<std::size_t>(std::ranges::count_if(items_, &CrtItem::faulty));
}

cuda::CrtKernels kernels_for_one(const cuda::Device& device, const TestKey& key) {
  const cuda::KeyLayout layout(*key.crt);
  return {cuda::choose_power_kernel(device.info(), layout.prime_limbs, 2),
          cuda::choose_team_plan_kernel(device.info(), layout.limbs, 1)};
}

Bytes read_device(const void* memory, std::size_t bytes) {
  Bytes copy(bytes);
  EXPECT_EQ(cudaMemcpy(copy.data(), memory, bytes, cudaMemcpyDeviceToHost), cudaSuccess);
  return copy;
}

}  // namespace gpucrypt::test
