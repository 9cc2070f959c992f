#include "gpucrypt/mlkem.hpp"

#include <optional>

#include "python/bindings/kem.hpp"

namespace gpucrypt::python {
namespace {

template <class Key>
nb::class_<Key> bind_mlkem_key(nb::module_& module, const char* name) {
  const auto from_encoded = [](std::string_view params, const nb::bytes& encoded) {
    const ByteView bytes = view_of(encoded);
    return without_gil([&] { return Key(mlkem::params_named(params), bytes); });
  };
  const auto parse = [](const nb::bytes& contents, std::optional<std::string_view> params) {
    const ByteView bytes = view_of(contents);
    mlkem::LoadOptions options;
    if (params) options.params = mlkem::params_named(*params);
    return without_gil([&] { return Key::parse(bytes, options); });
  };
  nb::class_<Key> key_class(module, name);
  key_class.def_static("from_encoded", from_encoded)
      .def_static("parse", parse, nb::arg("contents"), nb::arg("params").none())
      .def("params", [](const Key& key) { return mlkem::info(key.params()).name; })
      .def("encoded", [](const Key& key) { return bytes_of(key.encoded()); })
      .def("pem", [](const Key& key) {
        const auto text = key.pem();
        return bytes_of(text);
      });
  return key_class;
}

void bind_mlkem(nb::module_& module) {
  using mlkem::params_named;
  using mlkem::PrivateKey;
  bind_mlkem_key<mlkem::PublicKey>(module, "PublicKey");
  bind_mlkem_key<PrivateKey>(module, "PrivateKey")
      .def_static("generate",
                  [](std::string_view params) {
                    return without_gil([&] { return PrivateKey::generate(params_named(params)); });
                  })
      .def_static("generate_from",
                  [](std::string_view params, const nb::bytes& seed) {
                    const ByteView bytes = view_of(seed);
                    return without_gil([&] { return PrivateKey::generate_from(params_named(params), bytes); });
                  })
      .def("seed", [](const PrivateKey& key) { return bytes_of(key.seed()); })
      .def("public_key", &PrivateKey::public_key);
  bind_kem<mlkem::PublicKey, PrivateKey>(module, params_named);

  module.def("generate_keys", [](const Engine& engine, std::string_view params, std::size_t count) {
    return without_gil([&] { return mlkem::generate_keys(engine, params_named(params), count); });
  });
  module.def("generate_keys_from", [](const Engine& engine, std::string_view params, const Items& seeds) {
    return without_gil([&] { return mlkem::generate_keys_from(engine, params_named(params), seeds.batch()); });
  });
  module.def("encapsulate_encoded", [](const Engine& engine, std::string_view params, const Items& keys) {
    return encapsulations_of([&] { return mlkem::encapsulate(engine, params_named(params), keys.batch()); });
  });
  module.def("encapsulate_encoded_from",
             [](const Engine& engine, std::string_view params, const Items& keys, const Items& randomness) {
               return encapsulations_of([&] {
                 return mlkem::encapsulate_from(engine, params_named(params), keys.batch(), randomness.batch());
               });
             });
  module.def("encapsulate_encoded_request", [](std::string_view params, const nb::bytes& key) {
    return mlkem::encapsulate_request(params_named(params), view_of(key));
  });
  module.def("generate_request", [](std::string_view params) { return mlkem::generate_request(params_named(params)); });
}

const Binding kMlKemBinding("mlkem", bind_mlkem);

}  // namespace
}  // namespace gpucrypt::python
