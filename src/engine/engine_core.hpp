#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "backend/cpu/cpu_backend.hpp"
#include "base/memo.hpp"
#include "base/spares.hpp"
#include "base/thread_pool.hpp"
#include "engine/router.hpp"
#include "gpucrypt/engine.hpp"

namespace gpucrypt {
namespace detail {

/// What an Engine is a handle to: its threads, back ends and counters.
class EngineCore {
 public:
  explicit EngineCore(const EngineOptions& options);
  EngineCore(const EngineCore&) = delete;
  EngineCore& operator=(const EngineCore&) = delete;
  ~EngineCore();

  /// Every call of the API starts here. Throws if the engine asks for `cuda` and that cannot run.
  static EngineCore& enter(const Engine& engine);
  /// The same without the check, and so without a CUDA call.
  static EngineCore& of(const Engine& engine) { return *engine.core_; }
  /// An engine that computes on its caller's thread alone, and adds to the counters of `engine`.
  static Engine one_core_of(const Engine& engine);

  /// Has the work done where it suits, and counts the items. `on_gpu` returns false if the GPU has no runner for it.
  /// Then, or if a GPU that Backend::automatic chose fails, `on_host` is called too, so the inputs must stay intact.
  void dispatch(const Workload& work, const std::function<bool(const GpuBackend&)>& on_gpu,
                const std::function<void(const HostRunners&)>& on_host);

  [[nodiscard]] const EngineOptions& options() const { return options_; }
  ThreadPool& pool() { return pool_; }
  /// Working memory that a primitive keeps between calls. It must be left with no secret in it.
  template <class T>
  typename Spares<T>::Loan borrow() {
    return spares_.get<std::unique_ptr<Spares<T>>>(0, [] { return std::make_unique<Spares<T>>(); })->borrow();
  }
  /// How many of these items the CPU computes in the time of one.
  [[nodiscard]] std::size_t cpu_lanes(const Workload& work = {}) const;
  /// For the host's work around the arithmetic.
  [[nodiscard]] SimdLevel host_simd_level() const {
    return options_.backend == Backend::reference ? SimdLevel::portable : simd_level_;
  }
  /// Whether a GPU would get this work, if there is one. Backend::automatic opens none until the time that it has lost
  /// without one, with this work's, would have paid for that. It makes no CUDA call.
  [[nodiscard]] bool suits_gpu(const Workload& work) const;
  /// Null if the work belongs on the CPU. Otherwise the GPUs are open.
  GpuBackend* gpu_for(const Workload& work) { return suits_gpu(work) ? usable_gpu() : nullptr; }
  /// How many GPUs take work. The first call opens them.
  std::size_t working_gpus();

  void count_gmp_items(std::size_t items) { tally_->gmp_items += items; }
  void count_faults(std::size_t faults);
  [[nodiscard]] Counters counters() const;
  EngineInfo info();
  Router& router() { return router_; }
  /// Opens the GPUs. Throws ErrorCode::backend_unavailable, with the reason, if there is none.
  GpuBackend& required_gpu();

 private:
  struct Tally {
    std::atomic<std::uint64_t> cuda_items = 0;
    std::atomic<std::uint64_t> cpu_items = 0;
    std::atomic<std::uint64_t> reference_items = 0;
    std::atomic<std::uint64_t> gmp_items = 0;
    std::atomic<std::uint64_t> faults = 0;
    /// What GPUs would have saved so far, by the router's estimates.
    std::atomic<double> seconds_lost = 0;
  };

  struct GpuState;

  EngineCore(const EngineOptions& options, SimdLevel level, std::shared_ptr<Tally> tally, unsigned peers);

  /// This process's own, made on first use.
  GpuState& gpu_state();
  /// Opens the devices on the first call. Null if they cannot be used, and gpu_problem() then says why.
  GpuBackend* usable_gpu();
  std::string gpu_problem();
  [[nodiscard]] bool gains_from_gpu(const Workload& work) const;
  void count_time_lost(const Workload& work);
  bool try_on_gpu(const GpuBackend& gpu, const std::function<bool(const GpuBackend&)>& run);

  EngineOptions options_;
  SimdLevel simd_level_;
  ThreadPool pool_;
  CpuBackend cpu_;
  Router router_;
  Memo spares_;
  std::atomic<GpuState*> newest_gpu_state_ = nullptr;
  std::shared_ptr<Tally> tally_;
  unsigned peers_;  // for one_core_of(), the threads of the whole engine; otherwise 0
};

}  // namespace detail

using detail::EngineCore;

}  // namespace gpucrypt
