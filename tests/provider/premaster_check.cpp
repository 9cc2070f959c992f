// Under valgrind, which complains of any branch or address that depends on a block or on its message's length.
#include <valgrind/memcheck.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "provider/plaintext.hpp"
#include "provider/premaster.hpp"

namespace {

// The marks must have reached the outcome, or nothing was checked.
bool is_marked(const std::uint8_t& byte) {
  std::uint8_t marks = 0;
  return VALGRIND_GET_VBITS(&byte, &marks, 1) == 1 && marks != 0;
}

}  // namespace

int main() {
  std::vector<std::uint8_t> block(256, 1);
  std::vector<std::uint8_t> message(block.size());
  std::size_t length = 20;
  VALGRIND_MAKE_MEM_UNDEFINED(&length, sizeof length);
  VALGRIND_MAKE_MEM_UNDEFINED(block.data(), block.size());
  gpucrypt::provider::copy_plaintext(message, block, length);

  std::array<std::uint8_t, gpucrypt::provider::kPremasterBytes> premaster{};
  gpucrypt::provider::take_premaster(premaster, block, {0x0303, 0x0301});
  return is_marked(message.back()) && is_marked(premaster.back()) ? 0 : 1;
}
