// Each SIMD kernel, real and over its plain twin, held to GMP.
#include <gtest/gtest.h>

#include <array>
#include <cfenv>
#include <deque>
#include <string>
#include <vector>

#include "backend/cpu/cpu_path.hpp"
#include "backend/cpu/lane_power.hpp"
#include "cpu/plain_kernels.hpp"
#include "plan/planners.hpp"
#include "support/numbers.hpp"

namespace gpucrypt {

void PrintTo(const CpuCandidate& candidate, std::ostream* out) { *out << candidate.kernel->name; }

}  // namespace gpucrypt

namespace gpucrypt::test {
namespace {

std::vector<CpuCandidate> all_kernels() {
  std::vector<CpuCandidate> kernels(cpu_candidates().begin(), cpu_candidates().end());
  kernels.push_back({&kPlainFp64Kernel, SimdLevel::portable});
  kernels.push_back({&kPlainRadix52Kernel, SimdLevel::portable});
  for (const auto& [kernel, needs] : std::vector(kernels)) {
    if (kernel->narrower != nullptr && kernel->narrower->lanes == 1) kernels.push_back({kernel->narrower, needs});
  }
  return kernels;
}

struct Case {
  mpz_class base;
  mpz_class exponent;
  mpz_class modulus;
};

class Kernel : public testing::TestWithParam<CpuCandidate> {
 protected:
  void SetUp() override {
    if (supported_simd_level() < GetParam().needs) GTEST_SKIP() << "this processor lacks " << kernel().name;
  }
  static const LaneKernel& kernel() { return *GetParam().kernel; }
  static std::size_t most_items() { return kernel().lanes * kernel().max_groups; }

  template <class Item>
  static void in_pieces(void (*run)(const LaneKernel&, std::span<Item>), std::span<Item> items) {
    for (std::size_t i = 0; i < items.size(); i += most_items())
      run(kernel(), items.subspan(i, std::min(most_items(), items.size() - i)));
  }

  // Every number is passed in `bytes` bytes. Under valgrind, all three are secret.
  static void check_fixed_window(const std::vector<Case>& cases, std::size_t bytes) {
    std::deque<Bytes> numbers;
    std::deque<OddModulus> moduli;
    const auto secret = [&](const mpz_class& number, std::size_t length) -> Bytes& {
      mark_secret(numbers.emplace_back(to_bytes(number, length)));
      return numbers.back();
    };
    std::vector<PowerItem> items;
    items.reserve(cases.size());
    for (const Case& one : cases) {
      items.push_back({.base = secret(one.base, bytes),
                       .exponent = secret(one.exponent, 1),
                       .modulus = &moduli.emplace_back(secret(one.modulus, bytes)),
                       .result = secret(0, bytes).data()});
    }
    in_pieces<const PowerItem>(lane_fixed_window, items);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      declassify_bytes(items[i].output());
      ASSERT_EQ(to_mpz(items[i].output()), gmp_power(cases[i].base, cases[i].exponent, cases[i].modulus))
          << bytes << " bytes, lane " << i;
    }
  }

  Random random_{7};
};
INSTANTIATE_TEST_SUITE_P(, Kernel, testing::ValuesIn(all_kernels()), [](const auto& candidate) {
  std::string name = candidate.param.kernel->name;
  std::ranges::replace(name, '-', '_');
  return name;
});

// The number below 2^bits whose limbs all equal `limb`.
mpz_class repeated(const mpz_class& limb, unsigned limb_bits, std::size_t bits) {
  mpz_class number = 0;
  for (std::size_t position = 0; position < bits; position += limb_bits) number += limb << position;
  return number % power_of_two(bits);
}

// The longest modulus of each shape has the least headroom. Limbs of 2^(W-1) and its neighbours are the largest that
// the signed kernel sees, and limbs of all ones the largest for the other.
TEST_P(Kernel, IsRightWithFullColumnsInEveryShape) {
  for (std::size_t bytes = 1; bytes <= 2048; ++bytes) {
    if (kernel().fewest_items(8 * bytes) > most_items()) continue;
    const LaneShape shape = kernel().shape_for(8 * bytes);
    const LaneShape next = kernel().shape_for(8 * bytes + 8);
    ASSERT_GE(shape.limbs * shape.limb_bits, 8 * bytes + 2);
    const bool last_of_its_width = next.limb_bits != shape.limb_bits || bytes == 2048;
    if (!last_of_its_width && (next.limbs == shape.limbs || bytes > 520)) continue;

    const std::size_t bits = 8 * bytes;
    const mpz_class half = power_of_two(shape.limb_bits - 1);
    const std::array<mpz_class, 4> extremes = {repeated(half - 1, shape.limb_bits, bits),
                                               repeated(half + 1, shape.limb_bits, bits), power_of_two(bits) - 1,
                                               random_.runs(bits) | 1};
    std::vector<Case> cases;
    for (const mpz_class& modulus : extremes) {
      // The base whose Montgomery form is the extreme number, and the extreme number itself.
      const mpz_class to_plain = gmp_power((modulus + 1) / 2, shape.limbs * shape.limb_bits, modulus);
      cases.push_back({extremes[(cases.size() / 2 + bytes) % 4] * to_plain % modulus, 0xf3, modulus});
      cases.push_back({extremes[(cases.size() / 2 + bytes / 4) % 4], 0x83, modulus});
    }
    check_fixed_window(cases, bytes);
  }
}

TEST_P(Kernel, TakesAnyNumberOfSecretItems) {
  for (std::size_t count = 1; count <= most_items(); ++count) {
    const std::size_t bytes = std::array{192, 128, 96, 64}[count % 4];
    std::vector<Case> cases(count);
    for (Case& one : cases)
      one = {random_.number(8 * bytes), random_.number(random_.index(17)),
             random_.odd_number(1 + random_.index(8 * bytes))};
    check_fixed_window(cases, bytes);
  }
}

// A result with one bit set comes from columns whose carries ripple through every limb.
TEST_P(Kernel, CarriesAlongAWholeNumber) {
  for (const std::size_t bytes : {64, 128, 256, 512}) {
    const LaneShape shape = kernel().shape_for(8 * bytes);
    const mpz_class modulus = random_.odd_number(8 * bytes);
    const mpz_class to_plain = gmp_power((modulus + 1) / 2, shape.limbs * shape.limb_bits, modulus);
    const mpz_class high_bit = power_of_two(8 * bytes - 2);
    check_fixed_window(
        {{high_bit, 1, modulus}, {high_bit - 1, 1, modulus}, {high_bit * to_plain % modulus, 1, modulus}}, bytes);
  }
}

TEST_P(Kernel, RunsAPlanWithAnInversion) {
  const mpz_class factor = random_.odd_number(300);
  const mpz_class modulus = factor * random_.odd_number(200);
  const OddModulus odd(to_bytes(modulus));
  const Plan plan = plan_cmm_sdr(to_bytes(0x3bf));
  const std::array<Bytes, 3> bases = {to_bytes(2), to_bytes(factor), to_bytes(modulus - 4)};
  std::array<Bytes, 3> results;
  std::array<PlanItem, 3> items;
  for (std::size_t i = 0; i < items.size(); ++i) {
    results[i].resize(odd.bytes());
    items[i] = {.base = bases[i], .plan = &plan, .modulus = &odd, .result = results[i].data(), .no_inverse = i == 0};
  }
  in_pieces<PlanItem>(lane_run_plan, items);
  EXPECT_TRUE(items[1].no_inverse);
  for (const std::size_t i : {0, 2}) {
    EXPECT_FALSE(items[i].no_inverse);
    EXPECT_EQ(to_mpz(results[i]), gmp_power(to_mpz(bases[i]), 0x3bf, modulus));
  }
}

TEST_P(Kernel, IgnoresAndKeepsTheCallersRoundingMode) {
  const std::vector<Case> cases = {{random_.number(1000), 0x1234, random_.odd_number(1024)}};
  std::feclearexcept(FE_ALL_EXCEPT);
  std::fesetround(FE_UPWARD);
  check_fixed_window(cases, 128);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  EXPECT_EQ(std::fetestexcept(FE_INEXACT), 0);
  std::fesetround(FE_TONEAREST);
}

TEST_P(Kernel, IsChosenWhereItCanRun) {
  EXPECT_EQ(choose_cpu_path({&GetParam(), 1}, supported_simd_level()).kernel, &kernel());
}

TEST(CpuPath, LeavesOutAKernelThatFailsItsKnownAnswerTest) {
  LaneKernel faulty = kPlainRadix52Kernel;
  faulty.name = "faulty";
  faulty.square = [](const LaneContext& context, LaneWord* out, const LaneWord* a) {
    kPlainRadix52Kernel.square(context, out, a);
    out[7] ^= 1;  // the last lane alone
  };
  const std::array<CpuCandidate, 2> candidates = {
      {{&faulty, SimdLevel::portable}, {&kPlainRadix52Kernel, SimdLevel::portable}}};
  const CpuPath path = choose_cpu_path(candidates, SimdLevel::portable);
  EXPECT_EQ(path.kernel, &kPlainRadix52Kernel);
  EXPECT_EQ(path.note, "faulty failed its known-answer test");
  EXPECT_EQ(choose_cpu_path(std::span(candidates).first(1), SimdLevel::portable).name, "portable");
}

}  // namespace
}  // namespace gpucrypt::test
