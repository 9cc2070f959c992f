#include "primitives/modexp/cuda/self_tests.hpp"

#include <gmp.h>

#include <algorithm>
#include <array>
#include <memory>
#include <random>
#include <vector>

#include "primitives/modexp/cuda/modexp_job.hpp"
#include "primitives/modexp/scalar_power.hpp"
#include "plan/planners.hpp"

namespace gpucrypt::cuda {
namespace {

// Its windows reach both ends of a table, and its signed digits make CMM-SDR invert something.
constexpr std::array<std::uint8_t, 2> kExponent = {0x0f, 0x1b};

Bytes pattern(std::size_t bytes, std::size_t seed) {
  std::mt19937_64 generator(seed);
  Bytes number(bytes);
  for (std::uint8_t& byte : number) byte = static_cast<std::uint8_t>(generator());
  return number;
}

bool has_inverse(ByteView number, const OddModulus& modulus) {
  Limbs limbs = to_limbs(number);
  return invert_public(limbs, modulus);
}

// A warp's worth of items. The modulus is just below R, so that sums overflow and carries run far.
class Samples {
 public:
  Samples(int limbs, int lane_limbs) : modulus_(modulus_of(bytes_of(limbs))) {
    const auto count = static_cast<std::size_t>(kWarpSize * lane_limbs / limbs);
    for (std::size_t seed = 1; bases_.size() < count; ++seed) {
      const Bytes base = pattern(bytes(), seed);
      if (has_inverse(base, modulus_)) bases_.push_back(base);
    }
    if (count > 1) std::ranges::fill(bases_[1], 0xff);
    if (count > 2) std::ranges::fill(bases_[2], 0);
    results_.resize(count * bytes());
  }

  // Each has its base, modulus and result set.
  template <class Item>
  std::vector<Item> items(Item item) {
    std::vector<Item> all;
    item.modulus = &modulus_;
    for (const Bytes& base : bases_) {
      item.base = base;
      item.result = &results_[all.size() * bytes()];
      all.push_back(item);
    }
    return all;
  }

  template <class Item>
  [[nodiscard]] static bool has_its_power(const Item& item) {
    const Limbs base = to_limbs(item.base);
    const Limbs exponent = to_limbs(kExponent);
    const Limbs result = to_limbs(item.output());
    std::array<mpz_t, 4> views;
    const auto view = [&](std::size_t i, LimbView x) { return mpz_roinit_n(views[i], x.data(), std::ssize(x)); };
    mpz_t power;
    mpz_init(power);
    mpz_powm(power, view(0, base), view(1, exponent), view(2, item.modulus->limbs()));
    const bool equal = mpz_cmp(power, view(3, result)) == 0;
    mpz_clear(power);
    return equal;
  }

 private:
  static Bytes modulus_of(std::size_t bytes) {
    Bytes modulus = pattern(bytes, 0);
    std::fill_n(modulus.begin(), bytes / 4, 0xff);
    modulus.back() |= 1;
    return modulus;
  }
  [[nodiscard]] std::size_t bytes() const { return modulus_.bytes(); }

  OddModulus modulus_;
  std::vector<Bytes> bases_;
  Bytes results_;
};

bool gives_known_answers(const PowerKernel& kernel, int limbs, Device& device, ThreadPool& pool) {
  Samples samples(limbs, kernel.lane_limbs);
  const std::vector<PowerItem> items = samples.items(PowerItem{.base = {}, .exponent = kExponent});
  PowerJob job(std::span{items}, kernel, limbs);
  run_job(job, device, pool);
  return std::ranges::all_of(items, Samples::has_its_power<PowerItem>);
}

bool gives_known_answers(const PlanKernel& kernel, int limbs, Device& device, ThreadPool& pool) {
  Samples samples(limbs, kernel.lane_limbs);
  const Plan plan = plan_cmm_sdr(kExponent);
  std::vector<PlanItem> items = samples.items(PlanItem{.base = {}, .plan = &plan});
  PlanJob job(std::span{items}, kernel, limbs);
  run_job(job, device, pool);
  return std::ranges::all_of(items, [](const PlanItem& item) {
    return has_inverse(item.base, *item.modulus) ? !item.no_inverse && Samples::has_its_power(item) : item.no_inverse;
  });
}

SecretBytes to_secret_bytes(LimbView number, std::size_t bytes) {
  SecretBytes big_endian(bytes);
  store_limbs(big_endian, number);
  return big_endian;
}

// With e = 1, any two coprime numbers make a key, and dp = dq = 1 is right for it.
void make_identity_key(CrtKey& key, const KeyLayout& layout, std::uint8_t dp) {
  const std::size_t p_bytes = std::min(bytes_of(layout.prime_limbs), bytes_of(layout.limbs) - sizeof(Limb));
  const std::size_t q_bytes = std::min(p_bytes, bytes_of(layout.limbs) - p_bytes);
  const auto odd_number = [&](std::size_t bytes, std::size_t seed) {
    Limbs number = to_limbs(pattern(bytes, seed));
    number.front() |= 1;
    const SecretBytes padded = to_secret_bytes(number, bytes_of(layout.prime_limbs));
    return std::make_shared<const OddModulus>(padded);
  };
  key.p = odd_number(p_bytes, 0);
  Limbs q_inverse;
  for (std::size_t seed = 1; seed == 1 || !invert_public(q_inverse, *key.p); ++seed) {
    key.q = odd_number(q_bytes, seed);
    q_inverse = key.p->divisor().remainder(key.q->limbs());
  }
  key.n = std::make_shared<const OddModulus>(
      to_secret_bytes(product(key.p->limbs(), key.q->limbs()), bytes_of(layout.limbs)));
  key.public_plan = std::make_shared<const Plan>(plan_binary_rtl(Bytes{1}));
  key.dp = {dp};
  key.dq = {1};
  key.q_inverse = to_secret_bytes(q_inverse, key.p->bytes());
}

bool gives_known_answers(const CrtKernels& kernels, const KeyLayout& layout, Device& device, ThreadPool& pool) {
  CrtKey right;
  CrtKey wrong;
  make_identity_key(right, layout, 1);
  make_identity_key(wrong, layout, 2);
  const std::size_t bytes = right.n->bytes();
  const SecretBytes input = to_secret_bytes(right.n->divisor().remainder(to_limbs(pattern(bytes, 1))), bytes);
  Bytes results(2 * bytes);
  std::array items = {CrtItem{input, &right, results.data()}, CrtItem{input, &wrong, &results[bytes]}};
  CrtJob job(std::span<CrtItem>{items}, kernels);
  run_job(job, device, pool);
  return !items[0].faulty && std::ranges::equal(items[0].output(), input) && items[1].faulty;
}

}  // namespace

bool is_proven(const PowerKernel& kernel, int limbs, Device& device, ThreadPool& pool) {
  return device.passes(kernel, [&] { return gives_known_answers(kernel, limbs, device, pool); }, limbs);
}

void prove(const PowerKernel& kernel, int limbs, Device& device, ThreadPool& pool) {
  device.require(kernel, [&] { return gives_known_answers(kernel, limbs, device, pool); }, limbs);
}

void prove(const PlanKernel& kernel, int limbs, Device& device, ThreadPool& pool) {
  device.require(kernel, [&] { return gives_known_answers(kernel, limbs, device, pool); }, limbs);
}

void prove(const CrtKernels& kernels, const KeyLayout& layout, Device& device, ThreadPool& pool) {
  prove(kernels.power, layout.prime_limbs, device, pool);
  prove(kernels.check, layout.limbs, device, pool);
  const Kernel<VerifyArguments> small_kernels{verify_results_kernel().entry,
                                              "combine, checksum_results or verify_results"};
  device.require(
      small_kernels, [&] { return gives_known_answers(kernels, layout, device, pool); },
      layout.limbs << 16 | layout.prime_limbs);
}

}  // namespace gpucrypt::cuda
