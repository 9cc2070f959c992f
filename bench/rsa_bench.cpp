// RSA on every back end, with and without the CRT as Younis compares them, beside OpenSSL and Intel's crypto_mb.
// Names are rsa/BITS/OPERATION/BACKEND and rsa/BITS/OPERATION/PEER. Keys are generated on first use, which at 8192 bits
// can take a minute.
#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

#ifdef GPUCRYPT_HAS_CRYPTO_MB
#include <crypto_mb/cpu_features.h>
#include <crypto_mb/rsa.h>
#include <openssl/core_names.h>
#endif

#include "cli/rsa_peers.hpp"
#include "cli/rsa_trials.hpp"
#include "gpucrypt/rsa.hpp"
#include "harness.hpp"

namespace gpucrypt::bench {
namespace {

constexpr std::size_t kCpuItems = 48;

// On a GPU, what keeps a large card busy for a fraction of a second.
std::size_t items_for(const Engine& engine, std::size_t bits) {
  return engine.options().backend == Backend::cuda ? (std::size_t{1} << 39) / bits / bits : kCpuItems;
}

void time_trial(benchmark::State& state, const Engine& engine, std::size_t bits, const cli::RsaTrialKind& kind) {
  const std::size_t items = items_for(engine, bits);
  const std::unique_ptr<cli::Trial> trial = kind.make(engine, items);
  time_calls(state, &engine, items, [&] { trial->run(); });
  check_results(state, items, [&](std::size_t i) { return trial->is_right(i); });
}

void time_openssl(benchmark::State& state, const cli::RsaTrialKind& kind) {
  const std::unique_ptr<cli::Trial> trial = kind.make(Engine({.backend = Backend::cpu}), kCpuItems);
  const auto work = trial->peers().at(0).make_worker();
  time_calls(state, nullptr, kCpuItems, [&] {
    for (std::size_t i = 0; i < kCpuItems; ++i) work(i);
  });
}

// The keys are loaded apart, so the library cannot know that they are equal.
void time_key_per_item(benchmark::State& state, const Engine& engine, std::size_t bits) {
  constexpr std::size_t kMostKeys = 20000;
  const std::size_t items = std::min(items_for(engine, bits), kMostKeys);
  std::vector<rsa::PrivateKey> keys;
  while (keys.size() < items) keys.push_back(rsa::PrivateKey::parse(cli::rsa_trial_pem(bits)));
  const std::vector<std::string> messages(items, "a message");
  Results signatures;
  time_calls(state, &engine, items, [&] { rsa::sign(engine, keys, rsa::Pkcs1Signature{}, messages, signatures); });
  cli::OpensslSignatures judge(cli::openssl_private_key(cli::rsa_trial_pem(bits)), rsa::Pkcs1Signature{});
  check_results(state, items, [&](std::size_t i) { return judge.verify(messages[i], signatures[i]); });
}

#ifdef GPUCRYPT_HAS_CRYPTO_MB
// It takes eight raw blocks a call, with the key as little-endian limbs, and neither pads nor checks.
void time_crypto_mb(benchmark::State& state, std::size_t bits, bool is_private) {
  constexpr std::size_t kLanes = 8;
  const cli::OpensslKey key = cli::openssl_private_key(cli::rsa_trial_pem(bits));
  std::vector<std::vector<int64u>> kept;
  const auto in_every_lane = [&](const char* name) {
    std::vector<int64u>& limbs = kept.emplace_back(bits / 64);
    BIGNUM* number = nullptr;
    EVP_PKEY_get_bn_param(key.get(), name, &number);
    BN_bn2lebinpad(number, reinterpret_cast<unsigned char*>(limbs.data()), static_cast<int>(bits / 8));
    BN_free(number);
    return std::vector<const int64u*>(kLanes, limbs.data());
  };
  const auto n = in_every_lane(OSSL_PKEY_PARAM_RSA_N);
  const auto p = in_every_lane(OSSL_PKEY_PARAM_RSA_FACTOR1);
  const auto q = in_every_lane(OSSL_PKEY_PARAM_RSA_FACTOR2);
  const auto dp = in_every_lane(OSSL_PKEY_PARAM_RSA_EXPONENT1);
  const auto dq = in_every_lane(OSSL_PKEY_PARAM_RSA_EXPONENT2);
  const auto qi = in_every_lane(OSSL_PKEY_PARAM_RSA_COEFFICIENT1);

  const Bytes block(bits / 8, 0x55);
  const std::vector<const int8u*> inputs(kLanes, block.data());
  std::vector<Bytes> results(kLanes, block);
  std::array<int8u*, kLanes> outputs{};
  for (std::size_t i = 0; i < kLanes; ++i) outputs[i] = results[i].data();

  const int size = static_cast<int>(bits);
  const mbx_RSA_Method* method = is_private ? mbx_RSA_private_crt_Method(size) : mbx_RSA_pub65537_Method(size);
  std::vector<int8u> scratch(static_cast<std::size_t>(mbx_RSA_Method_BufSize(method)));
  time_calls(state, nullptr, kLanes, [&] {
    if (is_private) {
      mbx_rsa_private_crt_mb8(inputs.data(), outputs.data(), p.data(), q.data(), dp.data(), dq.data(), qi.data(), size,
                              method, scratch.data());
    } else {
      mbx_rsa_public_mb8(inputs.data(), outputs.data(), n.data(), size, method, scratch.data());
    }
  });
  cli::OpensslEncryption judge(key, rsa::Raw{});
  check_results(state, kLanes, [&](std::size_t i) {
    return is_private ? judge.encrypt(results[i]) == block : judge.encrypt(block) == results[i];
  });
}
#endif

void add_size(std::size_t bits) {
  const std::string prefix = "rsa/" + std::to_string(bits) + "/";
  for (const cli::RsaTrialKind& kind : cli::rsa_trials(bits)) {
    add_on_every_backend(prefix + kind.name,
                         [=](benchmark::State& state, const Engine& engine) { time_trial(state, engine, bits, kind); });
    if (kind.name == "sign-no-crt") continue;
    add(prefix + kind.name + "/openssl", [=](benchmark::State& state) { time_openssl(state, kind); });
  }
  add_on_every_backend(prefix + "sign-key-per-item",
                       [=](benchmark::State& state, const Engine& engine) { time_key_per_item(state, engine, bits); });
  add(prefix + "load/gpucrypt", [=](benchmark::State& state) {
    time_calls(state, nullptr, 1, [=] { rsa::PrivateKey::parse(cli::rsa_trial_pem(bits)); });
  });
  add(prefix + "load/openssl", [=](benchmark::State& state) {
    time_calls(state, nullptr, 1, [=] { cli::openssl_private_key(cli::rsa_trial_pem(bits)); });
  });
#ifdef GPUCRYPT_HAS_CRYPTO_MB
  if (bits <= 4096 && mbx_is_crypto_mb_applicable(0) != 0) {
    add(prefix + "sign/crypto_mb", [=](benchmark::State& state) { time_crypto_mb(state, bits, true); });
    add(prefix + "verify/crypto_mb", [=](benchmark::State& state) { time_crypto_mb(state, bits, false); });
  }
#endif
}

}  // namespace

void register_benchmarks() {
  for (const std::size_t bits : {1024, 2048, 3072, 4096, 8192}) add_size(bits);
}

}  // namespace gpucrypt::bench
