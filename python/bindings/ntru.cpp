#include "gpucrypt/ntru.hpp"

#include "python/bindings/kem.hpp"

namespace gpucrypt::python {
namespace {

void bind_ntru_keys(nb::module_& module) {
  using ntru::PrivateKey;
  using ntru::PublicKey;
  nb::class_<PublicKey>(module, "PublicKey")
      .def_static("parse",
                  [](std::string_view params, const nb::bytes& encoded) {
                    return PublicKey(ntru::params_named(params), view_of(encoded));
                  })
      .def("encoded", [](const PublicKey& key) { return bytes_of(key.encoded()); });
  nb::class_<PrivateKey>(module, "PrivateKey")
      .def_static("parse",
                  [](std::string_view params, const nb::bytes& encoded) {
                    const ByteView bytes = view_of(encoded);
                    return without_gil([&] { return PrivateKey(ntru::params_named(params), bytes); });
                  })
      .def_static("generate",
                  [](std::string_view params) {
                    return without_gil([&] { return PrivateKey::generate(ntru::params_named(params)); });
                  })
      .def_static("generate_from",
                  [](std::string_view params, const nb::bytes& randomness) {
                    const ByteView bytes = view_of(randomness);
                    return without_gil([&] { return PrivateKey::generate_from(ntru::params_named(params), bytes); });
                  })
      .def("encoded", [](const PrivateKey& key) { return bytes_of(key.encoded()); })
      .def("public_key", &PrivateKey::public_key);
}

void bind_ntru(nb::module_& module) {
  bind_ntru_keys(module);
  bind_kem<ntru::PublicKey, ntru::PrivateKey>(module, ntru::params_named);
  module.def("convolve",
             [](const Engine& engine, std::size_t n, std::size_t q, const Items& a, const Items& h, bool ternary) {
               return without_gil([&] {
                 return ternary ? ntru::convolve_ternary(engine, {n, q}, a.batch(), h.batch())
                                : ntru::convolve(engine, {n, q}, a.batch(), h.batch());
               });
             });
}

const Binding kNtruBinding("ntru", bind_ntru);

}  // namespace
}  // namespace gpucrypt::python
