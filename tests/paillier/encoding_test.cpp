// Fixed point, against GMP's rationals and the C library's conversion.
#include <bit>
#include <cmath>
#include <limits>

#include "fixture.hpp"
#include "primitives/paillier/doubles.hpp"
#include "primitives/paillier/encoding.hpp"

namespace gpucrypt::test {
namespace {

mpz_class signed_number(LimbView limbs) {
  mpz_class number;
  mpz_import(number.get_mpz_t(), limbs.size(), -1, sizeof(Limb), 0, 0, limbs.data());
  return limbs.back() >> 63 != 0 ? number - power_of_two(64 * limbs.size()) : number;
}

TEST(PaillierEncoding, DoublesRoundToTheNearestStep) {
  Random random(53);
  for (int round = 0; round < 4000; ++round) {
    const auto scale = static_cast<unsigned>(random.index(round % 2 == 0 ? 140 : 1200));
    const int exponent = static_cast<int>(random.index(330)) - 120 - static_cast<int>(scale);
    const double x = std::ldexp(random.runs(1 + random.index(53)).get_d(), exponent) * (round % 3 == 0 ? -1 : 1);
    const paillier::Format format{scale, random.runs(1 + random.index(250))};
    const mpz_class magnitude(abs(mpq_class(x)) * power_of_two(scale) + mpq_class(1, 2));
    const auto encode = [&] { return signed_number(paillier::encode(paillier::Access::state(Plain(x)), format)[0]); };
    if (magnitude <= format.bound) {
      ASSERT_EQ(encode(), sgn(mpq_class(x)) * magnitude) << x << ' ' << scale;
    } else {
      ASSERT_TRUE(throws(encode, ErrorCode::overflow, "past the bound")) << x << ' ' << scale;
    }
  }
}

// strtod() rounds correctly, and x / 2^s is x 5^s / 10^s.
TEST(PaillierEncoding, IntegersRoundToTheNearestDouble) {
  Random random(754);
  for (int round = 0; round < 4000; ++round) {
    const std::size_t bits = 1 + random.index(round % 4 == 0 ? 1300 : 130);
    const mpz_class x = round == 0 ? mpz_class(0) : random.runs(bits);
    const auto scale = static_cast<unsigned>(round % 3 == 0 ? bits + 1015 + random.index(70) : random.index(200));
    mpz_class fives;
    mpz_ui_pow_ui(fives.get_mpz_t(), 5, scale);
    const double expected =
        std::strtod((mpz_class(x * fives).get_str() + "e-" + std::to_string(scale)).c_str(), nullptr);
    ASSERT_EQ(std::bit_cast<double>(paillier::nearest_double_bits(to_limbs(to_bytes(x), 22), scale)), expected)
        << x << ' ' << scale;
  }
}

TEST(PaillierEncoding, FactorsShowOnlyTheirSizesInBytes) {
  const auto format = [](const Plain& factors, const paillier::Encoding& encoding = {}) {
    const paillier::Format made = paillier::format_of_factors(paillier::Access::state(factors), encoding);
    paillier::encode(paillier::Access::state(factors), made);
    return std::pair<unsigned, std::size_t>(made.scale, mpz_sizeinbase(made.bound.get_mpz_t(), 2));
  };
  using Expected = std::pair<unsigned, std::size_t>;
  for (const int factor : {0, 1, -255}) EXPECT_EQ(format(factor), Expected(0, 8));
  EXPECT_EQ(format({1, 256}), Expected(0, 16));
  EXPECT_EQ(format(std::numeric_limits<std::int64_t>::min()), Expected(0, 64));
  for (const double factor : {0.0, 0.0625, -1.0, std::nextafter(16.0, 0)}) EXPECT_EQ(format(factor), Expected(56, 60));
  EXPECT_EQ(format(16.0), Expected(56, 68));
  EXPECT_EQ(format(0.06), Expected(64, 60));
  EXPECT_EQ(format({1.0, 0.0, 0x1p-17}), Expected(56, 60));
  EXPECT_EQ(format({1.0, 0x1p-18}), Expected(64, 68));
  EXPECT_EQ(format({1.0, 1e-300}), Expected(1040, 1044));
  EXPECT_EQ(format(5e-324), Expected(1128, 60));
  EXPECT_EQ(format(15.9, {.scale = 0}), Expected(0, 5));
  for (const double factor : {1e-9, 1.0}) EXPECT_EQ(format(factor, {.scale = 53, .bound = 1}), Expected(53, 54));
}

}  // namespace
}  // namespace gpucrypt::test
