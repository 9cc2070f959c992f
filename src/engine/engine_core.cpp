#include "engine/engine_core.hpp"

#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/log.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt::detail {
namespace {

constexpr unsigned kMaxThreads = 4096;
// For each card's context, as measured on an H100. How many cards there are is not known before, unless they are named.
constexpr double kSecondsToOpenAGpu = 0.33;

EngineOptions checked(EngineOptions options) {
  if (options.threads > kMaxThreads) {
    throw Error(ErrorCode::invalid_argument, "an engine takes at most " + std::to_string(kMaxThreads) +
                                                 " threads, not " + std::to_string(options.threads));
  }
  for (const int device : options.devices) {
    if (device < 0 || std::ranges::count(options.devices, device) > 1) {
      throw Error(ErrorCode::invalid_argument,
                  "device " + std::to_string(device) + (device < 0 ? " is negative" : " is named twice"));
    }
  }
  device_timeout_seconds(options);
  return options;
}

bool may_use_gpu(const EngineOptions& options) {
  return options.backend == Backend::automatic || options.backend == Backend::cuda;
}

// Nothing, while any device still takes work.
std::string problem_of(const GpuBackend& gpu) {
  const std::vector<DeviceCounters> devices = gpu.device_counters();
  return std::ranges::all_of(devices, &DeviceCounters::given_up) ? why_all_are_given_up(devices) : "";
}

}  // namespace

// The child of a fork makes its own, and leaves the inherited one alone: any lock in that may be held for good, and its
// pinned buffers are either unmapped or still the parent's, so they must not even be freed.
struct EngineCore::GpuState {
  explicit GpuState(const GpuState* parents) : inherited(parents) {}

  [[nodiscard]] bool is_ours() const { return process == getpid(); }
  [[nodiscard]] bool opened_before_fork() const {
    return inherited != nullptr && (inherited->opened || inherited->opened_before_fork());
  }

  const pid_t process = getpid();
  const GpuState* const inherited;
  std::atomic<bool> opened = false;  // or being opened

  std::mutex mutex;
  std::unique_ptr<GpuBackend> backend;
  std::string problem;
};

EngineCore::EngineCore(const EngineOptions& options)
    : EngineCore(options, simd_level(), std::make_shared<Tally>(), 0) {}

EngineCore::EngineCore(const EngineOptions& options, SimdLevel level, std::shared_ptr<Tally> tally, unsigned peers)
    : options_(checked(options)),
      simd_level_(level),
      pool_(options.backend == Backend::reference ? 1
            : options.threads != 0                ? options.threads
                                                  : available_threads()),
      cpu_(pool_, simd_level_),
      router_(options, cpu_, pool_.threads(), simd_level_),
      tally_(std::move(tally)),
      peers_(peers) {}

EngineCore::~EngineCore() {
  if (const GpuState* state = newest_gpu_state_; state != nullptr && state->is_ours()) delete state;
}

EngineCore& EngineCore::enter(const Engine& engine) {
  EngineCore& core = *engine.core_;
  if (core.options_.backend == Backend::cuda) core.required_gpu();
  return core;
}

Engine EngineCore::one_core_of(const Engine& engine) {
  const EngineCore& whole = of(engine);
  EngineOptions options = whole.options_;
  options.threads = 1;
  if (options.backend != Backend::reference) options.backend = Backend::cpu;
  Engine part = engine;
  part.core_.reset(new EngineCore(options, whole.simd_level_, whole.tally_, whole.pool_.threads()));
  return part;
}

void EngineCore::dispatch(const Workload& work, const std::function<bool(const GpuBackend&)>& on_gpu,
                          const std::function<void(const HostRunners&)>& on_host) {
  const std::size_t counted = work.attempt == Attempt::first ? work.items : 0;
  if (options_.backend == Backend::reference) {
    on_host(HostRunners());
    tally_->reference_items += counted;
    return;
  }
  if (GpuBackend* gpu = gpu_for(work)) {
    router_.count_for_gpu(work, *gpu);
    if (gains_from_gpu(work) && try_on_gpu(*gpu, on_gpu)) {  // perhaps by timings now
      tally_->cuda_items += counted;
      return;
    }
  }
  on_host(cpu_);
  tally_->cpu_items += counted;
  count_time_lost(work);
}

// A queue computes small batches on single cores, and a GPU would have taken their backlog as one.
void EngineCore::count_time_lost(const Workload& work) {
  if (peers_ != 0) {
    tally_->seconds_lost += router_.cpu_seconds(work) / peers_;
  } else if (gains_from_gpu(work)) {
    tally_->seconds_lost += router_.seconds_saved(work);
  }
}

std::size_t EngineCore::cpu_lanes(const Workload& work) const {
  return options_.backend == Backend::reference || simd_level_ == SimdLevel::portable ? 1 : work.cpu_lanes;
}

bool EngineCore::gains_from_gpu(const Workload& work) const {
  if (!work.has_cuda_kernel || !may_use_gpu(options_)) return false;
  if (options_.backend == Backend::cuda) return true;
  return work.attempt != Attempt::after_fault && (work.has_data_on_gpu || router_.gpu_gains(work));
}

// By this rule a program never takes more than twice as long as if it had known all its work in advance.
bool EngineCore::suits_gpu(const Workload& work) const {
  if (!gains_from_gpu(work)) return false;
  const double price = kSecondsToOpenAGpu * static_cast<double>(std::max<std::size_t>(options_.devices.size(), 1));
  return options_.backend == Backend::cuda || tally_->seconds_lost + router_.seconds_saved(work) >= price ||
         has_cuda_context();
}

bool EngineCore::try_on_gpu(const GpuBackend& gpu, const std::function<bool(const GpuBackend&)>& run) {
  try {
    return run(gpu);
  } catch (const Error& error) {
    if (options_.backend == Backend::cuda || error.code() != ErrorCode::device_failure) throw;
    GpuState& state = gpu_state();
    const std::scoped_lock lock(state.mutex);
    if (state.problem.empty()) state.problem = problem_of(gpu);
    return false;
  }
}

std::size_t EngineCore::working_gpus() {
  const GpuBackend* gpu = usable_gpu();
  if (gpu == nullptr) return 0;
  return static_cast<std::size_t>(std::ranges::count(gpu->device_counters(), false, &DeviceCounters::given_up));
}

EngineCore::GpuState& EngineCore::gpu_state() {
  GpuState* state = newest_gpu_state_;
  if (state != nullptr && state->is_ours()) return *state;
  auto fresh = std::make_unique<GpuState>(state);
  return *(newest_gpu_state_.compare_exchange_strong(state, fresh.get()) ? fresh.release() : state);
}

GpuBackend* EngineCore::usable_gpu() {
  if (!may_use_gpu(options_)) return nullptr;
  GpuState& state = gpu_state();
  std::unique_lock lock(state.mutex);
  if (!state.problem.empty()) return nullptr;
  if (state.opened_before_fork()) {
    state.problem = "this process was forked from one that had opened the GPU";
  } else if (!state.backend) {
    try {
      state.opened = true;
      state.backend = open_cuda_backend(options_, pool_);
    } catch (const Error& error) {
      state.opened = false;
      state.problem = error.what();
    }
  }
  if (state.problem.empty()) return state.backend.get();
  const std::string problem = state.problem;
  lock.unlock();
  log_line(options_.log, {"no GPU can be used: ", problem});
  return nullptr;
}

GpuBackend& EngineCore::required_gpu() {
  if (GpuBackend* gpu = usable_gpu()) return *gpu;
  throw Error(ErrorCode::backend_unavailable, "the cuda back end cannot run: " + gpu_problem());
}

std::string EngineCore::gpu_problem() {
  if (!may_use_gpu(options_)) return "this engine was asked not to use it";
  GpuState& state = gpu_state();
  const std::scoped_lock lock(state.mutex);
  return state.problem;
}

void EngineCore::count_faults(std::size_t faults) {
  if (faults == 0) return;
  tally_->faults += faults;
  log_line(options_.log, {"private results failed their check: ", std::to_string(faults)});
}

Counters EngineCore::counters() const {
  Counters counters{.cuda_items = tally_->cuda_items,
                    .cpu_items = tally_->cpu_items,
                    .reference_items = tally_->reference_items,
                    .gmp_items = tally_->gmp_items,
                    .faults = tally_->faults};
  if (GpuState* state = newest_gpu_state_; state != nullptr && state->is_ours()) {
    const std::scoped_lock lock(state->mutex);
    if (state->backend) counters.devices = state->backend->device_counters();
  }
  for (const DeviceCounters& device : counters.devices) {
    counters.cuda_failures += device.failures;
    counters.cuda_kernel_seconds += device.kernel_seconds;
  }
  return counters;
}

EngineInfo EngineCore::info() {
  EngineInfo info{.threads = pool_.threads()};
  cpu_.describe(info);
  const GpuBackend* gpu = usable_gpu();
  info.cuda_problem = gpu != nullptr ? problem_of(*gpu) : gpu_problem();
  if (!may_use_gpu(options_) || gpu_state().opened_before_fork()) return info;
  try {
    info.devices = list_cuda_devices(options_);
  } catch (const Error& error) {
    if (info.cuda_problem.empty()) info.cuda_problem = error.what();
  }
  return info;
}

}  // namespace gpucrypt::detail
