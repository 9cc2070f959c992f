// Rings modulo a square, whose records have two digits, and the powers that Paillier needs. All are held to GMP.
#include <algorithm>
#include <array>

#include "fixture.hpp"
#include "primitives/residues/powers.hpp"
#include "primitives/residues/products.hpp"
#include "support/errors.hpp"

namespace gpucrypt::test {
namespace {

using residues::Arithmetic;
using residues::from_numbers;
using residues::multi_powers_of_groups;
using residues::powers;
using residues::Ring;
using residues::signed_powers;
using residues::square_ring;
using residues::Vector;

Integers values_of(Vector x) { return integers_of(std::move(x).publish()); }

class Squares : public BackendTest {
 protected:
  void use_root(const mpz_class& root, std::size_t bytes = 0) {
    root_ = root;
    m_ = root * root;
    ring_ = square_ring(engine(), ByteArgument(bytes != 0 ? to_bytes(root, bytes) : to_bytes(root)));
  }
  Vector load(const Integers& numbers) { return from_numbers(ring_, bytes_of(numbers)); }

  // Numbers whose records have extreme digits, or long runs in them.
  Integers hard_values(std::size_t count) {
    const mpz_class over_r = gmp_power((m_ + 1) / 2, 8 * ring_->modulus.bytes(), m_);
    const Integers digits = hard_numbers(root_, count + 8, random_);
    return each_mod(m_, count, [&](std::size_t i) -> mpz_class {
      return (digits[i] - (i % 3 == 0 ? root_ - 1 : digits[i + 8]) * root_) * over_r;
    });
  }

  // A full register, and two more.
  static constexpr std::size_t kItems = 10;

  Random random_{15};
  mpz_class root_;
  mpz_class m_;
  std::shared_ptr<const Ring> ring_;
};
GPUCRYPT_ON_EVERY_BACKEND(Squares);

TEST_P(Squares, AddSubtractMultiplyAndRaiseAtEverySize) {
  for (const std::size_t bits : {2, 512, 768, 1024, 1031, 2048, 3072, 4096}) {
    Integers roots = bits == 2 ? Integers{1, 3} : hard_moduli(bits, random_);
    if (bits > 1024 || emulated()) roots = {roots[bits % 3 == 0 ? 0 : 1]};
    for (const mpz_class& root : roots) {
      SCOPED_TRACE(root.get_str(16));
      use_root(root);
      const Integers a = hard_values(kItems);
      const Integers b = hard_values(kItems);
      const Integers e = hard_numbers(32, kItems, random_);
      const Vector x = load(a);
      const Vector y = load(b);
      const auto expected = [&](const auto& make) { return each_mod(m_, kItems, make); };
      EXPECT_EQ(values_of(residues::elementwise(Arithmetic::sum, x, y)),
                expected([&](std::size_t i) -> mpz_class { return a[i] + b[i]; }));
      EXPECT_EQ(values_of(residues::elementwise(Arithmetic::difference, x, y)),
                expected([&](std::size_t i) -> mpz_class { return a[i] - b[i]; }));
      EXPECT_EQ(values_of(residues::elementwise(Arithmetic::product, x, y)),
                expected([&](std::size_t i) -> mpz_class { return a[i] * b[i]; }));
      EXPECT_EQ(values_of(powers(x, bytes_of(e), 5)),
                expected([&](std::size_t i) { return gmp_power(a[i], e[i], m_); }));
    }
  }
}

TEST_P(Squares, TakeNumbersOfAnyLength) {
  use_root(random_.odd_number(500), 70);  // its digits have 96 bytes
  Integers numbers = {0, root_, m_ - 1, m_};
  for (const std::size_t bytes : {96, 97, 192, 193, 384, 385, 1000}) numbers.emplace_back(power_of_two(8 * bytes) - 1);
  const Vector x = load(numbers);
  EXPECT_EQ(values_of(x), each_mod(m_, numbers.size(), [&](std::size_t i) { return numbers[i]; }));
  const Results results = residues::to_numbers(x);
  EXPECT_EQ(results[0].size(), 140);
  EXPECT_EQ(load({}).size, 0);
  // Equal numbers have equal records.
  const ByteView records = x.records->read();
  EXPECT_TRUE(std::ranges::equal(records.first(192), records.subspan(3 * 192, 192)));
}

TEST_P(Squares, RaiseToSecretAndPublicExponents) {
  use_root(random_.odd_number(GetParam() == "ifma" ? 1024 : 512));  // where that kernel scans while it squares
  const Integers a = hard_values(emulated() ? 3 : kItems);
  const Vector x = load(a);
  for (const mpz_class& e :
       Integers{0, 1, 2, 255, power_of_two(70), random_.runs(130), random_.number(emulated() ? 300 : 1100)}) {
    const Integers expected = each_mod(m_, a.size(), [&](std::size_t i) { return gmp_power(a[i], e, m_); });
    const Bytes exponent = to_bytes(e, 140);
    EXPECT_EQ(values_of(residues::powers_vartime(x, exponent)), expected) << e;
    EXPECT_EQ(values_of(powers(x, exponent, e == 0 ? 0 : mpz_sizeinbase(e.get_mpz_t(), 2))), expected) << e;
  }
}

TEST_P(Squares, InvertAndRaiseToEitherSign) {
  use_root(3 * (power_of_two(521) - 1));
  Integers a = each_mod(m_, kItems + 1, [&](std::size_t) -> mpz_class { return 3 * random_.below(m_ / 3) + 1; });
  a[4] = 6;
  const Integers e = hard_numbers(1 << 12, a.size(), random_);
  const Bytes signs = {1, 0, 0, 1, 0, 1, 1, 1, 0, 0, 1};
  // A base without an inverse fails, whatever its sign.
  const auto expected = [&](bool one_base, bool one_exponent) {
    Integers all;
    for (std::size_t i = 0; i < a.size(); ++i) {
      const std::size_t k = one_exponent ? 0 : i;
      all.push_back(i == 4 && !one_base ? -1 : gmp_power(a[one_base ? 0 : i], signs[k] != 0 ? -e[k] : e[k], m_));
    }
    return all;
  };
  const Vector raised = signed_powers(load(a), bytes_of(e), signs, 12);
  EXPECT_EQ(values_of(raised), expected(false, false));
  EXPECT_EQ(raised.status(4), Status::no_inverse);
  EXPECT_EQ(values_of(signed_powers(load({a[0]}), bytes_of(e), signs, 12)), expected(true, false));
  EXPECT_EQ(values_of(signed_powers(load(a), bytes_of({e[0]}), {signs.data(), 1}, 12)), expected(false, true));
  EXPECT_EQ(signed_powers(load({}), bytes_of({e[0]}), {signs.data(), 1}, 12).size, 0);
  EXPECT_THROW(signed_powers(load(a), bytes_of(e), {signs.data(), 1}, 12), Error);
}

// A base with an inverse gets a split table, and the longest exponents here need more rows than one product takes.
TEST_P(Squares, RaiseAFixedBase) {
  use_root(power_of_two(512) - 1);
  for (const auto& [base, bits] :
       {std::pair<mpz_class, std::size_t>{m_ - 2, emulated() ? 40 : 1300}, {7, 1}, {15, 21}}) {
    const residues::detail::BaseTable table(load({base}), bits);
    const Integers e = hard_numbers(power_of_two(bits), kItems, random_);
    EXPECT_EQ(values_of(table.powers(bytes_of(e))),
              each_mod(m_, kItems, [&, b = base](std::size_t i) { return gmp_power(b, e[i], m_); }))
        << base;
  }
}

TEST_P(Squares, MultiplyMatrices) {
  use_root(random_.odd_number(512));
  for (const auto [runs, group, rows] : {std::array<std::size_t, 3>{1, 1, 1},
                                         {9, 1, 1},
                                         {3, 1, 4},
                                         {7, 2, 1},
                                         {2, 3, 20},
                                         {2, 65, 1},
                                         {0, 2, 1},
                                         {2, 2, 0}}) {
    const Integers a = hard_values(runs * group);
    const Integers e = hard_numbers(1 << 9, rows * group, random_);
    Integers expected;
    for (std::size_t i = 0; i < runs * rows; ++i) {
      const mpz_class* bases = &a[i / rows * group];
      expected.push_back(gmp_multi_power({bases, bases + group}, &e[i % rows * group], m_));
    }
    EXPECT_EQ(values_of(multi_powers_of_groups(load(a), group, bytes_of(e), 9)), expected)
        << runs << " runs of " << group << ", " << rows << " rows";
  }
  Vector x = load({2, 3, 4, 5});
  x.fail(3, Status::no_inverse);
  EXPECT_EQ(values_of(multi_powers_of_groups(x, 2, bytes_of({1, 2, 1, 4}), 2)), (Integers{18, -1, -1, -1}));
  EXPECT_THROW(multi_powers_of_groups(x, 3, bytes_of({1, 2, 3}), 2), Error);
  EXPECT_THROW(multi_powers_of_groups(x, 2, bytes_of({1, 2, 3}), 2), Error);
}

TEST_P(Squares, MixWithRingsOfTheSameRootAlone) {
  use_root(random_.odd_number(512));
  const auto three_in = [](const std::shared_ptr<const Ring>& ring) { return from_numbers(ring, Bytes{3}); };
  const Engine other({.backend = Backend::reference});
  const Bytes root = to_bytes(root_);
  EXPECT_EQ(values_of(residues::elementwise(Arithmetic::product, load({5}), three_in(square_ring(other, root)))),
            Integers{15});
  const auto plain = std::make_shared<Ring>(other, ByteArgument(to_bytes(root_, 128)));
  EXPECT_THROW(residues::elementwise(Arithmetic::product, load({5}), three_in(plain)), Error);
  EXPECT_TRUE(throws([&] { use_root(power_of_two(4096) + 1); }, ErrorCode::invalid_argument, "at most 4096 bits"));
  EXPECT_TRUE(throws([&] { use_root(4); }, ErrorCode::invalid_argument, "must be odd"));
}

// With this little room for tables, the runs go in several blocks, and so do the bases of a long run.
TEST(CudaSquares, MultiplyMatricesInBlocks) {
  if (!cuda_problem().empty()) GTEST_SKIP() << cuda_problem();
  Random random(16);
  const mpz_class root = random.odd_number(512);
  const Engine engine({.backend = Backend::cuda, .devices = {0}, .device_memory_limit = 80 << 10});
  const auto ring = square_ring(engine, ByteArgument(to_bytes(root)));
  const Integers a = hard_numbers(root * root, 50, random);
  for (const std::size_t group : {5, 25}) {
    const Integers e = hard_numbers(16, group, random);
    EXPECT_EQ(values_of(multi_powers_of_groups(from_numbers(ring, bytes_of(a)), group, bytes_of(e), 4)),
              each_mod(root * root, a.size() / group, [&](std::size_t i) {
                return gmp_multi_power({&a[i * group], &a[i * group] + group}, e.data(), root * root);
              }));
  }
}

// .ci/steps/residues.sh looks for power_by_matrix among its launches.
TEST(CudaSquares, RaiseALargeBatchOnTheTensorCores) {
  if (!cuda_problem().empty()) GTEST_SKIP() << cuda_problem();
  Random random(17);
  const mpz_class root = random.odd_number(512);
  const Engine engine({.backend = Backend::cuda, .devices = {0}, .self_tuning = false});
  const Integers a = hard_numbers(root * root, cuda_is_emulated() ? 256 : 20000, random);
  const mpz_class e = random.number(256);
  const Vector x = from_numbers(square_ring(engine, ByteArgument(to_bytes(root))), bytes_of(a));
  EXPECT_EQ(values_of(powers(x, to_bytes(e), 256)),
            each_mod(root * root, a.size(), [&](std::size_t i) { return gmp_power(a[i], e, root * root); }));
}

TEST(ResidueBlocks, OfManyNumbersModuloASquareAreJoinedInOrder) {
  const mpz_class root = power_of_two(4095) + 1;
  const auto ring = square_ring(Engine({.backend = Backend::cpu}), ByteArgument(to_bytes(root)));
  constexpr std::size_t kBlock = 1 << 14;
  const Integers numbers = each_mod(root, kBlock + 2, [](std::size_t i) { return i; });
  const Vector x = from_numbers(ring, bytes_of(numbers));
  EXPECT_EQ(values_of(residues::gather(x, 3, [](std::size_t i) { return kBlock - 1 + i; })),
            Integers(numbers.end() - 3, numbers.end()));
}

}  // namespace
}  // namespace gpucrypt::test
