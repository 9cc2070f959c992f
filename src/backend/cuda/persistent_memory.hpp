#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "backend/cuda/context.hpp"

namespace gpucrypt::cuda {

/// Device memory outside the workspaces, which is wiped when it goes. Blocks of a size are cut from shared slabs,
/// since a server may hold 20,000 keys and every cudaFree waits for the device. A slab goes with its last block.
class PersistentMemory {
  class Slab;

 public:
  /// Slabs that are counted together. They may outlive it. Thread-safe.
  class Pool {
   public:
    /// What its slabs take, in use or not.
    [[nodiscard]] std::size_t bytes() const { return *bytes_; }

   private:
    friend PersistentMemory;
    std::mutex mutex_;
    std::map<std::pair<int, std::size_t>, std::vector<std::weak_ptr<Slab>>> slabs_;  // by device and size of block
    std::shared_ptr<std::atomic<std::size_t>> bytes_ = std::make_shared<std::atomic<std::size_t>>(0);
  };

  /// From the process's own pool, which belongs to no engine and has no limit.
  PersistentMemory(const Context& context, std::size_t bytes);
  /// Throws OutOfMemory rather than let the pool take more than `limit`.
  PersistentMemory(const Context& context, std::size_t bytes, Pool& pool, std::size_t limit);
  PersistentMemory(const PersistentMemory&) = delete;
  PersistentMemory& operator=(const PersistentMemory&) = delete;
  ~PersistentMemory();

  /// Aligned to kAlignment.
  [[nodiscard]] std::uint8_t* data() const { return data_; }

 private:
  std::shared_ptr<Slab> slab_;
  std::uint8_t* data_ = nullptr;
};

}  // namespace gpucrypt::cuda
