#include "engine/engine_core.hpp"

#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "gpucrypt/error.hpp"

namespace gpucrypt {
namespace {

constexpr unsigned kMaxThreads = 4096;
// One failure may be a passing lack of memory. After this many, Backend::automatic stops trying the GPU.
constexpr unsigned kMaxGpuFailuresInARow = 3;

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

EngineCore::EngineCore(const EngineOptions& options)
    : options_(checked(options)),
      simd_level_(simd_level()),
      pool_(options.backend == Backend::reference ? 1
            : options.threads != 0                ? options.threads
                                                  : available_threads()),
      cpu_(pool_, simd_level_),
      router_(options, cpu_, pool_.threads(), simd_level_) {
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

void EngineCore::dispatch(const Workload& work, const std::function<void(ArithmeticBackend&)>& run) {
  const std::size_t counted = work.attempt == Attempt::first ? work.items : 0;
  if (options_.backend == Backend::reference) {
    run(reference_);
    reference_items_ += counted;
    return;
  }
  if (wants_gpu(work) && try_on_gpu(run)) {
    cuda_items_ += counted;
    return;
  }
  run(cpu_);
  cpu_items_ += counted;
}

// Only work that is thought to gain opens the GPU.
bool EngineCore::wants_gpu(const Workload& work) {
  const auto gains = [&] { return options_.backend == Backend::cuda || router_.gpu_gains(work); };
  if (options_.backend == Backend::cpu || !work.has_cuda_kernel || !gains()) return false;
  GpuBackend* gpu = usable_gpu();
  if (gpu == nullptr) return false;
  router_.count_for_gpu(work, *gpu);
  return gains();  // perhaps by timings now
}

bool EngineCore::try_on_gpu(const std::function<void(ArithmeticBackend&)>& run) {
  try {
    run(*gpu_);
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
  disown_inherited_gpu();
  if (!gpu_ && gpu_problem_.empty()) {
    try {
      gpu_ = open_cuda_backend(options_, pool_);
      gpu_process_ = getpid();
    } catch (const Error& error) {
      gpu_problem_ = error.what();
    }
  }
  return gpu_problem_.empty() ? gpu_.get() : nullptr;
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
