// The choice between CPU and GPU: by estimates at first, and by timings once there has been enough of a kind of work.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <functional>
#include <mutex>
#include <string>

#include "base/clock.hpp"
#include "base/memo.hpp"
#include "base/processor.hpp"
#include "engine/workload.hpp"
#include "gpucrypt/engine.hpp"

namespace gpucrypt {

/// Thread-safe.
class Router {
 public:
  Router(const EngineOptions& options, const HostRunners& cpu, unsigned threads, SimdLevel level,
         Clock clock = steady_seconds);

  /// Whether Backend::automatic should send this work to a GPU, if there is one.
  [[nodiscard]] bool gpu_gains(const Workload& work) const;

  /// Roughly what this work takes on all the CPU's threads, and what a GPU that is open would save of that.
  [[nodiscard]] double cpu_seconds(const Workload& work) const;
  [[nodiscard]] double seconds_saved(const Workload& work) const;

  /// Call it before `gpu` gets the work. When enough of one timing class has gone there, it times that class first,
  /// and other callers with that class wait, so that they do not disturb it.
  void count_for_gpu(const Workload& work, const GpuBackend& gpu);

  /// Times a class now, unless that is done or switched off. `work_of` gives the workload of so many items.
  /// It leaves Tuning::kernels empty.
  Tuning tune(const std::function<Workload(std::size_t items)>& work_of, const GpuBackend& gpu);

 private:
  struct TimingClass {
    std::atomic<double> estimated_gpu_seconds = 0;
    std::atomic<bool> tried = false;  ///< set when the timing is over
    std::string problem;
    Timing timing;
    std::atomic<pid_t> timed_in = 0;  ///< set after `timing`
  };

  TimingClass& class_of(const Workload& work);
  [[nodiscard]] double items_per_core(const Workload& work) const;
  void measure_once(const Workload& work, const GpuBackend& gpu);

  std::string switched_off_by_;
  const HostRunners& cpu_;
  unsigned threads_;
  SimdLevel level_;
  Clock clock_;
  std::mutex measuring_;
  Memo classes_;
};

}  // namespace gpucrypt
