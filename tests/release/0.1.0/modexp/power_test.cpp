// Powers on every back end and by every method, held to GMP.
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "gpucrypt/gpucrypt.hpp"
#include "support/backends.hpp"
#include "support/numbers.hpp"
#include "support/vectors.hpp"

namespace gpucrypt::test {
namespace {

constexpr std::array kMethods = {"fixed-window", "binary-rtl", "cmm-sdr"};

modexp::Options by(const std::string& method) { return {.method = modexp::Method(method)}; }

struct Cases {
  std::vector<Bytes> bases;
  std::vector<Bytes> exponents;
  std::vector<Bytes> moduli;

  void add(const mpz_class& base, const mpz_class& exponent, const mpz_class& modulus) {
    bases.push_back(to_bytes(base));
    exponents.push_back(to_bytes(exponent));
    moduli.push_back(to_bytes(modulus));
  }

  void expect_gmp_agrees(const Results& results) const {
    ASSERT_EQ(results.size(), bases.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      const mpz_class expected = gmp_power(to_mpz(bases[i]), to_mpz(exponents[i]), to_mpz(moduli[i]));
      ASSERT_EQ(to_hex(results[i]), to_hex(to_bytes(expected, moduli[i].size())))
          << "item " << i << ": " << to_hex(bases[i]) << " ^ " << to_hex(exponents[i]) << " mod " << to_hex(moduli[i]);
    }
  }
};

class Power : public BackendTest {
 protected:
  void check_every_method(const Cases& cases) const {
    for (const char* method : kMethods) {
      SCOPED_TRACE(method);
      cases.expect_gmp_agrees(modexp::power(engine(), cases.bases, cases.exponents, cases.moduli, by(method)));
    }
  }

  // The cases all have the same modulus and the same exponent.
  void check_shared(const Cases& cases, const std::string& method) const {
    SCOPED_TRACE(method);
    cases.expect_gmp_agrees(modexp::power(engine(), cases.bases, cases.exponents[0], cases.moduli[0], by(method)));
  }

  Random random_{2026};
};
GPUCRYPT_ON_EVERY_BACKEND(Power);

// Güner (2015). The base and the modulus share the factor 3, so CMM-SDR finds no inverse.
TEST_P(Power, GivesTheThesisExample) {
  for (const char* method : kMethods) {
    const Results results = modexp::power(engine(), to_bytes(1998327), to_bytes(11678), to_bytes(20718393), by(method));
    EXPECT_EQ(to_mpz(results.at(0)), 14020776) << method;
  }
  EXPECT_EQ(items_run(), kMethods.size());
}

TEST_P(Power, HandlesEverySmallCase) {
  Cases cases;
  for (const int modulus : {1, 2, 3, 4, 9, 15, 255, 256, 257}) {
    for (const int base : {0, 1, 2, 3, modulus - 1, modulus, modulus + 1, 70000}) {
      for (const int exponent : {0, 1, 2, 3, 7, 255}) cases.add(base, exponent, modulus);
    }
  }
  check_every_method(cases);
}

TEST_P(Power, ReadsAnEmptyStringAsZero) {
  check_every_method({.bases = {{}, {}, {5}}, .exponents = {{}, {3}, {}}, .moduli = {{7}, {7}, {7}}});
}

// Limbs are 32 and 64 bits wide and, on the SIMD paths, 43 to 52: every length in bytes meets all their boundaries.
TEST_P(Power, IsRightAtEveryLength) {
  Cases cases;
  const mpz_class exponent = 0x2b7;
  for (std::size_t bits = 8; bits <= 2112; bits += emulated() ? 32 : 8) {
    const std::size_t boundary = emulated() ? bits + 24 : bits;
    for (const mpz_class& modulus : {mpz_class(power_of_two(boundary) - 1), mpz_class(power_of_two(boundary) + 1)}) {
      cases.add(modulus - 2, exponent, modulus);
      if (!emulated()) cases.add(random_.runs(boundary), exponent, modulus);
    }
  }
  check_every_method(cases);
}

TEST_P(Power, SurvivesLongCarriesAtEverySize) {
  for (const std::size_t bits : {256, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192, 8200, 16384}) {
    SCOPED_TRACE(bits);
    Cases all;
    for (const mpz_class& modulus : hard_moduli(bits, random_)) {
      Cases shared;
      for (const mpz_class& base : {mpz_class(modulus - 1), mpz_class(power_of_two(bits) - 1),
                                    mpz_class(power_of_two(bits - 1) + 1), random_.runs(bits)}) {
        shared.add(base, 0xef, modulus);
        if (!emulated() || bits <= 2048 || all.bases.size() < shared.bases.size()) all.add(base, 0xef, modulus);
      }
      check_shared(shared, "fixed-window");
    }
    check_every_method(all);
  }
}

TEST_P(Power, TakesFullLengthExponents) {
  for (const std::size_t bits : {1024, 2048}) {
    if (emulated() && bits > 1024) break;
    const mpz_class modulus = random_.odd_number(bits);
    for (const mpz_class& exponent :
         {power_of_two(bits - 1), random_.number(bits), mpz_class(power_of_two(bits) - 1)}) {
      Cases cases;
      for (int i = 0; i < (emulated() ? 1 : 13); ++i) cases.add(random_.below(modulus), exponent, modulus);
      for (const char* method : kMethods) check_shared(cases, method);
    }
  }
}

TEST_P(Power, TakesNumbersFarLongerThanTheModulus) {
  Cases cases;
  cases.add(power_of_two(16384) - 1, 5, random_.odd_number(100));
  cases.add(random_.number(16384), 5, random_.odd_number(1030));
  cases.add(random_.number(16384), 5, random_.number(1030) << 1);
  cases.add(3, random_.number(emulated() ? 1100 : 16384), random_.odd_number(100));
  check_every_method(cases);
}

TEST_P(Power, KeepsLeadingZerosOfTheModulus) {
  Cases cases;
  for (const std::size_t length : {2, 9, 128, 129, 256, 1024, 2048, 2050}) {
    for (const mpz_class& modulus : {mpz_class(1), mpz_class(1001), mpz_class(1002)}) {
      cases.bases.emplace_back(std::min<std::size_t>(length, 2048), 0xff);
      cases.exponents.push_back(to_bytes(27, 3));
      cases.moduli.push_back(to_bytes(modulus, length));
    }
  }
  check_every_method(cases);
}

TEST_P(Power, TakesBatchesOfAnyLength) {
  const mpz_class modulus = random_.odd_number(500);
  EXPECT_TRUE(modexp::power(engine(), std::vector<Bytes>{}, to_bytes(3), to_bytes(modulus)).empty());
  for (const std::size_t count : {1, 2, 3, 5, 7, 9, 11, 13, 17, 25, 31, 33, 67, 259}) {
    Cases cases;
    while (cases.bases.size() < count) cases.add(random_.below(modulus), 0x5d, modulus);
    for (const char* method : kMethods) check_shared(cases, method);
  }
}

TEST_P(Power, SharesAnyOfTheThreeOperands) {
  for (unsigned shared = 0; shared < 8; ++shared) {
    SCOPED_TRACE(shared);
    Cases cases;
    for (int i = 0; i < (shared == 7 ? 1 : 9); ++i)
      cases.add(random_.number(990), random_.number(24), random_.odd_number(1000));
    const auto operand = [&](std::vector<Bytes>& numbers, unsigned bit) {
      if ((shared & bit) == 0) return modexp::Numbers(numbers);
      numbers.assign(numbers.size(), Bytes(numbers[0]));
      return modexp::Numbers(numbers[0]);
    };
    const modexp::Numbers bases = operand(cases.bases, 1);
    const modexp::Numbers exponents = operand(cases.exponents, 2);
    const modexp::Numbers moduli = operand(cases.moduli, 4);
    for (const char* method : kMethods)
      cases.expect_gmp_agrees(modexp::power(engine(), bases, exponents, moduli, by(method)));
  }
}

TEST_P(Power, ReusesPreparedOperandsAndResults) {
  Cases cases;
  for (const std::size_t bits : {700, 64, 1024, 700, 700})
    cases.add(random_.number(bits), random_.number(30), random_.odd_number(bits));
  cases.add(7, 77, 1000);
  const std::vector<modexp::Exponent> exponents(cases.exponents.begin(), cases.exponents.end());
  const std::vector<modexp::Modulus> moduli(cases.moduli.begin(), cases.moduli.end());
  Results results;
  for (int round = 0; round < 2; ++round) {
    for (const char* method : kMethods) {
      modexp::power(engine(), cases.bases, exponents, moduli, results, by(method));
      cases.expect_gmp_agrees(results);
      modexp::power(engine(), cases.bases[2], exponents[2], moduli[2], results, by(method));
      EXPECT_EQ(to_mpz(results.at(0)),
                gmp_power(to_mpz(cases.bases[2]), to_mpz(cases.exponents[2]), to_mpz(cases.moduli[2])));
    }
  }
}

TEST_P(Power, MixesBasesWithAndWithoutAnInverse) {
  const mpz_class factor = random_.odd_number(500);
  const mpz_class modulus = factor * random_.odd_number(524);
  Cases cases;
  for (int i = 0; i < 15; ++i) cases.add(i % 3 == 0 ? mpz_class(factor * i) : random_.below(modulus), 0x7ee7, modulus);
  check_shared(cases, "cmm-sdr");
  EXPECT_EQ(items_run(), 15);
}

TEST_P(Power, AgreesOnRandomMixedBatches) {
  Cases cases;
  for (int i = 0; i < (emulated() ? 60 : 400); ++i) {
    const mpz_class modulus = random_.runs(1 + random_.index(i % 10 == 0 ? 5000 : 1200)) | (i % 7 == 0 ? 0 : 1);
    cases.add(random_.runs(random_.index(1500)), random_.number(random_.index(emulated() ? 24 : 200)), modulus);
  }
  check_every_method(cases);
}

TEST_P(Power, FailsBadItemsAlone) {
  const Bytes huge = to_bytes(power_of_two(16384) + 1);
  const std::vector<Bytes> bases = {{2}, {2}, huge, {2}, {2}, {2}, {2}};
  const std::vector<Bytes> exponents = {{5}, {5}, {5}, huge, {5}, {5}, {5}};
  const std::vector<Bytes> moduli = {{0, 0}, {13}, {13}, {13}, huge, {}, {10}};
  const Results results = modexp::power(engine(), bases, exponents, moduli);

  std::vector<std::string> outcomes(results.size());
  for (std::size_t i = 0; i < results.size(); ++i) outcomes[i] = to_hex(results[i]) + " " + results.message(i);
  EXPECT_EQ(outcomes,
            (std::vector<std::string>{" the modulus is 0", "06 ok", " the base has more than 16384 bits",
                                      " the exponent has more than 16384 bits", " the modulus has more than 16384 bits",
                                      " the modulus is 0", "02 ok"}));
  EXPECT_EQ(results.status(0), Status::zero_modulus);
  EXPECT_EQ(results.status(2), Status::number_too_large);
  EXPECT_FALSE(results.all_ok());
}

TEST_P(Power, CountsWhereItemsRan) {
  Cases cases;
  for (const mpz_class& modulus : {random_.odd_number(8192), mpz_class(11), mpz_class(12), random_.odd_number(8193)}) {
    cases.add(2, 3, modulus);
  }
  cases.expect_gmp_agrees(modexp::power(engine(), cases.bases, cases.exponents, cases.moduli));
  const Counters counters = engine().counters();
  EXPECT_EQ(counters.gmp_items, 1);
  EXPECT_EQ(items_run(), on_cuda() ? 2 : 3);
  EXPECT_EQ(counters.cuda_items + counters.cpu_items + counters.reference_items, 3);
}

TEST_P(Power, MatchesPublicVectors) {
  const std::vector<Vector> vectors = read_vectors("modexp.jsonl");
  if (vectors.empty()) GTEST_SKIP() << "GPUCRYPT_VECTORS is not set";
  for (const char* method : kMethods) {
    for (const Vector& vector : vectors) {
      const Bytes exponent = vector.bytes("exponent");
      const Bytes modulus = vector.bytes("modulus");
      if (emulated() && exponent.size() * modulus.size() > 128 * 128) continue;
      const Results results = modexp::power(engine(), vector.bytes("base"), exponent, modulus, by(method));
      EXPECT_EQ(to_mpz(results.at(0)), to_mpz(vector.bytes("result"))) << vector.text("id") << " by " << method;
    }
  }
}

}  // namespace
}  // namespace gpucrypt::test
