#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "base/thread_pool.hpp"
#include "gpucrypt/engine.hpp"

namespace gpucrypt {

/// Powers of one size, as far as their time goes.
struct PowerLoad {
  std::size_t modulus_bytes = 0;
  std::size_t count = 0;
  std::size_t exponent_bits = 0;
  bool shared_modulus = false;
  bool by_plan = false;
};

/// About the most items that schemes pass on at once. A Tuning covers batches up to this size.
inline constexpr std::size_t kLargestSlice = std::size_t{1} << 18;

/// What the engine sees of the CUDA back end. No CUDA header is needed to use it.
class GpuBackend : public ArithmeticBackend {
 public:
  [[nodiscard]] virtual std::vector<DeviceCounters> device_counters() const = 0;

  /// How many of these powers fill all working devices once.
  [[nodiscard]] virtual std::size_t wave(const PowerLoad& powers) const = 0;

  /// Times the kernels for powers of this size, in bounded time, and from then on chooses among them by that.
  /// Throws ErrorCode::device_failure, with the reason, if it cannot; the defaults then stay.
  virtual void time_kernels(std::size_t modulus_bytes) = 0;
  /// The kernels' time for powers whose size has been timed.
  [[nodiscard]] virtual double expected_seconds(const PowerLoad& powers) const = 0;
  [[nodiscard]] virtual std::vector<KernelChoice> kernel_choices(std::size_t modulus_bytes) const = 0;
};

/// Opens the devices that `options` names, or all usable ones. Throws ErrorCode::backend_unavailable, with the
/// reason, if there is none or if a named one cannot be used. The back end moves a failed device's work to the
/// others, and throws ErrorCode::device_failure if all have failed.
std::unique_ptr<GpuBackend> open_cuda_backend(const EngineOptions& options, ThreadPool& pool);

/// Whether this process has opened a GPU, so that another engine gets it at little cost. It makes no CUDA call.
bool has_cuda_context();

/// EngineOptions::device_timeout with its default filled in. Throws if it, or its variable, makes no sense.
double device_timeout_seconds(const EngineOptions& options);

/// For devices that are all given up.
std::string why_all_are_given_up(const std::vector<DeviceCounters>& devices);

/// Every device that CUDA can see, usable or not. Throws ErrorCode::backend_unavailable if CUDA cannot list them.
std::vector<DeviceInfo> list_cuda_devices(const EngineOptions& options);

}  // namespace gpucrypt
