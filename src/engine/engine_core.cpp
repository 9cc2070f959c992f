#include "engine/engine_core.hpp"

#include <algorithm>

#include "gpucrypt/error.hpp"

namespace gpucrypt {
namespace {

constexpr unsigned kMaxThreads = 4096;
// One failure may be a passing lack of memory. After this many, Backend::automatic stops trying the GPU.
constexpr unsigned kMaxGpuFailuresInARow = 3;

const EngineOptions& checked(const EngineOptions& options) {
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

bool gpu_gains(const Workload& work, unsigned threads, SimdLevel level) {
  constexpr double kShortestGpuCall = 200e-6;  // copies, a launch and the wait, with a margin
  const double core_speed = level == SimdLevel::ifma ? 4 : level == SimdLevel::portable ? 0.5 : 1;
  const double items_per_core = static_cast<double>(work.items) / (threads * core_speed);
  return items_per_core >= static_cast<double>(work.gpu_latency_in_items) &&
         items_per_core * work.item_seconds >= kShortestGpuCall;
}

EngineCore::EngineCore(const EngineOptions& options)
    : options_(checked(options)),
      simd_level_(simd_level()),
      pool_(options.backend == Backend::reference ? 1
            : options.threads != 0                ? options.threads
                                                  : available_threads()),
      cpu_(pool_, simd_level_) {}

EngineCore& EngineCore::enter(const Engine& engine) {
  EngineCore& core = *engine.core_;
  if (core.options_.backend == Backend::cuda && core.usable_gpu() == nullptr) {
    throw Error(ErrorCode::backend_unavailable, "the cuda back end cannot run: " + core.gpu_problem());
  }
  return core;
}

void EngineCore::dispatch(const Workload& work, const std::function<void(ArithmeticBackend&)>& run) {
  const Backend wanted = options_.backend;
  const std::size_t counted = work.attempt == Attempt::first ? work.items : 0;
  if (wanted == Backend::reference) {
    run(reference_);
    reference_items_ += counted;
    return;
  }
  const bool for_gpu =
      work.has_cuda_kernel &&
      (wanted == Backend::cuda || (wanted == Backend::automatic && gpu_gains(work, pool_.threads(), simd_level_)));
  if (for_gpu && try_on_gpu(run)) {
    cuda_items_ += counted;
    return;
  }
  run(cpu_);
  cpu_items_ += counted;
}

bool EngineCore::try_on_gpu(const std::function<void(ArithmeticBackend&)>& run) {
  GpuBackend* gpu = usable_gpu();
  if (gpu == nullptr) return false;
  try {
    run(*gpu);
    gpu_failures_in_a_row_ = 0;
    return true;
  } catch (const Error& error) {
    if (options_.backend == Backend::cuda || error.code() != ErrorCode::device_failure) throw;
    ++cuda_failures_;
    if (++gpu_failures_in_a_row_ >= kMaxGpuFailuresInARow) {
      const std::scoped_lock lock(gpu_mutex_);
      gpu_problem_ = std::string("given up after repeated failures, the last being: ") + error.what();
    }
    return false;
  }
}

GpuBackend* EngineCore::usable_gpu() {
  const std::scoped_lock lock(gpu_mutex_);
  if (!gpu_ && gpu_problem_.empty()) {
    try {
      gpu_ = open_cuda_backend(options_, pool_);
    } catch (const Error& error) {
      gpu_problem_ = error.what();
    }
  }
  return gpu_problem_.empty() ? gpu_.get() : nullptr;
}

std::string EngineCore::gpu_problem() const {
  const std::scoped_lock lock(gpu_mutex_);
  return gpu_problem_;
}

Counters EngineCore::counters() const {
  const std::scoped_lock lock(gpu_mutex_);
  return {.cuda_items = cuda_items_,
          .cpu_items = cpu_items_,
          .reference_items = reference_items_,
          .gmp_items = gmp_items_,
          .cuda_failures = cuda_failures_,
          .faults = faults_,
          .cuda_kernel_seconds = gpu_ ? gpu_->kernel_seconds() : 0};
}

EngineInfo EngineCore::info() {
  EngineInfo info{.threads = pool_.threads(), .cpu_path = cpu_.path().name, .cpu_note = cpu_.path().note};
  if (options_.backend == Backend::cpu || options_.backend == Backend::reference) {
    info.cuda_problem = "this engine was asked not to use it";
    return info;
  }
  try {
    info.devices = list_cuda_devices();
    if (usable_gpu() == nullptr) info.cuda_problem = gpu_problem();
  } catch (const Error& error) {
    info.cuda_problem = error.what();
  }
  return info;
}

}  // namespace gpucrypt
