#include "gpucrypt/primes.hpp"

#include "python/bindings/items.hpp"

namespace gpucrypt::python {
namespace {

void bind_primes(nb::module_& module) {
  module.def("generate", [](const Engine& engine, std::size_t bits, std::size_t count, bool safe, bool three_mod_four,
                            bool top_two_bits) {
    return without_gil([&] { return primes::generate(engine, bits, count, {safe, three_mod_four, top_two_bits}); });
  });
  module.def("check", [](const Engine& engine, const Items& numbers, bool safe) {
    return without_gil([&] { return primes::check(engine, numbers.batch(), {safe}); });
  });
}

const Binding kPrimesBinding("primes", bind_primes);

}  // namespace
}  // namespace gpucrypt::python
