// The ways in and out of a call.
#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <list>
#include <ranges>
#include <string>
#include <vector>

#include "gpucrypt/gpucrypt.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

std::string spelled(const Batch& batch) {
  std::string text;
  for (std::size_t i = 0; i < batch.size(); ++i) text += to_hex(batch[i]) + ",";
  return text;
}

TEST(Batch, TakesAnyRangeOfByteStrings) {
  EXPECT_EQ(spelled(std::vector<std::string>{"ab", "", "c"}), "6162,,63,");
  EXPECT_EQ(spelled(std::list<std::array<std::byte, 1>>{{std::byte{1}}, {std::byte{2}}}), "01,02,");
  EXPECT_EQ(spelled(std::vector<const char*>{"a", "bc"}), "61,6263,");
  EXPECT_EQ(spelled({"a", "bc"}), "61,6263,");
  EXPECT_EQ(spelled({Bytes{0, 1}}), "0001,");
  EXPECT_EQ(spelled({}), "");
}

TEST(Batch, KeepsStringsThatTheRangeMakesOnTheFly) {
  const Batch batch = std::views::iota(8, 11) | std::views::transform([](int i) { return std::to_string(i); });
  EXPECT_EQ(spelled(batch), "38,39,3130,");
}

TEST(Batch, CutsAFlatBuffer) {
  const Bytes buffer = {1, 2, 3, 4, 5, 6};
  EXPECT_EQ(spelled(Batch::flat(buffer, 2)), "0102,0304,0506,");
  EXPECT_TRUE(throws([&] { Batch::flat(buffer, 4); }, ErrorCode::invalid_argument, "6 bytes"));
  EXPECT_TRUE(throws([&] { Batch::flat(buffer, 0); }, ErrorCode::invalid_argument, "width 0"));
}

TEST(Results, FeedTheNextCallButNotTheirOwn) {
  const Engine engine;
  const Bytes two = {2};
  const Bytes modulus = {101};
  Results squares = modexp::power(engine, {Bytes{3}, Bytes{4}}, two, modulus);
  EXPECT_EQ(spelled(modexp::power(engine, squares, two, modulus)), "51,36,");
  EXPECT_TRUE(throws([&] { modexp::power(engine, squares, two, modulus, squares); }, ErrorCode::invalid_argument,
                     "also the call's input"));
  EXPECT_EQ(spelled(squares), "09,10,");
}

TEST(Results, AtRefusesAFailedOrMissingItem) {
  const Results results = modexp::power(Engine(), Bytes{2}, Bytes{2}, Bytes{0});
  EXPECT_TRUE(throws([&] { return results.at(0); }, ErrorCode::item_failed, "item 0 failed: the modulus is 0"));
  EXPECT_TRUE(throws([&] { return results.at(1); }, ErrorCode::invalid_argument, "no item 1"));
}

TEST(Results, AreWipedWhenReusedOrCleared) {
  const Engine engine;
  const Bytes one = {1};
  Results results = modexp::power(engine, Bytes(8, 0x55), one, Bytes(8, 0xff));
  const ByteView memory = results[0];
  modexp::power(engine, Bytes{7}, one, Bytes{11}, results);
  EXPECT_EQ(to_hex(memory), "0700000000000000");
  results.clear();
  EXPECT_EQ(to_hex(memory), "0000000000000000");
}

TEST(Operands, MustBeEquallyMany) {
  const std::vector<Bytes> one(1, Bytes{3});
  const std::vector<Bytes> two(2, Bytes{3});
  EXPECT_TRUE(throws([&] { return modexp::power(Engine(), two, Bytes{1}, one); }, ErrorCode::invalid_argument,
                     "2 bases but 1 moduli"));
}

TEST(Gmp, ConvertsBothWays) {
  EXPECT_EQ(to_bytes(0), Bytes{0});
  EXPECT_EQ(to_bytes(258, 3), (Bytes{0, 1, 2}));
  EXPECT_EQ(to_mpz(Bytes{0, 1, 2}), 258);
  EXPECT_TRUE(throws([] { to_bytes(-1); }, ErrorCode::invalid_argument, "negative"));
}

TEST(Batch, KeepsATemporaryRangeAndIsEmptyAfterAMove) {
  Batch batch = std::vector<Bytes>{Bytes(100, 7), Bytes(100, 9)};
  const std::vector<Bytes> reusers(2, Bytes(100, 0));  // of the memory, were it free
  const Batch taken = std::move(batch);
  EXPECT_EQ(batch.size(), 0);  // NOLINT(bugprone-use-after-move)
  EXPECT_EQ(Bytes(taken[0].begin(), taken[0].end()), Bytes(100, 7));
}

TEST(Handles, StayWholeAfterAMove) {
  // NOLINTBEGIN(bugprone-use-after-move, performance-move-const-arg)
  modexp::Plan plan;
  plan.set_result(plan.square(modexp::Plan::kBase));
  modexp::Options options{.method = modexp::Method("square", std::move(plan))};
  modexp::Modulus modulus(Bytes{11});
  modexp::Exponent exponent(Bytes{2});
  const auto elsewhere = std::tuple(std::move(options), std::move(modulus), std::move(exponent));
  EXPECT_EQ(plan.slots(), 2);
  EXPECT_EQ(modexp::power(Engine(), Bytes{4}, exponent, modulus, options).at(0), SecretBytes{5});
  // NOLINTEND(bugprone-use-after-move, performance-move-const-arg)
}

static_assert(!std::constructible_from<ByteView, char (&)[8]>, "it would be cut at a zero");
static_assert(!std::constructible_from<modexp::Numbers, const char (&)[4]>, "digits are not bytes");
static_assert(!std::constructible_from<modexp::Modulus, const char (&)[4]>);

}  // namespace
}  // namespace gpucrypt::test
