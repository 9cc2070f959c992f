#include "ntru/wide_twin.hpp"

#include "kernels/cpu/ntru/make_kernels.hpp"

namespace gpucrypt::test {
namespace {

// What vpermw does, and like it without an address that depends on an index.
struct PlainPick {
  static constexpr bool kExists = true;
  template <class V>
  static V from(V table, V indices) {
    V picked{};
    for (std::uint16_t entry = 0; entry < 32; ++entry) picked |= -((((indices & 31) ^ entry) - 1) >> 15) & table[entry];
    return picked;
  }
};

}  // namespace

constinit const NtruKernels kWideTwin = ntru_lanes::make_kernels<64, PlainPick>("wide twin");

}  // namespace gpucrypt::test
