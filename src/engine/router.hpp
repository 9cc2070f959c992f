// The choice between CPU and GPU: by estimates at first, and by timings once a size has had enough work to repay them.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

#include "engine/gpu_backend.hpp"
#include "base/clock.hpp"
#include "base/processor.hpp"
#include "gpucrypt/engine.hpp"

namespace gpucrypt {

/// An item counts once, where it first ran.
enum class Attempt : std::uint8_t {
  first,
  repeat,       ///< More work for the same item, such as its check.
  after_fault,  ///< Its result failed the check, so Backend::automatic keeps it from the GPUs.
};

/// What the engine needs to know of a group of items to choose its back end.
struct Workload {
  std::size_t items = 0;
  /// Roughly what one item takes on one AVX2 core.
  double item_seconds = 0;
  /// How many items such a core finishes while the GPU finishes a batch that does not fill it.
  std::size_t gpu_latency_in_items = 0;
  bool has_cuda_kernel = true;
  Attempt attempt = Attempt::first;
  /// Work that has no powers is never timed.
  PowerLoad powers{};
};

/// The workload of `items` items that together take these powers.
Workload power_workload(std::size_t items, const PowerLoad& powers);

/// Thread-safe.
class Router {
 public:
  Router(const EngineOptions& options, ArithmeticBackend& cpu, unsigned threads, SimdLevel level,
         Clock clock = steady_seconds);

  /// Whether Backend::automatic should send this work to a GPU, if there is one.
  [[nodiscard]] bool gpu_gains(const Workload& work) const;

  /// Roughly what this work takes on all the CPU's threads, and what a GPU that is open would save of that.
  [[nodiscard]] double cpu_seconds(const Workload& work) const;
  [[nodiscard]] double seconds_saved(const Workload& work) const;

  /// Call it before `gpu` gets the work. When enough of one size has gone there, it times that size first,
  /// and other callers with that size wait, so that they do not disturb it.
  void count_for_gpu(const Workload& work, GpuBackend& gpu);

  /// Times a size now, unless that is done or switched off, and describes the choices for it.
  Tuning tune(std::size_t modulus_bytes, GpuBackend& gpu);

 private:
  struct Size {
    std::atomic<double> estimated_gpu_seconds = 0;
    std::atomic<bool> tried = false;  ///< set when the timing is over
    std::string problem;
    /// Set last, once the process and the two timings are there.
    std::atomic<const GpuBackend*> timed_gpu = nullptr;
    pid_t timed_in = 0;
    double cpu_seconds_per_bit = 0;  ///< of one power's exponent, with all threads at work
    double gpu_call_seconds = 0;
  };

  [[nodiscard]] double items_per_core(const Workload& work) const;
  void measure_once(std::size_t modulus_bytes, GpuBackend& gpu);
  void measure(Size& size, std::size_t bytes, GpuBackend& gpu);
  double time_powers(ArithmeticBackend& backend, const PowerLoad& powers) const;
  [[nodiscard]] std::size_t fewest_items_for_gpu(std::size_t modulus_bytes) const;

  std::string switched_off_by_;
  ArithmeticBackend& cpu_;
  unsigned threads_;
  SimdLevel level_;
  Clock clock_;
  std::mutex measuring_;
  std::array<Size, kSizeClasses.size()> sizes_;
};

}  // namespace gpucrypt
