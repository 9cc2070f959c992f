// New primes and RSA keys, and the test of given primes, beside OpenSSL. Names are primes/BITS/OPERATION/BACKEND and
// primes/BITS/OPERATION/openssl. A search takes a random time, so a rate from N primes is good to about 1 / sqrt(N).
#include <openssl/bn.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>

#include <memory>
#include <string>
#include <vector>

#include "gpucrypt/primes.hpp"
#include "gpucrypt/rsa_keygen.hpp"
#include "harness.hpp"
#include "speed/rsa_peers.hpp"

namespace gpucrypt::bench {
namespace {

using Number = std::unique_ptr<BIGNUM, decltype(&BN_free)>;

constexpr std::size_t kKeys = 64;
constexpr std::size_t kPrimes = 64;
constexpr std::size_t kSafePrimes = 8;

Number to_openssl(ByteView bytes) {
  return {BN_bin2bn(bytes.data(), static_cast<int>(bytes.size()), nullptr), BN_free};
}

bool openssl_finds_prime(const Number& number) { return BN_check_prime(number.get(), nullptr, nullptr) == 1; }

bool openssl_accepts_key(ByteView pem) {
  const auto key = speed::openssl_private_key(pem);
  const std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)> context(EVP_PKEY_CTX_new(key.get(), nullptr),
                                                                            EVP_PKEY_CTX_free);
  return EVP_PKEY_check(context.get()) == 1;
}

// Enough to have the self-tests done. A whole call to warm up could take minutes.
void warm_up(const Engine& engine, std::size_t prime_bits) { (void)primes::generate(engine, prime_bits, 1); }

void add_search(std::size_t bits, bool safe) {
  const std::string name = "primes/" + std::to_string(bits) + (safe ? "/safe" : "/generate");
  add_on_every_backend(name, [=](benchmark::State& state, const Engine& engine) {
    const std::size_t count = safe ? kSafePrimes : kPrimes;
    Results found;
    warm_up(engine, bits);
    time_warm_calls(state, &engine, count, [&] { primes::generate(engine, bits, count, found, {.safe = safe}); });
    check_results(state, kSafePrimes, [&](std::size_t i) {
      const Number number = to_openssl(found[i]);
      if (!openssl_finds_prime(number)) return false;
      return !safe || (BN_rshift1(number.get(), number.get()) == 1 && openssl_finds_prime(number));
    });
  });
  add(name + "/openssl", [=](benchmark::State& state) {
    const Number prime(BN_new(), BN_free);
    time_warm_calls(state, nullptr, 1, [&] {
      if (BN_generate_prime_ex(prime.get(), static_cast<int>(bits), safe ? 1 : 0, nullptr, nullptr, nullptr) != 1)
        fail(state, "OpenSSL found no prime");
    });
  });
}

void add_check(std::size_t bits) {
  const std::string name = "primes/" + std::to_string(bits) + "/check";
  add_on_every_backend(name, [=](benchmark::State& state, const Engine& engine) {
    const Results given = primes::generate(engine, bits, 8);
    Results verdicts;
    time_calls(state, &engine, given.size(), [&] { primes::check(engine, given, verdicts); });
    check_results(state, given.size(), [&](std::size_t i) { return verdicts.ok(i); });
  });
  add(name + "/openssl", [=](benchmark::State& state) {
    const Results given = primes::generate(Engine({.backend = Backend::cpu}), bits, 1);
    const Number prime = to_openssl(given[0]);
    time_calls(state, nullptr, 1, [&] {
      if (!openssl_finds_prime(prime)) fail(state, "OpenSSL refused a prime");
    });
  });
}

// Our time includes writing PEM, and OpenSSL's does not.
void add_keys(std::size_t bits) {
  const std::string name = "primes/" + std::to_string(bits) + "/rsa-keys";
  add_on_every_backend(name, [=](benchmark::State& state, const Engine& engine) {
    std::vector<SecretBytes> pems;
    warm_up(engine, bits / 2);
    time_warm_calls(state, &engine, kKeys, [&] { pems = rsa::generate_private_pems(engine, bits, kKeys); });
    check_results(state, 4, [&](std::size_t i) { return openssl_accepts_key(pems[i]); });
  });
  add(name + "/openssl", [=](benchmark::State& state) {
    time_warm_calls(state, nullptr, 1, [&] {
      EVP_PKEY* key = EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", bits);
      if (key == nullptr) fail(state, "OpenSSL made no key");
      EVP_PKEY_free(key);
    });
  });
}

}  // namespace

void register_benchmarks() {
  add_search(1024, false);
  add_search(1024, true);
  add_check(1024);
  add_keys(2048);
}

}  // namespace gpucrypt::bench
