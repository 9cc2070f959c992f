// The scalar kernel for ADX, held to GMP.
#ifdef __x86_64__

#include <gtest/gtest.h>

#include "primitives/modexp/cpu_path.hpp"
#include "primitives/modexp/scalar_power.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

// valgrind runs ADX, but leaves it out of its answer to cpuid.
bool can_run_adx() {
#ifdef GPUCRYPT_VALGRIND
  if (RUNNING_ON_VALGRIND != 0) return supported_simd_level() >= SimdLevel::avx2;
#endif
  return supported_simd_level() >= SimdLevel::avx2 && supports_adx();
}

TEST(AdxRoutines, TakeSecretItemsOfEveryNumberOfLimbs) {
  if (!can_run_adx()) GTEST_SKIP() << "this processor lacks ADX";
  Random random(8);
  for (std::size_t bits = 64; bits <= 2560; bits += 64) {
    for (const mpz_class& m : hard_moduli(bits, random)) {
      for (const mpz_class& b : {mpz_class(m - 1), mpz_class(power_of_two(bits) - 1), random.runs(bits)}) {
        const Bytes base = to_bytes(b);
        const Bytes exponent = {0xc7};
        Bytes bytes = to_bytes(m);
        for (const ByteView secret : {ByteView(base), ByteView(exponent), ByteView(bytes)}) mark_secret(secret);
        const OddModulus modulus(bytes);
        scalar_fixed_window({.base = base, .exponent = exponent, .modulus = &modulus, .result = bytes.data()},
                            kAdxRoutines);
        declassify_bytes(bytes);
        ASSERT_EQ(to_mpz(bytes), gmp_power(b, 0xc7, m)) << bits << " bits";
      }
    }
  }
}

TEST(AdxRoutines, AreChosenWhereTheyCanRun) {
  if (supported_simd_level() < SimdLevel::avx2) GTEST_SKIP() << "this processor lacks AVX2";
  EXPECT_EQ(&fastest_limb_routines(), supports_adx() ? &kAdxRoutines : &kGmpRoutines);
}

}  // namespace
}  // namespace gpucrypt::test

#endif
