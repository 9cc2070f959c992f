// NTRU's KEM, classic NTRU, the convolutions and the unified multiplier.
#include <algorithm>
#include <cstdint>
#include <ctime>
#include <memory>
#include <string>
#include <vector>

#include "gpucrypt/study.hpp"
#include "harness.hpp"
#include "speed/trials.hpp"

namespace gpucrypt::bench {
namespace {

double thread_seconds(const auto& call) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  const double start = now();
  call();
  return now() - start;
}

// The clock as it runs now, where a virtual machine hides the cycle counter. On x86-64 processors a 64-bit product
// takes three cycles, and each of these waits for the last.
double cycles_per_second() {
  constexpr int kProducts = 200'000;
  return 3 * kProducts / thread_seconds([] {
           std::uint64_t x = 3;
           for (int i = 0; i < kProducts; ++i) {
             x *= x;
             asm volatile("" : "+r"(x));
           }
         });
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Medians over calls that each have the clock measured just before them.
void count_cycles([[maybe_unused]] benchmark::State& state, [[maybe_unused]] speed::Trial& trial,
                  [[maybe_unused]] std::size_t items) {
#ifdef __x86_64__
  std::vector<double> clocks(15);
  std::vector<double> cycles;
  for (double& clock : clocks) {
    clock = cycles_per_second();
    cycles.push_back(clock * thread_seconds([&] { trial.run(); }) / static_cast<double>(items));
  }
  state.counters["GHz"] = median(clocks) / 1e9;
  state.counters["cycles_per_item"] = median(cycles);
#endif
}

// `gpu_items` is 128 in Wong's experiment, and otherwise enough to fill a card.
void time_trial(benchmark::State& state, const Engine& engine, const speed::NtruTrialKind& kind,
                std::size_t gpu_items) {
  const Backend backend = engine.options().backend;
  const std::size_t usual = backend == Backend::cuda ? gpu_items : backend == Backend::cpu ? 512 : 16;
  const std::size_t items = kind.name.ends_with("keygen") ? 16 : std::min(usual, gpu_items);
  const std::unique_ptr<speed::Trial> trial = kind.make(engine, items);
  time_calls(state, &engine, items, [&] { trial->run(); });
  if (backend == Backend::cpu) count_cycles(state, *trial, items);
  check_results(state, items, [&](std::size_t item) { return trial->is_right(item); });
}

void time_key_generation(benchmark::State& state, ntru::Params params) {
  auto key = ntru::PrivateKey::generate(params);
  time_calls(state, nullptr, 1, [&] { key = ntru::PrivateKey::generate(params); });
  check_results(state, 1, [&](std::size_t /*item*/) {
    const Engine engine({.backend = Backend::reference});
    const ntru::Encapsulations made = ntru::encapsulate(engine, key.public_key(), 1);
    return std::ranges::equal(ntru::decapsulate(engine, key, made.ciphertexts)[0], made.secrets[0]);
  });
}

// The routine's speed in software, and the cycles that the model of the hardware counts. In each of the three rings
// below R is 1, so multiplying by 1 changes nothing.
void time_unified(benchmark::State& state, const study::UnifiedMultiplier& multiplier, std::size_t words) {
  study::Words a(words);
  for (std::size_t i = 0; i < words; ++i) a[i] = static_cast<std::uint16_t>((37 * i + 5) % 251);
  study::Words one(words);
  one[0] = 1;
  study::Words square;
  time_calls(state, nullptr, 1, [&] { square = multiplier.multiply(a, a); });
  const study::Simulation model = multiplier.simulate(a, a);
  state.counters["modelled_cycles"] = static_cast<double>(model.cycles);
  check_results(state, 1,
                [&](std::size_t /*item*/) { return model.product == square && multiplier.multiply(a, one) == a; });
}

}  // namespace

void register_benchmarks() {
  for (const speed::NtruTrialKind& kind : speed::ntru_trials()) {
    add_on_every_backend(kind.name, [=](benchmark::State& state, const Engine& engine) {
      time_trial(state, engine, kind, std::size_t{1} << 17);
    });
    if (!kind.name.starts_with("ntru401-encrypt")) continue;
    add_on_every_backend(kind.name + "/128",
                         [=](benchmark::State& state, const Engine& engine) { time_trial(state, engine, kind, 128); });
  }
  using enum ntru::Params;
  for (const ntru::Params params : {hps2048509, hps2048677, hps4096821, hrss701}) {
    add(std::string(ntru::info(params).name) + "-keygen",
        [=](benchmark::State& state) { time_key_generation(state, params); });
  }

  // The sizes of O'Rourke and Sunar's table 3, with the moduli 2^1024 - 1 and x^160 + 1.
  using study::UnifiedMultiplier;
  study::Words binary_modulus(21);
  binary_modulus.front() = binary_modulus.back() = 1;
  add("unified/prime-field/128", [](benchmark::State& state) {
    time_unified(state, UnifiedMultiplier::prime_field(study::Words(128, 255)), 128);
  });
  add("unified/binary-field/20",
      [=](benchmark::State& state) { time_unified(state, UnifiedMultiplier::binary_field(binary_modulus), 20); });
  // And those of their table 2.
  for (const std::size_t n : {1, 20, 100, 128, 200, 300, 400, 500, 503, 600}) {
    add("unified/ntru/" + std::to_string(n),
        [=](benchmark::State& state) { time_unified(state, UnifiedMultiplier::ntru(n), n); });
  }
}

}  // namespace gpucrypt::bench
