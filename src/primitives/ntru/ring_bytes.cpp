// The part of ntru_ring.hpp that goes to and from bytes.
#include <algorithm>
#include <cstddef>

#include "kernels/common/ntru/trits.hpp"
#include "kernels/common/ntru/work.hpp"
#include "kernels/cpu/ntru/sorting_network.hpp"
#include "primitives/ntru/ring.hpp"

namespace gpucrypt::ring {
namespace {

// Field `index` of a little-endian string of fields that are `width` <= 32 bits wide.
std::uint32_t field(const std::uint8_t* bytes, int index, int width) {
  const int first_bit = index * width;
  std::uint64_t window = 0;
  for (int byte = (first_bit + width - 1) / 8; byte >= first_bit / 8; --byte) window = window << 8 | bytes[byte];
  return static_cast<std::uint32_t>(window >> first_bit % 8 & ((std::uint64_t{1} << width) - 1));
}

}  // namespace

Polynomial read_wide(const std::uint8_t* bytes, int n) {
  Polynomial a(n);
  for (int i = 0; i < n; ++i) a[i] = bytes[2 * i] | bytes[2 * i + 1] << 8;
  return a;
}

Polynomial read_ternary(const std::uint8_t* bytes, int n) {
  return map(Polynomial(bytes, bytes + n), [](unsigned byte) { return byte - (byte >> 7) * 256; });
}

void write_wide(std::uint8_t* bytes, const Polynomial& a, int log_q) {
  for (const std::uint16_t coefficient : a) {
    const unsigned reduced = coefficient & ((1U << log_q) - 1);
    *bytes++ = static_cast<std::uint8_t>(reduced);
    *bytes++ = static_cast<std::uint8_t>(reduced >> 8);
  }
}

void write_ternary(std::uint8_t* bytes, const Polynomial& trits) {
  for (const unsigned trit : trits) *bytes++ = static_cast<std::uint8_t>(trits::to_signed(trit));
}

void pack_trits(std::uint8_t* bytes, const Polynomial& trits) {
  const std::size_t count = trits.size() - 1;
  for (std::size_t first = 0; first < count; first += 5) {
    unsigned byte = 0;
    for (std::size_t i = std::min(first + 5, count); i-- > first;) byte = 3 * byte + trits[i];
    *bytes++ = static_cast<std::uint8_t>(byte);
  }
}

Polynomial unpack_trits(const std::uint8_t* bytes, int n) {
  Polynomial result(n);
  unsigned rest = 0;
  for (int i = 0; i < n - 1; ++i) {
    rest = i % 5 == 0 ? bytes[i / 5] : trits::third(rest);
    result[i] = trits::mod3(rest);
  }
  return result;
}

void pack_mod_q(std::uint8_t* bytes, const Polynomial& a, int log_q) {
  unsigned pending = 0;
  int pending_bits = 0;
  for (std::size_t i = 0; i + 1 < a.size(); ++i) {
    pending |= (a[i] & ((1U << log_q) - 1)) << pending_bits;
    for (pending_bits += log_q; pending_bits >= 8; pending_bits -= 8, pending >>= 8) {
      *bytes++ = static_cast<std::uint8_t>(pending);
    }
  }
  if (pending_bits != 0) *bytes = static_cast<std::uint8_t>(pending);
}

Polynomial unpack_mod_q(const std::uint8_t* bytes, int n, int log_q) {
  Polynomial a(n);
  for (int i = 0; i < n - 1; ++i) a[i] = field(bytes, i, log_q);
  return a;
}

Polynomial unpack_sum_zero(const std::uint8_t* bytes, int n, int log_q) {
  Polynomial a = unpack_mod_q(bytes, n, log_q);
  a.back() = -value_at_1(a);
  return a;
}

Polynomial sample_uniform(const std::uint8_t* random, int n) {
  Polynomial result(n);
  for (int i = 0; i < n - 1; ++i) result[i] = trits::mod3<unsigned>(random[i]);
  return result;
}

Polynomial sample_fixed_weight(const std::uint8_t* random, int size, int ones, int minus_ones) {
  SecretVector<std::int32_t> keys(size);
  for (int i = 0; i < size; ++i) {
    keys[i] = static_cast<std::int32_t>(field(random, i, kSortKeyBits) << 2 | trits::unsorted(i, ones, minus_ones));
  }
  sort_by_network(keys.data(), keys.size(), [](std::int32_t& a, std::int32_t& b) {
    const Mask swapped = mask_from_bit(static_cast<std::uint64_t>(std::int64_t{b} - a) >> 63);
    const std::int32_t change = (a ^ b) & static_cast<std::int32_t>(swapped);
    a ^= change;
    b ^= change;
  });
  Polynomial result(size);
  for (int i = 0; i < size; ++i) result[i] = keys[i] & 3;
  return result;
}

}  // namespace gpucrypt::ring
