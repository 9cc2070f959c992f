#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "base/thread_pool.hpp"
#include "engine/buffer.hpp"
#include "engine/runner.hpp"
#include "engine/samples.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt {

/// About the most items that primitives pass on at once. A Tuning covers batches up to this size.
inline constexpr std::size_t kLargestSlice = std::size_t{1} << 18;

/// Its calls throw ErrorCode::device_failure if no device can do the work.
template <class Op>
class GpuRunner : public Runner<Op> {
 public:
  using Shape = typename Op::Shape;
  /// The seconds of a whole call with so many items.
  using CostCurve = std::function<double(const Shape&, std::size_t items)>;

  /// How many items of a batch this large fill all working devices once.
  [[nodiscard]] virtual std::size_t wave(const Shape& shape, std::size_t items) const = 0;

  /// Times itself for the shapes of this one's class. By default the curve is a line through one item and one wave.
  virtual CostCurve measure(const Shape& shape, const Clock& clock) {
    const auto estimate = [](const Shape& any, std::size_t items) {
      return Op::workload(any, items).item_seconds * static_cast<double>(items);
    };
    const std::size_t full = std::max<std::size_t>(wave(shape, kLargestSlice), 1);
    const double latency = time_call(shape, 1, clock);
    const double scale = std::max(time_call(shape, full, clock) - latency, 0.0) / estimate(shape, full);
    return [=](const Shape& any, std::size_t items) { return latency + scale * estimate(any, items); };
  }

  /// For Tuning::kernels, where it has a choice.
  [[nodiscard]] virtual std::vector<KernelChoice> kernel_choices(const Shape& /*shape*/) const { return {}; }

  /// As run(), with each of Op's columns in a buffer. It leaves on a device what fits there. Returns false, and does
  /// nothing, if it takes its items from the host alone. `engine` is this runner's own.
  virtual bool run_in_buffers(const Engine& /*engine*/, const Shape& /*shape*/, std::size_t /*items*/,
                              std::span<const BufferColumn> /*columns*/) {
    return false;
  }

 protected:
  double time_call(const Shape& shape, std::size_t items, const Clock& clock) {
    return time_samples<Op>(shape, items, [this](const Shape& same, auto samples) { this->run(same, samples); }, clock);
  }
};

/// What the engine sees of the CUDA back end. No CUDA header is needed to use it.
class GpuBackend : public RunnerTable<GpuRunner> {
 public:
  GpuBackend() = default;
  GpuBackend(const GpuBackend&) = delete;
  GpuBackend& operator=(const GpuBackend&) = delete;
  virtual ~GpuBackend() = default;

  [[nodiscard]] virtual std::vector<DeviceCounters> device_counters() const = 0;
};

/// Opens the devices that `options` names, or all usable ones. Throws ErrorCode::backend_unavailable, with the
/// reason, if there is none or if a named one cannot be used. The back end moves a failed device's work to the
/// others, and throws ErrorCode::device_failure if all have failed.
std::unique_ptr<GpuBackend> open_cuda_backend(const EngineOptions& options, ThreadPool& pool);

/// Whether this process has opened a GPU, so that another engine gets it at little cost. It makes no CUDA call.
bool has_cuda_context();

/// EngineOptions::device_timeout with its default filled in. Throws if it, or its variable, makes no sense.
double device_timeout_seconds(const EngineOptions& options);

/// Names those that are given up, with the reasons.
std::string why_all_are_given_up(const std::vector<DeviceCounters>& devices);

/// Every device that CUDA can see, usable or not. Throws ErrorCode::backend_unavailable if CUDA cannot list them.
std::vector<DeviceInfo> list_cuda_devices(const EngineOptions& options);

}  // namespace gpucrypt
