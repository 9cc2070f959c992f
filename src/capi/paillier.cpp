#include "gpucrypt/paillier.hpp"

#include <optional>

#include "capi/buffers.hpp"

struct gpucrypt_paillier_key {
  explicit gpucrypt_paillier_key(const gpucrypt::paillier::PublicKey& key) : public_key(key) {}
  explicit gpucrypt_paillier_key(const gpucrypt::paillier::PrivateKey& key)
      : public_key(key.public_key()), private_key(key) {}

  gpucrypt::paillier::PublicKey public_key;
  std::optional<gpucrypt::paillier::PrivateKey> private_key;
};

namespace gpucrypt::capi {
namespace {

paillier::ExportOptions export_options(const gpucrypt_option* options, std::size_t option_count) {
  paillier::ExportOptions chosen;
  for (const gpucrypt_option& option : array_of(options, option_count, "options")) {
    if (option.name != GPUCRYPT_PAILLIER_RERANDOMIZE) refuse_option(option, "Paillier's arithmetic");
    chosen.rerandomize = value_of<bool>(option);
  }
  return chosen;
}

// Nearly any number decrypts, so half of a ciphertext would give a wrong result and no error.
const gpucrypt_input* whole(const gpucrypt_input* ciphertexts, const gpucrypt_paillier_key& key) {
  const std::size_t bytes = 2 * key.public_key.bytes();
  if (ciphertexts == nullptr || ciphertexts->count == 0 || ciphertexts->lengths != nullptr ||
      ciphertexts->width >= bytes)
    return ciphertexts;
  refuse("a ciphertext has " + std::to_string(bytes) + " bytes, but the width is " +
         std::to_string(ciphertexts->width));
}

// Writes compute(count), whose results are so many times as long as n.
gpucrypt_error write_numbers(const gpucrypt_paillier_key* key, std::size_t times, const gpucrypt_output* results,
                             const char* name, const auto& compute) {
  return guarded([&] {
    Output output(results, name);
    output.expect([bytes = times * required(key, "key").public_key.bytes()](std::size_t /*item*/) { return bytes; });
    return output.write(compute(output.count()));
  });
}

}  // namespace

extern "C" {

gpucrypt_error gpucrypt_paillier_generate(const gpucrypt_engine* engine, std::size_t bits,
                                          gpucrypt_paillier_key** key) {
  return create(key, [&] { return paillier::PrivateKey::generate(engine_of(engine), bits); });
}

gpucrypt_error gpucrypt_paillier_from_primes(const gpucrypt_engine* engine, const void* p, std::size_t p_size,
                                             const void* q, std::size_t q_size, gpucrypt_paillier_key** key) {
  return create(key, [&] {
    return paillier::PrivateKey::from_primes(engine_of(engine), bytes_of(p, p_size, "p"), bytes_of(q, q_size, "q"));
  });
}

gpucrypt_error gpucrypt_paillier_from_modulus(const void* n, std::size_t size, gpucrypt_paillier_key** key) {
  return create(key, [&] { return paillier::PublicKey(bytes_of(n, size, "n")); });
}

gpucrypt_error gpucrypt_paillier_parse_private(const gpucrypt_engine* engine, const void* data, std::size_t size,
                                               gpucrypt_paillier_key** key) {
  return create(key, [&] { return paillier::PrivateKey::parse(engine_of(engine), bytes_of(data, size, "data")); });
}

gpucrypt_error gpucrypt_paillier_parse_public(const void* data, std::size_t size, gpucrypt_paillier_key** key) {
  return create(key, [&] { return paillier::PublicKey::parse(bytes_of(data, size, "data")); });
}

gpucrypt_error gpucrypt_paillier_export_private(const gpucrypt_paillier_key* key, gpucrypt_bytes** encoded) {
  return create(encoded, [&] { return private_part(required(key, "key")).serialize(); });
}

gpucrypt_error gpucrypt_paillier_export_public(const gpucrypt_paillier_key* key, gpucrypt_bytes** encoded) {
  return create(encoded, [&] { return required(key, "key").public_key.serialize(); });
}

gpucrypt_error gpucrypt_paillier_modulus(const gpucrypt_paillier_key* key, gpucrypt_bytes** n) {
  return create(n, [&] { return required(key, "key").public_key.n(); });
}

std::size_t gpucrypt_paillier_key_size(const gpucrypt_paillier_key* key) {
  return key != nullptr ? key->public_key.bytes() : 0;
}

void gpucrypt_paillier_key_free(gpucrypt_paillier_key* key) { destroy(key); }

gpucrypt_error gpucrypt_paillier_encrypt(const gpucrypt_engine* engine, const gpucrypt_paillier_key* key,
                                         const gpucrypt_input* plaintexts, const gpucrypt_output* ciphertexts) {
  return write_numbers(key, 2, ciphertexts, "ciphertexts", [&](std::size_t count) {
    using Either = paillier::EncryptionKey;
    return paillier::raw_encrypt(engine_of(engine),
                                 key->private_key ? Either(*key->private_key) : Either(key->public_key),
                                 batch_of(plaintexts, count, "plaintexts"));
  });
}

gpucrypt_error gpucrypt_paillier_decrypt(const gpucrypt_engine* engine, const gpucrypt_paillier_key* key,
                                         const gpucrypt_input* ciphertexts, const gpucrypt_output* plaintexts) {
  return write_numbers(key, 1, plaintexts, "plaintexts", [&](std::size_t count) {
    return paillier::raw_decrypt(engine_of(engine), private_part(*key),
                                 batch_of(whole(ciphertexts, *key), count, "ciphertexts"));
  });
}

gpucrypt_error gpucrypt_paillier_add(const gpucrypt_engine* engine, const gpucrypt_paillier_key* key,
                                     const gpucrypt_input* left, const gpucrypt_input* right,
                                     const gpucrypt_option* options, std::size_t option_count,
                                     const gpucrypt_output* sums) {
  return write_numbers(key, 2, sums, "sums", [&](std::size_t count) {
    return paillier::raw_add(engine_of(engine), key->public_key, batch_of(whole(left, *key), count, "left operands"),
                             numbers_of(whole(right, *key), count, "right operands"),
                             export_options(options, option_count));
  });
}

gpucrypt_error gpucrypt_paillier_multiply(const gpucrypt_engine* engine, const gpucrypt_paillier_key* key,
                                          const gpucrypt_input* ciphertexts, const gpucrypt_input* factors,
                                          const gpucrypt_option* options, std::size_t option_count,
                                          const gpucrypt_output* products) {
  return write_numbers(key, 2, products, "products", [&](std::size_t count) {
    return paillier::raw_multiply(engine_of(engine), key->public_key,
                                  batch_of(whole(ciphertexts, *key), count, "ciphertexts"),
                                  numbers_of(factors, count, "factors"), export_options(options, option_count));
  });
}

}  // extern "C"
}  // namespace gpucrypt::capi
