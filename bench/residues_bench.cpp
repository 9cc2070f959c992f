// Vectors of residues. ratio/NAME has one core's rate over GMP's, from short alternating rounds.
#include "harness.hpp"
#include "speed/measure.hpp"
#include "speed/trials.hpp"

namespace gpucrypt::bench {

void register_benchmarks() {
  constexpr std::size_t kItems = 2000;
  for (const speed::ResidueTrialKind& kind : speed::residue_trials()) {
    add("ratio/" + kind.name, [kind](benchmark::State& state) {
      speed::Measurement measured;
      for ([[maybe_unused]] const auto iteration : state)
        measured = speed::measure(Engine({.backend = Backend::cpu, .threads = 1}), kind.make, {.batch = kItems});
      state.counters["per_second"] = measured.rate;
      for (const speed::PeerRate& peer : measured.peers) state.counters[peer.name] = peer.ratio;
      check_results(state, 1, [&](std::size_t /*item*/) { return measured.right; });
    });
    add_on_every_backend(kind.name, [kind](benchmark::State& state, const Engine& engine) {
      const std::unique_ptr<speed::Trial> trial = kind.make(engine, kItems);
      time_calls(state, &engine, kItems, [&] { trial->run(); });
      check_results(state, kItems, [&](std::size_t item) { return trial->is_right(item); });
    });
  }
}

}  // namespace gpucrypt::bench
