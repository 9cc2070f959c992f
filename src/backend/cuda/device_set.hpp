#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backend/cuda/device.hpp"
#include "backend/cuda/job.hpp"
#include "base/log.hpp"
#include "base/thread_pool.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt::cuda {

/// An engine's GPUs, and what becomes of a job and of a device when that fails (docs/cuda.md). Thread-safe.
class DeviceSet {
 public:
  /// Throws as open_cuda_backend() does.
  DeviceSet(const EngineOptions& options, ThreadPool& pool);

  /// A job that a device fails runs again: in smaller pieces if memory was short, as it was if a copy was damaged, and
  /// otherwise without that device. It throws if no device is left to try. If `only` is given, it tries no other.
  void run(Job& job, const Device* only = nullptr);
  /// For a device whose result was wrong where the host's is right. It is given up if that keeps happening.
  void count_wrong_result(const Device& device);

  /// Never empty. It includes those that are given up.
  [[nodiscard]] std::span<Device* const> devices() const { return devices_; }
  [[nodiscard]] bool is_given_up(const Device& device) const;
  /// The sum of count(device) over those that are not given up.
  template <class Count>
  [[nodiscard]] std::size_t sum_over_working(const Count& count) const {
    std::size_t sum = 0;
    for (const Device* device : devices_) sum += is_given_up(*device) ? 0 : count(*device);
    return sum;
  }
  [[nodiscard]] ThreadPool& pool() const { return pool_; }
  [[nodiscard]] std::vector<DeviceCounters> counters() const;

 private:
  struct Health {
    std::uint64_t failures = 0;
    unsigned failures_in_a_row = 0;
    std::vector<double> wrong_at;  // the times of its recent wrong results
    std::string why_given_up;
  };
  class Attempts;

  [[nodiscard]] std::string_view next_place(bool others_left) const;
  void report_failure(const Device& device, const Error& error, std::string_view sequel);
  void count_failure(const Device& device, const Error& error, bool others_left);
  void give_up(const Device& device, const std::string& reason);
  [[noreturn]] void refuse_work() const;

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
