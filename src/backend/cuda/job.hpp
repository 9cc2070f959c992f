// What a primitive's GPU code implements to have a batch pushed through the devices.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "backend/cuda/device.hpp"
#include "backend/cuda/piece.hpp"
#include "base/thread_pool.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt::cuda {

/// A batch. All calls come from the thread that runs it, with the device's context current. Pieces begin in order,
/// and several are under way at once; pack() and unpack() should spread their work on the piece's pool. If a
/// device fails, the job is run again from its start.
class Job {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  [[nodiscard]] virtual std::size_t size() const = 0;

  /// Once for each device that will get a piece, before any piece: the place for Device::require(), whose test may
  /// run a job of its own with run_job().
  virtual void prepare(Device& /*device*/, ThreadPool& /*pool*/) {}

  /// How many items the piece that starts at `begin` should have: at least 1, and enough to fill the device. It is
  /// cut at the job's end, and halved until its footprint fits. This may be called before prepare().
  [[nodiscard]] virtual std::size_t piece_size(const Device& device, std::size_t begin) const = 0;
  [[nodiscard]] virtual Footprint footprint(const Device& device, Range items) const = 0;

  /// The most time that a sound device can need for a piece, where that may be more than a moment.
  [[nodiscard]] virtual double longest_seconds(const Device& /*device*/, Range /*items*/) const { return 0; }
  /// Whether it checks what it copies to and from the device. If not, checksums of the whole piece do.
  [[nodiscard]] virtual bool checks_its_copies() const { return false; }

  virtual void pack(const Piece& piece) = 0;
  /// The kernels must leave the input as it is.
  virtual void launch(const Piece& piece) = 0;
  virtual void unpack(const Piece& piece) = 0;
};

/// Not even one item fits in a workspace. The work has to go elsewhere, but the device is not to blame.
class OverMemoryLimit : public Error {
 public:
  explicit OverMemoryLimit(std::size_t needed)
      : Error(ErrorCode::device_failure,
              "this batch needs a device_memory_limit of at least " + std::to_string(needed) + " bytes") {}
};

/// Not even one item fits in what the device can spare just now.
class OverMemoryBudget : public Error {
 public:
  OverMemoryBudget() : Error(ErrorCode::device_failure, "the device is out of memory") {}
};

/// A piece's memory on the device differed from its copy on the host. None of its results has been unpacked.
class DamagedCopy : public Error {
 public:
  DamagedCopy() : Error(ErrorCode::device_failure, "a copy to or from the device failed its checksum") {}
};

/// Runs a job on those of the devices that it can fill, the idlest first. Copies, kernels and the host's work overlap.
/// Any number of threads may call it at once. When it returns or throws, the job's own memory is no longer in use.
/// `turning_to` is told each device that it is about to deal with, so the last is the one to blame for an exception.
void run_job(
    Job& job, std::span<Device* const> devices, ThreadPool& pool,
    const std::function<void(Device&)>& turning_to = [](Device&) {});

inline void run_job(Job& job, Device& device, ThreadPool& pool) {
  Device* const only = &device;
  run_job(job, {&only, 1}, pool);
}

}  // namespace gpucrypt::cuda
