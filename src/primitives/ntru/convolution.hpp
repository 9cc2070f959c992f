// Batch convolution with every choice open, for the public calls and for the study namespace.
#pragma once

#include <functional>
#include <span>

#include "gpucrypt/ntru.hpp"
#include "kernels/common/ntru/work.hpp"

namespace gpucrypt::ntru {

struct Operand {
  const Batch* polynomials = nullptr;
  const char* name = "";  ///< for messages
};

/// r * h + addend. `h` may hold a single polynomial, and `addend`, which is ternary, may be left out.
struct ConvolutionCall {
  Ring ring{};
  Operand r{};
  Operand h{};
  Operand addend{};
  bool ternary = true;
  ConvolutionMethod method = ConvolutionMethod::constant_time;
};

using ComputeConvolution = std::function<void(const Convolution&, std::span<const ConvolutionItem>)>;

/// Checks the call and each item, and has the good ones computed, if there are any: by `compute` if it is given, and
/// else by the engine's back end. Of the coefficients it makes public only whether a ternary operand is ternary.
void run_convolution(const Engine& engine, const ConvolutionCall& call, Results& results,
                     const ComputeConvolution& compute = {});

}  // namespace gpucrypt::ntru
