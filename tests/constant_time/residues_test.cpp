// Residues under valgrind, as .ci/steps/residues.sh runs it, with the modulus, the values and the exponents secret.
#include "gpucrypt/residues.hpp"

#include "heap_watch.hpp"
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

class ResiduesInVariableTime : public ResidueSecrets {};
GPUCRYPT_UNDER_VALGRIND(ResiduesInVariableTime);

TEST_P(ResiduesInVariableTime, ShowTheExponentsAndNothingElse) {
  const residues::Residues x = residues::Modulus(engine(), secret(ByteArgument(to_bytes(m_)))).residues(secrets(5, 16));
  (void)x.multi_pow_vartime(std::vector<Bytes>(5, {0x12, 0x34}));
  EXPECT_EQ(reports(), 0);
  (void)x.multi_pow_vartime(secrets(5, 2));
  EXPECT_GT(reports(), 0);
}

}  // namespace
}  // namespace gpucrypt::test
