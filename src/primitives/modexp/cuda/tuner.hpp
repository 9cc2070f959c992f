#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "backend/cuda/device.hpp"
#include "gpucrypt/engine.hpp"
#include "primitives/modexp/cuda/timings.hpp"

namespace gpucrypt::cuda {

/// Every kernel and size of block that all the devices can run for powers of this size, not yet timed.
std::vector<Candidate> candidates_for(std::span<Device* const> devices, int limbs);

/// Chooses the kernel and block for powers: by default_kernels.hpp until a size is timed. A job has the same kernel on
/// all its devices, so where they differ, the slowest one's timings count. Thread-safe.
class Tuner {
 public:
  explicit Tuner(std::span<Device* const> devices) : devices_(devices) {}

  /// Does nothing for a size that has timings. Throws ErrorCode::device_failure, with the reason, if it cannot get any.
  void measure(int limbs);
  /// Keeps the first timings that a size is given.
  void adopt(int limbs, const Timings& timings);
  /// Null if there are none. They last as long as the Tuner.
  [[nodiscard]] const Timings* timings(int limbs) const;

  /// With `shared_modulus`, each modulus serves kBusyRun tasks or more.
  [[nodiscard]] PowerKernel choose(int limbs, std::size_t tasks, bool shared_modulus) const;
  /// As Tuning::kernels has them.
  [[nodiscard]] std::vector<KernelChoice> describe(int limbs) const;

 private:
  std::span<Device* const> devices_;
  std::mutex measuring_;
  mutable std::mutex mutex_;
  std::map<int, Timings> timings_;
};

}  // namespace gpucrypt::cuda
