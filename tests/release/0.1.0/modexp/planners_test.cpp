// The plans themselves: what they raise to, and the worked examples and counts of Güner (2015).
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "gpucrypt/modexp.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

modexp::Plan plan_of(const std::string& method, const mpz_class& exponent) {
  return modexp::Method(method).plan(to_bytes(exponent));
}

mpz_class raises_to(const modexp::Plan& plan) {
  std::vector<mpz_class> exponents = {1, 0};
  for (const modexp::Plan::Step& step : plan.steps()) {
    const bool inverts = step.operation == modexp::Plan::Operation::invert;
    exponents.push_back(inverts ? mpz_class(-exponents.at(step.left))
                                : exponents.at(step.left) + exponents.at(step.right));
  }
  return exponents.at(plan.result());
}

std::string counts_of(const std::string& method, const mpz_class& exponent) {
  const modexp::Plan plan = plan_of(method, exponent);
  return std::to_string(plan.count(modexp::Plan::Operation::square)) + " S + " +
         std::to_string(plan.count(modexp::Plan::Operation::multiply)) + " M";
}

std::size_t length_of(const std::string& method, const mpz_class& exponent) {
  return plan_of(method, exponent).steps().size();
}

std::string windows_of(const std::string& method, const mpz_class& exponent) {
  const modexp::Plan plan = plan_of(method, exponent);
  std::string text;
  for (const std::string& window : plan.notes().windows) text += (text.empty() ? "" : " ") + window;
  return text;
}

// A search with no pruning but the doubling bound, over all ascending chains.
bool some_chain_reaches(std::vector<unsigned>& chain, unsigned target, unsigned steps) {
  if (chain.back() == target) return true;
  if (steps == 0 || chain.back() << steps < target) return false;
  for (std::size_t i = chain.size(); i-- > 0;) {
    for (std::size_t j = i + 1; j-- > 0;) {
      if (chain[i] + chain[j] <= chain.back()) break;
      if (chain[i] + chain[j] > target) continue;
      chain.push_back(chain[i] + chain[j]);
      const bool found = some_chain_reaches(chain, target, steps - 1);
      chain.pop_back();
      if (found) return true;
    }
  }
  return false;
}

TEST(Planners, CountAsTheThesisDoes) {
  EXPECT_EQ(counts_of("naive", 32), "0 S + 31 M");
  EXPECT_EQ(counts_of("binary-ltr", 32), "5 S + 0 M");
  EXPECT_EQ(counts_of("binary-ltr", 11678), "13 S + 8 M");
  EXPECT_EQ(counts_of("binary-rtl", 11678), "13 S + 8 M");
  EXPECT_EQ(counts_of("m-ary:4", 11678), "13 S + 7 M");
  EXPECT_EQ(counts_of("reduced-m-ary:8", 11678), "14 S + 5 M");
  EXPECT_EQ(counts_of("clnw:3", 11678), "15 S + 6 M");
}

TEST(Planners, GiveTheThesisChainsFor65537) {
  EXPECT_EQ(counts_of("binary-ltr", 65537), "16 S + 1 M");
  EXPECT_EQ(counts_of("m-ary:4", 65537), "16 S + 2 M");
  EXPECT_EQ(length_of("m-ary:8", 65537), 21);
  for (const char* method : {"reduced-m-ary:4", "reduced-m-ary:8", "addition-chain"}) {
    EXPECT_EQ(length_of(method, 65537), 17) << method;
  }
}

TEST(Planners, ShowDigitsAndWindows) {
  EXPECT_EQ(plan_of("m-ary:4", 11678).notes().digits, (std::vector{2, 3, 1, 2, 1, 3, 2}));
  EXPECT_EQ(plan_of("reduced-m-ary:8", 11678).notes().digits, (std::vector{2, 6, 6, 3, 6}));
  EXPECT_EQ(plan_of("m-ary:64", 65537).notes().digits, (std::vector{16, 0, 1}));
  EXPECT_EQ(plan_of("cmm-sdr", 31).notes().digits, (std::vector{1, 0, 0, 0, 0, -1}));
  EXPECT_EQ(windows_of("clnw:3", 11678), "1 011 011 001 111 0");
  EXPECT_EQ(windows_of("vlnw:3:2", 56284088173), "11 0 1 000 11 0 101 1 00 101 1 00000 111 0 11 0 11 0 1");
  EXPECT_EQ(windows_of("vlnw-rtl:3:2", 56284088173), "1 101 000 1 101 0 11 00 1 0 11 00000 11 101 101 101");
  EXPECT_EQ(windows_of("vlnw:5:2", 0b10011), "1 00 11");
  EXPECT_EQ(windows_of("vlnw:5:3", 0b10011), "10011");
}

TEST(Planners, CountTheirTables) {
  const mpz_class exponent = Random(1).number(1024);
  EXPECT_EQ(plan_of("m-ary:32", exponent).notes().table_size, 30);           // 3.75 KB in Table 2.1
  EXPECT_EQ(plan_of("modified-m-ary:32", exponent).notes().table_size, 15);  // 1.875 KB in Table 2.3
  EXPECT_EQ(plan_of("reduced-m-ary:8", 11678).notes().table_size, 3);
  EXPECT_EQ(plan_of("clnw:3", 11678).notes().table_size, 2);
  EXPECT_EQ(plan_of("binary-ltr", exponent).slots(), 2);
}

TEST(Planners, RaiseToEverySmallExponent) {
  for (const char* method : {"naive", "binary-ltr", "binary-rtl", "cmm-sdr", "m-ary:3", "m-ary:8", "modified-m-ary:2",
                             "modified-m-ary:12", "modified-m-ary:16", "reduced-m-ary:10", "clnw:1", "clnw:4",
                             "vlnw:1:1", "vlnw:4:1", "vlnw-rtl:4:2", "addition-chain"}) {
    for (int exponent = 0; exponent < 300; ++exponent)
      ASSERT_EQ(raises_to(plan_of(method, exponent)), exponent) << method;
  }
}

TEST(Planners, TakeEveryRadix) {
  Random random(2);
  for (unsigned radix = 2; radix <= 3125; ++radix) {
    const mpz_class exponent = random.number(40);
    // The full tables are long, and differ little from one radix to the next.
    const bool all_kinds = radix <= 130 || radix % 125 == 0;
    for (const std::string kind : {"reduced-m-ary:", "modified-m-ary:", "m-ary:"}) {
      ASSERT_EQ(raises_to(plan_of(kind + std::to_string(radix), exponent)), exponent) << kind << radix;
      if (!all_kinds) break;
    }
  }
}

TEST(Planners, TakeEveryWindow) {
  Random random(3);
  for (unsigned length = 1; length <= 16; ++length) {
    const std::string l = std::to_string(length);
    for (const std::string& method : {"clnw:" + l, "vlnw:" + l + ":3", "vlnw:6:" + l, "vlnw-rtl:" + l + ":16"}) {
      for (const mpz_class& exponent : {random.number(200), random.runs(200)}) {
        ASSERT_EQ(raises_to(plan_of(method, exponent)), exponent) << method;
      }
    }
  }
}

TEST(Planners, FindShortestChainsForSmallExponents) {
  for (unsigned exponent = 2; exponent <= 200; ++exponent) {
    std::vector<unsigned> chain = {1};
    const auto shorter = static_cast<unsigned>(length_of("addition-chain", exponent) - 1);
    ASSERT_FALSE(some_chain_reaches(chain, exponent, shorter)) << exponent;
  }
  // The least exponents that need 12 to 16 steps (Knuth, TAOCP volume 2, 4.6.3).
  std::size_t steps = 12;
  for (const unsigned exponent : {379, 607, 1087, 1903, 3583}) {
    const modexp::Plan plan = plan_of("addition-chain", exponent);
    EXPECT_EQ(raises_to(plan), exponent);
    EXPECT_EQ(plan.steps().size(), steps) << exponent;
    EXPECT_LT(length_of("addition-chain", exponent - 1), steps++) << exponent - 1;
  }
}

TEST(Planners, FindShortChainsForLargeExponents) {
  Random random(4);
  for (const std::size_t bits : {15, 64, 256, 1024}) {
    for (const mpz_class& exponent : {random.number(bits), random.runs(bits), mpz_class(power_of_two(bits) - 1)}) {
      const modexp::Plan plan = plan_of("addition-chain", exponent);
      EXPECT_EQ(raises_to(plan), exponent);
      for (const char* other : {"binary-ltr", "modified-m-ary:16", "vlnw:4:4", "vlnw:6:6"}) {
        EXPECT_LE(plan.steps().size(), length_of(other, exponent)) << other << ", " << exponent;
      }
    }
  }
  // The inversion in Curve25519's field, for which its author's chain has 265 steps.
  EXPECT_LE(length_of("addition-chain", power_of_two(255) - 21), 268);
}

TEST(Planners, SayWhatIsWrongWithAName) {
  const auto refused = [](const char* name, const char* words) {
    return throws([&] { const modexp::Method method(name); }, ErrorCode::invalid_argument, words);
  };
  for (const char* name :
       {"m-ary", "m-ary:", "m-ary:1", "m-ary:3126", "m-ary:-4", "m-ary:4:2", "m-ary:4x", "m-ary:4294967300"}) {
    EXPECT_TRUE(refused(name, "m-ary:M, with a number from 2 to 3125")) << name;
  }
  for (const char* name : {"vlnw:3", "vlnw:3:0", "vlnw:17:2", "vlnw::2"})
    EXPECT_TRUE(refused(name, "vlnw:L:R")) << name;
  EXPECT_TRUE(refused("naive:2", "must be written naive"));
  EXPECT_TRUE(refused("", "the methods are fixed-window, naive"));
}

TEST(Planners, SayWhyThereIsNoPlan) {
  EXPECT_TRUE(throws([] { plan_of("fixed-window", 5); }, ErrorCode::invalid_argument, "no plan"));
  EXPECT_TRUE(throws([] { plan_of("naive", power_of_two(79)); }, ErrorCode::invalid_argument, "steps"));
  EXPECT_TRUE(throws([] { plan_of("clnw:4", power_of_two(16384)); }, ErrorCode::invalid_argument, "16384 bits"));
}

}  // namespace
}  // namespace gpucrypt::test
