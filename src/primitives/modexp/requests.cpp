#include <algorithm>
#include <bit>
#include <functional>
#include <string>

#include "primitives/modexp/operations.hpp"
#include "primitives/modexp/prepared.hpp"
#include "queue/make_request.hpp"

namespace gpucrypt::modexp {
namespace {

// Built-in methods of one name are the same, however many objects there are.
std::size_t method_identity(const detail::MethodState& method) {
  return method.built_in ? std::hash<std::string>{}(method.name) : reinterpret_cast<std::size_t>(&method);
}

// A number of another length is padded, or fails in the batch.
std::size_t within_sizes(std::size_t bytes) { return std::clamp<std::size_t>(bytes, 1, kMaxBits / 8); }

}  // namespace

Request power_request(ByteArgument base, const Exponent& exponent, const Modulus& modulus, const Options& options) {
  const std::size_t room = detail::Access::state(modulus).bytes_as_passed();
  const std::size_t modulus_bytes = within_sizes(room);
  const std::size_t exponent_bytes = within_sizes(detail::Access::state(exponent).bytes().size());
  return gpucrypt::detail::make_request(
      {.size_class = size_class(modulus_bytes),
       .exponent_bytes = std::bit_ceil(exponent_bytes),
       .method = method_identity(detail::Access::state(options.method)),
       .result_room = room},
      [=](std::size_t count) { return FixedWindow::workload({modulus_bytes, 8 * exponent_bytes}, count); },
      [](const Engine& engine, const auto& bases, const auto& exponents, const auto& moduli, const auto& alike_options,
         auto& outputs) { power(engine, bases, exponents, moduli, outputs.results, alike_options.front()); },
      base, exponent, modulus, options);
}

}  // namespace gpucrypt::modexp
