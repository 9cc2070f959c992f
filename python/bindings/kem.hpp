// The calls that ML-KEM and NTRU have in common. Each is found in the namespace of its key.
#pragma once

#include <utility>

#include "gpucrypt/queue.hpp"
#include "python/bindings/items.hpp"

namespace gpucrypt::python {

/// Makes the call without the GIL, and gives its ciphertexts and secrets.
template <class Call>
std::pair<Results, Results> encapsulations_of(const Call& call) {
  auto made = without_gil(call);
  return {std::move(made.ciphertexts), std::move(made.secrets)};
}

template <class PublicKey, class PrivateKey, class Params>
void bind_kem(nb::module_& module, Params (*params_named)(std::string_view)) {
  module.def("lengths", [params_named](std::string_view params) {
    const auto of = info(params_named(params));
    return std::vector{of.public_key, of.private_key,    of.ciphertext,
                       of.secret,     of.key_randomness, of.encapsulation_randomness};
  });
  module.def("encapsulate", [](const Engine& engine, nb::handle keys, std::size_t count) {
    const auto each = keys_of<PublicKey>(keys);
    return encapsulations_of([&] { return encapsulate(engine, each, count); });
  });
  module.def("encapsulate_from", [](const Engine& engine, nb::handle keys, const Items& randomness) {
    const auto each = keys_of<PublicKey>(keys);
    return encapsulations_of([&] { return encapsulate_from(engine, each, randomness.batch()); });
  });
  module.def("decapsulate", [](const Engine& engine, nb::handle keys, const Items& ciphertexts) {
    const auto each = keys_of<PrivateKey>(keys);
    return without_gil([&] { return decapsulate(engine, each, ciphertexts.batch()); });
  });
  module.def("encapsulate_request", [](const PublicKey& key) { return encapsulate_request(key); });
  module.def("decapsulate_request", [](const PrivateKey& key, const nb::bytes& ciphertext) {
    return decapsulate_request(key, view_of(ciphertext));
  });
}

}  // namespace gpucrypt::python
