#pragma once

#include "kernels/cpu/ntru/convolution.hpp"
#include "kernels/cpu/ntru/kem.hpp"
#include "kernels/cpu/ntru/kernels.hpp"

namespace gpucrypt::ntru_lanes {
namespace {

/// The kernels on vectors of `kBytes` bytes, in the instructions of the file that asks for them.
template <std::size_t kBytes, class Pick = NoPick>
constexpr NtruKernels make_kernels(const char* name) {
  using V = Vector<std::uint16_t, kBytes>;
  return {.name = name,
          .lanes = kLanes<V>,
          .encapsulate = encapsulate<V>,
          .decapsulate = decapsulate<V>,
          .convolve = convolve<V, Pick>,
          .multiply = multiply_alone<V>};
}

}  // namespace
}  // namespace gpucrypt::ntru_lanes
