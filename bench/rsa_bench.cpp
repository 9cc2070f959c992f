// RSA on every back end, with and without the CRT as Younis compares them, beside OpenSSL and Intel's crypto_mb.
// Names are rsa/BITS/OPERATION/BACKEND and rsa/BITS/OPERATION/PEER. Keys are generated on first use, which at 8192 bits
// can take a minute.
#include <memory>
#include <string>
#include <vector>

#include "crypto_mb.hpp"
#include "gpucrypt/rsa.hpp"
#include "harness.hpp"
#include "speed/rsa_peers.hpp"
#include "speed/trials.hpp"

namespace gpucrypt::bench {
namespace {

constexpr std::size_t kCpuItems = 48;

// On a GPU, what keeps a large card busy for a fraction of a second.
std::size_t items_for(const Engine& engine, std::size_t bits) {
  return engine.options().backend == Backend::cuda ? (std::size_t{1} << 39) / bits / bits : kCpuItems;
}

void time_trial(benchmark::State& state, const Engine& engine, std::size_t bits, const speed::RsaTrialKind& kind) {
  const std::size_t items = items_for(engine, bits);
  const std::unique_ptr<speed::Trial> trial = kind.make(engine, items);
  time_calls(state, &engine, items, [&] { trial->run(); });
  check_results(state, items, [&](std::size_t i) { return trial->is_right(i); });
}

void time_openssl(benchmark::State& state, const speed::RsaTrialKind& kind) {
  const std::unique_ptr<speed::Trial> trial = kind.make(Engine({.backend = Backend::cpu}), kCpuItems);
  const auto work = trial->peers().at(0).make_worker();
  time_calls(state, nullptr, kCpuItems, [&] {
    for (std::size_t i = 0; i < kCpuItems; ++i) work(i);
  });
}

void add_size(std::size_t bits) {
  const std::string prefix = "rsa/" + std::to_string(bits) + "/";
  for (const speed::RsaTrialKind& kind : speed::rsa_trials(bits)) {
    add_on_every_backend(prefix + kind.name,
                         [=](benchmark::State& state, const Engine& engine) { time_trial(state, engine, bits, kind); });
    if (kind.name == "sign-no-crt" || kind.name == "sign-key-per-item") continue;
    add(prefix + kind.name + "/openssl", [=](benchmark::State& state) { time_openssl(state, kind); });
  }
  add(prefix + "load/gpucrypt", [=](benchmark::State& state) {
    time_calls(state, nullptr, 1, [=] { rsa::PrivateKey::parse(speed::rsa_trial_pem(bits)); });
  });
  add(prefix + "load/openssl", [=](benchmark::State& state) {
    time_calls(state, nullptr, 1, [=] { speed::openssl_private_key(speed::rsa_trial_pem(bits)); });
  });
  add_crypto_mb(prefix + "sign", crypto_mb_private(bits));
  add_crypto_mb(prefix + "verify", crypto_mb_public(bits));
}

}  // namespace

void register_benchmarks() {
  for (const std::size_t bits : {1024, 2048, 3072, 4096, 8192}) add_size(bits);
}

}  // namespace gpucrypt::bench
