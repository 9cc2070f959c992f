// ML-KEM and NTRU have calls of the same names, which the types of their keys tell apart.
#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <tuple>
#include <variant>
#include <vector>

#include "capi/buffers.hpp"
#include "gpucrypt/mlkem.hpp"
#include "gpucrypt/ntru.hpp"

namespace gpucrypt::capi {

template <class Public, class Private>
struct KemKeys {
  using PublicKey = Public;
  using PrivateKey = Private;

  explicit KemKeys(const Public& key) : public_key(key) {}
  explicit KemKeys(const Private& key) : public_key(key.public_key()), private_key(key) {}

  Public public_key;
  std::optional<Private> private_key;
};
using MlkemKeys = KemKeys<mlkem::PublicKey, mlkem::PrivateKey>;
using NtruKeys = KemKeys<ntru::PublicKey, ntru::PrivateKey>;
using AnyKemKeys = std::variant<MlkemKeys, NtruKeys>;

}  // namespace gpucrypt::capi

struct gpucrypt_kem_key {
  gpucrypt::capi::AnyKemKeys keys;
};

namespace gpucrypt::capi {
namespace {

// In the order of their constants.
constexpr std::array<std::variant<mlkem::Params, ntru::Params>, 7> kKems = {
    mlkem::Params::mlkem512,  mlkem::Params::mlkem768,  mlkem::Params::mlkem1024, ntru::Params::hps2048509,
    ntru::Params::hps2048677, ntru::Params::hps4096821, ntru::Params::hrss701};

bool is_kem(std::int32_t kem) { return kem >= 1 && kem <= std::ssize(kKems); }

const auto& params_of(std::int32_t kem) {
  if (!is_kem(kem)) refuse("there is no KEM " + std::to_string(kem));
  return kKems[kem - 1];
}

mlkem::Params mlkem_params_of(std::int32_t kem) {
  if (const auto* params = std::get_if<mlkem::Params>(&params_of(kem))) return *params;
  refuse("this call is for ML-KEM alone");
}

const MlkemKeys& mlkem_keys_of(const gpucrypt_kem_key* key) {
  if (const auto* keys = std::get_if<MlkemKeys>(&required(key, "key").keys)) return *keys;
  throw Error(ErrorCode::unsuitable_key, "this call is for ML-KEM alone");
}

// A key from the one of the two functions that takes the KEM's Params.
gpucrypt_error create_kem_key(std::int32_t kem, gpucrypt_kem_key** key, const auto& for_mlkem, const auto& for_ntru) {
  return create(key, [&]() -> AnyKemKeys {
    if (const auto* params = std::get_if<mlkem::Params>(&params_of(kem))) return MlkemKeys(for_mlkem(*params));
    return NtruKeys(for_ntru(std::get<ntru::Params>(kKems[kem - 1])));
  });
}

// use(the handle's KemKeys)
auto with_kem_key(const gpucrypt_kem_key* key, const auto& use) { return std::visit(use, required(key, "key").keys); }

// The first key's KEM decides for a call. Without keys there are no items, and either will do.
template <class Call>
gpucrypt_error with_kem_of(gpucrypt_kem_key* const* keys, std::size_t key_count, const Call& call) {
  const bool is_ntru =
      key_count != 0 && std::holds_alternative<NtruKeys>(required(required(keys, "keys"), "a key").keys);
  return is_ntru ? call.template operator()<NtruKeys>() : call.template operator()<MlkemKeys>();
}

template <class Keys>
const Keys& of_same_kem(const gpucrypt_kem_key& key) {
  if (const Keys* same = std::get_if<Keys>(&key.keys)) return *same;
  throw Error(ErrorCode::unsuitable_key, "one call's keys must be all ML-KEM's or all NTRU's");
}

std::size_t secret_size(std::size_t /*item*/) { return GPUCRYPT_KEM_SECRET_SIZE; }

// The two outputs of an encapsulation.
class EncapsulationOutputs {
 public:
  EncapsulationOutputs(const gpucrypt_output* ciphertexts, const gpucrypt_output* secrets)
      : to_send_(ciphertexts, "ciphertexts"), to_keep_(secrets, "secrets") {
    if (to_keep_.count() != count()) refuse("ciphertexts and secrets must have the same count");
  }

  [[nodiscard]] std::size_t count() const { return to_send_.count(); }

  gpucrypt_error fill(const Output::Room& ciphertext_size, const auto& encapsulate_all) {
    to_send_.expect(ciphertext_size);
    to_keep_.expect(secret_size);
    const auto made = encapsulate_all();
    std::ignore = to_keep_.write(made.secrets);  // an item fails in both or in neither
    return to_send_.write(made.ciphertexts);
  }

 private:
  Output to_send_;
  Output to_keep_;
};

}  // namespace

extern "C" {

std::size_t gpucrypt_kem_ciphertext_size(std::int32_t kem) {
  return is_kem(kem) ? std::visit([](auto params) { return info(params).ciphertext; }, kKems[kem - 1]) : 0;
}

gpucrypt_error gpucrypt_kem_generate(std::int32_t kem, gpucrypt_kem_key** key) {
  return create_kem_key(kem, key, mlkem::PrivateKey::generate, ntru::PrivateKey::generate);
}

gpucrypt_error gpucrypt_kem_generate_keys(const gpucrypt_engine* engine, std::int32_t kem, gpucrypt_kem_key** keys,
                                          std::size_t count) {
  return guarded([&] {
    if (count != 0) std::fill_n(&required(keys, "keys"), count, nullptr);
    std::vector<std::unique_ptr<gpucrypt_kem_key>> made;
    const auto add = [&](AnyKemKeys key) {
      made.push_back(std::make_unique<gpucrypt_kem_key>(gpucrypt_kem_key{std::move(key)}));
    };
    if (const auto* params = std::get_if<mlkem::Params>(&params_of(kem))) {
      for (const mlkem::PrivateKey& key : mlkem::generate_keys(engine_of(engine), *params, count)) add(MlkemKeys(key));
    }
    while (made.size() < count) add(NtruKeys(ntru::PrivateKey::generate(std::get<ntru::Params>(params_of(kem)))));
    for (std::size_t i = 0; i < count; ++i) keys[i] = made[i].release();
  });
}

gpucrypt_error gpucrypt_kem_parse_private(std::int32_t kem, const void* data, std::size_t size,
                                          gpucrypt_kem_key** key) {
  return create_kem_key(
      kem, key, [&](mlkem::Params params) { return mlkem::PrivateKey::parse(bytes_of(data, size, "data"), {params}); },
      [&](ntru::Params params) { return ntru::PrivateKey(params, bytes_of(data, size, "data")); });
}

gpucrypt_error gpucrypt_kem_parse_public(std::int32_t kem, const void* data, std::size_t size, gpucrypt_kem_key** key) {
  return create_kem_key(
      kem, key, [&](mlkem::Params params) { return mlkem::PublicKey::parse(bytes_of(data, size, "data"), {params}); },
      [&](ntru::Params params) { return ntru::PublicKey(params, bytes_of(data, size, "data")); });
}

gpucrypt_error gpucrypt_kem_export_private(const gpucrypt_kem_key* key, gpucrypt_bytes** encoded) {
  return create(encoded,
                [&] { return with_kem_key(key, [](const auto& keys) { return private_part(keys).encoded(); }); });
}

gpucrypt_error gpucrypt_kem_export_public(const gpucrypt_kem_key* key, gpucrypt_bytes** encoded) {
  return create(encoded, [&] { return with_kem_key(key, [](const auto& keys) { return keys.public_key.encoded(); }); });
}

gpucrypt_error gpucrypt_kem_export_seed(const gpucrypt_kem_key* key, gpucrypt_bytes** seed) {
  return create(seed, [&] {
    const ByteView bytes = private_part(mlkem_keys_of(key)).seed();
    if (bytes.empty()) throw Error(ErrorCode::unsuitable_key, "the key came in the expanded form, and so has no seed");
    return bytes;
  });
}

gpucrypt_error gpucrypt_kem_export_private_pem(const gpucrypt_kem_key* key, gpucrypt_bytes** pem) {
  return create(pem, [&] { return private_part(mlkem_keys_of(key)).pem(); });
}

gpucrypt_error gpucrypt_kem_export_public_pem(const gpucrypt_kem_key* key, gpucrypt_bytes** pem) {
  return create(pem, [&] { return mlkem_keys_of(key).public_key.pem(); });
}

void gpucrypt_kem_key_free(gpucrypt_kem_key* key) { destroy(key); }

gpucrypt_error gpucrypt_kem_encapsulate(const gpucrypt_engine* engine, gpucrypt_kem_key* const* keys,
                                        std::size_t key_count, const gpucrypt_output* ciphertexts,
                                        const gpucrypt_output* secrets) {
  return guarded([&] {
    EncapsulationOutputs outputs(ciphertexts, secrets);
    const std::size_t count = outputs.count();
    require_items(key_count, count, "keys");
    return with_kem_of(keys, key_count, [&]<class Keys>() {
      const auto receivers = keys_of<typename Keys::PublicKey>(
          keys, key_count, count,
          [](const gpucrypt_kem_key& key) -> const auto& { return of_same_kem<Keys>(key).public_key; });
      return outputs.fill([&](std::size_t i) { return info(receivers[i].params()).ciphertext; },
                          [&] { return encapsulate(engine_of(engine), receivers, count); });
    });
  });
}

gpucrypt_error gpucrypt_kem_encapsulate_encoded(const gpucrypt_engine* engine, std::int32_t kem,
                                                const gpucrypt_input* keys, const gpucrypt_output* ciphertexts,
                                                const gpucrypt_output* secrets) {
  return guarded([&] {
    EncapsulationOutputs outputs(ciphertexts, secrets);
    const mlkem::Params params = mlkem_params_of(kem);
    return outputs.fill(
        [&](std::size_t /*item*/) { return info(params).ciphertext; },
        [&] { return mlkem::encapsulate(engine_of(engine), params, batch_of(keys, outputs.count(), "keys")); });
  });
}

gpucrypt_error gpucrypt_kem_decapsulate(const gpucrypt_engine* engine, gpucrypt_kem_key* const* keys,
                                        std::size_t key_count, const gpucrypt_input* ciphertexts,
                                        const gpucrypt_output* secrets) {
  return guarded([&] {
    Output output(secrets, "secrets");
    return with_kem_of(keys, key_count, [&]<class Keys>() {
      const auto receivers = keys_of<typename Keys::PrivateKey>(
          keys, key_count, output.count(),
          [](const gpucrypt_kem_key& key) -> const auto& { return private_part(of_same_kem<Keys>(key)); });
      output.expect(secret_size);
      return output.write(
          decapsulate(engine_of(engine), receivers, batch_of(ciphertexts, output.count(), "ciphertexts")));
    });
  });
}

gpucrypt_error gpucrypt_kem_generate_request(std::int32_t kem, gpucrypt_request** request) {
  return create(request, [&] { return mlkem::generate_request(mlkem_params_of(kem)); });
}

gpucrypt_error gpucrypt_kem_encapsulate_encoded_request(std::int32_t kem, const void* key, std::size_t size,
                                                        gpucrypt_request** request) {
  return create(request, [&] { return mlkem::encapsulate_request(mlkem_params_of(kem), bytes_of(key, size, "key")); });
}

gpucrypt_error gpucrypt_kem_encapsulate_request(const gpucrypt_kem_key* key, gpucrypt_request** request) {
  return create(request, [&] {
    return with_kem_key(key, [](const auto& keys) { return encapsulate_request(keys.public_key); });
  });
}

gpucrypt_error gpucrypt_kem_decapsulate_request(const gpucrypt_kem_key* key, const void* ciphertext, std::size_t size,
                                                gpucrypt_request** request) {
  return create(request, [&] {
    return with_kem_key(key, [&](const auto& keys) {
      return decapsulate_request(private_part(keys), bytes_of(ciphertext, size, "ciphertext"));
    });
  });
}

}  // extern "C"
}  // namespace gpucrypt::capi
