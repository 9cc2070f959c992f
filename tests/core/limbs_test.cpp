#include "base/limbs.hpp"

#include <gtest/gtest.h>

#include "gpucrypt/gmp.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

TEST(LimbBytes, AgreeWithGmpAtEveryPairOfLengths) {
  Random random(1);
  for (std::size_t count = 0; count <= 10; ++count) {
    for (std::size_t length = 0; length <= 90; ++length) {
      const Bytes bytes = random.bytes(length);
      const mpz_class low = to_mpz(bytes) % (mpz_class(1) << 64 * count);
      Limbs limbs(count, ~Limb{0});
      load_limbs(limbs, bytes);
      for (std::size_t i = 0; i < count; ++i) {
        ASSERT_EQ(limbs[i], mpz_getlimbn(low.get_mpz_t(), static_cast<mp_size_t>(i))) << length << " bytes, " << count;
      }
      for (const std::size_t room : {length / 2, length, length + 9}) {
        Bytes stored(room, 0xee);
        store_limbs(stored, limbs);
        ASSERT_EQ(to_mpz(stored), low % (mpz_class(1) << 8 * room)) << room << " bytes, " << count;
      }
    }
  }
}

}  // namespace
}  // namespace gpucrypt::test
