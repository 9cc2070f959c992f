#include "gpucrypt/rsa.hpp"

#include "gpucrypt/queue.hpp"
#include "gpucrypt/rsa_keygen.hpp"
#include "python/bindings/items.hpp"

namespace gpucrypt::python {
namespace {

std::optional<rsa::Password> password_of(const std::optional<nb::bytes>& password) {
  if (!password) return std::nullopt;
  return view_of(*password);
}

template <class Key>
Key parse_rsa_key(const nb::bytes& contents, const std::optional<nb::bytes>& password,
                  const std::optional<std::string>& kid) {
  const ByteView bytes = view_of(contents);
  const rsa::LoadOptions options{password_of(password), kid};
  return without_gil([&] { return Key::parse(bytes, options); });
}

// They come in the order of the struct's members. One that is not known is empty.
rsa::PrivateKey rsa_key_from_numbers(const Items& all) {
  constexpr std::size_t kNamed = 8;
  const Items named = all.part(0, kNamed);
  rsa::PrivateNumbers numbers{named[0], named[1], named[2], named[3], named[4], named[5], named[6], named[7]};
  for (std::size_t i = kNamed; i < all.size(); ++i) numbers.other_primes.push_back(all[i]);
  return without_gil([&] { return rsa::PrivateKey::from_numbers(numbers); });
}

void bind_rsa_keys(nb::module_& module) {
  using rsa::PrivateKey;
  using rsa::PublicKey;
  nb::class_<PublicKey>(module, "PublicKey")
      .def_static("parse", &parse_rsa_key<PublicKey>)
      .def_static("from_numbers",
                  [](const Items& n, const Items& e) {
                    return without_gil([&] { return PublicKey::from_numbers({n[0], e[0]}); });
                  })
      .def("n", [](const PublicKey& key) { return integer_of(key.numbers().n); })
      .def("e", [](const PublicKey& key) { return integer_of(key.numbers().e); })
      .def("bits", &PublicKey::bits)
      .def("pem", &PublicKey::pem)
      .def("jwk", &PublicKey::jwk)
      .def("thumbprint", &PublicKey::thumbprint);
  nb::class_<PrivateKey>(module, "PrivateKey")
      .def_static("parse", &parse_rsa_key<PrivateKey>)
      .def_static("from_numbers", &rsa_key_from_numbers)
      .def("public_key", &PrivateKey::public_key);
  module.def("generate_private_pems",
             [](const Engine& engine, std::size_t bits, std::size_t count, const std::optional<nb::bytes>& password) {
               const rsa::GenerateOptions options{password_of(password)};
               const auto pems = without_gil([&] { return rsa::generate_private_pems(engine, bits, count, options); });
               std::vector<nb::bytes> copies(pems.size());
               for (std::size_t i = 0; i < pems.size(); ++i) copies[i] = bytes_of(pems[i]);
               return copies;
             });
}

// Their std::variant is opaque to Python.
void bind_rsa_schemes(nb::module_& module) {
  using rsa::EncryptionScheme;
  using rsa::hash_named;
  using rsa::SignatureScheme;
  nb::class_<SignatureScheme>(module, "SignatureScheme")
      .def_static("pkcs1", [](std::string_view hash) { return SignatureScheme(rsa::Pkcs1Signature{hash_named(hash)}); })
      .def_static("pss", [](std::string_view hash, std::string_view mgf1, std::optional<std::size_t> salt_length) {
        return SignatureScheme(rsa::Pss{hash_named(hash), hash_named(mgf1), salt_length});
      });
  nb::class_<EncryptionScheme>(module, "EncryptionScheme")
      .def_static("pkcs1", [] { return EncryptionScheme(rsa::Pkcs1Encryption{}); })
      .def_static("raw", [] { return EncryptionScheme(rsa::Raw{}); })
      .def_static("oaep", [](std::string_view hash, std::string_view mgf1, const nb::bytes& label) {
        const ByteView bytes = view_of(label);
        return EncryptionScheme(rsa::Oaep{hash_named(hash), hash_named(mgf1), {bytes.begin(), bytes.end()}});
      });
}

void bind_rsa_batches(nb::module_& module) {
  module.def("sign", [](const Engine& engine, nb::handle keys, const rsa::SignatureScheme& scheme, const Items& inputs,
                        bool hashed, bool blinding) {
    const auto each = keys_of<rsa::PrivateKey>(keys);
    return without_gil([&] {
      return hashed ? rsa::sign_digests(engine, each, scheme, inputs.batch(), {.blinding = blinding})
                    : rsa::sign(engine, each, scheme, inputs.batch(), {.blinding = blinding});
    });
  });
  module.def("sign_raw", [](const Engine& engine, nb::handle keys, const Items& blocks, bool blinding) {
    const auto each = keys_of<rsa::PrivateKey>(keys);
    return without_gil([&] { return rsa::sign_raw(engine, each, blocks.batch(), {.blinding = blinding}); });
  });
  module.def("verify", [](const Engine& engine, nb::handle keys, const rsa::SignatureScheme& scheme,
                          const Items& inputs, const Items& signatures, bool hashed) {
    const auto each = keys_of<rsa::PublicKey>(keys);
    return without_gil([&] {
      return hashed ? rsa::verify_digests(engine, each, scheme, inputs.batch(), signatures.batch())
                    : rsa::verify(engine, each, scheme, inputs.batch(), signatures.batch());
    });
  });
  module.def("encrypt",
             [](const Engine& engine, nb::handle keys, const rsa::EncryptionScheme& scheme, const Items& messages) {
               const auto each = keys_of<rsa::PublicKey>(keys);
               return without_gil([&] { return rsa::encrypt(engine, each, scheme, messages.batch()); });
             });
  module.def("decrypt", [](const Engine& engine, nb::handle keys, const rsa::EncryptionScheme& scheme,
                           const Items& ciphertexts, bool blinding) {
    const auto each = keys_of<rsa::PrivateKey>(keys);
    return without_gil([&] { return rsa::decrypt(engine, each, scheme, ciphertexts.batch(), {.blinding = blinding}); });
  });
}

void bind_rsa_requests(nb::module_& module) {
  module.def("sign_request", [](const rsa::PrivateKey& key, const rsa::SignatureScheme& scheme, const nb::bytes& input,
                                bool hashed, bool blinding) {
    return (hashed ? rsa::sign_digest_request : rsa::sign_request)(key, scheme, view_of(input), {.blinding = blinding});
  });
  module.def("sign_raw_request", [](const rsa::PrivateKey& key, const nb::bytes& block, bool blinding) {
    return rsa::sign_raw_request(key, view_of(block), {.blinding = blinding});
  });
  module.def("verify_request", [](const rsa::PublicKey& key, const rsa::SignatureScheme& scheme, const nb::bytes& input,
                                  const nb::bytes& signature, bool hashed) {
    return (hashed ? rsa::verify_digest_request : rsa::verify_request)(key, scheme, view_of(input), view_of(signature));
  });
  module.def("encrypt_request",
             [](const rsa::PublicKey& key, const rsa::EncryptionScheme& scheme, const nb::bytes& message) {
               return rsa::encrypt_request(key, scheme, view_of(message));
             });
  module.def("decrypt_request", [](const rsa::PrivateKey& key, const rsa::EncryptionScheme& scheme,
                                   const nb::bytes& ciphertext, bool blinding) {
    return rsa::decrypt_request(key, scheme, view_of(ciphertext), {.blinding = blinding});
  });
}

const Binding kRsaBinding("rsa", [](nb::module_& module) {
  bind_rsa_keys(module);
  bind_rsa_schemes(module);
  bind_rsa_batches(module);
  bind_rsa_requests(module);
});

}  // namespace
}  // namespace gpucrypt::python
