#include "gpucrypt/modexp.hpp"

#include "gpucrypt/queue.hpp"
#include "python/bindings/items.hpp"

namespace gpucrypt::python {
namespace {

void bind_modexp(nb::module_& module) {
  module.attr("MAX_BITS") = modexp::kMaxBits;
  module.def("power", [](const Engine& engine, const Items& bases, const Items& exponents, const Items& moduli,
                         std::string_view method) {
    return without_gil([&] {
      return modexp::power(engine, bases.numbers(), exponents.numbers(), moduli.numbers(), {modexp::Method(method)});
    });
  });
  module.def("power_request", [](const Items& base, const Items& exponent, const Items& modulus) {
    return modexp::power_request(base[0], exponent[0], modulus[0]);
  });
}

const Binding kModexpBinding("modexp", bind_modexp);

}  // namespace
}  // namespace gpucrypt::python
