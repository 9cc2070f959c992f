#include "backend/cuda/device_set.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <memory_resource>
#include <string>
#include <thread>
#include <utility>

#include "backend/cuda/discovery.hpp"
#include "base/clock.hpp"
#include "base/watcher.hpp"
#include "engine/gpu_backend.hpp"

namespace gpucrypt::cuda {
namespace {

constexpr unsigned kMaxFailuresInARow = 3;
// One wrong result may be a cosmic ray, and a server runs for years.
constexpr std::size_t kMaxWrongResults = 3;
constexpr double kWrongResultSeconds = 3600;
// With nowhere else to go, a job waits for memory in pauses that double up to this: 1.3 s in all.
constexpr double kLongestPauseForMemory = 0.64;

std::string name_of(const Device& device) { return "device " + std::to_string(device.info().index); }

}  // namespace

// One job's way through the devices.
class DeviceSet::Attempts {
 public:
  Attempts(DeviceSet& set, Job& job, const Device* only) : set_(set), job_(job) {
    for (Device* device : set.devices_) {
      device->context().notice_recovery();
      if (!set.is_given_up(*device) && (only == nullptr || device == only)) left_.push_back(device);
    }
    if (left_.empty()) set.refuse_work();
  }

  // Returns whether the job is done. If not, it is worth another attempt.
  bool make_one() {
    try {
      run();
      return true;
    } catch (const OverMemoryLimit& error) {
      if (pass_over()) return false;  // another may have more memory
      if (set_.cpu_takes_over_ && !set_.limit_logged_.test_and_set()) {
        log_line(set_.log_, {error.what(), "; such work runs on the CPU"});
      }
      throw;
    } catch (const OutOfMemory& error) {
      if (failed_device().shrink_workspaces(error)) {
        log_line(set_.log_, {name_of(failed_device()), " is short of memory: ", error.what()});
        newly_short_ = &failed_device();
      }
    } catch (const OverMemoryBudget& error) {
      if (!do_without_memory(error)) throw;
    } catch (const DamagedCopy& error) {
      set_.report_failure(failed_device(), error, "; the work is done again");
      set_.count_wrong_result(failed_device());
      if (set_.is_given_up(failed_device()) && !pass_over()) set_.refuse_work();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::device_failure) throw;
      const bool others_left = pass_over() && !has_ended();
      set_.count_failure(failed_device(), error, others_left);
      if (!others_left) throw;
    }
    return false;
  }

 private:
  void run() {
    const auto turning_to = [this](Device& device) {
      std::erase(used_, &device);
      used_.push_back(&device);
    };
    const bool after_pause = std::exchange(after_pause_, false);
    for (Device* device : left_) {
      turning_to(*device);
      device->review_memory(after_pause);
      if (device->workspace_bytes() == 0 && device->largest_workspace_bytes() != 0) throw OverMemoryBudget();
    }
    used_.erase(used_.begin(), used_.end() - 1);
    run_job(job_, left_, set_.pool_, turning_to);
    const std::scoped_lock lock(set_.mutex_);
    for (const Device* device : used_) set_.health_.at(device).failures_in_a_row = 0;
  }

  [[nodiscard]] Device& failed_device() const { return *used_.back(); }

  // Returns whether any device is left.
  bool pass_over() {
    std::erase(left_, &failed_device());
    return !left_.empty();
  }

  // Only the call that meets a shortage reports it. Until the device's next review, the others pass it over.
  bool do_without_memory(const Error& error) {
    short_of_memory_.push_back(&failed_device());
    const bool others_left = pass_over();
    if (!others_left && !set_.cpu_takes_over_ && pause_ <= kLongestPauseForMemory) {
      std::this_thread::sleep_for(std::chrono::duration<double>(std::exchange(pause_, 2 * pause_)));
      std::swap(left_, short_of_memory_);
      return after_pause_ = true;
    }
    if (newly_short_ == &failed_device()) set_.report_failure(failed_device(), error, set_.next_place(others_left));
    return others_left;
  }

  DeviceSet& set_;
  Job& job_;
  std::array<std::byte, 1024> room_;  // spares the heap
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  std::pmr::vector<Device*> left_{&memory_};
  std::pmr::vector<Device*> used_{&memory_};  // the latest last
  std::pmr::vector<Device*> short_of_memory_{&memory_};
  const Device* newly_short_ = nullptr;
  double pause_ = MemoryBudget::kShortestPause;
  bool after_pause_ = false;
};

DeviceSet::DeviceSet(const EngineOptions& options, ThreadPool& pool)
    : pool_(pool), log_(options.log), cpu_takes_over_(options.backend == Backend::automatic) {
  for (const DeviceInfo& info : usable_devices(options)) {
    devices_.push_back(owned_.emplace_back(std::make_unique<Device>(info, options)).get());
    health_[devices_.back()] = {};
  }
}

void DeviceSet::run(Job& job, const Device* only) {
  for (Attempts attempts(*this, job, only); !attempts.make_one();) poll_watcher();
}

std::string_view DeviceSet::next_place(bool others_left) const {
  return others_left       ? "; its work moves to another device"
         : cpu_takes_over_ ? "; its work moves to the CPU"
                           : "; no other device is left for its work";
}

void DeviceSet::report_failure(const Device& device, const Error& error, std::string_view sequel) {
  std::unique_lock lock(mutex_);
  ++health_.at(&device).failures;
  lock.unlock();
  log_line(log_, {name_of(device), " failed: ", error.what(), sequel});
}

// Under Backend::cuda the last device stays, so that each call gets the true reason, or succeeds after all.
void DeviceSet::count_failure(const Device& device, const Error& error, bool others_left) {
  report_failure(device, error, next_place(others_left));
  if (has_ended()) {
    for (const Device* any : devices_) give_up(*any, why_ended());
    return;
  }
  std::unique_lock lock(mutex_);
  const bool repeated = ++health_.at(&device).failures_in_a_row >= kMaxFailuresInARow;
  const auto in_use =
      std::ranges::count_if(health_, [](const auto& entry) { return entry.second.why_given_up.empty(); });
  lock.unlock();
  if (!cpu_takes_over_ && in_use <= 1) return;
  if (device.context().is_hung()) {
    give_up(device, error.what());
  } else if (repeated) {
    give_up(device, std::string("it failed three times in a row, the last being: ") + error.what());
  }
}

void DeviceSet::count_wrong_result(const Device& device) {
  const double now = steady_seconds();
  std::unique_lock lock(mutex_);
  std::vector<double>& times = health_.at(&device).wrong_at;
  std::erase_if(times, [&](double time) { return time < now - kWrongResultSeconds; });
  times.push_back(now);
  if (times.size() < kMaxWrongResults) return;
  lock.unlock();
  give_up(device, "it gave wrong results three times within an hour");
}

void DeviceSet::give_up(const Device& device, const std::string& reason) {
  std::unique_lock lock(mutex_);
  std::string& kept = health_.at(&device).why_given_up;
  if (!kept.empty()) return;
  kept = reason;
  lock.unlock();
  log_line(log_, {name_of(device), " is given up: ", reason});
}

void DeviceSet::refuse_work() const { throw Error(ErrorCode::device_failure, why_all_are_given_up(counters())); }

bool DeviceSet::is_given_up(const Device& device) const {
  const std::scoped_lock lock(mutex_);
  return !health_.at(&device).why_given_up.empty();
}

std::vector<DeviceCounters> DeviceSet::counters() const {
  const std::scoped_lock lock(mutex_);
  std::vector<DeviceCounters> all;
  for (const Device* device : devices_) {
    const Health& health = health_.at(device);
    all.push_back({.index = device->info().index,
                   .kernel_seconds = device->kernel_seconds(),
                   .failures = health.failures,
                   .given_up = !health.why_given_up.empty(),
                   .problem = health.why_given_up});
  }
  return all;
}

}  // namespace gpucrypt::cuda
