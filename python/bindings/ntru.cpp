#include "gpucrypt/ntru.hpp"

#include "gpucrypt/queue.hpp"
#include "python/bindings/items.hpp"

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
  const auto as_pair = [](ntru::Encapsulations&& made) {
    return std::pair(std::move(made.ciphertexts), std::move(made.secrets));
  };
  bind_ntru_keys(module);
  module.def("lengths", [](std::string_view params) {
    const ntru::ParamsInfo info = ntru::info(ntru::params_named(params));
    return std::vector{info.public_key, info.private_key,    info.ciphertext,
                       info.secret,     info.key_randomness, info.encapsulation_randomness};
  });
  module.def("encapsulate", [=](const Engine& engine, nb::handle keys, std::size_t count) {
    const auto each = keys_of<ntru::PublicKey>(keys);
    return as_pair(without_gil([&] { return ntru::encapsulate(engine, each, count); }));
  });
  module.def("encapsulate_from", [=](const Engine& engine, nb::handle keys, const Items& randomness) {
    const auto each = keys_of<ntru::PublicKey>(keys);
    return as_pair(without_gil([&] { return ntru::encapsulate_from(engine, each, randomness.batch()); }));
  });
  module.def("decapsulate", [](const Engine& engine, nb::handle keys, const Items& ciphertexts) {
    const auto each = keys_of<ntru::PrivateKey>(keys);
    return without_gil([&] { return ntru::decapsulate(engine, each, ciphertexts.batch()); });
  });
  module.def("convolve",
             [](const Engine& engine, std::size_t n, std::size_t q, const Items& a, const Items& h, bool ternary) {
               return without_gil([&] {
                 return ternary ? ntru::convolve_ternary(engine, {n, q}, a.batch(), h.batch())
                                : ntru::convolve(engine, {n, q}, a.batch(), h.batch());
               });
             });
  module.def("encapsulate_request", &ntru::encapsulate_request);
  module.def("decapsulate_request", [](const ntru::PrivateKey& key, const nb::bytes& ciphertext) {
    return ntru::decapsulate_request(key, view_of(ciphertext));
  });
}

const Binding kNtruBinding("ntru", bind_ntru);

}  // namespace
}  // namespace gpucrypt::python
