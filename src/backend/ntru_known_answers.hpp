// What a SIMD path or a GPU kernel must get right before it is used. The answers are the reference back end's.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "kernels/common/ntru/work.hpp"

namespace gpucrypt {

using RunKem = std::function<void(const KemSet&, std::span<const KemItem>)>;
using RunConvolution = std::function<void(const Convolution&, std::span<const ConvolutionItem>)>;

/// Each calls `run` a few times with `count` >= 2 items. The KEM's cover HPS and HRSS, acceptance and rejection.
bool encapsulates_rightly(std::size_t count, const RunKem& run);
bool decapsulates_rightly(std::size_t count, const RunKem& run);
bool convolves_rightly(ConvolutionMethod method, std::size_t count, const RunConvolution& run);

}  // namespace gpucrypt
