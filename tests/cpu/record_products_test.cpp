// Products of residues in each SIMD kernel, real and over its plain twin, which asserts the kernel's bounds. Factors
// are as large as the modulus, and that as large as its record, so the shifts leave the least headroom.
#ifdef __x86_64__
#include <gtest/gtest.h>

#include <vector>

#include "cpu/plain_kernels.hpp"
#include "primitives/modexp/cpu_path.hpp"
#include "primitives/modexp/operations.hpp"
#include "primitives/residues/lane_products.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

using residues::Index;

void check_list_products(const LaneKernel& kernel, std::size_t bits, const mpz_class& m, Random& random) {
  const std::size_t bytes = bits / 8;
  const OddModulus modulus(ByteArgument(to_bytes(m, bytes)));
  const SecretBytes constants = residues::constants_of(modulus);
  const std::vector<mpz_class> numbers = {m - 1, m - 1 - random.below(m / 64 + 1), random.runs(bits) % m, 0};
  SecretBytes table(numbers.size() * bytes);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    std::ranges::reverse_copy(to_bytes(numbers[i], bytes), &table[i * bytes]);
  const mpz_class over_r = gmp_power((m + 1) / 2, bits, m);

  for (const auto& [factors, squarings] : {std::pair<std::uint16_t, std::uint16_t>{2, 0}, {3, 0}, {64, 0}, {2, 1}}) {
    if (factors == 64 && bits > 2048) continue;  // the twins are slow
    const residues::ResidueShape shape{
        .modulus = &modulus, .table_records = numbers.size(), .factors = factors, .squarings = squarings};
    std::vector<Index> indices(kernel.lanes * factors);
    SecretBytes results(kernel.lanes * bytes);
    std::vector<residues::ResidueItem> items;
    std::vector<mpz_class> expected;
    for (std::size_t lane = 0; lane < kernel.lanes; ++lane) {
      Index* list = &indices[lane * factors];
      for (std::size_t k = 0; k < factors; ++k) list[k] = random.index(lane % numbers.size() + 1);
      mpz_class x = numbers[list[0]];
      for (std::size_t k = 1; k < factors; ++k) {
        if (squarings != 0) x = x * x * over_r % m;
        x = x * numbers[list[k]] * over_r % m;
      }
      expected.push_back(x);
      items.push_back({.constants = constants.data(),
                       .first = table.data(),
                       .second = reinterpret_cast<const std::uint8_t*>(list),
                       .result = &results[lane * bytes]});
    }
    residues::lane_list_product({kernel, kernel.lanes == 8 ? kAvx512Records : kAvx2Records}, shape, items);
    std::ranges::reverse(results);
    for (std::size_t lane = 0; lane < kernel.lanes; ++lane) {
      ASSERT_EQ(to_mpz(ByteView(&results[(kernel.lanes - 1 - lane) * bytes], bytes)), expected[lane])
          << kernel.name << ", " << factors << " factors, modulo " << m;
    }
  }
}

TEST(RecordProducts, StayWithinEveryKernelsBounds) {
  if (supported_simd_level() < SimdLevel::avx2) GTEST_SKIP() << "records need AVX2";
  std::vector<CpuCandidate> kernels = {{&kIfmaKernel, SimdLevel::ifma},
                                       {&kAvx512Kernel, SimdLevel::avx512},
                                       {&kAvx2Kernel, SimdLevel::avx2},
                                       {&kAvx2IntegerSumsKernel, SimdLevel::avx2}};
  for (const LaneKernel* twin : {&kPlainFp64Kernel, &kPlainIntegerSumsKernel, &kPlainRadix52Kernel})
    kernels.push_back({twin, twin->lanes == 8 ? SimdLevel::avx512 : SimdLevel::avx2});
  Random random(52);
  for (const auto& [kernel, needs] : kernels) {
    if (supported_simd_level() < needs) continue;
    for (const std::size_t bits : kSizeClasses) {
      if (bits > 8192) break;
      for (const mpz_class& m : hard_moduli(bits, random)) check_list_products(*kernel, bits, m, random);
      check_list_products(*kernel, bits, 3, random);
    }
  }
}

}  // namespace
}  // namespace gpucrypt::test
#endif
