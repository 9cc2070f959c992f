#include "backend/cuda/buffer.hpp"

#include <algorithm>
#include <bit>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt::cuda {

std::span<std::uint8_t> Buffer::use(std::size_t bytes, std::size_t limit) {
  if (bytes > storage_.size()) {
    release();
    const std::size_t capacity = std::max(bytes, std::min(std::bit_ceil(bytes), limit));
    void* memory = nullptr;
    if (place_ == Place::device) {
      check(cudaMalloc(&memory, capacity), "allocate device memory");
    } else {
      check(cudaHostAlloc(&memory, capacity, cudaHostAllocDefault), "allocate pinned memory");
    }
    storage_ = {static_cast<std::uint8_t*>(memory), capacity};
  }
  used_ = std::max(used_, bytes);
  return storage_.first(bytes);
}

cudaError_t Buffer::wipe(cudaStream_t stream) noexcept {
  cudaError_t status = cudaSuccess;
  if (place_ == Place::pinned) {
    gpucrypt::wipe(storage_.data(), used_);
  } else if (used_ != 0) {
    status = cudaMemsetAsync(storage_.data(), 0, used_, stream);
  }
  if (status == cudaSuccess) used_ = 0;
  return status;
}

void Buffer::wipe(ThreadPool& pool) {
  constexpr std::size_t kGrain = std::size_t{1} << 20;
  pool.for_pieces(used_, kGrain,
                  [&](std::size_t begin, std::size_t end) { gpucrypt::wipe(&storage_[begin], end - begin); });
  used_ = 0;
}

// This touches no memory: at process exit the runtime may have unmapped it already.
void Buffer::release() noexcept {
  if (!storage_.empty()) tolerate(place_ == Place::device ? cudaFree(storage_.data()) : cudaFreeHost(storage_.data()));
  storage_ = {};
  used_ = 0;
}

}  // namespace gpucrypt::cuda
