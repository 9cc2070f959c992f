#include "engine/buffer.hpp"

#include <utility>

#include "base/watcher.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt {

bool Buffer::is_on_host() const {
  const std::scoped_lock lock(mutex_);
  return is_on_host_;
}

std::shared_ptr<const DeviceCopy> Buffer::device_copy() const {
  const std::scoped_lock lock(mutex_);
  return device_copy_;
}

ByteView Buffer::read() const {
  const std::scoped_lock lock(mutex_);
  if (is_on_host_) return host_;
  if (!device_copy_) throw Error(ErrorCode::invalid_argument, "these values were never computed");
  host_.resize(size_);
  device_copy_->download(host_);
  is_on_host_ = true;
  return host_;
}

// The first touch of a gigabyte can take seconds, which a watcher must be able to interrupt.
std::span<std::uint8_t> Buffer::room_on_host() {
  constexpr std::size_t kStep = std::size_t{16} << 20;
  host_.reserve(size_);
  while (size_ - host_.size() > kStep) {
    host_.resize(host_.size() + kStep);
    poll_watcher();
  }
  host_.resize(size_);
  return host_;
}

void Buffer::written(std::shared_ptr<const DeviceCopy> copy) {
  const std::scoped_lock lock(mutex_);
  is_on_host_ = copy == nullptr;
  device_copy_ = std::move(copy);
}

void Buffer::keep(std::shared_ptr<const DeviceCopy> copy) const {
  const std::scoped_lock lock(mutex_);
  if (!device_copy_) device_copy_ = std::move(copy);
}

std::uint8_t* start_on_host(const BufferColumn& column, bool is_output) {
  if (column.buffer == nullptr) return nullptr;
  Buffer& buffer = *column.buffer;
  return (is_output ? buffer.room_on_host().data() : const_cast<std::uint8_t*>(buffer.read().data())) + column.offset;
}

}  // namespace gpucrypt
