#include "backend/cuda/checksum.hpp"

#include <endian.h>

#include <array>
#include <cstring>

#include "backend/items.hpp"

namespace gpucrypt::cuda {
namespace {

// With the powers at hand no multiplication waits for another.
constexpr auto kPowers = [] {
  std::array<u64, kLargestCudaBits / 32> powers{};
  u64 power = 1;
  for (u64& entry : powers) entry = power *= kChecksumBase;
  return powers;
}();

}  // namespace

u64 checksum(ByteView big_endian) {
  u64 sum = kChecksumBase;
  const u64* power = kPowers.data();
  std::size_t left = big_endian.size();
  for (; left >= sizeof(u64); power += 2) {
    left -= sizeof(u64);
    u64 two_limbs = 0;
    std::memcpy(&two_limbs, big_endian.data() + left, sizeof two_limbs);
    two_limbs = be64toh(two_limbs);
    sum += static_cast<u32>(two_limbs) * power[0] + (two_limbs >> 32) * power[1];
  }
  for (std::size_t byte = 0; byte < left; ++byte) {
    sum += (u64{big_endian[left - 1 - byte]} << byte % 4 * 8) * power[byte / 4];
  }
  return sum;
}

}  // namespace gpucrypt::cuda
