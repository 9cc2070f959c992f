#include "backend/cuda/allocation.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt::cuda {
namespace {

std::uint8_t* allocate(Allocation::Place place, std::size_t bytes) {
  void* memory = nullptr;
  if (place == Allocation::Place::device) {
    check(cudaMalloc(&memory, bytes), "allocate device memory");
  } else {
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocDefault), "allocate pinned memory");
  }
  return static_cast<std::uint8_t*>(memory);
}

}  // namespace

std::span<std::uint8_t> Allocation::use(std::size_t bytes, std::size_t limit) {
  if (bytes > storage_.size()) {
    release();
    const std::size_t capacity = std::max(bytes, std::min(std::bit_ceil(bytes), limit));
    try {
      storage_ = {context_.call([place = place_, capacity] { return allocate(place, capacity); }), capacity};
    } catch (const OutOfMemory& error) {
      throw OutOfMemory(error.what(), limit != 0 ? capacity : 0);
    }
  }
  used_ = std::max(used_, bytes);
  return storage_.first(bytes);
}

void Allocation::wipe(const Stream& stream) {
  if (used_ != 0) check(cudaMemsetAsync(storage_.data(), 0, used_, stream.get()), "wipe device memory");
  used_ = 0;
}

void Allocation::wipe(ThreadPool& pool) {
  constexpr std::size_t kGrain = std::size_t{1} << 18;
  pool.for_pieces(used_, kGrain,
                  [&](std::size_t begin, std::size_t end) { gpucrypt::wipe(&storage_[begin], end - begin); });
  used_ = 0;
}

// This touches no memory: at process exit the runtime may have unmapped it already.
void Allocation::release() noexcept {
  used_ = 0;
  void* memory = std::exchange(storage_, {}).data();
  if (memory == nullptr) return;
  const auto free = [memory, place = place_] {
    return tolerate(place == Place::device ? cudaFree(memory) : cudaFreeHost(memory));
  };
  // Only once: a call that misses its deadline may still free the memory.
  context_.clean_up([context = context_, free, tried = false]() mutable {
    if (!std::exchange(tried, true)) context.call(free);
  });
}

}  // namespace gpucrypt::cuda
