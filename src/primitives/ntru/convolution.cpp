#include "primitives/ntru/convolution.hpp"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>

#include "base/results_writer.hpp"
#include "base/secret.hpp"
#include "engine/run.hpp"
#include "primitives/ntru/operations.hpp"

namespace gpucrypt::ntru {
namespace {

constexpr std::size_t kLargestQ = std::size_t{1} << 16;

void require_count(const Operand& operand, std::size_t items) {
  if (operand.polynomials->size() == items) return;
  throw Error(ErrorCode::invalid_argument, "there are " + std::to_string(items) + " items, but " + operand.name +
                                               " is given for " + std::to_string(operand.polynomials->size()));
}

Convolution checked_shape(const ConvolutionCall& call) {
  const auto [n, q] = call.ring;
  if (n < 1 || n > kMaxRingSize) {
    throw Error(ErrorCode::invalid_argument, "a ring's n is from 1 to 1024, not " + std::to_string(n));
  }
  if (q < 2 || q > kLargestQ || !std::has_single_bit(q)) {
    throw Error(ErrorCode::invalid_argument, "a ring's q is a power of two from 2 to 65536, not " + std::to_string(q));
  }
  const Convolution shape{.n = static_cast<int>(n),
                          .log_q = std::countr_zero(q),
                          .ternary = call.ternary,
                          .shared_h = call.h.polynomials->size() == 1,
                          .has_addend = call.addend.polynomials != nullptr,
                          .method = call.method};
  if (!shape.shared_h) require_count(call.h, call.r.polynomials->size());
  if (shape.has_addend) require_count(call.addend, call.r.polynomials->size());
  return shape;
}

bool is_ternary(ByteView coefficients) {
  std::uint8_t excess = 0;
  for (const std::uint8_t coefficient : coefficients) {
    const auto shifted = static_cast<std::uint8_t>(coefficient + 1);  // 0, 1 or 2
    excess |= (shifted & 0xfc) | (shifted & static_cast<std::uint8_t>(shifted + shifted));
  }
  return declassify(mask_if_zero(excess)) != 0;
}

// The item, without a shape if it failed.
ConvolutionItem check_item(const ConvolutionCall& call, const Convolution& shape, std::size_t item,
                           ResultsWriter& results) {
  const auto take = [&](const Operand& operand, std::size_t index, bool ternary) {
    const ByteView bytes = (*operand.polynomials)[index];
    const std::size_t length = ternary ? call.ring.n : 2 * call.ring.n;
    if (bytes.size() != length) {
      // A failed item of an earlier call is empty, and keeps its status.
      const Status earlier = gpucrypt::detail::status_of(bytes);
      results.fail(item, earlier == Status::ok ? Status::wrong_length : earlier,
                   operand.name + (" has " + std::to_string(bytes.size())) + " bytes, not " + std::to_string(length));
    } else if (ternary && !is_ternary(bytes)) {
      results.fail(item, Status::out_of_range, operand.name + std::string(" has a coefficient other than -1, 0 and 1"));
    }
    return bytes.data();
  };
  return {.r = take(call.r, item, shape.ternary),
          .h = take(call.h, shape.shared_h ? 0 : item, false),
          .addend = shape.has_addend ? take(call.addend, item, true) : nullptr,
          .result = results[item].data(),
          .shape = results.ok(item) ? &shape : nullptr};
}

}  // namespace

void run_convolution(const Engine& engine, const ConvolutionCall& call, Results& results,
                     const ComputeConvolution& compute) {
  EngineCore& core = EngineCore::enter(engine);
  const Convolution shape = checked_shape(call);
  for (const Operand& operand : {call.r, call.h, call.addend}) {
    if (operand.polynomials != nullptr) ResultsWriter::reject_overlap(results, *operand.polynomials);
  }
  const std::size_t count = call.r.polynomials->size();
  ResultsWriter writer(results, count, [&](std::size_t /*item*/) { return 2 * call.ring.n; });
  const auto make = [&](std::size_t item) { return check_item(call, shape, item, writer); };
  if (!compute) return run_in_slices<Convolve>(core, shape, count, make);
  for_each_slice_of<ConvolutionItem>(core, {.items = count, .has_cuda_kernel = false}, make,
                                     [&](std::span<ConvolutionItem> items) { compute(shape, items); });
}

void convolve(const Engine& engine, const Ring& ring, const Batch& a, const Batch& h, Results& products) {
  run_convolution(engine, {.ring = ring, .r = {&a, "a"}, .h = {&h, "h"}, .ternary = false}, products);
}

void convolve_ternary(const Engine& engine, const Ring& ring, const Batch& r, const Batch& h, Results& products) {
  run_convolution(engine, {.ring = ring, .r = {&r, "r"}, .h = {&h, "h"}}, products);
}

}  // namespace gpucrypt::ntru
