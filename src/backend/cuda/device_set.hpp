#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backend/cuda/device.hpp"
#include "backend/cuda/job.hpp"
#include "base/thread_pool.hpp"
#include "gpucrypt/engine.hpp"

namespace gpucrypt::cuda {

/// An engine's GPUs. Thread-safe.
class DeviceSet {
 public:
  /// Throws as open_cuda_backend() does.
  DeviceSet(const EngineOptions& options, ThreadPool& pool);

  void run(Job& job) { run_job(job, devices_, pool_); }

  /// Never empty.
  [[nodiscard]] std::span<Device* const> devices() const { return devices_; }
  [[nodiscard]] ThreadPool& pool() const { return pool_; }
  [[nodiscard]] double kernel_seconds() const;

 private:
  ThreadPool& pool_;
  std::vector<std::unique_ptr<Device>> owned_;
  std::vector<Device*> devices_;
};

}  // namespace gpucrypt::cuda
