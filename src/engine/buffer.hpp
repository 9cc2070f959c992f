// Memory that has a place, so that one operation's results can stay on a GPU for the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/engine.hpp"

namespace gpucrypt {

/// A buffer's bytes on a GPU. They are wiped when it goes.
class DeviceCopy {
 public:
  /// It keeps alive the engine whose device it lies on.
  explicit DeviceCopy(const Engine& engine) : engine_(engine) {}
  DeviceCopy(const DeviceCopy&) = delete;
  DeviceCopy& operator=(const DeviceCopy&) = delete;
  virtual ~DeviceCopy() = default;

  /// Throws ErrorCode::device_failure if the device is lost.
  virtual void download(std::span<std::uint8_t> bytes) const = 0;

 private:
  Engine engine_;
};

/// Bytes that are written once, and lie on the host, on a GPU, or on both. They are secret, and are wiped everywhere
/// when it goes. Once it is written, threads and engines may share it.
class Buffer {
 public:
  /// For an operation's results. Until one has written it whole, it cannot be read.
  explicit Buffer(std::size_t bytes) : size_(bytes) {}
  explicit Buffer(SecretBytes contents) : size_(contents.size()), host_(std::move(contents)), is_on_host_(true) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool is_on_host() const;
  /// Null if it lies on no GPU.
  [[nodiscard]] std::shared_ptr<const DeviceCopy> device_copy() const;

  /// The bytes, which it fetches and keeps if they lie on a GPU alone. Throws ErrorCode::device_failure if that is
  /// lost.
  [[nodiscard]] ByteView read() const;

  // The rest is for back ends.

  /// Where to write it on the host. Call written() when all is there.
  std::span<std::uint8_t> room_on_host();
  /// The bytes are in `copy` or, if that is null, on the host.
  void written(std::shared_ptr<const DeviceCopy> copy = nullptr);
  /// Keeps an uploaded copy for the next operation, unless it has one.
  void keep(std::shared_ptr<const DeviceCopy> copy) const;

 private:
  std::size_t size_;
  mutable std::mutex mutex_;
  mutable SecretBytes host_;
  mutable bool is_on_host_ = false;
  mutable std::shared_ptr<const DeviceCopy> device_copy_;
};

/// Item i of a column lies at offset + i * stride. With a stride of 0, all items share one value. A column needs
/// no buffer if it has no width, or is randomness to be drawn.
struct BufferColumn {
  /// Offsets and strides are multiples of this, and a kernel may touch an item's padding up to the next.
  static constexpr std::size_t kAlignment = 16;
  static constexpr std::size_t stride_for(std::size_t width) {
    return (width + kAlignment - 1) / kAlignment * kAlignment;
  }

  Buffer* buffer = nullptr;
  std::size_t offset = 0;
  std::size_t stride = 0;
};

/// Where a column's first item lies on the host, or for an output is to be written. Null if it has no buffer. An
/// input's bytes must not change.
std::uint8_t* start_on_host(const BufferColumn& column, bool is_output);

}  // namespace gpucrypt
