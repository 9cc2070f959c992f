#include "primitives/ntru/operations.hpp"
#include "primitives/ntru/params.hpp"
#include "queue/make_request.hpp"

namespace gpucrypt::ntru {

using gpucrypt::detail::make_request;
using gpucrypt::detail::Outputs;

Request encapsulate_request(const PublicKey& key) {
  const Params params = key.params();
  return make_request(
      {.size_class = static_cast<std::size_t>(params), .result_room = info(params).ciphertext},
      [=](std::size_t count) { return Encapsulate::workload(kem_set(params), count); },
      [](const Engine& engine, const auto& keys, Outputs& outputs) {
        Encapsulations made = encapsulate(engine, keys, keys.size());
        outputs = {std::move(made.ciphertexts), std::move(made.secrets)};
      },
      key);
}

Request decapsulate_request(const PrivateKey& key, ByteArgument ciphertext) {
  const Params params = key.params();
  return make_request(
      {.size_class = static_cast<std::size_t>(params), .result_room = kKemSecretBytes},
      [=](std::size_t count) { return Decapsulate::workload(kem_set(params), count); },
      [](const Engine& engine, const auto& keys, const auto& ciphertexts, Outputs& outputs) {
        decapsulate(engine, keys, ciphertexts, outputs.results);
        outputs.secrets = outputs.results;
      },
      key, ciphertext);
}

}  // namespace gpucrypt::ntru
