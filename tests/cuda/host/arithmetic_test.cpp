// The kernels' own arithmetic, compiled for the host and held to GMP.
#include <gtest/gtest.h>

#include <array>
#include <type_traits>
#include <vector>

#include "cuda/host/model_team.hpp"
#include "kernels/cuda/thread/karatsuba.cuh"
#include "kernels/cuda/thread/window.cuh"
#include "kernels/cuda/warp/inverse.cuh"
#include "kernels/cuda/warp/two_digits.cuh"
#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

using namespace cuda;
using Words = std::vector<u32>;

Words to_words(const mpz_class& number, int limbs) {
  Words words(limbs);
  mpz_export(words.data(), nullptr, -1, sizeof(u32), 0, 0, number.get_mpz_t());
  return words;
}

mpz_class from_words(const u32* words, int limbs) {
  mpz_class number;
  mpz_import(number.get_mpz_t(), limbs, -1, sizeof(u32), 0, 0, words);
  return number;
}

Words record_of(const mpz_class& m, int limbs) {
  const mpz_class r = power_of_two(32 * limbs);
  const mpz_class inverse = power_of_two(32) - gmp_power(m, -1, power_of_two(32));
  return to_words(m + r * (r % m + r * (r * r % m + r * inverse)), Record{limbs}.size());
}

std::vector<mpz_class> moduli(int limbs, Random& random) {
  std::vector<mpz_class> all = hard_moduli(32 * limbs, random);
  all.insert(all.end(), {1, 3, random.odd_number(32 * limbs - 33)});
  return all;
}

// Operands may be anything below R.
std::vector<mpz_class> operands(int limbs, const mpz_class& m, Random& random) {
  const std::size_t bits = 32 * limbs;
  return {0, 1, m - 1, m, power_of_two(bits) - 1, power_of_two(bits - 1) + 1, random.runs(bits), random.number(bits)};
}

void expect_montgomery_product(const mpz_class& got, const mpz_class& a, const mpz_class& b, const mpz_class& m,
                               int limbs) {
  EXPECT_EQ(mpz_class((got << 32 * limbs) % m), mpz_class(a * b % m)) << a << " * " << b << " mod " << m;
}

// A number in a lane's place of a warp's shared memory.
template <int N>
struct Column {
  Column(const mpz_class& number, int distance) : pitch(distance) {
    u32 x[N];
    copy(x, to_words(number, N).data());
    store(memory.data(), x, pitch);
  }
  [[nodiscard]] mpz_class value() const {
    u32 x[N];
    load(x, memory.data(), pitch);
    return from_words(x, N);
  }

  int pitch;
  std::vector<Chunk> memory = std::vector<Chunk>(N / 4 * kPitch);
};

template <class Size>
class OneThread : public testing::Test {
 protected:
  static constexpr int kLimbs = Size::value;

  template <class Check>
  void for_each_product(const Check& check) {
    for (const mpz_class& m : moduli(kLimbs, random_)) {
      const std::vector<mpz_class> numbers = operands(kLimbs, m, random_);
      for (const mpz_class& a : numbers) {
        for (const mpz_class& b : numbers) {
          u32 x[kLimbs];
          copy(x, to_words(a, kLimbs).data());
          check(x, a, b, m);
        }
      }
    }
  }

  Random random_{kLimbs};
};
template <int N>
using Size = std::integral_constant<int, N>;
using Sizes = testing::Types<Size<16>, Size<32>, Size<48>, Size<64>>;
TYPED_TEST_SUITE(OneThread, Sizes, );

TYPED_TEST(OneThread, MultipliesAndReducesByRows) {
  constexpr int kN = TypeParam::value;
  this->for_each_product([](u32(&x)[kN], const mpz_class& a, const mpz_class& b, const mpz_class& m) {
    Column<kN> column(b, kPitch);
    multiply(x, column.memory.data());
    EXPECT_EQ(mpz_class((from_words(x, kN) << 32 * kN) + column.value()), mpz_class(a * b));
    reduce_by_rows(x, column.memory.data(), record_of(m, kN).data());
    expect_montgomery_product(from_words(x, kN), a, b, m, kN);
  });
}

TYPED_TEST(OneThread, Squares) {
  constexpr int kN = TypeParam::value;
  std::vector<mpz_class> numbers = operands(kN, 3, this->random_);
  while (numbers.size() < 200) numbers.push_back(this->random_.runs(32 * kN));
  for (const mpz_class& a : numbers) {
    u32 x[kN];
    copy(x, to_words(a, kN).data());
    Column<kN> column(a, kPitch);
    square(x, column.memory.data());
    EXPECT_EQ(mpz_class((from_words(x, kN) << 32 * kN) + column.value()), mpz_class(a * a));
  }
}

// Every pair of hard halves gives both signs of each difference, zero differences, and the longest carries.
template <int N>
void check_karatsuba() {
  constexpr std::size_t kHalfBits = 16 * N;
  Random random(N);
  const mpz_class b = power_of_two(kHalfBits);
  const std::vector<mpz_class> halves = {0, 1, b / 2, b - 2, b - 1, random.runs(kHalfBits), random.number(kHalfBits)};
  std::vector<mpz_class> numbers;
  for (const mpz_class& high : halves) {
    for (const mpz_class& low : halves) numbers.emplace_back(high * b + low);
  }
  while (numbers.size() < 70) numbers.push_back(random.runs(32 * N));

  const auto product = [](const mpz_class& left, const mpz_class& right, void (*routine)(u32(&)[N], Chunk*)) {
    u32 x[N];
    copy(x, to_words(left, N).data());
    Column<N> column(right, kPitch);
    routine(x, column.memory.data());
    return mpz_class((from_words(x, N) << 32 * N) + column.value());
  };
  for (const mpz_class& x : numbers) {
    ASSERT_EQ(product(x, numbers.back(), Karatsuba::square<N>), mpz_class(x * x));
    for (const mpz_class& y : numbers) ASSERT_EQ(product(x, y, Karatsuba::multiply<N>), mpz_class(x * y));
  }
}

TEST(Karatsuba, MultipliesAndSquares) {
  check_karatsuba<48>();
  check_karatsuba<64>();
}

TYPED_TEST(OneThread, MultipliesByCios) {
  constexpr int kN = TypeParam::value;
  this->for_each_product([](u32(&x)[kN], const mpz_class& a, const mpz_class& b, const mpz_class& m) {
    Column<kN> modulus(0, kWarpSize);
    cios_multiply(x, Column<kN>(b, kWarpSize).memory.data(),
                  StreamedModulus<kN>(modulus.memory.data(), record_of(m, kN).data()));
    expect_montgomery_product(from_words(x, kN), a, b, m, kN);
  });
}

template <int N, int Window>
mpz_class power_by_window(const mpz_class& base, const mpz_class& power, int exponent_bits, const mpz_class& m) {
  struct Item {
    Words exponent_limbs;
    Words record_limbs;
    mutable Column<N> shared{0, kPitch};
    mutable std::vector<Chunk> entries = std::vector<Chunk>(kTableChunks<N, Window>);

    const u32* exponent() const { return exponent_limbs.data(); }
    const u32* record() const { return record_limbs.data(); }
    Chunk* column() const { return shared.memory.data(); }
    Chunk* table() const { return entries.data(); }
    void reduce(u32 (&x)[N]) const { reduce_by_rows(x, column(), record()); }
  };
  u32 x[N];
  copy(x, to_words(base, N).data());
  fixed_window_power<N, Window>(x, exponent_bits, Item{to_words(power, exponent_bits / 32 + 2), record_of(m, N)});
  return from_words(x, N);
}

TYPED_TEST(OneThread, RaisesToPowersOfAnyLength) {
  constexpr int kN = TypeParam::value;
  for (const mpz_class& m : moduli(kN, this->random_)) {
    int bits = 0;
    for (const mpz_class& base : operands(kN, m, this->random_)) {
      const mpz_class exponent = this->random_.number(bits);
      EXPECT_EQ((power_by_window<kN, 3>(base, exponent, bits, m)), gmp_power(base, exponent, m));
      EXPECT_EQ((power_by_window<kN, 4>(base, exponent, bits, m)), gmp_power(base, exponent, m));
      bits += 8;
    }
  }
}

// Calls body(team, the lane's limbs of x) on each lane, and returns what becomes of x.
template <int L, class Body>
mpz_class by_team(int size, const mpz_class& number, const Body& body) {
  Words words = to_words(number, L * size);
  ModelTeam::run(size, [&](const ModelTeam& team) {
    u32 x[L];
    copy(x, &words[L * team.rank()]);
    body(team, x);
    std::copy_n(x, L, &words[L * team.rank()]);
  });
  return from_words(words.data(), L * size);
}

template <int L>
void check_team_products(int size) {
  const int limbs = L * size;
  Random random(limbs);
  for (const mpz_class& m : moduli(limbs, random)) {
    const Words record = record_of(m, limbs);
    for (const mpz_class& a : operands(limbs, m, random)) {
      const mpz_class got = by_team<L>(size, a, [&](const ModelTeam& team, u32(&x)[L]) {
        u32 modulus[L];
        u32 one[L];
        copy(modulus, &record[L * team.rank()]);
        copy(one, &record[Record{limbs}.one() + L * team.rank()]);
        team_multiply(team, x, x, modulus, record[Record{limbs}.inverse()]);
        team_multiply(team, x, one, modulus, record[Record{limbs}.inverse()]);
        reduce_once(team, x, modulus);
      });
      expect_montgomery_product(got, a, a, m, limbs);
      EXPECT_LT(got, m);
    }
  }
}

TEST(Team, MultipliesByCios) {
  check_team_products<2>(4);
  check_team_products<6>(2);
  check_team_products<16>(1);
}

// The largest operands and modulus bring the accumulators closest to their bounds.
TEST(Team, MultipliesTheLargestOperands) {
  const mpz_class m = power_of_two(32 * 16) - 1;
  const Words record = record_of(m, 16);
  const mpz_class got = by_team<2>(8, m, [&](const ModelTeam& team, u32(&x)[2]) {
    team_multiply<4>(team, x, x, {~0U, ~0U}, record[Record{16}.inverse()]);
  });
  expect_montgomery_product(got, m, m, m, 16);
}

// Gives (x y + x - y)^2, where products are divided by R.
template <int L>
void check_two_digits(int size) {
  const int limbs = L * size;
  const std::size_t bits = 32 * limbs;
  Random random(limbs);
  for (const mpz_class& m : moduli(limbs, random)) {
    const Words record = record_of(m, limbs);
    const mpz_class any = random.runs(bits) % m;
    for (const auto& digits : {std::array<mpz_class, 4>{m - 1, m - 1, m - 1, m - 1},
                               {m - 1, 0, m - 1, 0},
                               {0, m - 1, any, 0},
                               {any, random.below(m), random.below(m), any}}) {
      const auto& [x0, x1, y0, y1] = digits;
      Words words = to_words(x0 + (x1 << bits) + (y0 << 2 * bits) + (y1 << 3 * bits), 4 * limbs);
      ModelTeam::run(size, [&](const ModelTeam& team) {
        const auto own = [&](int digit) { return &words[digit * limbs + L * team.rank()]; };
        u32 modulus[L];
        u32 x[2][L];
        u32 y[2][L];
        u32 z[2][L];
        copy(modulus, &record[L * team.rank()]);
        for (int d = 0; d < 2; ++d) {
          copy(x[d], own(d));
          copy(z[d], own(d));
          copy(y[d], own(2 + d));
        }
        const TwoDigits<ModelTeam, L> arithmetic(team, modulus, record[Record{limbs}.inverse()]);
        arithmetic.multiply(z, y);
        arithmetic.add(z, x);
        arithmetic.subtract(z, y);
        arithmetic.start_square(z, y);
        arithmetic.finish_product(z, y);
        for (int d = 0; d < 2; ++d) std::copy_n(z[d], L, own(d));
      });
      const mpz_class z0 = from_words(words.data(), limbs);
      const mpz_class z1 = from_words(&words[limbs], limbs);
      const mpz_class sum = (x0 - x1 * m) * (y0 - y1 * m) + ((x0 - y0 - (x1 - y1) * m) << bits);
      EXPECT_EQ(mpz_class((((z0 - z1 * m) << 3 * bits) - sum * sum) % (m * m)), 0) << m;
      EXPECT_LT(std::max(z0, z1), m);
    }
  }
}

TEST(Team, ComputesOnTwoDigits) {
  check_two_digits<2>(4);
  check_two_digits<12>(2);
  check_two_digits<16>(1);
}

template <int L>
void check_inverses(int size) {
  const int limbs = L * size;
  Random random(limbs);
  for (const mpz_class& m : moduli(limbs, random)) {
    const Words record = record_of(m, limbs);
    for (const mpz_class& a : operands(limbs, m, random)) {
      bool exists = false;
      const mpz_class got = by_team<L>(size, a, [&](const ModelTeam& team, u32(&x)[L]) {
        const bool found = invert(team, x, record.data());
        if (team.rank() == 0) exists = found;
      });
      ASSERT_EQ(exists, gcd(a, m) == 1) << a << " mod " << m;
      if (!exists) continue;
      EXPECT_EQ(mpz_class(got * a % m), mpz_class(power_of_two(64 * limbs) % m)) << a << " mod " << m;
    }
  }
}

TEST(Team, FindsMontgomeryInverses) {
  check_inverses<2>(2);
  check_inverses<16>(1);
  check_inverses<64>(1);
}

TEST(BoundsDeathTest, ABrokenBoundAborts) {
  const u32 m[2] = {7, 0};
  u32 twice_m[2] = {14, 0};
  EXPECT_DEATH(reduce_once(SingleLane{}, twice_m, m), "is_below");
  EXPECT_DEATH(subtract_if(1, twice_m, m), "overflow");
  EXPECT_DEATH(funnel_left(0, 0, 32), "bits < 32");
}

}  // namespace
}  // namespace gpucrypt::test
