// SHA-256's compression function (FIPS 180-4, section 6.2.2) on many messages at once, one in each vector lane. No
// branch or address depends on a message.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpucrypt {

inline constexpr std::size_t kSha256Lanes = 16;

/// words[i][lane] is word i of that lane's state or block.
template <std::size_t kWords>
struct alignas(64) Sha256Words {
  std::uint32_t words[kWords][kSha256Lanes];
};
using Sha256States = Sha256Words<8>;
using Sha256Blocks = Sha256Words<16>;

/// Adds a block to each lane's state, or with `first` to SHA-256's initial value. The blocks are overwritten.
using Sha256Kernel = void (*)(Sha256States& states, Sha256Blocks& blocks, bool first);

void sha256_avx2(Sha256States& states, Sha256Blocks& blocks, bool first);
void sha256_avx512(Sha256States& states, Sha256Blocks& blocks, bool first);

}  // namespace gpucrypt
