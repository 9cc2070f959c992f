#include "engine/engine_core.hpp"

#include <unistd.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/log.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt {
namespace {

constexpr unsigned kMaxThreads = 4096;
// What every vector kernel takes at once.
constexpr std::size_t kVectorLanes = 8;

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
  return options;
}

}  // namespace

EngineCore::EngineCore(const EngineOptions& options) : EngineCore(options, simd_level(), std::make_shared<Tally>()) {}

EngineCore::EngineCore(const EngineOptions& options, SimdLevel level, std::shared_ptr<Tally> tally)
    : options_(checked(options)),
      simd_level_(level),
      pool_(options.backend == Backend::reference ? 1
            : options.threads != 0                ? options.threads
                                                  : available_threads()),
      cpu_(pool_, simd_level_),
      router_(options, cpu_, pool_.threads(), simd_level_),
      tally_(std::move(tally)) {
  if (options.backend == Backend::cpu || options.backend == Backend::reference) {
    gpu_problem_ = "this engine was asked not to use it";
  }
}

EngineCore::~EngineCore() { disown_inherited_gpu(); }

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
  part.core_.reset(new EngineCore(options, whole.simd_level_, whole.tally_));
  return part;
}

void EngineCore::dispatch(const Workload& work, const std::function<void(ArithmeticBackend&)>& run) {
  const std::size_t counted = work.attempt == Attempt::first ? work.items : 0;
  if (options_.backend == Backend::reference) {
    run(reference_);
    tally_->reference_items += counted;
    return;
  }
  if (wants_gpu(work) && try_on_gpu(run)) {
    tally_->cuda_items += counted;
    return;
  }
  run(cpu_);
  tally_->cpu_items += counted;
}

std::size_t EngineCore::cpu_lanes() const {
  return options_.backend == Backend::reference || simd_level_ == SimdLevel::portable ? 1 : kVectorLanes;
}

bool EngineCore::suits_gpu(const Workload& work) const {
  return work.has_cuda_kernel &&
         (options_.backend == Backend::cuda || (options_.backend == Backend::automatic && router_.gpu_gains(work)));
}

// Only work that is thought to gain opens the GPU.
bool EngineCore::wants_gpu(const Workload& work) {
  GpuBackend* gpu = suits_gpu(work) ? usable_gpu() : nullptr;
  if (gpu == nullptr) return false;
  router_.count_for_gpu(work, *gpu);
  return suits_gpu(work);  // perhaps by timings now
}

bool EngineCore::try_on_gpu(const std::function<void(ArithmeticBackend&)>& run) {
  try {
    run(*gpu_);
    return true;
  } catch (const Error& error) {
    if (options_.backend == Backend::cuda || error.code() != ErrorCode::device_failure) throw;
    const std::scoped_lock lock(gpu_mutex_);
    if (gpu_problem_.empty() && std::ranges::all_of(gpu_->device_counters(), &DeviceCounters::given_up)) {
      gpu_problem_ = std::string("given up after repeated failures, the last being: ") + error.what();
    }
    return false;
  }
}

std::size_t EngineCore::working_gpus() {
  const GpuBackend* gpu = usable_gpu();
  if (gpu == nullptr) return 0;
  return static_cast<std::size_t>(std::ranges::count(gpu->device_counters(), false, &DeviceCounters::given_up));
}

GpuBackend* EngineCore::usable_gpu() {
  std::unique_lock lock(gpu_mutex_);
  if (!gpu_problem_.empty()) return nullptr;
  disown_inherited_gpu();
  if (!gpu_ && gpu_problem_.empty()) {
    try {
      gpu_ = open_cuda_backend(options_, pool_);
      gpu_process_ = getpid();
    } catch (const Error& error) {
      gpu_problem_ = error.what();
    }
  }
  if (gpu_problem_.empty()) return gpu_.get();
  const std::string problem = gpu_problem_;
  lock.unlock();
  log_line(options_.log, {"no GPU can be used: ", problem});
  return nullptr;
}

GpuBackend& EngineCore::required_gpu() {
  if (GpuBackend* gpu = usable_gpu()) return *gpu;
  throw Error(ErrorCode::backend_unavailable, "the cuda back end cannot run: " + gpu_problem());
}

// In the child of a fork, pinned buffers are either unmapped or still the parent's, so they must not even be freed.
void EngineCore::disown_inherited_gpu() {
  if (!gpu_ || gpu_process_ == getpid()) return;
  std::ignore = gpu_.release();
  gpu_problem_ = "this process was forked from one that had opened the GPU";
}

std::string EngineCore::gpu_problem() const {
  const std::scoped_lock lock(gpu_mutex_);
  return gpu_problem_;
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
  const std::scoped_lock lock(gpu_mutex_);
  if (gpu_ && gpu_process_ == getpid()) counters.devices = gpu_->device_counters();
  for (const DeviceCounters& device : counters.devices) {
    counters.cuda_failures += device.failures;
    counters.cuda_kernel_seconds += device.kernel_seconds;
  }
  return counters;
}

EngineInfo EngineCore::info() {
  EngineInfo info{.threads = pool_.threads(), .cpu_path = cpu_.path().name, .cpu_note = cpu_.path().note};
  if (options_.backend == Backend::cpu || options_.backend == Backend::reference) {
    info.cuda_problem = gpu_problem();
    return info;
  }
  try {
    if (usable_gpu() == nullptr) info.cuda_problem = gpu_problem();
    info.devices = list_cuda_devices(options_);
  } catch (const Error& error) {
    if (info.cuda_problem.empty()) info.cuda_problem = error.what();
  }
  return info;
}

Tuning EngineCore::tune(std::size_t modulus_bits) {
  if (modulus_bits == 0 || modulus_bits > kLargestCudaBits) {
    throw Error(ErrorCode::invalid_argument, "the GPU serves moduli of 1 to " + std::to_string(kLargestCudaBits) +
                                                 " bits, not " + std::to_string(modulus_bits));
  }
  return router_.tune(ceil_div(modulus_bits, 8), required_gpu());
}

}  // namespace gpucrypt
