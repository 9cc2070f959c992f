// What the kernels for one size of powers were measured to take, and the choice among them. No CUDA call is made here.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "base/clock.hpp"
#include "kernels/cuda/modular.hpp"

namespace gpucrypt::cuda {

/// A kernel with one size of block, which is its max_warps.
struct Candidate {
  PowerKernel kernel;
  std::size_t wave = 0;        ///< the tasks in one block for each multiprocessor
  double seconds_per_bit = 0;  ///< of the exponent, for a wave
};

/// Takes a kernel and the bits of an exponent, and returns the seconds of a wave.
using TimeWave = std::function<double(const PowerKernel&, int)>;

/// Times the candidates on one device, and keeps for each the slower of that and what it had. Throws
/// ErrorCode::device_failure if the timings make no sense, or if half a second is not enough.
void time_candidates(std::span<Candidate> candidates, const TimeWave& time_wave, const Clock& clock);

struct Timings {
  std::vector<Candidate> candidates;  ///< At least one needs no tiles.
  std::size_t devices = 1;

  /// The seconds, for each bit of the exponent, in which the devices finish these tasks by a candidate.
  [[nodiscard]] double seconds_per_bit(const Candidate& candidate, std::size_t tasks) const;
  /// The candidate that finishes first. Only a shared modulus allows tiles.
  [[nodiscard]] const Candidate& best(std::size_t tasks, bool shared_modulus) const;
};

}  // namespace gpucrypt::cuda
