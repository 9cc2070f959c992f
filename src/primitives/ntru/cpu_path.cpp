#include "primitives/ntru/cpu_path.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "gpucrypt/error.hpp"
#include "primitives/ntru/operations.hpp"
#include "primitives/ntru/ring.hpp"

namespace gpucrypt {
namespace {

bool multiplies_rightly(const NtruKernels& kernels) {
  ring::Polynomial a(kHrss701.n);
  std::iota(a.begin(), a.end(), std::uint16_t{0xfedc});
  const ring::Polynomial b = ring::Multiply{}(a, a);
  return ring::Multiply{kernels.multiply}(a, b) == ring::Multiply{}(a, b);
}

template <class Op, class Function>
bool matches_reference(const NtruKernels& kernels, Function kernel, const typename Op::Shape& like, std::size_t count) {
  return std::ranges::all_of(Op::test_shapes(like), [&](const auto& tested) {
    const NtruScratch scratch(kernels, tested.n);
    return passes_self_test<Op>(tested, count, [&](const auto& shape, auto items) {
      kernel(shape, items.data(), static_cast<int>(items.size()), scratch.memory());
    });
  });
}

template <const NtruKernels& kKernels>
bool has_passed() {
  static const bool passed = gives_known_answers(kKernels);
  return passed;
}

}  // namespace

bool gives_known_answers(const NtruKernels& kernels) {
  const auto lanes = static_cast<std::size_t>(kernels.lanes);
  const auto convolves = [&](const Convolution& shape, std::size_t count) {
    return matches_reference<ntru::Convolve>(kernels, kernels.convolve, shape, count);
  };
  return multiplies_rightly(kernels) && matches_reference<ntru::Encapsulate>(kernels, kernels.encapsulate, {}, lanes) &&
         matches_reference<ntru::Decapsulate>(kernels, kernels.decapsulate, {}, lanes) &&
         convolves({.ternary = true}, lanes) && convolves({.ternary = false}, lanes) &&
         convolves({.method = ConvolutionMethod::naive}, 2) && convolves({.method = ConvolutionMethod::sparse}, 2);
}

const NtruKernels& ntru_kernels([[maybe_unused]] SimdLevel level) {
#ifdef __x86_64__
  if (level >= SimdLevel::avx512 && has_passed<kNtruAvx512>()) return kNtruAvx512;
  if (level >= SimdLevel::avx2 && has_passed<kNtruAvx2>()) return kNtruAvx2;
#endif
  if (has_passed<kNtruPortable>()) return kNtruPortable;
  throw Error(ErrorCode::backend_unavailable, "NTRU's CPU kernels failed their known-answer test");
}

}  // namespace gpucrypt
