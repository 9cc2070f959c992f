#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "speed/trials.hpp"

namespace gpucrypt::speed {

struct MeasureOptions {
  std::size_t batch = 0;  ///< 0 to find one
  double seconds = 1;
};

struct PeerRate {
  std::string name;
  double rate;
  /// Ours over theirs: the median over the rounds, which a noisy machine disturbs less than either rate.
  double ratio;
};

struct Measurement {
  std::string backend{};
  std::size_t batch = 0;
  double rate = 0;
  /// By kernel time alone. 0 off the GPU.
  double kernel_rate = 0;
  std::vector<PeerRate> peers{};
  bool right = true;
};

/// Times the trial and its peers in short alternating rounds, and gives medians. The clock is the wall's or, on one
/// thread without a GPU, the process's own. It then checks every result, or as many as a few seconds allow, spread
/// over the batch.
Measurement measure(const Engine& engine, const MakeTrial& make_trial, const MeasureOptions& options);

}  // namespace gpucrypt::speed
