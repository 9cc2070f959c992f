// Every call on residues, on every back end, against GMP.
#include <thread>

#include "fixture.hpp"
#include "support/errors.hpp"
#include "support/vectors.hpp"

namespace gpucrypt::test {
namespace {

using residues::Modulus;
using residues::Residues;

class ResidueCalls : public BackendTest {
 protected:
  // At least one of each size class, and the smallest.
  std::vector<mpz_class> moduli() {
    std::vector<mpz_class> all = {1, 3};
    for (const std::size_t bits : {64, 256, 257, 768, 1024, 1500, 2048, 3072, 4096, 6144, 8192}) {
      const std::vector<mpz_class> hard = hard_moduli(bits, random_);
      all.insert(all.end(), hard.begin(), emulated() || bits > 1024 ? hard.begin() + 1 : hard.end());
      if (!emulated() && bits > 1024) all.push_back(hard.back());
    }
    return all;
  }
  std::vector<mpz_class> few_moduli() {
    if (emulated()) return {power_of_two(256) - 1, random_.odd_number(700)};
    return {1, power_of_two(256) - 1, random_.odd_number(700), power_of_two(2048) - 1, random_.odd_number(4096)};
  }

  Random random_{14};
};
GPUCRYPT_ON_EVERY_BACKEND(ResidueCalls);

TEST_P(ResidueCalls, MultiplyAddAndSubtractAtEverySize) {
  const std::size_t n = emulated() ? 6 : 21;
  for (const mpz_class& m : moduli()) {
    const Modulus ring(engine(), to_bytes(m));
    const Integers a = hard_numbers(m, n, random_);
    const Integers b = hard_numbers(m, n, random_);
    const Residues x = ring.residues(bytes_of(a));
    const Residues y = ring.residues(bytes_of(b));
    EXPECT_EQ(integers_of(x * y), each_mod(m, n, [&](std::size_t i) { return a[i] * b[i]; })) << m;
    EXPECT_EQ(integers_of(x + y), each_mod(m, n, [&](std::size_t i) { return a[i] + b[i]; })) << m;
    EXPECT_EQ(integers_of(x - y), each_mod(m, n, [&](std::size_t i) { return a[i] - b[i]; })) << m;
  }
  EXPECT_GT(items_run(), 0);
}

TEST_P(ResidueCalls, TakeAnyNumberAndBroadcastASingleOne) {
  for (const mpz_class& m : few_moduli()) {
    const Modulus ring(engine(), to_bytes(m, 3));
    const std::size_t bits = 8 * to_bytes(m).size();
    const Integers a = {0, m, m + 1, power_of_two(bits) - 1, power_of_two(256) - 1, random_.number(3 * bits + 300)};
    const Residues x = ring.residues(bytes_of(a));
    const Residues seven = Modulus(engine(), to_bytes(m)).residues(Bytes{7});
    EXPECT_EQ(integers_of(x * seven), each_mod(m, a.size(), [&](std::size_t i) { return a[i] * 7; }));
    EXPECT_EQ(integers_of(seven - x), each_mod(m, a.size(), [&](std::size_t i) { return 7 - a[i]; }));
    EXPECT_EQ(x.values()[0].size(), to_bytes(m, 3).size());
  }
}

// The SIMD kernels shift each factor, and how they make up for that depends on the size and on the count.
TEST_P(ResidueCalls, MultiplyBinsOfEveryLength) {
  for (const mpz_class& m : emulated() ? few_moduli() : moduli()) {
    const std::vector<std::size_t> lengths = {2, 0, 1, 3, 5, 9, 17, 32, 33, 70};
    std::vector<std::size_t> bins;
    for (std::size_t bin = 0; bin < lengths.size(); ++bin)
      bins.insert(bins.begin() + std::ssize(bins) / 2, lengths[bin], bin);
    const Integers a =
        each_mod(m, bins.size(), [&](std::size_t) { return mpz_class(m - 1 - random_.below(m / 1000 + 1)); });
    Integers expected(lengths.size(), 1 % m);
    for (std::size_t i = 0; i < a.size(); ++i) expected[bins[i]] = expected[bins[i]] * a[i] % m;
    EXPECT_EQ(integers_of(Modulus(engine(), to_bytes(m)).residues(bytes_of(a)).prod_by(bins, lengths.size())), expected)
        << m;
  }
}

TEST_P(ResidueCalls, MultiplyAFewLongBinsAmongManyShortOnes) {
  const mpz_class m = 3 * (power_of_two(127) - 1);
  Integers a = each_mod(m, 200, [&](std::size_t) -> mpz_class { return 3 * random_.below(m) + 1; });
  std::vector<std::size_t> bins;
  for (std::size_t i = 0; i < a.size(); ++i) bins.push_back(i % 2 == 0 ? 70 : i % 10 == 1 ? 3 : i);
  Integers expected(300, 1);
  for (std::size_t i = 0; i < a.size(); ++i) expected[bins[i]] = expected[bins[i]] * a[i] % m;
  a[11] = a[13] = 3;
  expected[3] = expected[13] = -1;
  const Residues x = Modulus(engine(), to_bytes(m)).residues(bytes_of(a)).inverse().inverse();
  EXPECT_EQ(integers_of(x.prod_by(bins, expected.size())), expected);
}

TEST_P(ResidueCalls, GatherAndMultiplyAlongEachAxis) {
  const mpz_class m = random_.odd_number(300);
  const Integers a = each_mod(m, 24, [&](std::size_t) { return random_.below(m); });
  const Residues x = Modulus(engine(), to_bytes(m)).residues(bytes_of(a));
  EXPECT_EQ(integers_of(x.gather({23, 0, 23, 7})), (Integers{a[23], a[0], a[23], a[7]}));
  EXPECT_EQ(integers_of(x.prod_along({2, 3, 4}, 0)), each_mod(m, 12, [&](std::size_t i) { return a[i] * a[i + 12]; }));
  EXPECT_EQ(integers_of(x.prod_along({2, 3, 4}, 1)), each_mod(m, 8, [&](std::size_t i) -> mpz_class {
              const std::size_t first = i / 4 * 12 + i % 4;
              return a[first] * a[first + 4] * a[first + 8];
            }));
  EXPECT_EQ(integers_of(x.prod_along({12, 2}, 1)),
            each_mod(m, 12, [&](std::size_t i) { return a[2 * i] * a[2 * i + 1]; }));
  EXPECT_EQ(integers_of(x.prod()), Integers{gmp_multi_power(a, Integers(24, 1).data(), m)});
}

TEST_P(ResidueCalls, InvertEachItemThatHasAnInverse) {
  for (const mpz_class& m : few_moduli()) {
    for (const std::size_t n : {1, 2, 5, 19}) {
      const Integers a = hard_numbers(m, n, random_);
      const Residues inverses = Modulus(engine(), to_bytes(m)).residues(bytes_of(a)).inverse();
      Integers expected(n);
      for (std::size_t i = 0; i < n; ++i) {
        if (mpz_invert(expected[i].get_mpz_t(), a[i].get_mpz_t(), m.get_mpz_t()) == 0) expected[i] = -1;
        EXPECT_EQ(inverses.status(i), expected[i] < 0 ? Status::no_inverse : Status::ok);
      }
      EXPECT_EQ(integers_of(inverses), expected) << m;
    }
  }
}

TEST_P(ResidueCalls, RaiseToPowersOfAStatedLength) {
  for (const mpz_class& m : few_moduli()) {
    for (const std::size_t bits : {0, 1, 32, 61}) {
      const Integers a = hard_numbers(m, 9, random_);
      const Integers e = hard_numbers(power_of_two(bits), 9, random_);
      const Residues x = Modulus(engine(), to_bytes(m)).residues(bytes_of(a));
      EXPECT_EQ(integers_of(x.pow(bytes_of(e), bits)),
                each_mod(m, 9, [&](std::size_t i) { return gmp_power(a[i], e[i], m); }));
      if (bits != 32) continue;
      EXPECT_EQ(integers_of(x.pow(to_bytes(e[0], 40), bits)),
                each_mod(m, 9, [&](std::size_t i) { return gmp_power(a[i], e[0], m); }));
      EXPECT_EQ(integers_of(x.gather({2}).pow(bytes_of(e), bits)),
                each_mod(m, 9, [&](std::size_t i) { return gmp_power(a[2], e[i], m); }));
    }
  }
}

TEST_P(ResidueCalls, RaiseAFixedBaseAtEverySize) {
  const std::size_t n = emulated() ? 4 : 19;
  for (const mpz_class& m : moduli()) {
    if (emulated() && m > power_of_two(2048)) break;
    const mpz_class g = random_.below(m);
    const std::size_t bits = m < 4 ? m.get_ui() - 1 : m < power_of_two(300) ? 530 : 13;
    const Integers e = hard_numbers(power_of_two(bits), n, random_);
    EXPECT_EQ(integers_of(Modulus(engine(), to_bytes(m)).fixed_base(to_bytes(g), bits).pow(bytes_of(e))),
              each_mod(m, n, [&](std::size_t i) { return gmp_power(g, e[i], m); }))
        << m;
  }
}

TEST_P(ResidueCalls, GiveAMultiPowerForEachRowOfExponents) {
  struct Case {
    std::size_t bases, rows, bits;
  };
  for (const mpz_class& m : few_moduli()) {
    for (const auto [n, rows, bits] : {Case{1, 1, 0}, Case{2, 9, 11}, Case{5, 2, 70}, Case{67, 1, 17}}) {
      const Integers a = each_mod(m, n, [&](std::size_t) { return random_.below(m); });
      const Integers e = hard_numbers(power_of_two(bits), n * rows, random_);
      const Integers expected =
          each_mod(m, rows, [&, n = n](std::size_t row) { return gmp_multi_power(a, &e[row * n], m); });
      const Residues x = Modulus(engine(), to_bytes(m)).residues(bytes_of(a));
      EXPECT_EQ(integers_of(x.multi_pow(bytes_of(e), bits)), expected) << m << ", " << n;
      EXPECT_EQ(integers_of(x.multi_pow_vartime(bytes_of(e))), expected) << m << ", " << n;
    }
  }
}

TEST_P(ResidueCalls, MayBeEmpty) {
  const Modulus ring(engine(), Bytes{101});
  const std::vector<Bytes> none;
  const Residues x = ring.residues(none);
  for (const Residues& empty :
       {x * ring.residues(Bytes{2}), x.inverse(), x.pow(none, 8), x.gather({}), x.prod_by({}, 0),
        ring.fixed_base(Bytes{2}, 8).pow(none), ring.residues(Bytes{2}).multi_pow(none, 8)}) {
    EXPECT_TRUE(empty.values().empty());
  }
  for (const Residues& one : {x.prod(), x.prod_by({}, 1), x.multi_pow(none, 8), x.multi_pow_vartime(none)})
    EXPECT_EQ(integers_of(one), Integers{1});
  EXPECT_EQ(integers_of(x.prod_along({0, 2}, 0)), (Integers{1, 1}));
}

TEST_P(ResidueCalls, CarryAFailureToWhatIsComputedFromItAndNothingElse) {
  const Modulus ring(engine(), Bytes{15});
  const Residues x = ring.residues(bytes_of({2, 3, 7})).inverse();
  const Residues good = x.gather({0, 2});
  EXPECT_EQ(integers_of(x), (Integers{8, -1, 13}));
  EXPECT_EQ(x.values().message(1), "the number has no inverse");
  EXPECT_EQ(integers_of(x + x), (Integers{1, -1, 11}));
  EXPECT_EQ(integers_of(good * x.gather({1})), (Integers{-1, -1}));
  EXPECT_EQ(integers_of(x.inverse()), (Integers{2, -1, 7}));
  EXPECT_EQ(integers_of(x.prod_by({0, 1, 0}, 2)), (Integers{14, -1}));
  EXPECT_EQ(ring.residues(x.values()).status(1), Status::no_inverse);
  EXPECT_EQ(good.gather({0}).pow(x.values(), 4).status(1), Status::no_inverse);
  EXPECT_EQ(x.multi_pow_vartime(bytes_of({1, 0, 1})).status(0), Status::no_inverse);

  EXPECT_EQ(integers_of(x.pow(bytes_of({7, 1, 8}), 3)), (Integers{2, -1, -1}));
  EXPECT_EQ(x.pow(bytes_of({7, 1, 8}), 3).status(2), Status::number_too_large);
  EXPECT_EQ(integers_of(ring.fixed_base(Bytes{2}, 8).pow(bytes_of({255, 256}))), (Integers{8, -1}));
  EXPECT_EQ(integers_of(good.multi_pow(bytes_of({1, 2, 1, 1}), 1)), (Integers{-1, 14}));
  EXPECT_EQ(integers_of(good.multi_pow_vartime(bytes_of({1, power_of_two(16384), 1, 1}))), (Integers{-1, 14}));
}

// ElGamal ciphertexts of 0 and 1, as in an election: their product encrypts the tally.
TEST_P(ResidueCalls, TallyInTheGroupOfTheVectors) {
  const std::vector<Vector> groups = read_vectors("groups.jsonl");
  if (groups.empty() || emulated()) GTEST_SKIP() << "this needs GPUCRYPT_VECTORS, and is too long for the emulator";
  const Modulus group(engine(), groups[0].bytes("p"));
  const mpz_class q = to_mpz(groups[0].bytes("q"));
  const residues::FixedBase g = group.fixed_base(groups[0].bytes("g"), 256);
  EXPECT_EQ(integers_of(g.pow(to_bytes(q))), Integers{1});
  const Bytes key = to_bytes(random_.below(q));
  const residues::FixedBase h = group.fixed_base(g.pow(key).values()[0], 256);
  const std::vector<Bytes> nonces = bytes_of(hard_numbers(q, 7, random_));
  const Residues tally = (g.pow(bytes_of({1, 0, 1, 1, 0, 1, 1})) * h.pow(nonces)).prod();
  EXPECT_EQ(integers_of(tally * g.pow(nonces).prod().pow(key, 256).inverse()),
            Integers{gmp_power(to_mpz(groups[0].bytes("g")), 5, to_mpz(groups[0].bytes("p")))});
}

TEST(ResidueArguments, AreRefusedWithTheCause) {
  const Engine engine({.backend = Backend::cpu});
  const auto refuses = [](const auto& call, const char* cause) {
    return throws(call, ErrorCode::invalid_argument, cause);
  };
  EXPECT_TRUE(refuses([&] { return Modulus(engine, Bytes{4}); }, "must be odd"));
  EXPECT_TRUE(refuses([&] { return Modulus(engine, Bytes{}); }, "must be odd"));
  EXPECT_TRUE(refuses([&] { return Modulus(engine, to_bytes(power_of_two(8192) + 1)); }, "at most 8192 bits"));
  EXPECT_EQ(integers_of(Modulus(engine, to_bytes(5, 2000)).residues(Bytes{7})), Integers{2});
  const Modulus ring(engine, Bytes{7});
  const Residues x = ring.residues(bytes_of({1, 2, 3}));
  EXPECT_TRUE(refuses([&] { return x * x.gather({0, 1}); }, "3 and 2 items"));
  EXPECT_TRUE(refuses([&] { return x.pow(bytes_of({1, 2}), 8); }, "3 and 2 items"));
  EXPECT_TRUE(refuses([&] { return x + Modulus(engine, Bytes{9}).residues(Bytes{1}); }, "different moduli"));
  EXPECT_TRUE(refuses([&] { return x.gather({3}); }, "no item 3"));
  EXPECT_TRUE(refuses([&] { return x.status(3); }, "no item 3"));
  EXPECT_TRUE(refuses([&] { return x.prod_by({0, 2, 1}, 2); }, "no bin 2"));
  EXPECT_TRUE(refuses([&] { return x.prod_by({0}, 2); }, "a bin each"));
  EXPECT_THROW((void)x.prod_by({0, 0, 0}, SIZE_MAX), std::bad_alloc);
  EXPECT_TRUE(refuses([&] { return x.prod_along({2, 2}, 0); }, "4 items, not 3"));
  EXPECT_TRUE(refuses([&] { return x.prod_along({3}, 1); }, "no axis 1"));
  EXPECT_TRUE(refuses([&] { return x.multi_pow(bytes_of({1, 2}), 8); }, "whole rows"));
  EXPECT_TRUE(refuses([&] { return ring.fixed_base(Bytes{2}, 16385); }, "at most 16384 bits"));
}

// There are more bases, and then more strips, than a block takes.
TEST(ResidueBlocks, AreJoinedInOrder) {
  const Engine engine({.backend = Backend::cpu, .threads = 2});
  Random random(3);
  const mpz_class m = random.odd_number(60);
  const Modulus ring(engine, to_bytes(m));
  for (const auto& [n, rows, bits] : {std::array<std::size_t, 3>{66000, 1, 2}, {1, 3000, 200}}) {
    const Integers a = each_mod(m, n, [&](std::size_t) { return random.below(m); });
    const Integers e = hard_numbers(power_of_two(bits), n * rows, random);
    const Integers expected =
        each_mod(m, rows, [&, n = n](std::size_t row) { return gmp_multi_power(a, &e[row * n], m); });
    const Residues x = ring.residues(bytes_of(a));
    EXPECT_EQ(integers_of(x.multi_pow(bytes_of(e), bits)), expected);
    EXPECT_EQ(integers_of(x.multi_pow_vartime(bytes_of(e))), expected);
  }
}

TEST(ResidueThreads, ShareVectorsAndTables) {
  const mpz_class m = power_of_two(521) - 1;
  const Modulus ring(Engine({.backend = Backend::cpu, .threads = 2}), to_bytes(m));
  const residues::FixedBase g = ring.fixed_base(Bytes{3}, 16);
  const Integers e = each_mod(1 << 16, 300, [](std::size_t i) { return i * i; });
  const Residues x = g.pow(bytes_of(e));
  std::vector<std::jthread> threads;
  for (int i = 0; i < 3; ++i)
    threads.emplace_back([&] { EXPECT_EQ(integers_of(g.pow(bytes_of(e)) * x.inverse()), Integers(e.size(), 1)); });
}

}  // namespace
}  // namespace gpucrypt::test
