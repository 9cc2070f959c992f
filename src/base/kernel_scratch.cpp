#include "base/kernel_scratch.hpp"

#include <array>
#include <new>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt {
namespace {

constexpr std::align_val_t kVectorAlignment{64};

// The deepest calls, which lead to a lone product in an NTRU decapsulation, take 23 KB.
constexpr std::size_t kKernelStackBytes = std::size_t{32} << 10;

}  // namespace

StackWiper::~StackWiper() {
  std::array<std::uint8_t, kKernelStackBytes> below;
  wipe(below.data(), below.size());
}

KernelScratch::KernelScratch(std::size_t bytes)
    : bytes_(bytes), memory_(static_cast<std::uint8_t*>(::operator new(bytes, kVectorAlignment))) {}

KernelScratch::~KernelScratch() {
  wipe(memory_, bytes_);
  ::operator delete(memory_, kVectorAlignment);
}

}  // namespace gpucrypt
