// What the engine knows of some items when it slices and routes them. It does not know their operation by name.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <type_traits>

#include "base/clock.hpp"
#include "base/processor.hpp"
#include "engine/gpu_backend.hpp"
#include "engine/runner.hpp"
#include "engine/samples.hpp"

namespace gpucrypt {

/// An item counts once, where it first ran.
enum class Attempt : std::uint8_t {
  first,
  repeat,       ///< More work for the same item, such as its check.
  after_fault,  ///< Its result failed the check, so Backend::automatic keeps it from the GPUs.
};

class Load;

/// What one class of an operation's shapes was measured to take.
struct Timing {
  /// The seconds on all the CPU's threads, for each second of the estimate.
  double cpu_scale = 0;
  /// The seconds of a whole call on the GPUs.
  std::function<double(const Load&)> gpu_seconds;
};

/// So many items of one shape, of any operation.
class Load {
 public:
  /// Of no operation.
  Load() = default;
  template <class Op>
  static Load of(const typename Op::Shape& shape, std::size_t count) {
    static_assert(std::is_trivially_copyable_v<typename Op::Shape> && sizeof shape <= sizeof shape_);
    static constexpr Calls kCalls{&wave_of<Op>, &measure_of<Op>};
    Load load;
    load.calls_ = &kCalls;
    load.count_ = count;
    std::memcpy(load.shape_.data(), &shape, sizeof shape);
    return load;
  }

  /// The same for all loads of one operation, and null for none.
  [[nodiscard]] const void* operation() const { return calls_; }
  /// How many such items fill all working devices once, or 0 if they have no runner.
  [[nodiscard]] std::size_t wave(const GpuBackend& gpu) const { return calls_->wave(*this, gpu); }
  /// Times samples on both sides, in bounded time. Throws an Error that says why if it cannot.
  [[nodiscard]] Timing measure(const HostRunners& cpu, unsigned threads, const GpuBackend& gpu,
                               const Clock& clock) const {
    return calls_->measure(*this, cpu, threads, gpu, clock);
  }

 private:
  struct Calls {
    std::size_t (*wave)(const Load&, const GpuBackend&);
    Timing (*measure)(const Load&, const HostRunners&, unsigned, const GpuBackend&, const Clock&);
  };

  template <class Op>
  [[nodiscard]] typename Op::Shape shape() const {
    typename Op::Shape copy;
    std::memcpy(static_cast<void*>(&copy), shape_.data(), sizeof copy);
    return copy;
  }

  template <class Op>
  static std::size_t wave_of(const Load& load, const GpuBackend& gpu) {
    const GpuRunner<Op>* runner = gpu.find<Op>();
    return runner != nullptr ? runner->wave(load.shape<Op>(), load.count_) : 0;
  }

  template <class Op>
  static Timing measure_of(const Load& load, const HostRunners& cpu, unsigned threads, const GpuBackend& gpu,
                           const Clock& clock) {
    GpuRunner<Op>* runner = gpu.find<Op>();
    if (runner == nullptr) throw Error(ErrorCode::backend_unavailable, "the GPU has no kernel for this");
    const typename Op::Shape shape = Op::timing_shape(load.shape<Op>());
    const auto curve = runner->measure(shape, clock);
    const auto one = Op::workload(shape, 1);
    // Each thread gets two registers' worth, or of cheap items enough to outlast its waking.
    constexpr double kSecondsForAThread = 1e-3;
    const double registers = kSecondsForAThread / (one.item_seconds * static_cast<double>(one.cpu_lanes));
    const std::size_t count =
        2 * static_cast<std::size_t>(std::clamp(registers / 2, 1.0, 16.0)) * one.cpu_lanes * threads;
    const auto on_cpu = [&](const auto& /*shape*/, auto items) { cpu.run<Op>(items); };
    return {time_samples<Op>(shape, count, on_cpu, clock) / (one.item_seconds * static_cast<double>(count)),
            [curve](const Load& any) { return curve(any.shape<Op>(), any.count_); }};
  }

  const Calls* calls_ = nullptr;
  std::size_t count_ = 0;
  std::array<std::byte, 32> shape_{};
};

struct Workload {
  std::size_t items = 0;
  /// Roughly what one item takes on one AVX2 core.
  double item_seconds = 0;
  /// How many items such a core finishes while the GPU finishes a batch that does not fill it.
  std::size_t gpu_latency_in_items = 0;
  /// Wider instructions than these gain little.
  SimdLevel useful_level = SimdLevel::ifma;
  /// How many items a core with vector units computes in the time of one.
  std::size_t cpu_lanes = 8;
  bool has_cuda_kernel = true;
  /// Whether longer slices let more items share their preparation, as those with mixed keys may.
  bool gains_from_long_slices = false;
  /// Shapes of one class are timed once, and the others' times follow from `item_seconds`. Below 2^16.
  std::size_t timing_class = 0;
  Load load{};
  /// What is timed for it: `load` itself, or the work of another operation that takes nearly all its time.
  Load timed = load;

  // The engine sets these.
  Attempt attempt = Attempt::first;
  bool has_data_on_gpu = false;

  /// This work, which is all that `count` items of Op cost.
  template <class Op>
  [[nodiscard]] Workload as(const typename Op::Shape& shape, std::size_t count) const {
    Workload work = *this;
    work.items = count;
    work.item_seconds = item_seconds * static_cast<double>(items) / static_cast<double>(count);
    work.gpu_latency_in_items = gpu_latency_in_items * count / items;
    work.load = Load::of<Op>(shape, count);
    return work;
  }
};

}  // namespace gpucrypt
