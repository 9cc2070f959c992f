#include "kernels/cpu/sha256_rounds.hpp"

namespace gpucrypt {

void sha256_avx2(Sha256States& states, Sha256Blocks& blocks, bool first) {
  using Vector [[gnu::vector_size(32)]] = std::uint32_t;
  sha256::compress<Vector>(states, blocks, first);
}

}  // namespace gpucrypt
