// A Buffer's bytes on a device.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "backend/cuda/device_set.hpp"
#include "backend/cuda/persistent_memory.hpp"
#include "engine/buffer.hpp"

namespace gpucrypt::cuda {

/// Its copies to and from the host are checksummed, as any job's are. `devices` are always those of `engine`.
class ResidentCopy final : public DeviceCopy {
 public:
  /// Room for so many bytes, or null if the device has none. The slabs of all resident copies take at most as much as
  /// the device's workspaces may.
  static std::shared_ptr<const ResidentCopy> reserve(const Engine& engine, DeviceSet& devices, Device& device,
                                                     std::size_t bytes);
  /// The buffer's copy on this device, which is uploaded if need be. Null if there is no room.
  static std::shared_ptr<const ResidentCopy> of(const Buffer& buffer, const Engine& engine, DeviceSet& devices,
                                                Device& device);

  ResidentCopy(const Engine& engine, DeviceSet& devices, Device& device, std::size_t bytes);

  [[nodiscard]] std::uint8_t* data() const { return memory_.data(); }
  [[nodiscard]] Device& device() const { return device_; }
  void download(std::span<std::uint8_t> bytes) const override;

 private:
  DeviceSet& devices_;
  Device& device_;
  PersistentMemory memory_;
  pid_t process_;
};

/// Where work on these columns should run: where the first of them lies, or else on the device that holds least.
Device& device_for(DeviceSet& devices, std::span<const BufferColumn> columns);

}  // namespace gpucrypt::cuda
