#include "backend/cuda/resident.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

namespace gpucrypt::cuda {
namespace {

// Few sizes of block, so that they share slabs, with at most an eighth wasted.
std::size_t block_for(std::size_t bytes) {
  return round_up(std::max(bytes, kAlignment), std::max(std::bit_floor(bytes) / 8, kAlignment));
}

// Each byte is an item.
class TransferJob final : public Job {
 public:
  // One of `from` and `to` is empty.
  TransferJob(std::uint8_t* resident, ByteView from, std::span<std::uint8_t> to)
      : resident_(resident), from_(from), to_(to) {}

  [[nodiscard]] std::size_t size() const override { return from_.size() + to_.size(); }
  [[nodiscard]] std::size_t piece_size(const Device& /*device*/, std::size_t /*begin*/) const override {
    return std::size_t{4} << 20;
  }
  [[nodiscard]] Footprint footprint(const Device& /*device*/, Range items) const override {
    return uploads() ? Footprint{.input = items.size()} : Footprint{.output = items.size()};
  }

  void pack(const Piece& piece) override {
    if (uploads()) std::copy_n(&from_[piece.items.begin], piece.items.size(), piece.input.begin());
  }
  void launch(const Piece& piece) override {
    std::uint8_t* resident = resident_ + piece.items.begin;
    check(cudaMemcpyAsync(uploads() ? resident : piece.device_output, uploads() ? piece.device_input : resident,
                          piece.items.size(), cudaMemcpyDeviceToDevice, piece.stream),
          "copy within the device");
  }
  void unpack(const Piece& piece) override {
    if (!uploads()) std::ranges::copy(piece.output, &to_[piece.items.begin]);
  }

 private:
  [[nodiscard]] bool uploads() const { return to_.empty(); }

  std::uint8_t* resident_;
  ByteView from_;
  std::span<std::uint8_t> to_;
};

std::shared_ptr<const ResidentCopy> copy_of(const Buffer& buffer) {
  return std::static_pointer_cast<const ResidentCopy>(buffer.device_copy());
}

}  // namespace

ResidentCopy::ResidentCopy(const Engine& engine, DeviceSet& devices, Device& device, std::size_t bytes)
    : DeviceCopy(engine),
      devices_(devices),
      device_(device),
      memory_(device.context(), block_for(bytes), device.resident, Device::kWorkspaces * device.workspace_bytes()),
      process_(getpid()) {}

std::shared_ptr<const ResidentCopy> ResidentCopy::reserve(const Engine& engine, DeviceSet& devices, Device& device,
                                                          std::size_t bytes) {
  try {
    device.review_memory();
    return std::make_shared<const ResidentCopy>(engine, devices, device, bytes);
  } catch (const Error&) {
    return nullptr;  // if memory was not the trouble, the job will meet it too, and report it
  }
}

std::shared_ptr<const ResidentCopy> ResidentCopy::of(const Buffer& buffer, const Engine& engine, DeviceSet& devices,
                                                     Device& device) {
  if (auto copy = copy_of(buffer); copy && &copy->device_ == &device) return copy;
  const ByteView bytes = buffer.read();
  auto copy = reserve(engine, devices, device, bytes.size());
  if (!copy) return nullptr;
  TransferJob job(copy->data(), bytes, {});
  devices.run(job, &device);
  buffer.keep(copy);
  return copy;
}

void ResidentCopy::download(std::span<std::uint8_t> bytes) const {
  const std::string lost = "the values lay on device " + std::to_string(device_.info().index) + " alone, and ";
  if (process_ != getpid()) throw Error(ErrorCode::device_failure, lost + "that belongs to this process's parent");
  try {
    TransferJob job(data(), {}, bytes);
    devices_.run(job, &device_);
  } catch (const Error& error) {
    throw Error(ErrorCode::device_failure, lost + "it failed: " + error.what());
  }
}

Device& device_for(DeviceSet& devices, std::span<const BufferColumn> columns) {
  const auto is_usable = [&](Device* device) {
    return std::ranges::count(devices.devices(), device) != 0 && !devices.is_given_up(*device);
  };
  for (const BufferColumn& column : columns) {
    if (column.buffer == nullptr) continue;
    if (const auto copy = copy_of(*column.buffer); copy && is_usable(&copy->device())) return copy->device();
  }
  return *std::ranges::min(devices.devices(), {},
                           [&](Device* device) { return std::pair(!is_usable(device), device->resident.bytes()); });
}

}  // namespace gpucrypt::cuda
