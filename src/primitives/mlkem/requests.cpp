#include <algorithm>
#include <vector>

#include "base/results_writer.hpp"
#include "primitives/mlkem/operations.hpp"
#include "primitives/mlkem/params.hpp"
#include "queue/make_request.hpp"

namespace gpucrypt::mlkem {
namespace {

using gpucrypt::detail::Outputs;

template <class Op, class Call, class... Arguments>
Request request_for(Params params, std::size_t result_room, Call call, const Arguments&... arguments) {
  return gpucrypt::detail::make_request(
      {.size_class = static_cast<std::size_t>(params), .result_room = result_room},
      [=](std::size_t count) { return Op::workload(set_of(params), count); }, call, arguments...);
}

Outputs outputs_of(Encapsulations made) { return {std::move(made.ciphertexts), std::move(made.secrets)}; }

template <class BytesOf>
void copy_from_keys(Results& results, const std::vector<PrivateKey>& keys, const BytesOf& bytes_of) {
  ResultsWriter writer(results, keys.size(), [&](std::size_t item) { return bytes_of(keys[item]).size(); });
  for (std::size_t item = 0; item < keys.size(); ++item) std::ranges::copy(bytes_of(keys[item]), writer[item].begin());
}

}  // namespace

Request generate_request(Params params) {
  const auto call = [](const Engine& engine, const auto& each_params, Outputs& outputs) {
    const std::vector<PrivateKey> keys = generate_keys(engine, each_params.front(), each_params.size());
    copy_from_keys(outputs.results, keys, [](const PrivateKey& key) { return key.public_key().encoded(); });
    copy_from_keys(outputs.secrets, keys, [](const PrivateKey& key) { return key.seed(); });
  };
  return request_for<Generate>(params, info(params).public_key, call, params);
}

Request encapsulate_request(const PublicKey& key) {
  const auto call = [](const Engine& engine, const auto& keys, Outputs& outputs) {
    outputs = outputs_of(encapsulate(engine, keys, keys.size()));
  };
  return request_for<Encapsulate>(key.params(), info(key.params()).ciphertext, call, key);
}

Request encapsulate_request(Params params, ByteArgument encoded_key) {
  const auto call = [params](const Engine& engine, const auto& keys, Outputs& outputs) {
    outputs = outputs_of(encapsulate(engine, params, keys));
  };
  return request_for<Encapsulate>(params, info(params).ciphertext, call, encoded_key);
}

Request decapsulate_request(const PrivateKey& key, ByteArgument ciphertext) {
  const auto call = [](const Engine& engine, const auto& keys, const auto& ciphertexts, Outputs& outputs) {
    decapsulate(engine, keys, ciphertexts, outputs.results);
    outputs.secrets = outputs.results;
  };
  return request_for<Decapsulate>(key.params(), kSeedBytes, call, key, ciphertext);
}

}  // namespace gpucrypt::mlkem
