#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "backend/cuda/device.hpp"
#include "backend/cuda/job.hpp"
#include "base/log.hpp"
#include "base/thread_pool.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt::cuda {

/// An engine's GPUs. Thread-safe.
class DeviceSet {
 public:
  /// Throws as open_cuda_backend() does.
  DeviceSet(const EngineOptions& options, ThreadPool& pool);

  /// A job that a device fails runs again without that one. It throws if no device is left to try.
  void run(Job& job);

  /// Never empty. It includes those that are given up.
  [[nodiscard]] std::span<Device* const> devices() const { return devices_; }
  [[nodiscard]] bool is_given_up(const Device& device) const;
  [[nodiscard]] ThreadPool& pool() const { return pool_; }
  [[nodiscard]] std::vector<DeviceCounters> counters() const;

 private:
  struct Health {
    std::uint64_t failures = 0;
    unsigned failures_in_a_row = 0;
    bool given_up = false;
  };

  void count_failure(const Device& device, const Error& error, bool others_left);

  ThreadPool& pool_;
  LogHook log_;
  bool cpu_takes_over_;
  std::vector<std::unique_ptr<Device>> owned_;
  std::vector<Device*> devices_;
  std::atomic_flag limit_logged_;

  mutable std::mutex mutex_;
  std::map<const Device*, Health> health_;
};

}  // namespace gpucrypt::cuda
