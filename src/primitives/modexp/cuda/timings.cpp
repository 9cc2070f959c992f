#include "primitives/modexp/cuda/timings.hpp"

#include <algorithm>
#include <limits>

#include "gpucrypt/error.hpp"
#include "primitives/modexp/cuda/launcher.hpp"

namespace gpucrypt::cuda {

// The difference between two exponents leaves out the launch and the making of the table. Each candidate is timed
// twice, in separate rounds, since the first meets cold caches and perhaps a clock that is still rising.
void time_candidates(std::span<Candidate> candidates, const TimeWave& time_wave, const Clock& clock) {
  constexpr int kShortBits = 12;  // both are whole windows of 3 and of 4 bits
  constexpr int kLongBits = 60;
  constexpr int kRounds = 2;
  constexpr double kMostSeconds = 0.5;
  struct Fastest {
    double short_seconds = std::numeric_limits<double>::infinity();
    double long_seconds = std::numeric_limits<double>::infinity();
  };

  std::vector<Fastest> fastest(candidates.size());
  const double deadline = clock() + kMostSeconds;
  for (std::size_t turn = 0; turn < kRounds * candidates.size(); ++turn) {
    if (clock() > deadline) {
      if (turn >= candidates.size()) break;
      throw Error(ErrorCode::device_failure, "timing the kernels took too long");
    }
    const PowerKernel& kernel = candidates[turn % candidates.size()].kernel;
    Fastest& times = fastest[turn % candidates.size()];
    times.short_seconds = std::min(times.short_seconds, time_wave(kernel, kShortBits));
    times.long_seconds = std::min(times.long_seconds, time_wave(kernel, kLongBits));
  }

  // The longer exponent makes over three times the steps. Hardly more time means that another program got in the way.
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const auto [short_seconds, long_seconds] = fastest[i];
    if (long_seconds <= 1.2 * short_seconds) throw Error(ErrorCode::device_failure, "the timings were disturbed");
    candidates[i].seconds_per_bit =
        std::max(candidates[i].seconds_per_bit, (long_seconds - short_seconds) / (kLongBits - kShortBits));
  }
}

// Waves are dealt to the devices in turn. A last one that is not full is launched with smaller blocks.
double Timings::seconds_per_bit(const Candidate& candidate, std::size_t tasks) const {
  const std::size_t rounds = tasks / (devices * candidate.wave);
  const std::size_t rest = tasks % (devices * candidate.wave);
  double last = rest != 0 ? candidate.seconds_per_bit : 0;
  for (const Candidate& smaller : candidates) {
    if (smaller.kernel.entry == candidate.kernel.entry && rest <= smaller.wave && smaller.wave < candidate.wave) {
      last = std::min(last, smaller.seconds_per_bit);
    }
  }
  return static_cast<double>(rounds) * candidate.seconds_per_bit + last;
}

const Candidate& Timings::best(std::size_t tasks, bool shared_modulus) const {
  return *std::ranges::min_element(candidates, {}, [&](const Candidate& candidate) {
    const bool allowed = shared_modulus || !uses_tiles(candidate.kernel);
    return allowed ? seconds_per_bit(candidate, tasks) : std::numeric_limits<double>::infinity();
  });
}

}  // namespace gpucrypt::cuda
