// What is particular to residues on a GPU: where they lie, what is copied, and what a lost device leaves.
#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <string>

#include "fixture.hpp"
#include "primitives/residues/powers.hpp"
#include "primitives/residues/products.hpp"
#include "support/errors.hpp"
#include "support/own_process.hpp"

namespace gpucrypt::test {
namespace {

class CudaResidues : public testing::Test {
 protected:
  void SetUp() override {
    if (!cuda_problem().empty()) GTEST_SKIP() << cuda_problem();
  }

  Random random_{41};
  const mpz_class m_ = power_of_two(607) - 1;  // a prime
  static constexpr std::size_t kRecordBytes = 96;
};

TEST_F(CudaResidues, AChainCopiesOnlyItsFirstInputsAndLastOutputs) {
  if (!can_plant_faults()) GTEST_SKIP() << "the emulator counts the copies";
  constexpr std::size_t kItems = 400;
  constexpr std::size_t kVector = kItems * kRecordBytes;
  const residues::Modulus ring(Engine({.backend = Backend::cuda, .devices = {0}}), to_bytes(m_));
  const auto chain = [](const residues::Residues& x) { return ((x * x + x).pow(Bytes{3}, 2) - x) * x.prod(); };
  (void)chain(ring.residues(Bytes{1}));  // the self-tests copy too

  const Integers a = each_mod(m_, kItems, [&](std::size_t) { return random_.below(m_); });
  const std::uint64_t up = bytes_copied(false);
  const std::uint64_t down = bytes_copied(true);
  const residues::Residues results = chain(ring.residues(bytes_of(a)));
  // Beside the numbers go checksums, and the indices of prod().
  EXPECT_GE(bytes_copied(false) - up, kVector);
  EXPECT_LT(bytes_copied(false) - up, kVector * 5 / 4);
  EXPECT_LT(bytes_copied(true) - down, kVector / 16);
  const mpz_class all = gmp_multi_power(a, Integers(kItems, 1).data(), m_);
  EXPECT_EQ(integers_of(results), each_mod(m_, kItems, [&](std::size_t i) -> mpz_class {
              return (gmp_power(a[i] * a[i] + a[i], 3, m_) - a[i]) * all;
            }));
  EXPECT_GE(bytes_copied(true) - down, kVector);
  EXPECT_LT(bytes_copied(true) - down, kVector * 5 / 4);
}

TEST_F(CudaResidues, WorkWhenTheyAreLargerThanTheBudget) {
  constexpr std::size_t kItems = 1500;
  const Engine engine({.backend = Backend::cuda, .devices = {0}, .device_memory_limit = kItems * kRecordBytes * 3 / 4});
  const Integers a = each_mod(m_, kItems, [&](std::size_t) { return random_.below(m_); });
  const residues::Residues x = residues::Modulus(engine, to_bytes(m_)).residues(bytes_of(a));
  EXPECT_EQ(integers_of(x.inverse() * x), Integers(kItems, 1));
  EXPECT_EQ(integers_of(x.prod()), Integers{gmp_multi_power(a, Integers(kItems, 1).data(), m_)});
  EXPECT_EQ(engine.counters().cpu_items, 0);
}

// With the windows and blocks of a large budget, each of these tables would be larger than all of this one.
TEST_F(CudaResidues, KeepTheirTablesWithinTheBudget) {
  constexpr std::size_t kItems = 300;
  const Engine engine({.backend = Backend::cuda, .devices = {0}, .device_memory_limit = 80 << 10});
  const residues::Modulus ring(engine, to_bytes(m_));
  const Integers a = each_mod(m_, kItems, [&](std::size_t) { return random_.below(m_); });
  const Integers e = hard_numbers(16, kItems, random_);
  const residues::Residues x = ring.residues(bytes_of(a));
  EXPECT_EQ(integers_of(x.multi_pow(bytes_of(e), 4)), Integers{gmp_multi_power(a, e.data(), m_)});
  EXPECT_EQ(integers_of(x.multi_pow_vartime(bytes_of(e))), Integers{gmp_multi_power(a, e.data(), m_)});
  const mpz_class exponent = random_.number(80);
  EXPECT_EQ(integers_of(ring.fixed_base(Bytes{3}, 80).pow(to_bytes(exponent))), Integers{gmp_power(3, exponent, m_)});
  EXPECT_EQ(engine.counters().cpu_items, 0);
}

// The lists of indices are what is copied, and one long bin must not lengthen those of all others.
TEST_F(CudaResidues, MultiplyUnevenBinsWithFewIndices) {
  if (!can_plant_faults()) GTEST_SKIP() << "the emulator counts the copies";
  constexpr std::size_t kItems = 600;
  const residues::Modulus ring(Engine({.backend = Backend::cuda, .devices = {0}}), to_bytes(m_));
  const residues::Residues x = ring.residues(Bytes{2}).gather(std::vector<std::size_t>(kItems));
  std::vector<std::size_t> bins(kItems);
  std::iota(bins.begin() + 64, bins.end(), 1);
  Integers expected(bins.back() + 1, 2);
  expected[0] = power_of_two(64);
  const std::uint64_t up = bytes_copied(false);
  const residues::Residues products = x.prod_by(bins, expected.size());
  EXPECT_LT(bytes_copied(false) - up, 40 * kItems);
  EXPECT_EQ(integers_of(products), expected);
}

// The device gets the constants of another modulus, so that by chance a product is a multiple of 3 but no factor is.
TEST_F(CudaResidues, SayThatAProductWithoutAnInverseWasMiscomputed) {
  const Engine engine({.backend = Backend::cuda, .devices = {0}});
  const auto ring = std::make_shared<residues::Ring>(engine, ByteArgument(to_bytes(3 * m_)));
  ring->constants = residues::Ring(engine, ByteArgument(to_bytes(m_))).constants;
  std::size_t reports = 0;
  for (int trial = 0; trial < 16; ++trial) {
    SecretBytes records(4 * kRecordBytes);
    for (std::size_t i = 0; i < 4; ++i)
      std::ranges::reverse_copy(to_bytes(3 * random_.below(m_ / 3) + 1, kRecordBytes), &records[i * kRecordBytes]);
    const residues::Vector x{ring, 4, std::make_shared<Buffer>(std::move(records))};
    if (throws([&] { return residues::inverses(x); }, ErrorCode::device_failure, "miscomputed")) ++reports;
  }
  EXPECT_GT(reports, 0);
}

TEST_F(CudaResidues, SayThatTheirDeviceIsLost) {
  if (!can_plant_faults()) GTEST_SKIP() << "this needs the emulator, to plant a fault";
  if (!in_own_process()) return;
  const residues::Residues x =
      residues::Modulus(Engine({.backend = Backend::cuda}), to_bytes(m_)).residues(bytes_of({2, 3}));
  const residues::Residues on_cpu =
      residues::Modulus(Engine({.backend = Backend::cpu}), to_bytes(m_)).residues(Bytes{5});
  plant("PTXRUN_FAIL", "cudaLaunchKernel:1:719");
  EXPECT_THROW((void)(x * x), Error);
  EXPECT_THROW((void)x.values(), Error);
  EXPECT_TRUE(throws([&] { return on_cpu * x; }, ErrorCode::device_failure, "lay on device 0 alone"));
}

// The nth copy is damaged, for each n until the chain has no more.
TEST_F(CudaResidues, CatchAFlippedBitInEachCopyOfAChain) {
  if (!can_plant_faults()) GTEST_SKIP() << "this needs the emulator, to plant a fault";
  if (!in_own_process()) return;
  const Integers a = {random_.below(m_), random_.below(m_)};
  const Integers right = each_mod(m_, a.size(), [&](std::size_t i) -> mpz_class { return a[i] * a[i] + a[i]; });
  for (const std::string variable : {"PTXRUN_FLIP", "PTXRUN_FLIP_UPLOAD"}) {
    int copy = 0;
    for (bool was_caught = true; was_caught;) {
      const Engine engine({.backend = Backend::cuda, .devices = {0}});
      const residues::Modulus ring(engine, to_bytes(m_));
      const auto chain = [&] {
        const residues::Residues x = ring.residues(bytes_of(a));
        return integers_of(x * x + x);
      };
      ASSERT_EQ(chain(), right);
      plant(variable, std::to_string(++copy));
      EXPECT_EQ(chain(), right) << variable << "=" << copy;
      plant(variable, "");
      was_caught = engine.counters().cuda_failures == 1;
    }
    EXPECT_GT(copy, 1) << variable;
  }
}

// .ci/steps/residues.sh compares the kernels' traces for several values of GPUCRYPT_TEST_SEED.
class CudaResidueTrace : public CudaResidues {
 protected:
  void raise(bool in_constant_time) {
    const char* seed = std::getenv("GPUCRYPT_TEST_SEED");
    Random secrets(seed != nullptr ? std::strtoul(seed, nullptr, 10) : 0);
    for (const std::size_t bits : {512, 768}) {
      mpz_class m = secrets.number(bits);
      mpz_nextprime(m.get_mpz_t(), m.get_mpz_t());
      const Integers a = each_mod(m, 5, [&](std::size_t) { return secrets.below(m); });
      const Integers e = each_mod(1 << 16, 5, [&](std::size_t) { return secrets.below(1 << 16); });
      std::vector<Bytes> exponents;
      for (const mpz_class& exponent : e) exponents.push_back(to_bytes(exponent, 2));
      const residues::Modulus ring(engine_, to_bytes(m));
      const residues::Residues x = (ring.residues(bytes_of(a)).inverse() + ring.residues(Bytes{0})).inverse();
      EXPECT_EQ(integers_of(in_constant_time ? x.multi_pow(exponents, 16) : x.multi_pow_vartime(exponents)),
                Integers{gmp_multi_power(a, e.data(), m)});
      EXPECT_EQ(integers_of(x.gather({0}).pow(exponents, 16) - ring.fixed_base(to_bytes(a[0]), 16).pow(exponents)),
                Integers(5, 0));
      if (!in_constant_time || bits != 512) continue;

      const auto squares = residues::square_ring(engine_, ByteArgument(to_bytes(m)));
      const auto load = [&](const Integers& numbers) {
        std::vector<Bytes> padded;
        for (const mpz_class& number : numbers) padded.push_back(to_bytes(number, bits / 4));
        return residues::from_numbers(squares, padded);
      };
      const Bytes signs = to_bytes(secrets.number(40) & mpz_class("0101010101", 16), 5);
      const residues::Vector quotients = residues::elementwise(
          residues::Arithmetic::product, residues::signed_powers(load({a[0]}), exponents, signs, 16),
          residues::detail::BaseTable(load({a[0]}), 16).powers(exponents));
      EXPECT_EQ(integers_of(residues::Vector(quotients).publish()), each_mod(m * m, 5, [&](std::size_t i) {
                  return gmp_power(a[0], signs[i] != 0 ? mpz_class(0) : 2 * e[i], m * m);
                }));
    }
  }

  Engine engine_{{.backend = Backend::cuda, .devices = {0}, .self_tuning = false}};
};

TEST_F(CudaResidueTrace, ConstantTime) { raise(true); }
TEST_F(CudaResidueTrace, PippengerShowsItsExponents) { raise(false); }

}  // namespace
}  // namespace gpucrypt::test
