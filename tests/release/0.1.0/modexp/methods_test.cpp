// Every method's powers on every back end, held to GMP, and methods and plans of a user's own.
#include <gtest/gtest.h>

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

#include "gpucrypt/modexp.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

using modexp::Method;
using UserPlan = modexp::Plan;

constexpr std::array kOneOfEachKind = {"binary-ltr",       "binary-rtl",      "cmm-sdr",
                                       "m-ary:4",          "m-ary:27",        "modified-m-ary:32",
                                       "modified-m-ary:7", "reduced-m-ary:8", "reduced-m-ary:3125",
                                       "clnw:3",           "vlnw:5:2",        "vlnw-rtl:5:2",
                                       "addition-chain"};

// 1 2 3 6 12 15
UserPlan plan_for_15() {
  UserPlan plan;
  const UserPlan::Value cube = plan.multiply(plan.square(UserPlan::kBase), UserPlan::kBase);
  plan.set_result(plan.multiply(plan.square(plan.square(cube)), cube));
  return plan;
}

UserPlan square_and_multiply(ByteView exponent) {
  UserPlan plan;
  UserPlan::Value power = UserPlan::kOne;
  for (const std::uint8_t byte : exponent) {
    for (int bit = 7; bit >= 0; --bit) {
      power = plan.square(power);
      if ((byte >> bit & 1) != 0) power = plan.multiply(power, UserPlan::kBase);
    }
  }
  plan.set_result(power);
  return plan;
}

class Methods : public BackendTest {
 protected:
  // Each exponent gets `copies` bases: nine fill a SIMD register and leave one over.
  Results raise(const Method& method, const std::vector<mpz_class>& exponents, const mpz_class& modulus,
                std::size_t copies = 1) {
    std::vector<Bytes> bases;
    std::vector<Bytes> repeated;
    for (std::size_t i = 0; i < copies * exponents.size(); ++i) {
      bases.push_back(to_bytes(random_.below(modulus)));
      repeated.push_back(to_bytes(exponents[i % exponents.size()]));
    }
    Results results = modexp::power(engine(), bases, repeated, to_bytes(modulus), {.method = method});
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (!results.ok(i)) continue;
      EXPECT_EQ(to_mpz(results[i]), gmp_power(to_mpz(bases[i]), to_mpz(repeated[i]), modulus))
          << method.name() << ", exponent " << to_mpz(repeated[i]);
    }
    return results;
  }

  void expect_powers(const Method& method, const std::vector<mpz_class>& exponents, const mpz_class& modulus,
                     std::size_t copies = 1) {
    const Results results = raise(method, exponents, modulus, copies);
    ASSERT_EQ(results.size(), copies * exponents.size());
    for (std::size_t i = 0; i < results.size(); ++i) EXPECT_TRUE(results.ok(i)) << results.message(i);
  }

  static void expect_no_plan(const Results& results, std::size_t item, const std::string& words) {
    EXPECT_EQ(results.status(item), Status::no_plan);
    EXPECT_NE(results.message(item).find(words), std::string::npos) << results.message(item);
  }

  Random random_{2015};
  const mpz_class modulus_ = random_.odd_number(250);
};
GPUCRYPT_ON_EVERY_BACKEND(Methods);

TEST_P(Methods, AllGiveTheThesisExample) {
  const auto example = [&](const char* method) {
    return to_mpz(
        modexp::power(engine(), to_bytes(1998327), to_bytes(11678), to_bytes(20718393), {Method(method)}).at(0));
  };
  for (const char* method : kOneOfEachKind) EXPECT_EQ(example(method), 14020776) << method;
  EXPECT_EQ(example("naive"), 14020776);
  EXPECT_EQ(items_run(), kOneOfEachKind.size() + 1);
}

TEST_P(Methods, AllAgreeWithGmp) {
  const std::size_t bits = emulated() ? 40 : 300;
  const std::vector<mpz_class> exponents = {
      0, 1, 2, 191, 65537, power_of_two(bits), power_of_two(bits) - 1, random_.runs(bits), random_.number(bits)};
  for (const char* method : kOneOfEachKind) expect_powers(Method(method), exponents, modulus_, emulated() ? 1 : 9);
  expect_powers(Method("naive"), {0, 1, 2, 3, 100}, modulus_, 9);
}

TEST_P(Methods, AllTakeFullLengthExponents) {
  if (emulated()) GTEST_SKIP() << "too slow for an emulator";
  const mpz_class modulus = random_.odd_number(1024);
  for (const char* method : kOneOfEachKind) expect_powers(Method(method), {random_.number(1024)}, modulus, 4);
}

TEST_P(Methods, TakeTheLargestTables) {
  const mpz_class exponent = random_.number(emulated() ? 60 : 2000);
  for (const char* method : {"m-ary:3125", "modified-m-ary:3125", "clnw:16", "vlnw:16:16"}) {
    expect_powers(Method(method), {exponent}, modulus_, emulated() ? 1 : 8);
  }
}

TEST_P(Methods, AnUnreasonablePlanFailsItsItemAlone) {
  for (const mpz_class& modulus : {modulus_, mpz_class(modulus_ + 1)}) {
    const Results results = raise(Method("naive"), {5, power_of_two(79), power_of_two(32) + 3, 7}, modulus);
    EXPECT_TRUE(results.ok(0) && results.ok(3));
    expect_no_plan(results, 1, "more than 1048576 steps");
    expect_no_plan(results, 2, "more than 1048576 steps");
  }
  expect_no_plan(raise(Method("naive"), {70000}, random_.odd_number(16384)), 0, "would take too long");
  EXPECT_EQ(items_run(), 2);
}

TEST_P(Methods, RunAUsersPlanner) {
  expect_powers(Method("mine", square_and_multiply), {0, 1, 11678, random_.number(40)}, modulus_, 9);
}

TEST_P(Methods, RunAUsersPlanOnlyForItsExponent) {
  const Results results = raise(Method("mine", plan_for_15()), {15, 14, 15}, modulus_);
  EXPECT_TRUE(results.ok(0) && results.ok(2));
  expect_no_plan(results, 1, "the plan raises to 15, not to 14");
}

TEST_P(Methods, RunAUsersPlanThatInverts) {
  UserPlan plan;  // 8 - 1
  const UserPlan::Value inverse = plan.invert(UserPlan::kBase);
  plan.set_result(plan.multiply(plan.square(plan.square(plan.square(UserPlan::kBase))), inverse));
  expect_powers(Method("mine", plan), {7}, 3 * 5 * 7 * modulus_, 20);  // about half the bases have no inverse
}

TEST_P(Methods, CheckWhatAUsersPlannerMakes) {
  const Method faulty("faulty", [](ByteView exponent) {
    if (to_mpz(exponent) == 3) throw Error(ErrorCode::invalid_argument, "3 is unlucky");
    if (to_mpz(exponent) == 4) throw std::logic_error("a bug");
    return plan_for_15();
  });
  const Results results = raise(faulty, {16, 3, 15}, modulus_);
  expect_no_plan(results, 0, "raises to 15, not to 16");
  expect_no_plan(results, 1, "3 is unlucky");
  EXPECT_TRUE(results.ok(2));
  EXPECT_THROW(raise(faulty, {15, 4}, modulus_), std::logic_error);
}

TEST(UserPlans, AKeptExponentTellsMethodsOfOneNameApart) {
  const modexp::Exponent exponent(to_bytes(14));
  const auto by = [&](const Method& method) {
    return modexp::power(Engine(), to_bytes(2), exponent, to_bytes(100003), {.method = method});
  };
  EXPECT_EQ(to_mpz(by(Method("naive")).at(0)), 16384);
  EXPECT_EQ(by(Method("naive", plan_for_15())).status(0), Status::no_plan);
  EXPECT_EQ(to_mpz(by(Method("naive", square_and_multiply)).at(0)), 16384);
}

TEST(UserPlans, AreRefusedBeyondTheLimits) {
  const auto refused = [](const std::function<void(UserPlan&)>& write, const char* words) {
    const auto make = [&] {
      UserPlan plan;
      write(plan);
      const Method method("mine", plan);
    };
    return throws(make, ErrorCode::invalid_argument, words);
  };
  EXPECT_TRUE(refused([](UserPlan& plan) { plan.square(2); }, "value 2 before"));
  EXPECT_TRUE(refused([](UserPlan& plan) { plan.multiply(UserPlan::kOne, 2); }, "value 2 before"));
  EXPECT_TRUE(refused([](UserPlan& plan) { plan.set_result(2); }, "value 2 before"));
  EXPECT_TRUE(refused([](UserPlan& plan) { plan.set_result(plan.invert(UserPlan::kBase)); }, "negative"));
  EXPECT_TRUE(refused(
      [](UserPlan& plan) {
        for (UserPlan::Value x = UserPlan::kBase; plan.steps().size() < 20000;) x = plan.square(x);
      },
      "more than 16448 bits"));
  EXPECT_TRUE(refused(
      [](UserPlan& plan) {
        for (std::size_t i = 0; i <= UserPlan::kMaxSteps; ++i) plan.square(UserPlan::kBase);
      },
      "more than 1048576 steps"));
  EXPECT_TRUE(refused(
      [](UserPlan& plan) {
        for (std::size_t i = 0; i <= UserPlan::kMaxSlots; ++i) plan.square(UserPlan::kBase);
        for (UserPlan::Value i = 0; i <= UserPlan::kMaxSlots; ++i) plan.square(UserPlan::kFirstComputed + i);
      },
      "more than 4096 values"));
  EXPECT_TRUE(throws([] { const Method method("mine", modexp::Planner()); }, ErrorCode::invalid_argument, "empty"));
}

TEST(CudaPlanBlocks, HaveTheSizeAskedForOrAreRefused) {
  if (const std::string problem = cuda_problem(); !problem.empty()) GTEST_SKIP() << problem;
  Random random(2017);
  const mpz_class modulus = random.odd_number(512);
  std::vector<Bytes> bases(300);
  for (Bytes& base : bases) base = random.bytes(63);
  const auto cube = [&](unsigned threads) {
    const Engine engine({.backend = Backend::cuda, .plan_block_threads = threads});
    return modexp::power(engine, bases, to_bytes(3), to_bytes(modulus), {.method = Method("binary-rtl")});
  };
  const Results cubes = cube(256);
  for (std::size_t i = 0; i < bases.size(); ++i)
    EXPECT_EQ(to_mpz(cubes.at(i)), gmp_power(to_mpz(bases[i]), 3, modulus));
  for (const unsigned threads : {100, 2048}) {
    EXPECT_TRUE(throws([&] { cube(threads); }, ErrorCode::invalid_argument, "plan_block_threads"));
  }
}

}  // namespace
}  // namespace gpucrypt::test
