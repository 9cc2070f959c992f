#pragma once

#include <memory>
#include <vector>

#include "backend/cuda/device_set.hpp"
#include "base/memo.hpp"
#include "engine/gpu_backend.hpp"

namespace gpucrypt::cuda {

/// An engine's devices, and the runners that use them. table.cpp says what it serves.
class CudaBackend final : public GpuBackend {
 public:
  CudaBackend(const EngineOptions& options, ThreadPool& pool);

  [[nodiscard]] std::vector<DeviceCounters> device_counters() const override { return devices_.counters(); }

  [[nodiscard]] const EngineOptions& options() const { return options_; }
  DeviceSet& devices() { return devices_; }
  /// What several runners share: one T, made from the devices on first use.
  template <class T>
  T& shared() {
    return *shared_.get<std::unique_ptr<T>>(0, [this] { return std::make_unique<T>(devices_); });
  }

 private:
  EngineOptions options_;
  DeviceSet devices_;
  Memo shared_;
};

}  // namespace gpucrypt::cuda
