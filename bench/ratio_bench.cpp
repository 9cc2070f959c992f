// One core of the CPU back end over each peer, from short alternating rounds: on a noisy machine only such a ratio
// repeats. Names are ratio/OPERATION/BATCH, and each peer's ratio is a counter. threads/OPERATION has two threads over
// one.
#include <gmp.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "crypto_mb.hpp"
#include "gpucrypt/rsa.hpp"
#include "harness.hpp"
#include "other_libcrypto.hpp"
#include "speed/measure.hpp"
#include "speed/rsa_peers.hpp"
#include "speed/trials.hpp"

namespace gpucrypt::bench {
namespace {

constexpr std::size_t kFullBatch = 16;
constexpr std::size_t kNtruBatch = 128;

using OptionalPeers = std::vector<std::optional<speed::Peer>>;

class WithPeers final : public speed::Trial {
 public:
  WithPeers(std::unique_ptr<Trial> trial, OptionalPeers peers) : trial_(std::move(trial)), peers_(std::move(peers)) {}

  void run() override { trial_->run(); }
  [[nodiscard]] bool is_right(std::size_t item) const override { return trial_->is_right(item); }
  [[nodiscard]] std::vector<speed::Peer> peers() const override {
    std::vector<speed::Peer> all = trial_->peers();
    for (const std::optional<speed::Peer>& peer : peers_) {
      if (peer) all.push_back(*peer);
    }
    return all;
  }

 private:
  std::unique_ptr<Trial> trial_;
  OptionalPeers peers_;
};

// RSA-2048 signing with blinding. Its peer is the same call without.
class BlindedTrial final : public speed::Trial {
 public:
  BlindedTrial(const Engine& engine, std::size_t items) : engine_(engine), messages_(items, Bytes(32)) {}

  void run() override { rsa::sign(engine_, key_, kScheme, messages_, results_, {.blinding = true}); }
  [[nodiscard]] bool is_right(std::size_t item) const override {
    speed::OpensslSignatures openssl(speed::openssl_private_key(speed::rsa_trial_pem(kBits)), kScheme);
    return results_.ok(item) && openssl.verify(messages_[item], results_[item]);
  }
  [[nodiscard]] std::vector<speed::Peer> peers() const override {
    const auto work = [this](std::size_t /*item*/) { rsa::sign(engine_, key_, kScheme, messages_, unblinded_); };
    return {{"unblinded", [work] { return work; }, messages_.size()}};
  }

 private:
  static constexpr std::size_t kBits = 2048;
  static constexpr rsa::Pkcs1Signature kScheme{};

  Engine engine_;
  rsa::PrivateKey key_ = rsa::PrivateKey::parse(speed::rsa_trial_pem(kBits));
  std::vector<Bytes> messages_;
  Results results_;
  mutable Results unblinded_;
};

void add_ratio(const std::string& name, std::size_t batch, const speed::MakeTrial& make, const OptionalPeers& peers,
               double seconds = 2) {
  const auto body = [=](benchmark::State& state) {
    const auto make_with_peers = [&](const Engine& engine, std::size_t items) {
      return std::make_unique<WithPeers>(make(engine, items), peers);
    };
    speed::Measurement measured;
    for ([[maybe_unused]] const auto iteration : state) {
      measured = speed::measure(Engine({.backend = Backend::cpu, .threads = 1}), make_with_peers,
                                {.batch = batch, .seconds = seconds});
    }
    state.counters["per_second"] = measured.rate;
    for (const speed::PeerRate& peer : measured.peers) state.counters[peer.name] = peer.ratio;
    check_results(state, 1, [&](std::size_t /*item*/) { return measured.right; });
  };
  add("ratio/" + name + "/" + std::to_string(batch), body);
}

void add_full_and_short(const std::string& name, const speed::MakeTrial& make,
                        const std::optional<speed::Peer>& openssl, const std::optional<speed::Peer>& crypto_mb) {
  add_ratio(name, kFullBatch, make, {openssl, crypto_mb});
  for (const std::size_t batch : {1, 2, 3, 4, 5}) add_ratio(name, batch, make, {openssl});
}

// By the wall clock, so it needs two idle cores.
void add_scaling(const std::string& name, const speed::MakeTrial& make) {
  add("threads/" + name, [make](benchmark::State& state) {
    constexpr std::size_t kItems = 2048;
    const auto on_one = make(Engine({.backend = Backend::cpu, .threads = 1}), kItems);
    const auto on_two = make(Engine({.backend = Backend::cpu, .threads = 2}), kItems);
    const auto seconds = [](speed::Trial& trial) {
      const auto start = std::chrono::steady_clock::now();
      trial.run();
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    std::vector<double> ratios;
    for ([[maybe_unused]] const auto iteration : state) ratios.push_back(seconds(*on_one) / seconds(*on_two));
    std::ranges::sort(ratios);
    state.counters["two_over_one"] = ratios[ratios.size() / 2];
    check_results(state, kItems, [&](std::size_t item) { return on_two->is_right(item); });
  });
}

}  // namespace

void register_benchmarks() {
  benchmark::AddCustomContext("cpu_path", Engine({.backend = Backend::cpu, .threads = 1}).info().cpu_path);
  benchmark::AddCustomContext("OpenSSL", OpenSSL_version(OPENSSL_VERSION_STRING));
  benchmark::AddCustomContext("other_OpenSSL", other_libcrypto_version());
  benchmark::AddCustomContext("GMP", gmp_version);
  const auto blinded = [](const Engine& engine, std::size_t items) {
    return std::make_unique<BlindedTrial>(engine, items);
  };
  add_full_and_short("rsa2048-sign-blinded", blinded, {}, {});
  for (const std::size_t bits : {1024, 2048, 3072, 4096, 8192}) {
    for (const speed::RsaTrialKind& kind : speed::rsa_trials(bits)) {
      const std::string name = "rsa" + std::to_string(bits) + "-" + kind.name;
      if (kind.name == "sign") add_full_and_short(name, kind.make, other_libcrypto_sign(bits), crypto_mb_private(bits));
      if (bits != 2048) continue;
      if (kind.name == "sign") add_scaling(name, kind.make);
      if (kind.name == "sign-key-per-item")
        add_ratio(name, kFullBatch, kind.make, {other_libcrypto_sign(bits), crypto_mb_private(bits)});
      if (kind.name == "verify")
        add_full_and_short(name, kind.make, other_libcrypto_verify(bits), crypto_mb_public(bits));
    }
  }
  for (const std::size_t bits : {256, 512, 1024, 1536, 2048, 3072, 4096, 8192}) {
    add_full_and_short("modexp" + std::to_string(bits), speed::power_trial(bits), other_libcrypto_power(bits),
                       crypto_mb_power({kCryptoMbLanes, bits}));
  }
  for (const speed::NtruTrialKind& kind : speed::ntru_trials()) add_ratio(kind.name, kNtruBatch, kind.make, {}, 0.3);
  for (const speed::MlKemTrialKind& kind : speed::mlkem_trials()) {
    for (const std::size_t batch : {1, 8, 256})
      add_ratio(kind.name, batch, kind.make, {other_libcrypto_mlkem(kind.name, batch)}, 1);
  }
  for (const std::size_t bits : {1024, 2048}) add_scaling("modexp" + std::to_string(bits), speed::power_trial(bits));
}

}  // namespace gpucrypt::bench
