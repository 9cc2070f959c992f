// The timed cases of scripts/reproduce and scripts/gpu-check. A case's name says all about it:
//
//   power/BITS/EXPONENT/METHOD/ENGINE/ITEMS   EXPONENT is best, average, worst, private or a number
//   rsa/BITS/OPERATION/ENGINE/ITEMS           OPERATION is encrypt, decrypt or decrypt-no-crt, without padding
//   ntru/TRIAL/ENGINE/ITEMS                   TRIAL is one of ntru_bench's, such as ntru401-encrypt-sparse
//   unified/ARITHMETIC/WORDS/reference/1      ARITHMETIC is prime-field, binary-field or ntru
//   speed/OPERATION/ENGINE/ITEMS              OPERATION is named as by `gpucrypt speed`, such as rsa2048-sign
//
// ITEMS is a number, or maxN for a batch that grows until it reaches the engine's full rate or N items. A name may end
// in #1, #2 and so on. That is the same work as a case of its own, which shows how far equal work is timed apart.
//
// If GPUCRYPT_BENCH_CASES names a file, the names in it run in that order, and may repeat. Otherwise a few do.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "gpucrypt/error.hpp"
#include "gpucrypt/gmp.hpp"
#include "gpucrypt/modexp.hpp"
#include "gpucrypt/rsa.hpp"
#include "gpucrypt/study.hpp"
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

// The papers used one card, so `cuda` and `cuda-256` take the first that is usable.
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
    engines.emplace("cuda-all", Engine({.backend = Backend::cuda}));
    engines.emplace("cuda-all-untuned", Engine({.backend = Backend::cuda, .self_tuning = false}));
    benchmark::AddCustomContext("gpu", device.name);
    return engines;
  }
  benchmark::AddCustomContext("gpu_problem", info.cuda_problem);
  return engines;
}

// GMP's generator, seeded with the size, gives the primes. Powers use this modulus too: with small factors in it, many
// bases would have no inverse, and CMM-SDR would be timed with its fallback.
//
// All cases of a size share one prepared modulus and key. A modulus that lies at the same offset in its 4 KB page as
// the products is 5% slower or more, since the processor takes its loads to depend on their stores. With a copy for
// each case, a few cases would pay that in every round.
struct PaperKey {
  PaperKey(std::size_t bits, gmp_randclass& random)
      : p(next_prime(bits / 2, random)), q(next_prime(bits / 2, random)) {}

  static mpz_class next_prime(std::size_t bits, gmp_randclass& random) {
    mpz_class prime;
    do {
      prime = random.get_z_bits(bits) | mpz_class(3) << (bits - 2);
      mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t());
    } while (prime % kPublicExponent == 1);
    return prime;
  }

  static mpz_class private_exponent(const mpz_class& phi) {
    mpz_class inverse;
    mpz_invert(inverse.get_mpz_t(), mpz_class(kPublicExponent).get_mpz_t(), phi.get_mpz_t());
    return inverse;
  }

  [[nodiscard]] mpz_class power(ByteView base, const mpz_class& exponent) const {
    mpz_class x = to_mpz(base);
    mpz_powm(x.get_mpz_t(), x.get_mpz_t(), exponent.get_mpz_t(), n.get_mpz_t());
    return x;
  }

  mpz_class p;
  mpz_class q;
  mpz_class n = p * q;
  mpz_class d = private_exponent((p - 1) * (q - 1));
  modexp::Modulus modulus{to_bytes(n)};
  rsa::PrivateKey rsa_key = rsa::PrivateKey::from_numbers(
      {.n = to_bytes(n), .e = to_bytes(kPublicExponent), .d = to_bytes(d), .p = to_bytes(p), .q = to_bytes(q)});
};

const PaperKey& key_of_size(std::size_t bits) {
  static std::map<std::size_t, PaperKey> keys;
  if (!keys.contains(bits)) {
    gmp_randclass random(gmp_randinit_mt);
    random.seed(bits);
    keys.try_emplace(bits, bits, random);
  }
  return keys.at(bits);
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

  void run() override { modexp::power(engine_, inputs_.bases(), kept_exponent_, key_.modulus, results_, options_); }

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
  Results results_;
};

// As in Younis, Fadhil and Jawad (2016), a message is one byte shorter than the modulus.
class PaperRsa final : public speed::Trial {
 public:
  PaperRsa(const Engine& engine, std::size_t items, std::size_t bits, const std::string& operation)
      : engine_(engine),
        encrypts_(operation == "encrypt"),
        options_{.crt = operation == "decrypt"},
        key_(key_of_size(bits).rsa_key) {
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
  Engine engine_;
  bool encrypts_;
  rsa::Options options_;
  rsa::PrivateKey key_;
  std::vector<Bytes> messages_;
  std::vector<Bytes> ciphertexts_;
  Results results_;
};

// O'Rourke and Sunar's multiplier on seeded operands, in words of 8 bits.
class UnifiedProduct final : public speed::Trial {
 public:
  UnifiedProduct(std::string arithmetic, std::size_t words) : arithmetic_(std::move(arithmetic)), words_(words) {
    constexpr int kProducts = 8;
    gmp_randclass random(gmp_randinit_mt);
    random.seed(words);
    const std::size_t top_bit = 8 * words - (arithmetic_ == "prime-field" ? 1 : 0);
    modulus_ = random.get_z_bits(top_bit) | mpz_class(1) << top_bit | 1;
    if (arithmetic_ == "prime-field") {
      multiplier_ = study::UnifiedMultiplier::prime_field(words_of(modulus_, words));
    } else if (arithmetic_ == "binary-field") {
      multiplier_ = study::UnifiedMultiplier::binary_field(words_of(modulus_, words + 1));
    } else if (arithmetic_ != "ntru") {
      throw std::invalid_argument("no such arithmetic");
    }
    for (int i = 0; i < kProducts; ++i) {
      a_ = words_of(random.get_z_bits(top_bit), words);
      b_ = words_of(random.get_z_bits(top_bit), words);
      model_ = multiplier_.simulate(a_, b_);
      wrong_products_ += is_product(model_.product) ? 0 : 1;
    }
  }

  void run() override { product_ = multiplier_.multiply(a_, b_); }
  [[nodiscard]] bool is_right(std::size_t /*item*/) const override { return product_ == model_.product; }

  [[nodiscard]] benchmark::UserCounters counters() const {
    return {{"modelled_cycles", static_cast<double>(model_.cycles)}, {"wrong_products", wrong_products_}};
  }

 private:
  static study::Words words_of(const mpz_class& number, std::size_t count) {
    const Bytes bytes = to_bytes(number, count);
    return {bytes.rbegin(), bytes.rend()};
  }

  static mpz_class number_of(const study::Words& words) { return to_mpz(Bytes(words.rbegin(), words.rend())); }

  // By each arithmetic's definition: c R = a b, where R is 1 for NTRU.
  [[nodiscard]] bool is_product(const study::Words& c) const {
    if (arithmetic_ == "ntru") {
      Bytes sums(words_);
      for (std::size_t k = 0; k < words_ * words_; ++k)
        sums[(k / words_ + k) % words_] += a_[k / words_] * b_[k % words_];
      return std::ranges::equal(sums, c);
    }
    const mpz_class a = number_of(a_);
    const mpz_class b = number_of(b_);
    mpz_class rest = number_of(c) << 8 * words_;
    if (arithmetic_ == "prime-field") return number_of(c) < modulus_ && (rest - a * b) % modulus_ == 0;
    for (std::size_t bit = 0; bit < 8 * words_; ++bit) rest ^= (a << bit) * mpz_tstbit(b.get_mpz_t(), bit);
    for (std::size_t bit = 0; bit < 8 * words_; ++bit) rest ^= (modulus_ << bit) * mpz_tstbit(rest.get_mpz_t(), bit);
    return rest == 0;
  }

  std::string arithmetic_;
  std::size_t words_;
  mpz_class modulus_;
  study::UnifiedMultiplier multiplier_ = study::UnifiedMultiplier::ntru(words_);
  study::Words a_;
  study::Words b_;
  study::Words product_;
  study::Simulation model_;
  int wrong_products_ = 0;
};

template <class Kind>
speed::MakeTrial trial_named(const std::vector<Kind>& kinds, const std::string& name) {
  const auto found = std::ranges::find(kinds, name, &Kind::name);
  if (found == kinds.end()) throw std::invalid_argument("no such operation");
  return found->make;
}

// One name, with its inputs ready.
class PaperCase {
 public:
  PaperCase(const std::string& name, const std::map<std::string, Engine>& engines) {
    std::istringstream stream(name.substr(0, name.find('#')));
    for (std::string part; std::getline(stream, part, '/');) parts_.push_back(part);
    engine_ = engines.at(parts_.at(parts_.size() - 2));
    const bool grows = parts_.back().starts_with("max");
    const std::size_t most = std::stoul(parts_.back().substr(grows ? 3 : 0));
    for (items_ = grows ? 1 : most;; items_ = std::min(4 * items_, most)) {
      make_trial();
      // A GPU's first call tests its kernels and takes its memory. A CPU's can take minutes, and is like any other.
      if (on_gpu()) trial_->run();
      if (items_ == most || takes_long()) break;
    }
    counters_["items"] = static_cast<double>(items_);
  }

  void time(benchmark::State& state) {
    time_warm_calls(state, &engine_, items_, [&] { trial_->run(); });
    state.counters.insert(counters_.begin(), counters_.end());
    check_results(state, items_, [&](std::size_t item) { return trial_->is_right(item); });
  }

 private:
  [[nodiscard]] bool on_gpu() const { return engine_.options().backend == Backend::cuda; }

  // Long enough that a call's fixed costs no longer count.
  bool takes_long() {
    const auto start = std::chrono::steady_clock::now();
    trial_->run();
    return std::chrono::steady_clock::now() - start > std::chrono::milliseconds(on_gpu() ? 250 : 25);
  }

  // An engine would otherwise tune itself in the middle of a timed call.
  void tune(std::size_t modulus_bits) const {
    if (on_gpu()) engine_.tune(modulus_bits);
  }

  void make_trial() {
    trial_.reset();
    const std::string& kind = parts_[0];
    if (kind == "power" && parts_.size() == 6) {
      const std::size_t bits = std::stoul(parts_[1]);
      auto powers = std::make_unique<PaperPowers>(engine_, items_, bits, exponent_named(parts_[2], bits), parts_[3]);
      const std::size_t steps = powers->steps();
      if (steps == 0) tune(bits);
      if (steps != 0) counters_["steps"] = static_cast<double>(steps);
      trial_ = std::move(powers);
    } else if (kind == "rsa" && parts_.size() == 5) {
      const std::size_t bits = std::stoul(parts_[1]);
      if (parts_[2] != "encrypt") tune(parts_[2] == "decrypt" ? bits / 2 : bits);
      trial_ = std::make_unique<PaperRsa>(engine_, items_, bits, parts_[2]);
    } else if (kind == "unified" && parts_.size() == 5) {
      auto product = std::make_unique<UnifiedProduct>(parts_[1], std::stoul(parts_[2]));
      counters_ = product->counters();
      trial_ = std::move(product);
    } else if ((kind == "speed" || kind == "ntru") && parts_.size() == 4) {
      trial_ = speed_trial(parts_[1])(engine_, items_);
    } else {
      throw std::invalid_argument("no such experiment");
    }
  }

  [[nodiscard]] speed::MakeTrial speed_trial(const std::string& operation) const {
    if (operation.starts_with("ntru")) return trial_named(speed::ntru_trials(), operation);
    if (operation.starts_with("mlkem")) return trial_named(speed::mlkem_trials(), operation);
    if (operation.starts_with("residues")) return trial_named(speed::residue_trials(), operation);
    const std::size_t bits = std::stoul(operation.substr(operation.find_first_of("123456789")));
    if (operation.starts_with("paillier"))
      return trial_named(speed::paillier_trials(bits), operation.substr(operation.find('-') + 1));
    const bool is_power = operation.starts_with("modexp");
    tune(is_power ? bits : bits / 2);
    if (is_power) return speed::power_trial(bits);
    return trial_named(speed::rsa_trials(bits), operation.substr(operation.find('-') + 1));
  }

  std::vector<std::string> parts_;
  Engine engine_;
  std::size_t items_ = 0;
  benchmark::UserCounters counters_;
  std::unique_ptr<speed::Trial> trial_;
};

// Makes each case for its first run and frees it after its last, since a GPU's batch can take a gigabyte.
class Schedule {
 public:
  explicit Schedule(std::map<std::string, Engine> engines) : engines_(std::move(engines)) {}

  void add_run(const std::string& name) {
    last_runs_[name] = ++runs_;
    add(name, [this, name, run = runs_](benchmark::State& state) { time(state, name, run); });
  }

 private:
  void time(benchmark::State& state, const std::string& name, std::size_t run) {
    std::erase_if(cases_, [&](const auto& entry) { return last_runs_[entry.first] < run; });
    try {
      cases_.try_emplace(name, name, engines_).first->second.time(state);
    } catch (const std::logic_error&) {
      throw std::runtime_error("'" + name + "' names no experiment that this machine can run");
    } catch (const Error& error) {
      fail(state, error.what());  // the other cases may still run
    }
  }

  std::map<std::string, Engine> engines_;
  std::map<std::string, PaperCase> cases_;
  std::map<std::string, std::size_t> last_runs_;
  std::size_t runs_ = 0;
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
  const std::map<std::string, Engine> engines = make_engines();
  static Schedule schedule(engines);
  for (const std::string& name : case_names(engines.contains("cuda"))) schedule.add_run(name);
}

}  // namespace gpucrypt::bench
