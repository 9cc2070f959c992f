#include "study/products.hpp"

#include <algorithm>

#include "engine/engine_core.hpp"
#include "primitives/ntru/ring.hpp"

namespace gpucrypt::study {
namespace {

// As in section 5 of the paper, -1 goes in as the modulus less 1, and the addend is added outside the multiplier.
void on_unified_multiplier(const Engine& engine, const ntru::ConvolutionCall& call, bool mod_3, Results& results) {
  ntru::run_convolution(engine, call, results, [&](const Convolution& shape, std::span<const ConvolutionItem> items) {
    const unsigned word_bits = std::max(shape.log_q, 2);
    const auto multiplier =
        mod_3 ? UnifiedMultiplier::ntru_mod_3(shape.n) : UnifiedMultiplier::ntru(shape.n, word_bits);
    const int modulus = mod_3 ? 3 : 1 << word_bits;
    const auto as_words = [&](const ring::Polynomial& polynomial) {
      Words words;
      for (const std::uint16_t value : polynomial) {
        words.push_back((static_cast<std::int16_t>(value) % modulus + modulus) % modulus);
      }
      return words;
    };
    EngineCore::enter(engine).pool().for_each(items.size(), 1, [&](std::size_t i) {
      const ConvolutionItem& item = items[i];
      const Words product = multiplier.multiply(as_words(ring::read_wide(item.h, shape.n)),
                                                as_words(ring::read_ternary(item.r, shape.n)));
      ring::Polynomial result(product.begin(), product.end());
      if (shape.has_addend) result = ring::add(result, ring::read_ternary(item.addend, shape.n));
      ring::write_wide(item.result, result, shape.log_q);
    });
  });
}

}  // namespace

void multiply(const Engine& engine, ntru::ConvolutionCall call, Method method, Results& results) {
  if (method == Method::unified) return on_unified_multiplier(engine, call, false, results);
  call.method = method == Method::sparse  ? ConvolutionMethod::sparse
                : method == Method::naive ? ConvolutionMethod::naive
                                          : ConvolutionMethod::constant_time;
  ntru::run_convolution(engine, call, results);
}

void multiply_mod_3(const Engine& engine, ntru::ConvolutionCall call, Method method, Results& results) {
  call.ring.q = 1 << 16;  // no sum passes 2n in size
  if (method == Method::unified) return on_unified_multiplier(engine, call, true, results);
  multiply(engine, call, method, results);
}

void convolve_ternary(const Engine& engine, const ntru::Ring& ring, const Batch& r, const Batch& h, Method method,
                      Results& products) {
  multiply(engine, {.ring = ring, .r = {&r, "r"}, .h = {&h, "h"}}, method, products);
}

}  // namespace gpucrypt::study
