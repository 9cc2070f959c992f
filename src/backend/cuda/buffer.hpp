#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backend/cuda/runtime.hpp"
#include "base/thread_pool.hpp"

namespace gpucrypt::cuda {

/// Parts of a buffer start at multiples of this, as cudaMalloc's own blocks do.
inline constexpr std::size_t kAlignment = 256;
constexpr std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

/// Memory that is kept between uses, and that remembers how much of it has to be wiped. Its device must be the
/// current one in every call.
class Buffer {
 public:
  enum class Place : std::uint8_t { device, pinned };

  explicit Buffer(Place place) : place_(place) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { release(); }

  /// The first `bytes`, with any content. The last use must have been wiped. Growth doubles, up to `limit`, because
  /// allocating is slow and freeing waits for the device.
  std::span<std::uint8_t> use(std::size_t bytes, std::size_t limit);

  /// Clears what use() handed out: device memory in the order of `stream`, and pinned memory at once.
  cudaError_t wipe(cudaStream_t stream) noexcept;

  /// For pinned memory, on many threads.
  void wipe(ThreadPool& pool);

  /// All the memory, used or not.
  [[nodiscard]] std::span<std::uint8_t> storage() const { return storage_; }

 private:
  void release() noexcept;

  Place place_;
  std::span<std::uint8_t> storage_;
  std::size_t used_ = 0;
};

}  // namespace gpucrypt::cuda
