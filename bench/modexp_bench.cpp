// Wong et al. (2017), Figures 2 and 3: the conventional method against CMM-SDR, with the best, an average and the
// worst exponent. The fixed window and other libraries run beside them.
// Names are modexp/BITS/EXPONENT/METHOD/BACKEND and modexp/BITS/EXPONENT/PEER.
#include <algorithm>
#include <string>
#include <vector>

#include "crypto_mb.hpp"
#include "gpucrypt/gmp.hpp"
#include "gpucrypt/modexp.hpp"
#include "harness.hpp"
#include "speed/power_peers.hpp"

namespace gpucrypt::bench {
namespace {

using speed::PowerInputs;

constexpr std::size_t kGpuItems = 32000;  // the paper's batch
constexpr std::size_t kCpuItems = 32;

struct Experiment {
  std::size_t bits;
  std::string exponent;  // "best", "average" or "worst"

  [[nodiscard]] PowerInputs inputs(std::size_t items) const {
    Bytes bytes =
        to_bytes(exponent == "best" ? mpz_class(mpz_class(1) << (bits - 1)) : mpz_class((mpz_class(1) << bits) - 1));
    if (exponent == "average") std::ranges::copy(PowerInputs(1, bits).exponents()[0], bytes.begin());
    PowerInputs inputs(items, bits);
    inputs.share_exponent(bytes);
    return inputs;
  }
};

void time_method(benchmark::State& state, const Engine& engine, const Experiment& experiment, const char* method) {
  const std::size_t items = engine.options().backend == Backend::cuda ? kGpuItems : kCpuItems;
  const PowerInputs inputs = experiment.inputs(items);
  const modexp::Exponent exponent(inputs.exponents()[0]);
  const modexp::Modulus modulus(inputs.modulus());
  const modexp::Options options{.method = modexp::Method(method)};
  Results results;
  time_calls(state, &engine, items,
             [&] { modexp::power(engine, inputs.bases(), exponent, modulus, results, options); });
  check_results(state, items, [&](std::size_t i) { return to_mpz(results.at(i)) == speed::gmp_power(inputs, i); });
}

// GMP and OpenSSL check each other.
void time_scalar_peer(benchmark::State& state, const Experiment& experiment, bool time_gmp) {
  const PowerInputs inputs = experiment.inputs(kCpuItems);
  speed::OpensslPower openssl(inputs);
  const auto power = [&](bool by_gmp, std::size_t i) {
    return by_gmp ? speed::gmp_power(inputs, i) : to_mpz(openssl(i));
  };
  std::vector<mpz_class> results(kCpuItems);
  time_calls(state, nullptr, kCpuItems, [&] {
    for (std::size_t i = 0; i < kCpuItems; ++i) results[i] = power(time_gmp, i);
  });
  check_results(state, kCpuItems, [&](std::size_t i) { return results[i] == power(!time_gmp, i); });
}

void add_experiment(const Experiment& experiment) {
  const std::string prefix = "modexp/" + std::to_string(experiment.bits) + "/" + experiment.exponent + "/";
  for (const char* method : {"binary-rtl", "cmm-sdr", "fixed-window"}) {
    add_on_every_backend(prefix + method, [=](benchmark::State& state, const Engine& engine) {
      time_method(state, engine, experiment, method);
    });
  }
  add(prefix + "gmp", [=](benchmark::State& state) { time_scalar_peer(state, experiment, true); });
  add(prefix + "openssl", [=](benchmark::State& state) { time_scalar_peer(state, experiment, false); });
  add_crypto_mb(prefix.substr(0, prefix.size() - 1), crypto_mb_power(experiment.inputs(kCryptoMbLanes)));
}

}  // namespace

void register_benchmarks() {
  for (const std::size_t bits : {1024, 2048}) {
    for (const char* exponent : {"best", "average", "worst"}) add_experiment({bits, exponent});
  }
}

}  // namespace gpucrypt::bench
