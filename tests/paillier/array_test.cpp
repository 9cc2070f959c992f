// Arrays. tests/python holds their operations to NumPy's, on many more shapes.
#include <cmath>
#include <limits>
#include <numeric>
#include <thread>

#include "fixture.hpp"

namespace gpucrypt::test {
namespace {

using Integers = std::vector<mpz_class>;
using PaillierArrays = PaillierTest;

TEST_F(PaillierArrays, TheDefaultsHoldEveryIntegerAndShowNothing) {
  const auto lowest = std::numeric_limits<std::int64_t>::min();
  const EncryptedArray x = encrypt({lowest, std::int64_t{-1}});
  const EncryptedArray y = encrypt(std::numeric_limits<std::uint64_t>::max());
  EXPECT_EQ(integers_in(x), (Integers{-power_of_two(63), -1}));
  EXPECT_EQ(integers_in(y), Integers{power_of_two(64) - 1});
  EXPECT_EQ(decrypt(x).integers(), (std::vector<std::int64_t>{lowest, -1}));
  EXPECT_TRUE(throws([&] { (void)decrypt(y).integers(); }, ErrorCode::overflow, "item 0 is too large for 64 bits"));
  EXPECT_EQ(to_mpz(decrypt(y).signed_bytes().at(0)), power_of_two(64) - 1);
  for (const EncryptedArray& array : {x, y, encrypt(false)}) EXPECT_EQ(to_mpz(array.scaled_bound()), power_of_two(64));

  const std::vector<double> reals = {0.1, -0x1p64, 1e-22, 0};
  EXPECT_EQ(decrypt(encrypt(reals)).doubles(), reals);
  EXPECT_EQ(integers_in(encrypt(-0.75F)), Integers{-3 * power_of_two(126)});
  const Plain huge = Plain::from_signed_bytes(std::vector<Bytes>{{0xff, 0}, to_bytes(power_of_two(900))}, {2});
  const Plain bound = Plain::from_signed_bytes(to_bytes(power_of_two(900)), {});
  EXPECT_EQ(integers_in(encrypt(huge, {.bound = bound})), (Integers{-256, power_of_two(900)}));
}

TEST_F(PaillierArrays, BadValuesAreRefusedByName) {
  const Plain matrix(std::vector{0.0, 1.0, std::nan(""), 3.0}, {2, 2});
  const EncryptedArray x = encrypt({1, 2});
  EXPECT_TRUE(throws([&] { (void)encrypt(matrix); }, ErrorCode::invalid_argument, "item (1, 0) is NaN"));
  EXPECT_TRUE(throws([&] { (void)(x * matrix); }, ErrorCode::invalid_argument, "item (1, 0) is NaN"));
  EXPECT_TRUE(throws([&] { (void)(x / matrix); }, ErrorCode::division_by_zero, "item (0, 0)"));
  EXPECT_TRUE(throws([&] { (void)encrypt(std::nextafter(0x1p64, 1e30)); }, ErrorCode::overflow, "past the bound"));
  EXPECT_TRUE(throws([&] { (void)(x + HUGE_VAL); }, ErrorCode::overflow, "past the bound"));
  EXPECT_TRUE(throws([&] { (void)encrypt({10, -11}, {.bound = 10.9}); }, ErrorCode::overflow,
                     "item 1 is past the bound of 10,"));
  EXPECT_TRUE(throws([&] { (void)encrypt(1, {.bound = -1}); }, ErrorCode::invalid_argument, "positive"));
  EXPECT_TRUE(throws([&] { (void)encrypt(1, {.scale = 960}); }, ErrorCode::overflow, "too many for a key of 1024"));
  EXPECT_TRUE(throws([&] { (void)(x + Plain{1, 2, 3}); }, ErrorCode::invalid_argument, "(2,) and (3,)"));
  EXPECT_TRUE(throws([&] { (void)x.sum(1); }, ErrorCode::invalid_argument, "no axis 1"));
  EXPECT_TRUE(throws([&] { (void)x.bincount({0, 2}, 2); }, ErrorCode::invalid_argument, "item 1: there is no bin 2"));

  const PrivateKey other = key_of({512, 512});
  const EncryptedArray foreign = paillier::encrypt(engine_, other, {1, 2});
  EXPECT_TRUE(throws([&] { (void)(x + foreign); }, ErrorCode::unsuitable_key, "different keys"));
  EXPECT_TRUE(throws([&] { (void)paillier::concatenate({x, foreign}); }, ErrorCode::unsuitable_key, "different keys"));
  EXPECT_TRUE(throws([&] { (void)decrypt(foreign); }, ErrorCode::unsuitable_key, "another key"));
}

TEST_F(PaillierArrays, OperationsAreExactOnTheIntegers) {
  const EncryptedArray x = encrypt(Plain(std::vector{1, -2, 3, 4, 0, -6}, {2, 3}));
  const EncryptedArray halves = encrypt({0.5, -1.5, 0.0}, {.scale = 1, .bound = 2});
  EXPECT_EQ(integers_in(x - halves), (Integers{1, -1, 6, 7, 3, -12}));
  EXPECT_EQ(integers_in(10 - x.transpose().slice(1, 3)), (Integers{12, 10, 7, 16}));
  EXPECT_EQ(integers_in(x.subtract(0.3, {.scale = 2})), (Integers{3, -9, 11, 15, -1, -25}));
  EXPECT_EQ(integers_in(halves.add(0.7, {.scale = 0})), (Integers{3, -1, 2}));
  EXPECT_EQ(integers_in(halves * Plain(std::vector{-3, 0}, {2, 1})), (Integers{-3, 9, 0, 0, 0, 0}));
  EXPECT_EQ(integers_in(x.cumsum()), (Integers{1, -1, 2, 6, 6, 0}));
  EXPECT_EQ(integers_in(x.transpose().bincount({2, 0, 2}, 3)), (Integers{-2, 0, 0, 0, 4, -2}));
  EXPECT_EQ(integers_in(matmul(Plain(std::vector{1, -1, 0, -255}, {2, 2}), x)), (Integers{-3, -2, 9, -1020, 0, 1530}));
  EXPECT_EQ(integers_in(paillier::concatenate({x.slice(0, 1, 1), halves.take({1, 1}).reshape({2, 1})}, 1)),
            (Integers{2, -3, 8, -3}));
  EXPECT_EQ(decrypt(x.mean(0)).doubles(), (std::vector{2.5, -1.0, -1.5}));
  EXPECT_EQ(integers_in(x.slice(0, 0).sum(0)), (Integers{0, 0, 0}));
}

TEST_F(PaillierArrays, RepeatedProductsRaiseBeforeTheyGoWrong) {
  EncryptedArray x = encrypt(0.7);
  mpq_class exact(0.7);
  int products = 0;
  const auto go_on = [&] {
    for (;; ++products) {
      x = x * 0.9;
      exact *= mpq_class(0.9);
      ASSERT_EQ(integers_in(x).front(), exact * power_of_two(x.scale()));
    }
  };
  EXPECT_TRUE(throws(go_on, ErrorCode::overflow, "could overflow"));
  EXPECT_EQ(products, (1022 - 192) / 60);
}

TEST_F(PaillierArrays, BoundsOfSumsGrowLinearly) {
  const EncryptedArray one = encrypt(1, {.bound = 1});
  EncryptedArray total = one;
  for (int i = 0; i < 1100; ++i) total += one;
  total -= one;
  EXPECT_EQ(to_mpz(total.scaled_bound()), 1102);
  EXPECT_EQ(decrypt(total).integers().front(), 1100);
}

TEST_F(PaillierArrays, AResultOutsideTheBoundIsNotShown) {
  for (const mpz_class& value : Integers{1001, -1001, judge_.n / 2}) {
    const auto numbers = bytes_of({judge_.encrypt(-1000, 2), judge_.encrypt(value, 3)});
    const auto array = EncryptedArray::from_ciphertexts(engine_, public_key_, numbers, {2}, {.bound = 1000});
    EXPECT_EQ(decrypt(array.slice(0, 1)).integers().front(), -1000);
    EXPECT_TRUE(throws([&] { (void)decrypt(array); }, ErrorCode::overflow,
                       "item 1 decrypts to a value outside the array's bound"));
  }
}

TEST_F(PaillierArrays, ForeignCiphertextsGetOneScale) {
  const auto numbers = bytes_of({judge_.encrypt(-3, 2), judge_.encrypt(5, 3)});
  const auto load = [&](const std::vector<int>& scales, const paillier::Encoding& encoding = {}) {
    return EncryptedArray::from_ciphertexts(engine_, public_key_, numbers, {2}, encoding, scales);
  };
  EXPECT_EQ(decrypt(load({0, -4})).integers(), (std::vector<std::int64_t>{-3, 80}));
  EXPECT_EQ(decrypt(load({1, 200})).doubles(), (std::vector{-1.5, 0x5p-200}));
  EXPECT_TRUE(throws([&] { load({1, 9}, {.scale = 8}); }, ErrorCode::invalid_argument, "item 1 has the scale 9"));
}

TEST_F(PaillierArrays, WhatWasTouchedIsRerandomizedOnce) {
  const auto first = [](const EncryptedArray& array, bool fresh) { return to_mpz(array.ciphertexts({fresh}).at(0)); };
  const EncryptedArray nine = encrypt({9, 9});
  const mpz_class original = first(nine, false);
  EXPECT_EQ(first(nine.reshape({2, 1}).on(Engine({.backend = Backend::cpu})), true), original);
  for (const EncryptedArray& touched : {nine * 0, nine + 0, nine.take({0}), paillier::concatenate({nine}),
                                        EncryptedArray::parse(engine_, (nine * 1).serialize({.rerandomize = false}))}) {
    const mpz_class computed = first(touched, false);
    const Bytes stored = touched.serialize();
    EXPECT_NE(first(EncryptedArray::parse(engine_, stored), false), computed);
    EXPECT_EQ(judge_.decrypt(first(touched, true)), judge_.decrypt(computed));
    EXPECT_EQ(touched.serialize(), stored);
    EXPECT_EQ(EncryptedArray::parse(engine_, stored).serialize(), stored);
  }
  EXPECT_NE(first(nine.rerandomized(), false), original);
}

TEST_F(PaillierArrays, ThreadsShareKeysAndArrays) {
  const EncryptedArray x = encrypt({1, 2}) * 3;
  std::array<Bytes, 3> stored;
  {
    std::vector<std::jthread> threads;
    for (Bytes& bytes : stored) {
      threads.emplace_back([&] {
        const Engine own({.backend = Backend::cpu, .threads = 1});
        bytes = x.on(own).serialize();
        EXPECT_EQ(paillier::decrypt(own, key_, x + encrypt(1)).integers(), (std::vector<std::int64_t>{4, 7}));
      });
    }
  }
  for (const Bytes& bytes : stored) EXPECT_EQ(bytes, x.serialize());
}

TEST_F(PaillierArrays, BlocksJoinInOrder) {
  const Engine one({.backend = Backend::cpu, .threads = 1});
  std::vector<int> terms(1030);
  std::iota(terms.begin(), terms.end(), 0);
  const EncryptedArray x = -(encrypt(7).on(one) + terms);
  EXPECT_EQ(integers_in(x.take({0, 1023, 1024, 1029})), (Integers{-7, -1030, -1031, -1036}));
}

using PaillierPacking = PaillierTest;

TEST_F(PaillierPacking, SlotsHoldTheirExtremesForTheStatedAdditions) {
  for (const std::int64_t bound : {std::int64_t{1}, std::int64_t{21}, std::int64_t{1} << 61}) {
    std::vector<std::int64_t> values(2 * 170);
    for (std::int64_t& value : values) value = (static_cast<std::int64_t>(random_.index(3)) - 1) * bound;
    const PackedArray x = paillier::encrypt_packed(engine_, public_key_, Plain(values, {2, 170}), 2, {.bound = bound});
    EXPECT_EQ(x.values_per_ciphertext(), 960 / (mpz_sizeinbase(mpz_class(3 * mpz_class(bound)).get_mpz_t(), 2) + 1));
    std::vector<std::int64_t> triples;
    std::vector<std::int64_t> mixed;
    for (const std::int64_t value : values) triples.push_back(3 * value);
    for (std::size_t i = 0; i < 170; ++i) mixed.push_back(-values[170 + i] - values[i] - values[170 + i]);
    const PackedArray full = PackedArray::parse(engine_, (x + x - -x).serialize());
    EXPECT_EQ(decrypt(full).integers(), triples);
    EXPECT_EQ(decrypt(-x.take({1, 0, 1}).sum(0)).integers(), mixed);
    EXPECT_TRUE(throws([&] { (void)(full + x); }, ErrorCode::overflow, "more additions"));
    EXPECT_TRUE(throws([&] { (void)x.sum(1); }, ErrorCode::invalid_argument, "the packed one"));
  }
}

TEST_F(PaillierPacking, UnlikePackingsDoNotMix) {
  const auto pack = [&](std::size_t additions) {
    return paillier::encrypt_packed(engine_, key_, {0.25, -1.0}, additions, {.scale = 8, .bound = 1});
  };
  EXPECT_EQ(decrypt(pack(1) + pack(1)).doubles(), (std::vector{0.5, -2.0}));
  EXPECT_TRUE(throws([&] { (void)(pack(1) + pack(9)); }, ErrorCode::invalid_argument, "packed with different"));
}

}  // namespace
}  // namespace gpucrypt::test
