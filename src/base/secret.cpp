#include <cstring>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt {

void wipe(void* memory, std::size_t bytes) noexcept {
  if (bytes != 0) explicit_bzero(memory, bytes);
}

}  // namespace gpucrypt
