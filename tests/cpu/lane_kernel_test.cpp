// Each SIMD kernel, real and over its plain twin, held to GMP.
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <deque>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "bignum/lane_numbers.hpp"
#include "cpu/plain_kernels.hpp"
#include "plan/planners.hpp"
#include "primitives/modexp/cpu_path.hpp"
#include "primitives/modexp/lane_power.hpp"
#include "support/numbers.hpp"

namespace gpucrypt {

void PrintTo(const CpuCandidate& candidate, std::ostream* out) { *out << candidate.kernel->name; }

}  // namespace gpucrypt

namespace gpucrypt::test {
namespace {

std::vector<CpuCandidate> all_kernels() {
  std::vector<CpuCandidate> kernels;
#ifdef __x86_64__
  // The library uses one of the two AVX2 kernels, by the processor's maker, and gives both one name.
  static LaneKernel integer_sums = kAvx2IntegerSumsKernel;
  integer_sums.name = "avx2-integer-sums";
  kernels = {{&kIfmaKernel, SimdLevel::ifma},
             {&kAvx512Kernel, SimdLevel::avx512},
             {&kAvx2KernelWithPairs, SimdLevel::avx2},
             {&integer_sums, SimdLevel::avx2}};
#endif
  kernels.push_back({&kPlainIntegerSumsKernel, SimdLevel::portable});
  kernels.push_back({&kPlainFp64Kernel, SimdLevel::portable});
  kernels.push_back({&kPlainRadix52Kernel, SimdLevel::portable});
  for (const auto& [kernel, needs] : std::vector(kernels)) {
    for (const LaneKernel* next = kernel->narrower; next != nullptr && next->lanes <= 2; next = next->narrower)
      kernels.push_back({next, needs});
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
  static bool takes(std::size_t bytes) { return kernel().fewest_items(8 * bytes) <= most_items(); }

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
class PairKernel : public Kernel {};
class DoublesPairKernel : public Kernel {};
class LoneKernel : public Kernel {};

std::string name_of(const testing::TestParamInfo<CpuCandidate>& candidate) {
  std::string name = candidate.param.kernel->name;
  std::ranges::replace(name, '-', '_');
  return name;
}

std::vector<CpuCandidate> kernels_with_lanes(std::size_t lanes, bool doubles = false) {
  std::vector<CpuCandidate> kernels = all_kernels();
  std::erase_if(kernels, [&](const CpuCandidate& candidate) {
    return candidate.kernel->lanes != lanes || candidate.kernel->uses_doubles != doubles;
  });
  return kernels;
}

INSTANTIATE_TEST_SUITE_P(, Kernel, testing::ValuesIn(all_kernels()), name_of);
INSTANTIATE_TEST_SUITE_P(, PairKernel, testing::ValuesIn(kernels_with_lanes(2)), name_of);
INSTANTIATE_TEST_SUITE_P(, DoublesPairKernel, testing::ValuesIn(kernels_with_lanes(2, true)), name_of);
INSTANTIATE_TEST_SUITE_P(, LoneKernel, testing::ValuesIn(kernels_with_lanes(1)), name_of);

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
    if (!takes(bytes)) continue;
    const LaneShape shape = kernel().shape_for(8 * bytes);
    const LaneShape next = kernel().shape_for(8 * bytes + 8);
    ASSERT_GE(shape.limbs * shape.limb_bits, 8 * bytes + 2);
    const bool last_of_its_width = next.limb_bits != shape.limb_bits || bytes == 2048 || !takes(bytes + 1);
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

// A modulus may be much shorter than it is passed.
TEST_P(Kernel, TakesSecretItemsAsLongAsAnyUsualPrime) {
  for (const std::size_t bytes : {64, 128, 192, 256}) {
    check_fixed_window({{random_.runs(8 * bytes), random_.number(24), random_.runs(8 * bytes) | 1},
                        {random_.number(8 * bytes), random_.number(24), 3}},
                       bytes);
  }
}

// Lane i names entry i, i + lanes, and so on. The table is scanned whole, and in parts.
TEST_P(Kernel, SelectsEveryEntryBySecretDigits) {
  constexpr std::size_t kEntries = 64;
  for (const std::size_t bytes : {96, 128, 192}) {
    const OddModulus modulus(to_bytes(random_.odd_number(8 * bytes)));
    const std::vector<const OddModulus*> moduli(kernel().lanes, &modulus);
    LaneNumbers numbers(kernel(), moduli, kEntries + 1);
    std::vector<Limbs> entries(kEntries);
    for (std::size_t entry = 0; entry < kEntries; ++entry) {
      entries[entry] = to_limbs(to_bytes(random_.number(8 * bytes - 1), bytes));
      numbers.load(entry, [&](std::size_t, std::span<Limb> out) { std::ranges::copy(entries[entry], out.begin()); });
    }
    for (std::size_t round = 0; round < kEntries; round += kernel().lanes) {
      std::iota(numbers.digits().begin(), numbers.digits().end(), round);
      mark_secret({numbers.digits().data(), numbers.digits().size_bytes()});
      const std::size_t part = bytes == 96 ? kEntries : bytes / 16 - 2;
      for (std::size_t first = 0; first < kEntries; first += part)
        numbers.select(kEntries, first, std::min(first + part, kEntries));
      numbers.read(kEntries, [&](std::size_t lane, LimbView limbs) {
        declassify_bytes({limbs.data(), limbs.size_bytes()});
        EXPECT_TRUE(std::ranges::equal(limbs, entries[round + lane])) << bytes << " bytes, entry " << round + lane;
      });
    }
  }
}

// The halves of RSA-2048 keys, as the back end passes them: each number as long as its prime, and the shorter one
// first or last. A pair's size for them ends at 1040 bits with IFMA, and at 1028 in doubles.
TEST_P(Kernel, RaisesWholeHalvesOfUnequalLength) {
  for (const auto& lengths : {std::array{1024, 1024}, {1025, 1023}, {960, 1088}, {1040, 1041}}) {
    std::deque<Bytes> numbers;
    std::deque<OddModulus> moduli;
    std::vector<PowerItem> items;
    std::vector<mpz_class> expected;
    for (const std::size_t bits : lengths) {
      const auto keep = [&](const mpz_class& x) -> Bytes& { return numbers.emplace_back(to_bytes(x, (bits + 7) / 8)); };
      const mpz_class top = power_of_two(bits - 1);
      const Case one = {random_.runs(bits), random_.runs(bits) | top, random_.runs(bits) | top | 1};
      items.push_back({keep(one.base), keep(one.exponent), &moduli.emplace_back(keep(one.modulus)), keep(0).data()});
      expected.push_back(gmp_power(one.base, one.exponent, one.modulus));
    }
    in_pieces<const PowerItem>(lane_fixed_window, items);
    for (const std::size_t i : {0, 1}) EXPECT_EQ(to_mpz(items[i].output()), expected[i]) << lengths[i];
  }
}

// A result with one bit set comes from columns whose carries ripple through every limb.
TEST_P(Kernel, CarriesAlongAWholeNumber) {
  for (const std::size_t bytes : {64, 128, 256, 512}) {
    if (!takes(bytes)) continue;
    const LaneShape shape = kernel().shape_for(8 * bytes);
    const mpz_class modulus = random_.odd_number(8 * bytes);
    const mpz_class to_plain = gmp_power((modulus + 1) / 2, shape.limbs * shape.limb_bits, modulus);
    const mpz_class high_bit = power_of_two(8 * bytes - 2);
    check_fixed_window(
        {{high_bit, 1, modulus}, {high_bit - 1, 1, modulus}, {high_bit * to_plain % modulus, 1, modulus}}, bytes);
  }
}

// Powers seldom come near the bounds that radix51_pair.hpp states, so these factors are put there.
TEST_P(PairKernel, KeepsTheLargestFoldedNumbersWithinTheirBounds) {
  constexpr LaneWord kLargestLimb = (LaneWord{1} << 51) + 1023;
  for (const std::size_t bits : {1040, 1652, 2060}) {
    const LaneShape shape = kernel().shape_for(bits);
    const std::size_t words = 2 * (shape.limbs + shape.padding);
    const mpz_class bound = (shape.limbs + 1) * power_of_two(51 + bits);
    for (const mpz_class& modulus : hard_moduli(bits, random_)) {
      std::vector<LaneWord> memory((shape.scratch + 6) * words);
      void* aligned = memory.data();
      std::size_t room = sizeof(LaneWord) * memory.size();
      auto* const m = static_cast<LaneWord*>(std::align(64, 1, aligned, room));
      const auto put = [&](LaneWord* number, const mpz_class& x) {
        for (std::size_t k = 0; k < 2 * shape.limbs; ++k)
          number[k] = mpz_class((x >> k / 2 * 51) % power_of_two(51)).get_ui();
        return number;
      };
      const auto value = [&](const LaneWord* number, std::size_t lane) {
        mpz_class x = 0;
        for (std::size_t k = words / 2; k-- > 0;) x = (x << 51) + number[2 * k + lane];
        return x;
      };
      const LaneContext context{.shape = shape,
                                .modulus = put(m, modulus),
                                .inverse = put(m + words, gmp_power(-modulus, -1, power_of_two(51))),
                                .r_squared = put(m + 2 * words, power_of_two(2 * 51 * shape.limbs) % modulus),
                                .scratch = m + 5 * words};
      kernel().prepare(context);
      LaneWord* const x = put(m + 3 * words, bound - power_of_two(51 * shape.limbs - 50));
      std::fill_n(x, 2 * (shape.limbs - 1), kLargestLimb);
      LaneWord* const out = m + 4 * words;
      for (const bool square : {true, false}) {
        square ? kernel().square(context, out, x) : kernel().multiply(context, out, x, x);
        EXPECT_LE(*std::max_element(out, out + words), kLargestLimb);
        for (const std::size_t lane : {0, 1}) {
          EXPECT_LT(value(out, lane), bound);
          EXPECT_EQ(value(out, lane) % modulus, value(x, lane) * value(x, lane) % modulus) << bits;
        }
      }
    }
  }
}

// The same for fp64_pair.hpp, whose limbs are signed. One item's have one sign, and the other's alternate.
TEST_P(DoublesPairKernel, KeepsTheLargestFoldedNumbersWithinTheirBounds) {
  for (const std::size_t bits : {552, 1024, 1552, 2104}) {
    const LaneShape shape = kernel().shape_for(bits);
    const auto power = [](std::size_t exponent) { return power_of_two(exponent).get_d(); };
    const double largest = power(shape.limb_bits - 1) + power(53 - shape.limb_bits);
    const double largest_top = power(shape.limb_bits - 2);
    const auto value = [&](const LaneWord* number, std::size_t lane) {
      mpz_class x = 0;
      for (std::size_t k = shape.limbs + shape.padding; k-- > 0;) {
        const auto limb = std::bit_cast<double>(number[2 * k + lane]);
        EXPECT_LE(std::abs(limb), k + 1 < shape.limbs ? largest : largest_top) << bits << " bits, limb " << k;
        x = (x << shape.limb_bits) + mpz_class(limb);
      }
      return x;
    };
    for (const mpz_class& m : hard_moduli(bits, random_)) {
      const OddModulus modulus(to_bytes(m, bits / 8));
      const std::vector<const OddModulus*> moduli(2, &modulus);
      LaneNumbers numbers(kernel(), moduli, 2);
      for (std::size_t k = 0; k < 2 * shape.limbs; ++k) {
        const double size = k / 2 + 1 < shape.limbs ? largest : largest_top;
        numbers.at(0)[k] = std::bit_cast<LaneWord>(k % 4 == 1 ? -size : size);
      }
      for (const bool square : {true, false}) {
        square ? numbers.square(1, 0) : numbers.multiply(1, 0, 0);
        numbers.read(1, [&](std::size_t lane, LimbView limbs) {
          const mpz_class x = value(numbers.at(0), lane);
          EXPECT_EQ(mpz_class((value(numbers.at(1), lane) - x * x) % m), 0) << bits;
          EXPECT_TRUE(std::ranges::equal(limbs, to_limbs(to_bytes(x * x % m), limbs.size()))) << bits;
        });
      }
    }
  }
}

TEST_P(LoneKernel, MultipliesTwoSecretNumbers) {
  for (const std::size_t bits : {512, 513, 1664, 2047, 2048, 3072, 4096}) {
    for (const mpz_class& m : hard_moduli(bits, random_)) {
      const OddModulus modulus(to_bytes(m));
      ASSERT_TRUE(serves_lone_products(kernel(), modulus)) << bits;
      const std::size_t size = modulus.limbs().size();
      const mpz_class a = m - 1;
      const mpz_class b = bits % 3 == 0 ? a : mpz_class(random_.runs(bits) % m);
      Bytes bytes = to_bytes(b);
      mark_secret(bytes);
      Limbs x = to_limbs(bytes, size);
      lone_product(kernel(), x, to_limbs(to_bytes(a), size), x, modulus);
      bytes.resize(modulus.bytes());
      store_limbs(bytes, x);
      declassify_bytes(bytes);
      EXPECT_EQ(to_mpz(bytes), a * b * gmp_power(power_of_two(64 * size), -1, m) % m) << bits;
    }
  }
}

// With all three just below a power of 2^64, the kernel's result can pass 2m. Here it is a small number modulo m.
TEST_P(LoneKernel, ReducesTheLargestProductsFully) {
  for (const std::size_t bits : {512, 832, 2048}) {
    for (unsigned long gap = 1; gap < 64; gap += 2) {
      const mpz_class m = power_of_two(bits) - gap;
      const OddModulus modulus(to_bytes(m));
      const mpz_class small = random_.number(40);
      Limbs x = to_limbs(to_bytes(m - gap * small));
      lone_product(kernel(), x, to_limbs(to_bytes(m - 1)), x, modulus);
      EXPECT_EQ(x, to_limbs(to_bytes(small), bits / 64)) << bits << ", " << gap;
    }
  }
}

// Each twin gets a number whose limbs are all too large.
TEST(PlainTwins, AssertTheirKernelsBounds) {
  const LaneKernel* pair = kPlainRadix52Kernel.narrower;
  for (const LaneKernel* twin :
       {&kPlainFp64Kernel, &kPlainIntegerSumsKernel, &kPlainRadix52Kernel, pair, kPlainFp64Kernel.narrower}) {
    LaneKernel kernel = *twin;
    const bool doubles =
        twin == &kPlainFp64Kernel || twin == &kPlainIntegerSumsKernel || twin == kPlainFp64Kernel.narrower;
    static LaneWord limb = 0;
    static std::size_t lanes = 0;
    limb = doubles ? std::bit_cast<LaneWord>(0x1p53) : (LaneWord{1} << 52) - 1;
    lanes = kernel.lanes;
    kernel.encode = [](const LaneShape& shape, LaneWord* x) { std::fill_n(x, shape.limbs * lanes, limb); };
    const Bytes number(128, 0xff);
    const OddModulus modulus(number);
    Bytes result(128);
    const PowerItem item{number, ByteView(number).first(1), &modulus, result.data()};
    EXPECT_THROW(lane_fixed_window(kernel, {&item, 1}), std::logic_error) << kernel.name;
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
