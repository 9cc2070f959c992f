// ML-KEM and NTRU have calls of the same names, which the types of their keys tell apart.
#include <array>
#include <optional>
#include <tuple>
#include <variant>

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

// A key from the one of the two functions that takes the KEM's Params.
gpucrypt_error create_kem_key(std::int32_t kem, gpucrypt_kem_key** key, const auto& for_mlkem, const auto& for_ntru) {
  return create(key, [&]() -> AnyKemKeys {
    if (!is_kem(kem)) refuse("there is no KEM " + std::to_string(kem));
    if (const auto* params = std::get_if<mlkem::Params>(&kKems[kem - 1])) return MlkemKeys(for_mlkem(*params));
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

}  // namespace

extern "C" {

std::size_t gpucrypt_kem_ciphertext_size(std::int32_t kem) {
  return is_kem(kem) ? std::visit([](auto params) { return info(params).ciphertext; }, kKems[kem - 1]) : 0;
}

gpucrypt_error gpucrypt_kem_generate(std::int32_t kem, gpucrypt_kem_key** key) {
  return create_kem_key(kem, key, mlkem::PrivateKey::generate, ntru::PrivateKey::generate);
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

void gpucrypt_kem_key_free(gpucrypt_kem_key* key) { destroy(key); }

gpucrypt_error gpucrypt_kem_encapsulate(const gpucrypt_engine* engine, gpucrypt_kem_key* const* keys,
                                        std::size_t key_count, const gpucrypt_output* ciphertexts,
                                        const gpucrypt_output* secrets) {
  return guarded([&] {
    Output to_send(ciphertexts, "ciphertexts");
    Output to_keep(secrets, "secrets");
    const std::size_t count = to_send.count();
    if (to_keep.count() != count) refuse("ciphertexts and secrets must have the same count");
    require_items(key_count, count, "keys");
    return with_kem_of(keys, key_count, [&]<class Keys>() {
      const auto receivers = keys_of<typename Keys::PublicKey>(
          keys, key_count, count,
          [](const gpucrypt_kem_key& key) -> const auto& { return of_same_kem<Keys>(key).public_key; });
      to_send.expect([&](std::size_t i) { return info(receivers[i].params()).ciphertext; });
      to_keep.expect(secret_size);
      const auto made = encapsulate(engine_of(engine), receivers, count);
      std::ignore = to_keep.write(made.secrets);  // an item fails in both or in neither
      return to_send.write(made.ciphertexts);
    });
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
