#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "backend/cuda/buffer.hpp"
#include "backend/cuda/runtime.hpp"
#include "gpucrypt/engine.hpp"
#include "kernels/cuda/kernel.hpp"

namespace gpucrypt::cuda {

/// What one piece of a batch needs on its way through a device. Between pieces all its memory is wiped.
struct Workspace {
  Buffer device{Buffer::Place::device};
  Buffer pinned{Buffer::Place::pinned};
  Stream stream = make_stream();
  Event kernels_started = make_event();
  Event kernels_ended = make_event();
  Event finished = make_event(cudaEventBlockingSync | cudaEventDisableTiming);
};

/// What a device allows a kernel's blocks.
struct KernelLimits {
  int threads = 0;
  std::size_t dynamic_shared_bytes = 0;
};

/// Reads a device's properties, and fills in `problem` if this build cannot run on it.
DeviceInfo inspect_device(int index);

/// One GPU, as one engine uses it. Thread-safe.
class Device {
 public:
  /// Enough for one piece each to be packed, copied and computed, and for another caller.
  static constexpr std::size_t kWorkspaces = 4;

  Device(DeviceInfo info, std::size_t memory_limit);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  /// The most device memory for one piece.
  [[nodiscard]] std::size_t workspace_bytes() const { return workspace_bytes_; }

  /// The first call for a kernel also lets it have all the shared memory that a block can get.
  template <class Arguments>
  KernelLimits limits(const Kernel<Arguments>& kernel) const {
    return limits_of(kernel.entry);
  }

  /// Whether the kernel gives the right answers here. The first caller runs `test`, and the others wait for it.
  /// The verdict is kept, unless `test` throws. A test may in turn ask about another kernel. A kernel that serves
  /// several sizes can have a verdict for each `variant`.
  template <class Arguments>
  bool passes(const Kernel<Arguments>& kernel, const std::function<bool()>& test, int variant = 0) {
    return verdict_on({kernel.entry, variant}, test);
  }
  /// The same, but throws ErrorCode::device_failure if not.
  template <class Arguments>
  void require(const Kernel<Arguments>& kernel, const std::function<bool()>& test, int variant = 0) {
    if (!passes(kernel, test, variant)) reject(kernel.name);
  }

  /// Null if all are taken and `wait` is false. Only a caller that holds no workspace may wait.
  Workspace* take_workspace(bool wait);
  void give_back(Workspace& workspace) noexcept;
  [[nodiscard]] std::size_t workspaces_taken() const;

  /// Adds the time between a finished workspace's two kernel events, less what an earlier piece has covered.
  void count_kernel_time(Workspace& workspace);
  [[nodiscard]] double kernel_seconds() const;

 private:
  using Subject = std::pair<const void*, int>;
  struct Verdict {
    std::mutex mutex;
    bool known = false;
    bool passed = false;
  };

  KernelLimits limits_of(const void* entry) const;
  bool verdict_on(const Subject& subject, const std::function<bool()>& test);
  [[noreturn]] void reject(const char* kernel_name) const;

  DeviceInfo info_;
  std::size_t workspace_bytes_;

  mutable std::mutex mutex_;
  std::condition_variable workspace_freed_;
  std::array<std::unique_ptr<Workspace>, kWorkspaces> workspaces_;
  std::array<bool, kWorkspaces> taken_{};
  mutable std::map<const void*, KernelLimits> limits_;
  std::map<Subject, Verdict> verdicts_;
  Event latest_kernel_end_;
  double kernel_seconds_ = 0;
};

}  // namespace gpucrypt::cuda
