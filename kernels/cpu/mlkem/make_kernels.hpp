#pragma once

#include "kernels/cpu/mlkem/kernels.hpp"
#include "kernels/cpu/mlkem/pke.hpp"
#include "kernels/cpu/mlkem/sponge.hpp"

namespace gpucrypt::mlkem {
namespace {

template <class L>
constexpr Pke make_pke() {
  using Work = Polynomials<L>;
  return {L::kItems, sizeof(Work), Work::make_keys, Work::encrypt, Work::decrypt};
}

/// The kernels on vectors of `kBytes` bytes, in the instructions of the file that asks for them. A lone item fills at
/// most 32.
template <std::size_t kBytes>
constexpr Kernels make_kernels(const char* name) {
  constexpr std::size_t kFewerBytes = smaller(kBytes, 32);
  using Jobs = Vector<std::uint64_t, kBytes>;
  using FewerJobs = Vector<std::uint64_t, kFewerBytes>;
  return {.name = name,
          .hash = hash<Jobs, FewerJobs>,
          .sample_entries = sample_entries<Jobs, FewerJobs>,
          .side_by_side = make_pke<SideBySide<Vector<std::uint16_t, kBytes>>>(),
          .alone = make_pke<Alone<Vector<std::uint16_t, kFewerBytes>>>()};
}

}  // namespace
}  // namespace gpucrypt::mlkem
