#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backend/cuda/context.hpp"
#include "base/thread_pool.hpp"

namespace gpucrypt::cuda {

/// Parts of a buffer start at multiples of this, as cudaMalloc's own blocks do.
inline constexpr std::size_t kAlignment = 256;
constexpr std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

/// Memory that is kept between uses, and that remembers how much of it has to be wiped.
class Allocation {
 public:
  enum class Place : std::uint8_t { device, pinned };

  Allocation(const Context& context, Place place) : context_(context), place_(place) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() { release(); }

  /// The first `bytes`, with any content. The last use must have been wiped. Growth doubles, up to `limit`, because
  /// allocating is slow and freeing waits for the device. Throws OutOfMemory if CUDA has none.
  std::span<std::uint8_t> use(std::size_t bytes, std::size_t limit);

  /// Clears the device memory that use() handed out, in the order of `stream`. The context must be current.
  void wipe(const Stream& stream);
  /// The same for pinned memory, at once and on many threads.
  void wipe(ThreadPool& pool);

  /// All the memory, used or not.
  [[nodiscard]] std::span<std::uint8_t> storage() const { return storage_; }

 private:
  void release() noexcept;

  Context context_;
  Place place_;
  std::span<std::uint8_t> storage_;
  std::size_t used_ = 0;
};

}  // namespace gpucrypt::cuda
