#include "primitives/modexp/gmp_power.hpp"

#include <gmp.h>

#include "base/limbs.hpp"

namespace gpucrypt::modexp {
namespace {

class Integer {
 public:
  explicit Integer(ByteView big_endian) {
    mpz_init(&value_);
    mpz_import(&value_, big_endian.size(), 1, 1, 0, 0, big_endian.data());
  }
  Integer(const Integer&) = delete;
  Integer& operator=(const Integer&) = delete;
  ~Integer() { mpz_clear(&value_); }

  mpz_ptr get() { return &value_; }

 private:
  __mpz_struct value_{};
};

}  // namespace

void gmp_power(std::span<std::uint8_t> result, ByteView base, ByteView exponent, ByteView modulus) {
  Integer x(base);
  mpz_powm(x.get(), x.get(), Integer(exponent).get(), Integer(modulus).get());
  store_limbs(result, {mpz_limbs_read(x.get()), mpz_size(x.get())});
}

}  // namespace gpucrypt::modexp
