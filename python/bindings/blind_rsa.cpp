#include "gpucrypt/blind_rsa.hpp"

#include "python/bindings/items.hpp"

namespace gpucrypt::python {
namespace {

void bind_blind_rsa(nb::module_& module) {
  using blind_rsa::Variant;
  nb::enum_<Variant>(module, "Variant")
      .value("sha384_pss_randomized", Variant::sha384_pss_randomized)
      .value("sha384_psszero_randomized", Variant::sha384_psszero_randomized)
      .value("sha384_pss_deterministic", Variant::sha384_pss_deterministic)
      .value("sha384_psszero_deterministic", Variant::sha384_psszero_deterministic);
  module.def("prefix_bytes", &blind_rsa::prefix_bytes);
  module.def("blind", [](const Engine& engine, nb::handle keys, Variant variant, const Items& messages) {
    const auto each = keys_of<rsa::PublicKey>(keys);
    auto made = without_gil([&] { return blind_rsa::blind(engine, each, variant, messages.batch()); });
    std::vector<Results> columns;
    for (Results* column : {&made.blinded_messages, &made.prepared_messages, &made.inverses})
      columns.push_back(std::move(*column));
    return columns;
  });
  module.def("sign", [](const Engine& engine, nb::handle keys, Variant variant, const Items& blinded, bool blinding) {
    const auto each = keys_of<rsa::PrivateKey>(keys);
    return without_gil([&] { return blind_rsa::sign(engine, each, variant, blinded.batch(), {.blinding = blinding}); });
  });
  module.def("finalize", [](const Engine& engine, nb::handle keys, Variant variant, const Items& prepared,
                            const Items& signatures, const Items& inverses) {
    const auto each = keys_of<rsa::PublicKey>(keys);
    return without_gil([&] {
      return blind_rsa::finalize(engine, each, variant, prepared.batch(), signatures.batch(), inverses.batch());
    });
  });
  module.def("verify", [](const Engine& engine, nb::handle keys, Variant variant, const Items& prepared,
                          const Items& signatures) {
    const auto each = keys_of<rsa::PublicKey>(keys);
    return without_gil([&] { return blind_rsa::verify(engine, each, variant, prepared.batch(), signatures.batch()); });
  });
  module.def("privacy_pass_key", [](const rsa::PublicKey& key) { return bytes_of(blind_rsa::privacy_pass_key(key)); });
  module.def("privacy_pass_key_id",
             [](const rsa::PublicKey& key) { return bytes_of(blind_rsa::privacy_pass_key_id(key)); });
}

const Binding kBlindRsaBinding("blind_rsa", bind_blind_rsa);

}  // namespace
}  // namespace gpucrypt::python
