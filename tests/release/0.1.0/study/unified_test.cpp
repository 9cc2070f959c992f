#include <gtest/gtest.h>

#include <utility>

#include "gpucrypt/study.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

using study::UnifiedMultiplier;
using study::Words;

Words words_of(const mpz_class& number, std::size_t count, unsigned word_bits) {
  Words words(count);
  mpz_export(words.data(), nullptr, -1, sizeof words[0], 0, 16 - word_bits, number.get_mpz_t());
  return words;
}

mpz_class number_of(const Words& words, unsigned word_bits) {
  mpz_class number;
  mpz_import(number.get_mpz_t(), words.size(), -1, sizeof words[0], 0, 16 - word_bits, words.data());
  return number;
}

std::size_t bit_length(const mpz_class& number) { return number == 0 ? 0 : mpz_sizeinbase(number.get_mpz_t(), 2); }

// Schoolbook, over GF(2).
mpz_class binary_product(const mpz_class& a, const mpz_class& b, const mpz_class& modulus) {
  mpz_class product;
  for (std::size_t bit = 0; bit < bit_length(b); ++bit) {
    if (mpz_tstbit(b.get_mpz_t(), bit) != 0) product ^= a << bit;
  }
  while (bit_length(product) >= bit_length(modulus)) product ^= modulus << (bit_length(product) - bit_length(modulus));
  return product;
}

Words cyclic_product(const Words& a, const Words& b, std::uint64_t modulus) {
  Words product(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < a.size(); ++j) {
      std::uint16_t& sum = product[(i + j) % a.size()];
      sum = static_cast<std::uint16_t>((sum + std::uint64_t{a[i]} * b[j]) % modulus);
    }
  }
  return product;
}

// The product by the routine, once the model has agreed and has taken the cycles of the paper's formula.
Words product_of(const UnifiedMultiplier& multiplier, const Words& a, const Words& b) {
  const study::Simulation model = multiplier.simulate(a, b);
  EXPECT_EQ(model.cycles, (2 * a.size() + 4) * a.size() + 1);
  EXPECT_EQ(model.product, multiplier.multiply(a, b));
  return model.product;
}

constexpr std::pair<std::size_t, unsigned> kSizes[] = {{1, 8}, {2, 8}, {3, 2}, {7, 11}, {20, 8}, {33, 16}, {128, 8}};

TEST(UnifiedMultiplier, PrimeFieldAgreesWithGmp) {
  Random random(2003);
  for (const auto& [n, w] : kSizes) {
    std::vector<mpz_class> moduli = hard_moduli(n * w, random);
    moduli.emplace_back(3);
    for (const mpz_class& m : moduli) {
      const auto multiplier = UnifiedMultiplier::prime_field(words_of(m, n, w), w);
      const std::vector<mpz_class> operands = {0, m - 1, m - 2, random.below(m), random.below(m)};
      for (const mpz_class& a : operands) {
        for (const mpz_class& b : operands) {
          const mpz_class c = number_of(product_of(multiplier, words_of(a, n, w), words_of(b, n, w)), w);
          ASSERT_LT(c, m);
          ASSERT_EQ((c << n * w) % m, a * b % m);
        }
      }
    }
  }
}

TEST(UnifiedMultiplier, BinaryFieldAgreesWithSchoolbook) {
  Random random(163);
  for (const auto& [n, w] : kSizes) {
    for (const std::size_t degree : {n * w, n * w - 1, n * w / 2 + 1}) {
      const mpz_class m = random.odd_number(degree + 1);
      const auto multiplier = UnifiedMultiplier::binary_field(words_of(m, n + 1, w), w);
      const mpz_class b = random.number(degree);
      for (const mpz_class& a : {mpz_class(power_of_two(degree) - 1), random.number(degree)}) {
        const mpz_class c = number_of(product_of(multiplier, words_of(a, n, w), words_of(b, n, w)), w);
        ASSERT_LE(bit_length(c), degree);
        ASSERT_EQ(binary_product(c, power_of_two(n * w), m), binary_product(a, b, m));
      }
    }
  }
}

// FIPS 197, section 4.2: {57} * {83} = {c1}. Here R = x^8 = {1b}.
TEST(UnifiedMultiplier, MultipliesInTheFieldOfAes) {
  const auto field = UnifiedMultiplier::binary_field({0x1b, 1});
  const Words r_squared = words_of(binary_product(0x1b, 0x1b, 0x11b), 1, 8);
  EXPECT_EQ(field.multiply(field.multiply({0x57}, r_squared), {0x83}), Words{0xc1});
}

TEST(UnifiedMultiplier, NtruNeedsNoConversion) {
  Random random(503);
  for (const auto& [n, w] : kSizes) {
    const Words a = words_of(random.number(n * w), n, w);
    for (const Words& b : {Words(n, (1U << w) - 1), words_of(random.number(n * w), n, w)}) {
      ASSERT_EQ(product_of(UnifiedMultiplier::ntru(n, w), a, b), cyclic_product(a, b, 1U << w));
    }
    const Words u = words_of(random.number(2 * n), n, 2);
    const Words v = words_of(random.number(2 * n), n, 2);
    ASSERT_EQ(product_of(UnifiedMultiplier::ntru_mod_3(n), u, v), cyclic_product(u, v, 3));
  }
}

TEST(UnifiedMultiplier, TheModelGivesThePapersTables) {
  const auto cycles = [](std::size_t n) { return UnifiedMultiplier::ntru(n).simulate(Words(n), Words(n)).cycles; };
  const std::pair<std::size_t, std::uint64_t> table_2[] = {{1, 7},        {20, 881},     {100, 20401},
                                                           {128, 33281},  {200, 80801},  {300, 181201},
                                                           {400, 321601}, {500, 502001}, {600, 722401}};
  for (const auto& [n, expected] : table_2) EXPECT_EQ(cycles(n), expected);

  // Table 3, from the clock rates that the paper gives.
  const auto milliseconds = [&](std::size_t n, double products, double megahertz) {
    return products * static_cast<double>(cycles(n)) / megahertz / 1000;
  };
  EXPECT_NEAR(milliseconds(128, 17, 130.6), 4.33, 0.005);
  EXPECT_NEAR(milliseconds(128, 1500, 130.6), 382.25, 0.005);
  EXPECT_NEAR(milliseconds(20, 2279, 131.6), 15.26, 0.005);
  // The paper's 6.08 ms for N = 503 is its figure for N = 500.
  EXPECT_NEAR(milliseconds(500, 1, 82.5), 6.08, 0.005);
  EXPECT_EQ(cycles(503), 508031);
  EXPECT_NEAR(milliseconds(503, 1, 82.5), 6.16, 0.005);
}

TEST(UnifiedMultiplier, BadArgumentsAreNamed) {
  const auto refuses = [](const std::function<void()>& call, std::string_view words) {
    return throws(call, ErrorCode::invalid_argument, words);
  };
  EXPECT_TRUE(refuses([] { UnifiedMultiplier::prime_field({4, 1}); }, "lowest bit"));
  EXPECT_TRUE(refuses([] { UnifiedMultiplier::prime_field({}); }, "at least 1"));
  EXPECT_TRUE(refuses([] { UnifiedMultiplier::prime_field({257}); }, "words of 8 bits"));
  EXPECT_TRUE(refuses([] { UnifiedMultiplier::binary_field({1, 2}); }, "degree"));
  EXPECT_TRUE(refuses([] { UnifiedMultiplier::ntru(0); }, "at least 1"));
  EXPECT_TRUE(refuses([] { UnifiedMultiplier::ntru(5, 40); }, "2 to 16 bits, not 40"));
  EXPECT_TRUE(refuses([] { (void)UnifiedMultiplier::ntru(2).multiply({1}, {1, 2}); }, "2 words, not 1"));
  EXPECT_TRUE(refuses([] { (void)UnifiedMultiplier::ntru(1).simulate({1}, {256}); }, "words of 8 bits"));
  EXPECT_TRUE(refuses([] { (void)UnifiedMultiplier::prime_field({7}).multiply({7}, {1}); }, "reduced"));
  EXPECT_TRUE(refuses([] { (void)UnifiedMultiplier::binary_field({7, 0}).multiply({1}, {4}); }, "reduced"));
}

}  // namespace
}  // namespace gpucrypt::test
