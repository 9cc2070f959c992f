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

  /// Waits for whatever is under way, and wipes both buffers. The device must be the current one.
  void abandon() noexcept;
};

/// Reads a device's properties, and fills in `problem` if this build cannot run on it. Finding that out makes a
/// context, which takes hundreds of megabytes, so a device that `options` leaves out is not tried.
DeviceInfo inspect_device(int index, const EngineOptions& options);

/// One GPU, as one engine uses it. Thread-safe.
class Device {
 public:
  /// Enough for two pieces to be computed while one waits and one is packed or unpacked.
  static constexpr std::size_t kWorkspaces = 4;

  struct GiveBack {
    Device* device;
    void operator()(Workspace* workspace) const noexcept { device->give_back(workspace); }
  };
  using Lease = std::unique_ptr<Workspace, GiveBack>;

  Device(DeviceInfo info, std::size_t memory_limit);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  /// The most device memory for one piece.
  [[nodiscard]] std::size_t workspace_bytes() const { return workspace_bytes_; }

  /// The first call for a kernel loads it, and lets it have all the shared memory that a block can get. Returns the
  /// architecture that it was compiled for, which may be older than the device's: 90 for compute_90.
  template <class Arguments>
  int load(const Kernel<Arguments>& kernel) const {
    return load_entry(kernel.entry);
  }

  /// Whether the kernel gives the right answers here. The first caller runs `test`, and the others wait for it.
  /// The verdict is kept, unless `test` throws. A test may in turn ask about another kernel. A kernel that serves
  /// several sizes can have a verdict for each `variant`.
  template <class Arguments, class Test>
  bool passes(const Kernel<Arguments>& kernel, const Test& test, int variant = 0) {
    return verdict_on({kernel.entry, variant}, std::cref(test));
  }
  /// The same, but throws ErrorCode::device_failure if not.
  template <class Arguments, class Test>
  void require(const Kernel<Arguments>& kernel, const Test& test, int variant = 0) {
    if (!passes(kernel, test, variant)) reject(kernel.name);
  }

  /// Those who wait are served in turn, and before anyone who does not, so that a long batch cannot keep a short one
  /// out. Without `wait` the result may be null. Only the Stopwatch may wait while it holds a workspace.
  Lease take_workspace(bool wait);
  [[nodiscard]] std::size_t workspaces_taken() const;
  [[nodiscard]] std::size_t callers_waiting() const;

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

  void give_back(const Workspace* workspace) noexcept;
  int load_entry(const void* entry) const;
  bool verdict_on(const Subject& subject, const std::function<bool()>& test);
  [[noreturn]] void reject(const char* kernel_name) const;

  DeviceInfo info_;
  std::size_t workspace_bytes_;

  mutable std::mutex mutex_;
  std::condition_variable workspace_freed_;
  std::array<std::unique_ptr<Workspace>, kWorkspaces> workspaces_;
  std::array<bool, kWorkspaces> taken_{};
  std::size_t tickets_drawn_ = 0;
  std::size_t tickets_served_ = 0;
  mutable std::map<const void*, int> architectures_;
  std::map<Subject, Verdict> verdicts_;
  Event latest_kernel_end_;
  double kernel_seconds_ = 0;
};

}  // namespace gpucrypt::cuda
