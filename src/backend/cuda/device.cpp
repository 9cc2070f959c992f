#include "backend/cuda/device.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/clock.hpp"
#include "engine/gpu_backend.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt::cuda {

void Workspace::wait(std::string_view action) {
  const bool failed_before = std::exchange(wait_has_failed_, true);
  context_.wait(stream, action);
  wait_has_failed_ = failed_before;
}

void Workspace::abandon() noexcept {
  try {
    const CurrentContext current(context_);
    device.wipe(stream);
    wait("finish a batch");
  } catch (const std::exception&) {
    wait_has_failed_ = true;
    // An upload that is still to come would hand the kernels zeros for addresses, and so end CUDA for the process.
    const CurrentContext current(context_, std::nothrow);
    if (current.ok() && cudaEventQuery(kernels_started.get()) == cudaErrorNotReady) return;
  }
  gpucrypt::wipe(pinned.storage().data(), pinned.storage().size());
}

Device::Device(DeviceInfo info, const EngineOptions& options)
    : info_(std::move(info)),
      context_(info_.index, device_timeout_seconds(options)),
      budget_(std::min(options.device_memory_limit, info_.memory_bytes / 2) / kWorkspaces) {}

Device::~Device() {
  const CurrentContext current(context_, std::nothrow);
  slots_ = {};
  turns_ = {};
  latest_kernel_end_.reset();
}

std::size_t Device::bytes_held() const {
  const std::scoped_lock lock(mutex_);
  std::size_t bytes = 0;
  for (const Slot& slot : slots_) bytes += slot.device_bytes;
  return bytes;
}

// The other half is left to keys and to other programs.
std::size_t Device::share_of_free_memory() const {
  const std::size_t free = context_.call([] {
    std::size_t bytes = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&bytes, &total), "read the device's free memory");
    return bytes;
  });
  return (free + bytes_held()) / 2 / kWorkspaces;
}

void Device::review_memory(bool now) {
  if (budget_.claim_review(steady_seconds()) || now) budget_.set(share_of_free_memory());
}

bool Device::shrink_workspaces(const OutOfMemory& refusal) {
  // If it was not a workspace that was refused, only what the workspaces hold can make room.
  const std::size_t too_much = refusal.bytes != 0 ? refusal.bytes : bytes_held() / kWorkspaces;
  const bool is_new = budget_.shrink(too_much / 2, steady_seconds());
  const CurrentContext current(context_, std::nothrow);
  std::array<Slot, kWorkspaces> idle;  // outlives the lock
  const std::scoped_lock lock(mutex_);
  for (std::size_t index = 0; index < kWorkspaces; ++index) {
    if (!slots_[index].taken) std::swap(idle[index], slots_[index]);
  }
  return is_new;
}

// CUDA loads a kernel on first use, which can take seconds. Callers who race to load one do no harm: the limit on
// shared memory belongs to the whole process, so it is always set to the same, largest value.
int Device::load_entry(const void* entry) const {
  std::unique_lock lock(mutex_);
  if (const auto found = architectures_.find(entry); found != architectures_.end()) return found->second;
  lock.unlock();
  const auto load = [entry, shared_bytes = info_.shared_bytes_per_block] {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, entry), "load a kernel");
    check(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(shared_bytes - attributes.sharedSizeBytes)),
          "grant a kernel its shared memory");
    return attributes.ptxVersion;
  };
  const int architecture = context_.call(load, kTimeoutsToLoad);
  lock.lock();
  return architectures_[entry] = architecture;
}

bool Device::passes_once(const Subject& subject, const std::function<bool()>& test) {
  std::unique_lock lock(mutex_);
  SelfTest& result = self_tests_[subject];
  lock.unlock();
  const std::scoped_lock testing(result.mutex);
  if (!result.known) result.passed = test();
  result.known = true;
  return result.passed;
}

void Device::reject(const char* kernel_name) const {
  throw Error(ErrorCode::device_failure, std::string("the kernel ") + kernel_name +
                                             " failed its known-answer test on device " + std::to_string(info_.index) +
                                             " (" + info_.name + ")");
}

Device::Lease Device::take_workspace(bool wait) {
  const CurrentContext current(context_);
  std::unique_lock lock(mutex_);
  const auto first_free = [&] { return std::ranges::find(slots_, false, &Slot::taken); };
  if (!wait && (tickets_served_ != tickets_drawn_ || first_free() == slots_.end())) return nullptr;
  const std::size_t ticket = tickets_drawn_++;
  workspace_freed_.wait(lock, [&] { return tickets_served_ == ticket && first_free() != slots_.end(); });
  ++tickets_served_;
  workspace_freed_.notify_all();
  Slot& slot = *first_free();
  if (!slot.workspace) slot.workspace = std::make_shared<Workspace>(context_);
  slot.taken = true;
  return {slot.workspace.get(), {this}};
}

void Device::give_back(const Workspace* workspace) noexcept {
  std::unique_lock lock(mutex_);
  Slot& slot = *std::ranges::find(slots_, workspace, [](const Slot& any) { return any.workspace.get(); });
  slot.taken = false;
  slot.device_bytes = workspace->device.storage().size();
  workspace_freed_.notify_all();
  if (!workspace->wait_has_failed()) return;
  std::shared_ptr<Workspace> retired = std::exchange(slot, {}).workspace;
  lock.unlock();
  const CurrentContext current(context_, std::nothrow);
  context_.clean_up([retired = std::move(retired), context = context_] {
    retired->abandon();
    if (context.is_hung()) throw Error(ErrorCode::device_failure, "a workspace is still in use");
  });
}

const Event& Device::take_turn(const Workspace& workspace) {
  const std::scoped_lock lock(mutex_);
  Event& turn = turns_[turns_taken_++ % turns_.size()];
  if (turn) {
    check(cudaStreamWaitEvent(workspace.stream.get(), turn.get()), "order two streams");
  } else {
    turn = make_event(cudaEventDisableTiming);
  }
  return turn;
}

std::size_t Device::workspaces_taken() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<std::size_t>(std::ranges::count(slots_, true, &Slot::taken));
}

std::size_t Device::callers_waiting() const {
  const std::scoped_lock lock(mutex_);
  return tickets_drawn_ - tickets_served_;
}

// A piece's first event fires while its kernels still queue behind those of another stream.
void Device::count_kernel_time(Workspace& workspace) {
  const std::scoped_lock lock(mutex_);
  double busy = seconds_between(workspace.kernels_started, workspace.kernels_ended);
  if (latest_kernel_end_) {
    busy = std::min(busy, seconds_between(latest_kernel_end_, workspace.kernels_ended));
  } else {
    latest_kernel_end_ = make_event();
  }
  if (busy < 0) return;
  kernel_seconds_ += busy;
  std::swap(latest_kernel_end_, workspace.kernels_ended);
}

double Device::kernel_seconds() const {
  const std::scoped_lock lock(mutex_);
  return kernel_seconds_;
}

}  // namespace gpucrypt::cuda
