#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "backend/cuda/context.hpp"

namespace gpucrypt::cuda {

/// Device memory that belongs to no engine, and is wiped when it goes. Blocks of a size are cut from shared slabs,
/// since a server may hold 20,000 keys and every cudaFree waits for the device. A slab goes with its last block.
class PersistentMemory {
 public:
  PersistentMemory(const Context& context, std::size_t bytes);
  PersistentMemory(const PersistentMemory&) = delete;
  PersistentMemory& operator=(const PersistentMemory&) = delete;
  ~PersistentMemory();

  /// Aligned to kAlignment.
  [[nodiscard]] std::uint8_t* data() const { return data_; }

 private:
  class Slab;
  std::shared_ptr<Slab> slab_;
  std::uint8_t* data_ = nullptr;
};

}  // namespace gpucrypt::cuda
