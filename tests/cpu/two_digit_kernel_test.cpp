// Each kernel for two digits, real and over its plain twin, which asserts its bounds. The digits are as large as they
// can be, and GMP is the judge.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "cpu/plain_kernels.hpp"
#include "primitives/residues/cpu.hpp"
#include "primitives/residues/two_digit_powers.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

struct TwoDigitCandidate {
  const char* name;
  const TwoDigitKernel* kernel;
  SimdLevel needs;

  friend void PrintTo(const TwoDigitCandidate& candidate, std::ostream* out) { *out << candidate.name; }
};

const std::vector<TwoDigitCandidate> kTwoDigitCandidates = {
#ifdef __x86_64__
    {"avx512_ifma", &kIfmaTwoDigits, SimdLevel::ifma},
    {"avx512", &kAvx512TwoDigits, SimdLevel::avx512},
    {"avx2", &kAvx2TwoDigits, SimdLevel::avx2},
#endif
    {"plain_radix52", &kPlainRadix52TwoDigits, SimdLevel::portable},
    {"plain_fp64", &kPlainFp64TwoDigits, SimdLevel::portable}};

class KernelOfTwoDigits : public testing::TestWithParam<TwoDigitCandidate> {
 protected:
  void SetUp() override {
    if (supported_simd_level() < GetParam().needs) GTEST_SKIP() << "this processor lacks " << GetParam().name;
  }
  static const TwoDigitKernel& kernel() { return *GetParam().kernel; }
  static bool is_twin() { return GetParam().needs == SimdLevel::portable; }

  Random random_{2};
};
INSTANTIATE_TEST_SUITE_P(, KernelOfTwoDigits, testing::ValuesIn(kTwoDigitCandidates),
                         [](const auto& candidate) { return candidate.param.name; });

// It needs no RecordKernel, so that valgrind can run the twin of eight lanes.
void check_secret_products(const TwoDigitKernel& kernel, std::size_t bits, Random& random) {
  const mpz_class m = random.runs(bits) | 1;
  const Bytes modulus_bytes = to_bytes(m);
  mark_secret(modulus_bytes);
  const OddModulus modulus(modulus_bytes);
  const std::vector<const OddModulus*> moduli(kernel.lanes, &modulus);
  LaneNumbers numbers(kernel, moduli, 9);
  const LaneContext& context = numbers.context();
  const LaneShape& shape = context.shape;
  const auto word = [&](std::size_t slot, std::size_t limb, std::size_t lane) -> LaneWord& {
    return numbers.at(slot)[limb * kernel.lanes + lane];
  };

  std::vector<std::array<mpz_class, 4>> digits(kernel.lanes);
  for (std::size_t slot = 0; slot < 4; ++slot) {
    for (std::size_t lane = 0; lane < kernel.lanes; ++lane) {
      digits[lane][slot] = lane < 2 ? mpz_class(m - 1) : mpz_class(random.runs(bits) % m);
      for (std::size_t k = 0; k < shape.limbs; ++k)
        word(slot, k, lane) =
            mpz_class((digits[lane][slot] >> k * shape.limb_bits) % power_of_two(shape.limb_bits)).get_ui();
      numbers.digits()[lane] = lane % 2;
    }
    mark_secret({numbers.at(slot), shape.limbs * kernel.lanes * sizeof(LaneWord)});
    kernel.encode(shape, numbers.at(slot));
  }
  mark_secret({numbers.digits().data(), numbers.digits().size_bytes()});
  std::fill_n(numbers.at(6), kernel.lanes, 1);
  kernel.encode(shape, numbers.at(6));
  LaneWord* x = numbers.at(4);
  kernel.select(shape, x, numbers.at(0), 0, 2, numbers.digits().data());
  kernel.square_and_select(context, x, 2, numbers.at(7), numbers.at(0), 2, numbers.digits().data());
  kernel.multiply(context, x, x, numbers.at(7));
  kernel.square(context, x, x);
  kernel.multiply(context, x, x, numbers.at(0));
  kernel.multiply_digit(context, numbers.at(5), numbers.at(5), context.r_squared);
  kernel.multiply_by_digits(context, x, numbers.at(2), numbers.at(3));
  kernel.multiply_digit(context, numbers.at(5), numbers.at(5), numbers.at(6));
  kernel.decode(context, x);

  for (std::size_t lane = 0; lane < kernel.lanes; ++lane) {
    std::array<mpz_class, 2> z;
    for (std::size_t k = shape.limbs; k-- > 0;) {
      for (std::size_t d = 0; d < 2; ++d) z[d] = (z[d] << shape.limb_bits) + declassify(word(4 + d, k, lane));
    }
    const auto& [a0, a1, b0, b1] = digits[lane];
    const mpz_class chosen = lane % 2 == 0 ? a0 - a1 * m : b0 - b1 * m;
    const mpz_class error = ((z[0] - z[1] * m) << 12 * shape.limbs * shape.limb_bits) -
                            gmp_power(chosen, 10, m * m) * (a0 - a1 * m) * b0 * b1;
    EXPECT_EQ(mpz_class(error % (m * m)), 0) << "lane " << lane;
  }
}

// The sizes are those of rows, tiles and Karatsuba's method.
TEST_P(KernelOfTwoDigits, MultipliesSecretNumbers) {
  for (const std::size_t bits : {1024, 1536, 2048}) check_secret_products(kernel(), bits, random_);
}

#ifdef __x86_64__
class KernelOnTwoDigitRecords : public KernelOfTwoDigits {
 protected:
  void SetUp() override {
    KernelOfTwoDigits::SetUp();
    if (supported_simd_level() < (kernel().lanes == 8 ? SimdLevel::avx512 : SimdLevel::avx2))
      GTEST_SKIP() << "this processor cannot move records into these lanes";
  }
  static residues::LaneKernels kernels(const TwoDigitKernel& products = kernel()) {
    return {products, products.lanes == 8 ? kAvx512Records : kAvx2Records};
  }

  // The table has four records, and an item takes `factors` of them. A split table has the same in each of its rows.
  void check(std::size_t bits, const mpz_class& m, residues::ResidueShape shape) {
    const std::size_t bytes = bits / 4;
    const OddModulus modulus(ByteArgument(to_bytes(m, bits / 8)));
    const SecretBytes constants = residues::constants_of(modulus, true);
    const mpz_class square = m * m;
    const mpz_class over_r = gmp_power((square + 1) / 2, bits, square);
    const auto record_of = [&](const mpz_class& x0, const mpz_class& x1) {
      Bytes record = to_bytes((x1 << bits) + x0, bytes);
      std::ranges::reverse(record);
      return record;
    };
    const std::array<std::array<mpz_class, 2>, 4> digits = {{{m - 1, m - 1},
                                                             {m - 1 - random_.below(m / 64 + 1), 0},
                                                             {random_.runs(bits) % m, random_.runs(bits) % m},
                                                             {0, m - 1}}};
    SecretBytes table;
    for (std::size_t i = 0; i < 4 * (shape.split_table ? shape.factors : 1U); ++i)
      std::ranges::copy(record_of(digits[i % 4][0], digits[i % 4][1]), std::back_inserter(table));
    const auto value_of = [&](std::size_t i) -> mpz_class {
      const auto& [x0, x1] = digits[i];
      return (shape.split_table ? mpz_class(x0 - x0 * x1 * over_r * m) : mpz_class(x0 - x1 * m)) * over_r % square;
    };

    shape.modulus = &modulus;
    shape.two_digits = true;
    shape.table_records = table.size() / bytes;
    const std::size_t count = kernel().lanes * kernel().max_groups;
    const residues::Index first_row = 0;
    std::vector<residues::Index> indices(count * shape.factors);
    Bytes choices(indices.size());
    SecretBytes results(count * bytes);
    std::vector<residues::ResidueItem> items;
    Bytes expected;
    for (std::size_t lane = 0; lane < count; ++lane) {
      const std::size_t first = lane * shape.factors;
      mpz_class x = 1;
      for (std::size_t k = first; k < first + shape.factors; ++k) {
        indices[k] = choices[k] = static_cast<std::uint8_t>(random_.index(lane % 4 + 1));
        x = (shape.squarings != 0 ? x : 1) * x * value_of(choices[k]) % square;
      }
      x = ((x + square) << bits) % square;
      std::ranges::copy(record_of(x % m, (m - x / m) % m), std::back_inserter(expected));
      items.push_back({.constants = constants.data(),
                       .first = table.data(),
                       .second = shape.split_table ? &choices[first] : reinterpret_cast<std::uint8_t*>(&indices[first]),
                       .third = reinterpret_cast<const std::uint8_t*>(&first_row),
                       .result = &results[lane * bytes]});
    }
    (shape.split_table ? residues::lane_table_product : residues::lane_list_product)(kernels(), shape, items);
    ASSERT_TRUE(std::ranges::equal(results, expected)) << shape.factors << " factors, modulo the square of " << m;
  }
};
INSTANTIATE_TEST_SUITE_P(, KernelOnTwoDigitRecords, testing::ValuesIn(kTwoDigitCandidates),
                         [](const auto& candidate) { return candidate.param.name; });

TEST_P(KernelOnTwoDigitRecords, StaysWithinItsBounds) {
  for (const std::size_t bits : {512, 768, 1024, 1536, 2048, 3072, 4096}) {
    std::vector<mpz_class> moduli = hard_moduli(bits, random_);
    moduli.insert(moduli.end(), {1, 3});
    if (bits > (is_twin() ? 512 : 1024)) moduli.resize(1);
    for (const mpz_class& m : moduli) {
      check(bits, m, {.factors = 2});
      check(bits, m, {.factors = 3});
      check(bits, m, {.factors = 2, .squarings = 1});
      check(bits, m, {.factors = 4, .window = 2, .split_table = true});
      if (bits > (is_twin() ? 512 : 2048)) continue;  // 512 bits leave the least room
      check(bits, m, {.factors = residues::kMostFactors});
      if (m == moduli.front())
        check(bits, m, {.factors = residues::kMostSplitFactors, .window = 2, .split_table = true});
    }
  }
}

// A kernel that failed would go unnoticed, since scalar code takes its place.
TEST_P(KernelOnTwoDigitRecords, PassesItsSelfTestUnlessARoutineIsBroken) {
  for (const std::size_t bits : {512, 1024, 2048}) {
    if (bits == 512 || !is_twin()) {
      EXPECT_TRUE(residues::gives_known_answers(kernels(), bits / 8)) << bits;
    }
  }
  if (is_twin()) return;
  std::vector<TwoDigitKernel> broken(6, kernel());
  broken[5].square_and_select = [](const LaneContext&, LaneWord*, unsigned, LaneWord*, const LaneWord*, std::size_t,
                                   const LaneWord*) {};
  for (auto* routine : {&broken[0].multiply, &broken[1].multiply_digit, &broken[4].multiply_by_digits})
    *routine = [](const LaneContext&, LaneWord*, const LaneWord*, const LaneWord*) {};
  broken[2].square = [](const LaneContext&, LaneWord*, const LaneWord*) {};
  broken[3].select = [](const LaneShape&, LaneWord*, const LaneWord*, std::size_t, std::size_t, const LaneWord*) {};
  for (const TwoDigitKernel& one : broken) EXPECT_FALSE(residues::gives_known_answers(kernels(one), 64));
}
#endif

}  // namespace
}  // namespace gpucrypt::test
