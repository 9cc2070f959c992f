// A piece of a job, and how its memory is laid out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "backend/cuda/device.hpp"
#include "base/thread_pool.hpp"
#include "kernels/cuda/kernel.hpp"

namespace gpucrypt::cuda {

/// Items [begin, end) of a job.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// The bytes that a piece needs.
struct Footprint {
  std::size_t input = 0;    ///< copied to the device
  std::size_t output = 0;   ///< copied back
  std::size_t scratch = 0;  ///< on the device only
};

template <class T = std::uint32_t>
T* at(std::uint8_t* memory, std::size_t offset) {
  return reinterpret_cast<T*>(memory + offset);
}

struct LaunchShape {
  int blocks = 0;
  int threads = 0;
  std::size_t dynamic_shared_bytes = 0;
};

/// Some of a job's items, with their memory. Each part is aligned to kAlignment, starts with any content, and is
/// wiped afterwards.
struct Piece {
  const Device* device = nullptr;
  ThreadPool* pool = nullptr;
  Range items{};
  std::span<std::uint8_t> input{};   ///< pinned, for pack() to fill
  std::span<std::uint8_t> output{};  ///< pinned, for unpack() to read
  std::uint8_t* device_input = nullptr;
  std::uint8_t* device_output = nullptr;
  std::uint8_t* device_scratch = nullptr;
  cudaStream_t stream = nullptr;

  template <class Arguments>
  void launch(const Kernel<Arguments>& kernel, const LaunchShape& shape, Arguments arguments) const {
    device->load(kernel);
    void* parameter = &arguments;
    check(cudaLaunchKernel(kernel.entry, dim3(shape.blocks), dim3(shape.threads), &parameter,
                           shape.dynamic_shared_bytes, stream),
          "launch a kernel");
  }
};

enum class PiecePart : std::uint8_t { input, output, scratch };

/// Records of T, end to end in one part of a piece. It finds them on either side of the copy.
template <class T = std::uint32_t>
struct PieceColumn {
  PiecePart part = PiecePart::input;
  std::size_t offset = 0;
  std::size_t record_bytes = 0;

  [[nodiscard]] T* on_device(const Piece& piece, std::size_t record = 0) const {
    std::uint8_t* start = piece.device_scratch;
    if (part != PiecePart::scratch) start = part == PiecePart::input ? piece.device_input : piece.device_output;
    return at<T>(start, offset + record * record_bytes);
  }
  // Scratch has no copy on the host.
  [[nodiscard]] T* on_host(const Piece& piece, std::size_t record = 0) const {
    return at<T>((part == PiecePart::input ? piece.input : piece.output).data(), offset + record * record_bytes);
  }
  [[nodiscard]] std::span<std::uint8_t> bytes_on_host(const Piece& piece, std::size_t record = 0) const {
    return {reinterpret_cast<std::uint8_t*>(on_host(piece, record)), record_bytes};
  }
};

/// Every job declares its columns to one of these, and so gets their places and its footprint from one statement.
class PieceLayout {
 public:
  /// So many records, each `width` T. The part's next column starts at a multiple of `alignment` after this one's
  /// start.
  template <class T = std::uint32_t>
  PieceColumn<T> add(PiecePart part, std::size_t records, std::size_t width = 1, std::size_t alignment = kAlignment) {
    std::size_t& size = part == PiecePart::input    ? sizes_.input
                        : part == PiecePart::output ? sizes_.output
                                                    : sizes_.scratch;
    const std::size_t record_bytes = width * sizeof(T);
    return {part, std::exchange(size, size + round_up(records * record_bytes, alignment)), record_bytes};
  }
  [[nodiscard]] const Footprint& footprint() const { return sizes_; }

 private:
  Footprint sizes_;
};

}  // namespace gpucrypt::cuda
