// Under valgrind, which complains of any branch or address that depends on the block.
#include <valgrind/memcheck.h>

#include <array>
#include <cstdint>
#include <vector>

#include "provider/premaster.hpp"

int main() {
  using gpucrypt::provider::kPremasterBytes;
  std::vector<std::uint8_t> block(256);
  std::array<std::uint8_t, kPremasterBytes> premaster{};
  VALGRIND_MAKE_MEM_UNDEFINED(block.data(), block.size());
  gpucrypt::provider::take_premaster(premaster, block, {0x0303, 0x0301});

  // The marks must have reached the outcome, or nothing was checked.
  std::array<std::uint8_t, kPremasterBytes> marks{};
  return VALGRIND_GET_VBITS(premaster.data(), marks.data(), marks.size()) == 1 && marks.back() != 0 ? 0 : 1;
}
