#include "base/limbs.hpp"

#include <endian.h>
#include <gmp.h>

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

namespace gpucrypt {

static_assert(std::is_same_v<Limb, mp_limb_t> && GMP_NAIL_BITS == 0, "limbs go to GMP's mpn functions as they are");

void load_limbs(std::span<Limb> limbs, ByteView big_endian) {
  std::size_t left = big_endian.size();
  for (Limb& limb : limbs) {
    limb = 0;
    if (left >= sizeof limb) {
      left -= sizeof limb;
      std::memcpy(&limb, big_endian.data() + left, sizeof limb);
      limb = be64toh(limb);
    } else {
      for (const std::uint8_t byte : big_endian.first(std::exchange(left, 0))) limb = limb << 8 | byte;
    }
  }
}

Limbs to_limbs(ByteView big_endian, std::size_t min_limbs) {
  Limbs limbs(std::max(limbs_for_bytes(big_endian.size()), min_limbs));
  load_limbs(limbs, big_endian);
  return limbs;
}

void store_limbs(std::span<std::uint8_t> big_endian, LimbView limbs) {
  std::size_t left = big_endian.size();
  for (Limb limb : limbs) {
    if (left >= sizeof limb) {
      left -= sizeof limb;
      limb = htobe64(limb);
      std::memcpy(big_endian.data() + left, &limb, sizeof limb);
    } else {
      for (; left > 0; limb >>= 8) big_endian[--left] = static_cast<std::uint8_t>(limb);
    }
  }
  std::ranges::fill(big_endian.first(left), 0);
}

Limbs product(LimbView a, LimbView b) {
  if (a.size() < b.size()) std::swap(a, b);  // as mpn_sec_mul requires
  Limbs result(a.size() + b.size());
  Limbs scratch(static_cast<std::size_t>(mpn_sec_mul_itch(std::ssize(a), std::ssize(b))));
  mpn_sec_mul(result.data(), a.data(), std::ssize(a), b.data(), std::ssize(b), scratch.data());
  return result;
}

}  // namespace gpucrypt
