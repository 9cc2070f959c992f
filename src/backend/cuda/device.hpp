#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "backend/cuda/allocation.hpp"
#include "backend/cuda/context.hpp"
#include "backend/cuda/memory_budget.hpp"
#include "backend/cuda/persistent_memory.hpp"
#include "gpucrypt/engine.hpp"
#include "kernels/cuda/kernel.hpp"

namespace gpucrypt::cuda {

/// What one piece of a batch needs on its way through a device. Between pieces all its memory is wiped.
class Workspace {
 public:
  /// The context must be current, here and in wait().
  explicit Workspace(const Context& context)
      : device(context, Allocation::Place::device), pinned(context, Allocation::Place::pinned), context_(context) {}

  /// For all its work. `action` is as for check().
  void wait(std::string_view action);
  /// Waits for whatever is under way, and wipes both buffers as far as the device lets it.
  void abandon() noexcept;
  /// If so, the device may yet write to it, and it must never serve again.
  [[nodiscard]] bool wait_has_failed() const { return wait_has_failed_; }

  Allocation device;
  Allocation pinned;
  Stream stream = make_stream();
  Event kernels_started = make_event();
  Event kernels_ended = make_event();

 private:
  Context context_;
  bool wait_has_failed_ = false;
};

/// A kernel of any arguments, where only its name and identity count.
struct AnyKernel {
  template <class Arguments>
  AnyKernel(const Kernel<Arguments>& kernel) : entry(kernel.entry), name(kernel.name) {}

  const void* entry;
  const char* name;
};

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

  Device(DeviceInfo info, const EngineOptions& options);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] const Context& context() const { return context_; }

  /// The most device memory for one piece: now, and when memory is not short.
  [[nodiscard]] std::size_t workspace_bytes() const { return budget_.bytes(); }
  [[nodiscard]] std::size_t largest_workspace_bytes() const { return budget_.limit(); }
  /// Sets workspace_bytes() from the free memory, if that is due or `now`.
  void review_memory(bool now = false);
  /// Frees the idle workspaces, and makes the next ones smaller. Returns whether the shortage is a new one.
  bool shrink_workspaces(const OutOfMemory& refusal);

  /// The first call for a kernel loads it, and lets it have all the shared memory that a block can get. Returns the
  /// architecture that it was compiled for, which may be older than the device's: 90 for compute_90.
  template <class Arguments>
  int load(const Kernel<Arguments>& kernel) const {
    return load_entry(kernel.entry);
  }

  /// Whether the kernel gives the right answers here. The first caller runs `test`, and the others wait for it.
  /// The result is kept, unless `test` throws. A test may in turn ask about another kernel. A kernel that serves
  /// several sizes can have a result for each `variant`.
  template <class Test>
  bool passes(AnyKernel kernel, const Test& test, int variant = 0) {
    return passes_once({kernel.entry, variant}, std::cref(test));
  }
  /// The same, but throws ErrorCode::device_failure if not.
  template <class Test>
  void require(AnyKernel kernel, const Test& test, int variant = 0) {
    if (!passes(kernel, test, variant)) reject(kernel.name);
  }
  [[noreturn]] void reject(const char* kernel_name) const;

  /// Those who wait are served in turn, and before anyone who does not, so that a long batch cannot keep a short one
  /// out. Without `wait` the result may be null. Only the timing of kernels may wait while it holds a workspace.
  Lease take_workspace(bool wait);
  [[nodiscard]] std::size_t workspaces_taken() const;
  [[nodiscard]] std::size_t callers_waiting() const;

  /// Makes a workspace's next kernels wait for those of the last but one caller, and returns the event to record
  /// after them. So two pieces compute at once, and one fills the other's gaps. With more, all would end together and
  /// leave the device idle while the host packs the next.
  const Event& take_turn(const Workspace& workspace);

  /// Adds the time between a finished workspace's two kernel events, less what an earlier piece has covered.
  void count_kernel_time(Workspace& workspace);
  [[nodiscard]] double kernel_seconds() const;

  /// What buffers hold here (resident.hpp).
  PersistentMemory::Pool resident;

 private:
  using Subject = std::pair<const void*, int>;
  struct SelfTest {
    std::mutex mutex;
    bool known = false;
    bool passed = false;
  };
  struct Slot {
    std::shared_ptr<Workspace> workspace;
    bool taken = false;
    std::size_t device_bytes = 0;  // when it was last given back
  };

  void give_back(const Workspace* workspace) noexcept;
  int load_entry(const void* entry) const;
  bool passes_once(const Subject& subject, const std::function<bool()>& test);
  [[nodiscard]] std::size_t bytes_held() const;
  [[nodiscard]] std::size_t share_of_free_memory() const;

  DeviceInfo info_;
  Context context_;
  MemoryBudget budget_;

  mutable std::mutex mutex_;  // never held across a call that may wait for the device
  std::condition_variable workspace_freed_;
  std::array<Slot, kWorkspaces> slots_;
  std::size_t tickets_drawn_ = 0;
  std::size_t tickets_served_ = 0;
  mutable std::map<const void*, int> architectures_;
  std::map<Subject, SelfTest> self_tests_;
  std::array<Event, 2> turns_;
  std::size_t turns_taken_ = 0;
  Event latest_kernel_end_;
  double kernel_seconds_ = 0;
};

}  // namespace gpucrypt::cuda
