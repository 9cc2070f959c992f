// The papers' experiments, for scripts/reproduce. A benchmark's name says all about it:
//
//   power/BITS/EXPONENT/METHOD/ENGINE/ITEMS   EXPONENT is best, average, worst, private or a number
//   rsa/BITS/OPERATION/ENGINE/ITEMS           OPERATION is encrypt, decrypt or decrypt-no-crt, without padding
//   ntru/TRIAL/ENGINE/ITEMS                   TRIAL is one of ntru_bench's, such as ntru401-encrypt-sparse
//
// If GPUCRYPT_BENCH_CASES names a file, the names in it run in that order, and may repeat. Otherwise a few do.
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "gpucrypt/gmp.hpp"
#include "gpucrypt/modexp.hpp"
#include "gpucrypt/rsa.hpp"
#include "harness.hpp"
#include "speed/power_peers.hpp"
#include "speed/trials.hpp"

namespace gpucrypt::bench {
namespace {

constexpr unsigned kPublicExponent = 65537;

// An engine reads GPUCRYPT_CPU when it is made.
Engine engine_without_simd() {
  const char* const setting = std::getenv("GPUCRYPT_CPU");
  const std::string before = setting != nullptr ? setting : "";
  setenv("GPUCRYPT_CPU", "portable", 1);
  const Engine engine({.backend = Backend::cpu});
  setenv("GPUCRYPT_CPU", before.c_str(), 1);
  return engine;
}

// The papers used one card, so the GPU engines take the first that is usable.
std::map<std::string, Engine> make_engines() {
  std::map<std::string, Engine> engines = {{"reference", Engine({.backend = Backend::reference})},
                                           {"scalar-threads", engine_without_simd()},
                                           {"cpu", Engine({.backend = Backend::cpu, .threads = 1})},
                                           {"cpu-threads", Engine({.backend = Backend::cpu})}};
  const EngineInfo info = Engine({.backend = Backend::cuda}).info();
  benchmark::AddCustomContext("cpu_path", info.cpu_path);
  benchmark::AddCustomContext("threads", std::to_string(info.threads));
  for (const DeviceInfo& device : info.devices) {
    if (!info.cuda_problem.empty() || !device.problem.empty()) continue;
    engines.emplace("cuda", Engine({.backend = Backend::cuda, .devices = {device.index}}));
    engines.emplace("cuda-256",
                    Engine({.backend = Backend::cuda, .devices = {device.index}, .plan_block_threads = 256}));
    benchmark::AddCustomContext("gpu", device.name);
    return engines;
  }
  benchmark::AddCustomContext("gpu_problem", info.cuda_problem);
  return engines;
}

// GMP's generator, seeded with the size, gives the primes. Powers use this modulus too: with small factors in it, many
// bases would have no inverse, and CMM-SDR would be timed with its fallback.
struct PaperKey {
  explicit PaperKey(std::size_t bits) {
    gmp_randclass random(gmp_randinit_mt);
    random.seed(bits);
    for (mpz_class* prime : {&p, &q}) {
      do {
        *prime = random.get_z_bits(bits / 2) | mpz_class(3) << (bits / 2 - 2);
        mpz_nextprime(prime->get_mpz_t(), prime->get_mpz_t());
      } while (*prime % kPublicExponent == 1);
    }
    n = p * q;
    mpz_invert(d.get_mpz_t(), mpz_class(kPublicExponent).get_mpz_t(), mpz_class((p - 1) * (q - 1)).get_mpz_t());
  }

  [[nodiscard]] mpz_class power(ByteView base, const mpz_class& exponent) const {
    mpz_class x = to_mpz(base);
    mpz_powm(x.get_mpz_t(), x.get_mpz_t(), exponent.get_mpz_t(), n.get_mpz_t());
    return x;
  }

  mpz_class p;
  mpz_class q;
  mpz_class n;
  mpz_class d;
};

const PaperKey& key_of_size(std::size_t bits) {
  static std::map<std::size_t, PaperKey> keys;
  return keys.try_emplace(bits, bits).first->second;
}

mpz_class exponent_named(const std::string& name, std::size_t bits) {
  if (name == "best") return mpz_class(1) << (bits - 1);
  if (name == "worst") return (mpz_class(1) << bits) - 1;
  if (name == "average") return to_mpz(speed::PowerInputs(1, bits).exponents()[0]);
  if (name == "private") return key_of_size(bits).d;
  return std::stoul(name);
}

class PaperPowers final : public speed::Trial {
 public:
  PaperPowers(const Engine& engine, std::size_t items, std::size_t bits, mpz_class exponent, const std::string& method)
      : engine_(engine),
        inputs_(items, bits),
        key_(key_of_size(bits)),
        exponent_(std::move(exponent)),
        options_{.method = modexp::Method(method)} {}

  void run() override { modexp::power(engine_, inputs_.bases(), kept_exponent_, modulus_, results_, options_); }

  // Many methods share their inputs, and judging would otherwise take longer than what is timed.
  [[nodiscard]] bool is_right(std::size_t item) const override {
    static std::map<std::tuple<const PaperKey*, mpz_class, std::size_t>, mpz_class> answers;
    const auto [answer, is_new] = answers.try_emplace({&key_, exponent_, item});
    if (is_new) answer->second = key_.power(inputs_.bases()[item], exponent_);
    return results_.ok(item) && to_mpz(results_[item]) == answer->second;
  }

  [[nodiscard]] std::size_t steps() const {
    return options_.method.constant_time() ? 0 : options_.method.plan(to_bytes(exponent_)).steps().size();
  }

 private:
  Engine engine_;
  speed::PowerInputs inputs_;
  const PaperKey& key_;
  mpz_class exponent_;
  modexp::Options options_;
  modexp::Exponent kept_exponent_{to_bytes(exponent_)};
  modexp::Modulus modulus_{to_bytes(key_.n)};
  Results results_;
};

// As in Younis, Fadhil and Jawad (2016), a message is one byte shorter than the modulus.
class PaperRsa final : public speed::Trial {
 public:
  PaperRsa(const Engine& engine, std::size_t items, std::size_t bits, const std::string& operation)
      : engine_(engine), encrypts_(operation == "encrypt"), options_{.crt = operation == "decrypt"}, key_(load(bits)) {
    if (!encrypts_ && !options_.crt && operation != "decrypt-no-crt") throw std::invalid_argument("no such operation");
    const speed::PowerInputs inputs(items, bits);
    for (std::size_t item = 0; item < items; ++item) {
      const ByteView message = inputs.bases()[item].subspan(1);
      messages_.push_back(to_bytes(to_mpz(message), bits / 8));
      ciphertexts_.push_back(to_bytes(key_of_size(bits).power(message, kPublicExponent), bits / 8));
    }
  }

  void run() override {
    if (encrypts_) return rsa::encrypt(engine_, key_.public_key(), rsa::Raw{}, messages_, results_);
    rsa::decrypt(engine_, key_, rsa::Raw{}, ciphertexts_, results_, options_);
  }

  [[nodiscard]] bool is_right(std::size_t item) const override {
    return results_.ok(item) && to_mpz(results_[item]) == to_mpz((encrypts_ ? ciphertexts_ : messages_)[item]);
  }

 private:
  static rsa::PrivateKey load(std::size_t bits) {
    const PaperKey& key = key_of_size(bits);
    return rsa::PrivateKey::from_numbers({.n = to_bytes(key.n),
                                          .e = to_bytes(kPublicExponent),
                                          .d = to_bytes(key.d),
                                          .p = to_bytes(key.p),
                                          .q = to_bytes(key.q)});
  }

  Engine engine_;
  bool encrypts_;
  rsa::Options options_;
  rsa::PrivateKey key_;
  std::vector<Bytes> messages_;
  std::vector<Bytes> ciphertexts_;
  Results results_;
};

// One name, with its inputs ready.
class PaperCase {
 public:
  PaperCase(const std::string& name, const std::map<std::string, Engine>& engines) {
    std::vector<std::string> parts;
    std::istringstream stream(name);
    for (std::string part; std::getline(stream, part, '/');) parts.push_back(part);
    engine_ = engines.at(parts.at(parts.size() - 2));
    items_ = std::stoul(parts.back());
    if (parts[0] == "power" && parts.size() == 6) {
      const std::size_t bits = std::stoul(parts[1]);
      auto powers = std::make_unique<PaperPowers>(engine_, items_, bits, exponent_named(parts[2], bits), parts[3]);
      steps_ = powers->steps();
      trial_ = std::move(powers);
    } else if (parts[0] == "rsa" && parts.size() == 5) {
      trial_ = std::make_unique<PaperRsa>(engine_, items_, std::stoul(parts[1]), parts[2]);
    } else if (parts[0] == "ntru" && parts.size() == 4) {
      for (const speed::NtruTrialKind& kind : speed::ntru_trials()) {
        if (kind.name == parts[1]) trial_ = kind.make(engine_, items_);
      }
    }
    if (!trial_) throw std::invalid_argument("no such experiment");
    // A GPU's first call tests its kernels and takes its memory. A CPU's can take minutes, and is like any other.
    if (engine_.options().backend == Backend::cuda) trial_->run();
  }

  void time(benchmark::State& state) {
    time_warm_calls(state, &engine_, items_, [&] { trial_->run(); });
    if (steps_ != 0) state.counters["steps"] = static_cast<double>(steps_);
    check_results(state, items_, [&](std::size_t item) { return trial_->is_right(item); });
  }

 private:
  Engine engine_;
  std::size_t items_ = 0;
  std::size_t steps_ = 0;
  std::unique_ptr<speed::Trial> trial_;
};

std::vector<std::string> case_names(bool has_gpu) {
  if (const char* const path = std::getenv("GPUCRYPT_BENCH_CASES")) {
    std::ifstream file(path);
    if (!file) throw std::runtime_error(std::string("cannot read ") + path);
    return {std::istream_iterator<std::string>(file), {}};
  }
  std::vector<std::string> names = {"power/1024/private/modified-m-ary:32/cpu/16", "rsa/768/decrypt-no-crt/cpu/600"};
  if (!has_gpu) return names;
  for (const char* bits : {"power/1024/", "power/2048/"}) {
    for (const char* exponent : {"best/", "average/", "worst/"}) {
      for (const char* method : {"binary-rtl", "cmm-sdr"}) {
        names.push_back(std::string(bits) + exponent + method + "/cuda-256/32000");
      }
    }
  }
  return names;
}

}  // namespace

void register_benchmarks() {
  const auto engines = std::make_shared<const std::map<std::string, Engine>>(make_engines());
  std::map<std::string, std::shared_ptr<std::optional<PaperCase>>> cases;
  for (const std::string& name : case_names(engines->contains("cuda"))) {
    const auto made = cases.try_emplace(name, std::make_shared<std::optional<PaperCase>>()).first->second;
    add(name, [=](benchmark::State& state) {
      try {
        if (!*made) made->emplace(name, *engines);
      } catch (const std::logic_error&) {
        throw std::runtime_error("'" + name + "' names no experiment that this machine can run");
      }
      (*made)->time(state);
    });
  }
}

}  // namespace gpucrypt::bench
