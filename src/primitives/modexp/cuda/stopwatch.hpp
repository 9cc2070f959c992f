#pragma once

#include <array>
#include <functional>

#include "backend/cuda/device.hpp"
#include "backend/cuda/job.hpp"
#include "kernels/cuda/modular.hpp"

namespace gpucrypt::cuda {

/// Times kernels by a device's own clock. It takes all the workspaces, so while it lives nothing else of its engine
/// runs there. A device has at most one at a time.
class Stopwatch {
 public:
  explicit Stopwatch(Device& device);
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch();

  /// Whether the device's clock agrees with the host's, as an emulator's does not.
  bool keeps_time();

  /// Whether a wave of the kernel fits a workspace.
  static bool fits(const Device& device, const PowerKernel& kernel, int limbs);
  /// The seconds of one wave. Its numbers are all zero: a kernel's time does not depend on them. Load the
  /// kernel beforehand.
  double time_wave(const PowerKernel& kernel, int limbs, int exponent_bits);

 private:
  double time(const std::function<void(const Piece&)>& launch);

  Device& device_;
  CurrentContext current_;
  std::array<Device::Lease, Device::kWorkspaces> leases_;
};

}  // namespace gpucrypt::cuda
