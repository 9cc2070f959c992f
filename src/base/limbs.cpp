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
  const std::size_t whole = std::min(limbs.size(), big_endian.size() / sizeof(Limb));
  std::size_t left = big_endian.size();
#pragma GCC unroll 4
  for (std::size_t i = 0; i < whole; ++i) {
    Limb limb = 0;
    std::memcpy(&limb, big_endian.data() + (left -= sizeof limb), sizeof limb);
    limbs[i] = be64toh(limb);
  }
  if (whole == limbs.size()) return;
  std::ranges::fill(limbs.subspan(whole), 0);
  for (const std::uint8_t byte : big_endian.first(left)) limbs[whole] = limbs[whole] << 8 | byte;
}

Limbs to_limbs(ByteView big_endian, std::size_t min_limbs) {
  Limbs limbs(std::max(limbs_for_bytes(big_endian.size()), min_limbs));
  load_limbs(limbs, big_endian);
  return limbs;
}

void store_limbs(std::span<std::uint8_t> big_endian, LimbView limbs) {
  const std::size_t whole = std::min(limbs.size(), big_endian.size() / sizeof(Limb));
  std::size_t left = big_endian.size();
#pragma GCC unroll 4
  for (std::size_t i = 0; i < whole; ++i) {
    const Limb limb = htobe64(limbs[i]);
    std::memcpy(big_endian.data() + (left -= sizeof limb), &limb, sizeof limb);
  }
  if (whole < limbs.size()) {
    for (Limb limb = limbs[whole]; left > 0; limb >>= 8) big_endian[--left] = static_cast<std::uint8_t>(limb);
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
