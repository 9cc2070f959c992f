#include "engine/router.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "gpucrypt/error.hpp"

namespace gpucrypt {
namespace {

// The estimates rest on timings of the kernels' prototypes on an H100 (docs/cuda.md). A 1024-bit power takes 180
// microseconds on an AVX2 core. The card takes 1.5 ms for a few, and finishes 4.9 million a second.
constexpr double kSecondsPerExponentBitAt1024Bits = 175e-9;
constexpr std::size_t kGpuLatencyInPowers = 8;
constexpr double kGpuRateInCores = 880;
constexpr double kShortestGpuCall = 200e-6;  // copies, a launch and the wait, with a margin

// Several times what timing a size is expected to take, so that a short run never pays for it.
constexpr double kGpuSecondsThatRepayTiming = 0.25;

std::string what_switches_tuning_off(const EngineOptions& options) {
  const char* variable = secure_getenv("GPUCRYPT_TUNING");
  const std::string_view setting = variable != nullptr ? variable : "";
  if (setting == "off") return "GPUCRYPT_TUNING is off";
  if (setting.empty() || setting == "on") return options.self_tuning ? "" : "self_tuning is off";
  throw Error(ErrorCode::invalid_argument, "GPUCRYPT_TUNING is '" + std::string(setting) + "'; it may be on or off");
}

std::size_t class_index(std::size_t modulus_bytes) {
  return static_cast<std::size_t>(std::ranges::find(kSizeClasses, size_class(modulus_bytes)) - kSizeClasses.begin());
}

// What a multiplication costs, in those of another size.
double relative_cost(std::size_t bytes, std::size_t other_bytes) {
  return static_cast<double>(bytes * bytes) / static_cast<double>(other_bytes * other_bytes);
}

double total_bits(const PowerLoad& powers) { return static_cast<double>(powers.count * powers.exponent_bits); }

double estimated_gpu_seconds(const Workload& work) {
  return work.item_seconds *
         std::max(static_cast<double>(work.gpu_latency_in_items), static_cast<double>(work.items) / kGpuRateInCores);
}

}  // namespace

Workload power_workload(std::size_t items, const PowerLoad& powers) {
  return {.items = items,
          .item_seconds = kSecondsPerExponentBitAt1024Bits * relative_cost(powers.modulus_bytes, 128) *
                          total_bits(powers) / static_cast<double>(items),
          .gpu_latency_in_items = kGpuLatencyInPowers * items / powers.count,
          .has_cuda_kernel = 8 * powers.modulus_bytes <= kLargestCudaBits,
          .powers = powers};
}

Router::Router(const EngineOptions& options, ArithmeticBackend& cpu, unsigned threads, SimdLevel level, Clock clock)
    : switched_off_by_(what_switches_tuning_off(options)),
      cpu_(cpu),
      threads_(threads),
      level_(level),
      clock_(std::move(clock)) {}

bool Router::gpu_gains(const Workload& work) const {
  const PowerLoad& powers = work.powers;
  const Size& size = sizes_[class_index(powers.modulus_bytes)];
  const GpuBackend* gpu = powers.count != 0 ? size.timed_gpu.load() : nullptr;
  // The child of a fork must not ask its parent's back end, which may be locked for good.
  if (gpu != nullptr && size.timed_in == getpid()) {
    const double on_cpu = size.cpu_seconds_per_bit * total_bits(powers) *
                               relative_cost(powers.modulus_bytes, size_class(powers.modulus_bytes) / 8);
    return size.gpu_call_seconds + gpu->expected_seconds(powers) < on_cpu;
  }
  return items_per_core(work) >= static_cast<double>(work.gpu_latency_in_items) &&
         cpu_seconds(work) >= kShortestGpuCall;
}

// For each AVX2 core that the CPU is worth.
double Router::items_per_core(const Workload& work) const {
  constexpr std::array<double, 4> kCoreSpeeds = {0.5, 1, 2, 4};                                  // by SimdLevel
  const SimdLevel level = work.powers.count != 0 ? level_ : std::min(level_, SimdLevel::avx2);  // NTRU gains no more
  return static_cast<double>(work.items) / (threads_ * kCoreSpeeds.at(static_cast<std::size_t>(level)));
}

double Router::cpu_seconds(const Workload& work) const { return items_per_core(work) * work.item_seconds; }

double Router::seconds_saved(const Workload& work) const {
  return std::max(cpu_seconds(work) - estimated_gpu_seconds(work), 0.0);
}

// Estimates count, and not the clock: a slow device or a busy machine is no reason to time sooner.
void Router::count_for_gpu(const Workload& work, GpuBackend& gpu) {
  Size& size = sizes_[class_index(work.powers.modulus_bytes)];
  if (work.powers.count == 0 || size.tried) return;
  size.estimated_gpu_seconds += estimated_gpu_seconds(work);
  if (size.estimated_gpu_seconds >= kGpuSecondsThatRepayTiming) measure_once(work.powers.modulus_bytes, gpu);
}

Tuning Router::tune(std::size_t modulus_bytes, GpuBackend& gpu) {
  measure_once(modulus_bytes, gpu);
  return {.why_not_measured = sizes_[class_index(modulus_bytes)].problem,
          .cuda_from_items = fewest_items_for_gpu(modulus_bytes),
          .kernels = gpu.kernel_choices(modulus_bytes)};
}

void Router::measure_once(std::size_t modulus_bytes, GpuBackend& gpu) {
  const std::scoped_lock lock(measuring_);
  Size& size = sizes_[class_index(modulus_bytes)];
  if (size.tried) return;
  size.problem = switched_off_by_;
  if (size.problem.empty()) measure(size, size_class(modulus_bytes) / 8, gpu);
  size.tried = true;
}

// A failure here costs the caller nothing: if the device is broken, the batch itself will say so.
void Router::measure(Size& size, std::size_t bytes, GpuBackend& gpu) {
  // Enough to fill each thread's lanes twice, with exponents that shrink as the numbers grow.
  const PowerLoad sample{
      .modulus_bytes = bytes, .count = std::size_t{16} * threads_, .exponent_bits = 8 * std::min(bytes, 16384 / bytes)};
  try {
    gpu.time_kernels(bytes);
    size.gpu_call_seconds = time_powers(gpu, {.modulus_bytes = bytes, .count = 1, .exponent_bits = 8});
    size.cpu_seconds_per_bit = time_powers(cpu_, sample) / total_bits(sample);
    size.timed_in = getpid();
    size.timed_gpu = &gpu;
  } catch (const Error& error) {
    size.problem = error.what();
  }
}

// The best of a few calls, of which the first also starts threads and runs known-answer tests.
double Router::time_powers(ArithmeticBackend& backend, const PowerLoad& powers) const {
  constexpr int kFewestCalls = 2;
  constexpr int kMostCalls = 5;
  constexpr double kEnoughSeconds = 0.05;
  const Bytes number(powers.modulus_bytes, 0xb5);
  const OddModulus modulus(number);
  Bytes results(powers.count * number.size());
  std::vector<PowerItem> items;
  items.reserve(powers.count);
  for (std::size_t i = 0; i < powers.count; ++i) {
    items.push_back({.base = ByteView(number).subspan(1),
                     .exponent = ByteView(number).first(powers.exponent_bits / 8),
                     .modulus = &modulus,
                     .result = &results[i * number.size()]});
  }
  double best = std::numeric_limits<double>::infinity();
  const double deadline = clock_() + kEnoughSeconds;
  for (int call = 0; call < kFewestCalls || (call < kMostCalls && clock_() < deadline); ++call) {
    const double start = clock_();
    backend.fixed_window(items);
    best = std::min(best, clock_() - start);
  }
  return best;
}

std::size_t Router::fewest_items_for_gpu(std::size_t modulus_bytes) const {
  const auto cpu_wins = [&](std::size_t items) {
    return !gpu_gains(power_workload(items, {modulus_bytes, items, 8 * modulus_bytes, /*shared_modulus=*/true}));
  };
  for (std::size_t items = 1; items <= kLargestSlice; items *= 2) {
    if (cpu_wins(items)) continue;
    while (items > 1 && !cpu_wins(items - 1)) --items;
    return items;
  }
  return 0;
}

}  // namespace gpucrypt
