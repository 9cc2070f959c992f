#include "engine/router.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <utility>

#include "base/watcher.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt {
namespace {

// From timings of 1024-bit powers: 180 microseconds on an AVX2 core, and 4.9 million a second on an H100.
constexpr double kGpuRateInCores = 880;
constexpr double kShortestGpuCall = 200e-6;  // copies, a launch and the wait, with a margin

// Several times what timing a class is expected to take, so that a short run never pays for it.
constexpr double kGpuSecondsThatRepayTiming = 0.25;

std::string what_switches_tuning_off(const EngineOptions& options) {
  const char* variable = secure_getenv("GPUCRYPT_TUNING");
  const std::string_view setting = variable != nullptr ? variable : "";
  if (setting == "off") return "GPUCRYPT_TUNING is off";
  if (setting.empty() || setting == "on") return options.self_tuning ? "" : "self_tuning is off";
  throw Error(ErrorCode::invalid_argument, "GPUCRYPT_TUNING is '" + std::string(setting) + "'; it may be on or off");
}

// An address has at most 48 bits.
std::uint64_t key_of(const Workload& work) { return identity(work.timed.operation()) << 16 | work.timing_class; }

double estimated_gpu_seconds(const Workload& work) {
  return work.item_seconds *
         std::max(static_cast<double>(work.gpu_latency_in_items), static_cast<double>(work.items) / kGpuRateInCores);
}

}  // namespace

Router::Router(const EngineOptions& options, const HostRunners& cpu, unsigned threads, SimdLevel level, Clock clock)
    : switched_off_by_(what_switches_tuning_off(options)),
      cpu_(cpu),
      threads_(threads),
      level_(level),
      clock_(std::move(clock)) {}

bool Router::gpu_gains(const Workload& work) const {
  const auto* known = classes_.find<std::unique_ptr<TimingClass>>(key_of(work));
  const pid_t timed_in = known != nullptr ? (*known)->timed_in.load() : 0;
  // The child of a fork must not ask its parent's back end, which may be locked for good.
  if (timed_in != 0 && timed_in == getpid()) {
    const Timing& timing = (*known)->timing;
    return timing.gpu_seconds(work.timed) < timing.cpu_scale * work.item_seconds * static_cast<double>(work.items);
  }
  return items_per_core(work) >= static_cast<double>(work.gpu_latency_in_items) &&
         cpu_seconds(work) >= kShortestGpuCall;
}

// For each AVX2 core that the CPU is worth.
double Router::items_per_core(const Workload& work) const {
  constexpr std::array<double, 4> kCoreSpeeds = {0.5, 1, 2, 4};  // by SimdLevel
  const SimdLevel level = std::min(level_, work.useful_level);
  return static_cast<double>(work.items) / (threads_ * kCoreSpeeds.at(static_cast<std::size_t>(level)));
}

double Router::cpu_seconds(const Workload& work) const { return items_per_core(work) * work.item_seconds; }

double Router::seconds_saved(const Workload& work) const {
  return std::max(cpu_seconds(work) - estimated_gpu_seconds(work), 0.0);
}

Router::TimingClass& Router::class_of(const Workload& work) {
  return *classes_.get<std::unique_ptr<TimingClass>>(key_of(work), [] { return std::make_unique<TimingClass>(); });
}

// Estimates count, and not the clock: a slow device or a busy machine is no reason to time sooner.
void Router::count_for_gpu(const Workload& work, const GpuBackend& gpu) {
  TimingClass& kind = class_of(work);
  if (work.timed.operation() == nullptr || kind.tried) return;
  kind.estimated_gpu_seconds += estimated_gpu_seconds(work);
  if (kind.estimated_gpu_seconds >= kGpuSecondsThatRepayTiming) measure_once(work, gpu);
}

Tuning Router::tune(const std::function<Workload(std::size_t)>& work_of, const GpuBackend& gpu) {
  measure_once(work_of(1), gpu);
  Tuning tuning{.why_not_measured = class_of(work_of(1)).problem};
  for (std::size_t items = 1; items <= kLargestSlice && tuning.cuda_from_items == 0; items *= 2) {
    if (gpu_gains(work_of(items))) tuning.cuda_from_items = items;
  }
  while (tuning.cuda_from_items > 1 && gpu_gains(work_of(tuning.cuda_from_items - 1))) --tuning.cuda_from_items;
  return tuning;
}

// A failure here costs the caller nothing: if the device is broken, the batch itself will say so.
void Router::measure_once(const Workload& work, const GpuBackend& gpu) {
  const Watching unwatched(nullptr);
  const std::scoped_lock lock(measuring_);
  TimingClass& kind = class_of(work);
  if (kind.tried) return;
  kind.problem = switched_off_by_;
  try {
    if (kind.problem.empty()) {
      kind.timing = work.timed.measure(cpu_, threads_, gpu, clock_);
      kind.timed_in = getpid();
    }
  } catch (const Error& error) {
    kind.problem = error.what();
  }
  kind.tried = true;
}

}  // namespace gpucrypt
