// Residues under valgrind, as .ci/steps/residues.sh runs it, with the modulus, the values and the exponents secret.
#include "gpucrypt/residues.hpp"

#include "heap_watch.hpp"
#include "primitives/residues/powers.hpp"
#include "valgrind.hpp"

namespace gpucrypt::test {
namespace {

class ResidueSecrets : public ValgrindTest {
 protected:
  std::vector<ByteView> secrets(std::size_t count, std::size_t bytes) {
    std::vector<ByteView> each(count);
    for (ByteView& one : each) one = secret(ByteArgument(random_.bytes(bytes)));
    return each;
  }

  Random random_{607};
  const mpz_class m_ = 3 * (power_of_two(127) - 1);  // so that some values have no inverse
};
GPUCRYPT_UNDER_VALGRIND(ResidueSecrets);

TEST_P(ResidueSecrets, SteerNothingAndAreWiped) {
  const ByteView modulus = secret(ByteArgument(to_bytes(m_, 20)));
  // One item goes alone, and five share the lanes.
  for (const std::size_t n : {1, 5}) {
    const std::vector<ByteView> values = secrets(n, n == 1 ? 70 : 20);
    const std::vector<ByteView> exponents = secrets(n, 2);
    const auto use = [&] {
      const residues::Modulus ring(engine(), modulus);
      const residues::Residues x = ring.residues(values);
      for (const residues::Residues& result :
           {x * x + x - ring.residues(values[0]), x.prod(), x.pow(exponents, 16), x.multi_pow(exponents, 16),
            ring.fixed_base(values[0], 16).pow(exponents),
            (x * ring.residues(Bytes{3}) + ring.residues(Bytes{1})).inverse()}) {
        const Results numbers = result.values();
        EXPECT_GT(longest_secret_run(numbers[0]), 15);
      }
      EXPECT_EQ((x * ring.residues(Bytes{3})).inverse().status(0), Status::no_inverse);
      (void)x.pow(exponents, 15);  // whether each fits is public
    };
    use();
    EXPECT_EQ(reports(), 0) << n;
    EXPECT_EQ(count_unwiped_blocks([](ByteView block) { return longest_secret_run(block) >= 8; }, use), 0) << n;
  }
}

TEST_P(ResidueSecrets, SteerNothingAndAreWipedModuloASquare) {
  const ByteView root = secret(ByteArgument(to_bytes(power_of_two(127) - 1, 20)));
  // Four items share the lanes, and the fifth goes alone.
  std::vector<ByteView> values = secrets(4, 130);
  values.push_back(secrets(1, 300).front());
  const std::vector<ByteView> exponents = secrets(5, 1);
  const ByteView signs = secret(Bytes{0, 1, 1, 0, 1});
  const auto use = [&] {
    const auto ring = residues::square_ring(engine(), root);
    const residues::Vector x = residues::from_numbers(ring, values);
    for (const residues::Vector& result :
         {residues::elementwise(residues::Arithmetic::difference, x, residues::powers_vartime(x, Bytes{0xb5})),
          residues::signed_powers(x, exponents, signs, 8), residues::multi_powers_of_groups(x, 5, exponents, 8),
          residues::detail::BaseTable(residues::from_numbers(ring, values[0]), 8).powers(exponents)}) {
      const Results numbers = residues::to_numbers(result);
      EXPECT_GT(longest_secret_run(numbers[0]), 15);
    }
  };
  use();
  EXPECT_EQ(reports(), 0);
  EXPECT_EQ(count_unwiped_blocks([](ByteView block) { return longest_secret_run(block) >= 8; }, use), 0);
}

class ResiduesInVariableTime : public ResidueSecrets {};
GPUCRYPT_UNDER_VALGRIND(ResiduesInVariableTime);

TEST_P(ResiduesInVariableTime, ShowTheExponentsAndNothingElse) {
  const residues::Residues x = residues::Modulus(engine(), secret(ByteArgument(to_bytes(m_)))).residues(secrets(5, 16));
  (void)x.multi_pow_vartime(std::vector<Bytes>(5, {0x12, 0x34}));
  EXPECT_EQ(reports(), 0);
  (void)x.multi_pow_vartime(secrets(5, 2));
  EXPECT_GT(reports(), 0);
}

TEST_P(ResiduesInVariableTime, ShowAnExponentModuloASquare) {
  const auto ring = residues::square_ring(engine(), ByteArgument(to_bytes(m_)));
  const ByteView exponent = secrets(1, 16).front();
  declassify_bytes(exponent.first(1));  // so that its length is known
  (void)residues::powers_vartime(residues::from_numbers(ring, Bytes{2}), exponent);
  EXPECT_GT(reports(), 0);
}

}  // namespace
}  // namespace gpucrypt::test
