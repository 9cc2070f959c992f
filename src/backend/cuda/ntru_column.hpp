#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/cuda/allocation.hpp"
#include "kernels/cuda/ntru/kernels.hpp"

namespace gpucrypt::cuda::ntru {

/// How many items a thread of the host copies at a time.
inline constexpr std::size_t kCopyGrain = 256;

/// Where one operand of all items lies within a piece's input, output or scratch memory.
class Column {
 public:
  /// Records of `bytes` bytes from `offset` on: one for each of `items`, or one for all if `shared`.
  Column(std::size_t offset, int bytes, std::size_t items, bool shared = false)
      : offset_(offset),
        stride_(shared ? 0 : round_up(bytes, kRecordAlignment)),
        end_(offset + round_up(bytes, kRecordAlignment) * (shared ? 1 : items)) {}

  [[nodiscard]] std::size_t end() const { return end_; }
  /// Whether the item has a record of its own, or is the first to use the shared one.
  [[nodiscard]] bool is_filled_by(std::size_t item) const { return stride_ != 0 || item == 0; }
  [[nodiscard]] std::uint8_t* at(std::span<std::uint8_t> memory, std::size_t item) const {
    return memory.data() + offset_ + item * stride_;
  }
  template <class Byte>
  [[nodiscard]] Records<Byte> on_device(Byte* memory) const {
    return {memory + offset_, static_cast<int>(stride_)};
  }

 private:
  std::size_t offset_;
  std::size_t stride_;
  std::size_t end_;
};

}  // namespace gpucrypt::cuda::ntru
