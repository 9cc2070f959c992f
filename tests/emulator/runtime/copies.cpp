// Copies and fills.
#include <array>
#include <atomic>

#include "runtime.hpp"

namespace ptxrun {
namespace {

std::array<std::atomic<u64>, 2> bytes_copied;  // to devices, and from them

// One side of a copy or fill: `rows` runs of `width` bytes.
struct Span {
  RegionPtr region;  // null for pageable host memory
  u8* bytes;
  size_t pitch;

  Span(const void* pointer, size_t pitch, size_t width, size_t rows)
      : region(region_at(pointer)), bytes((u8*)pointer), pitch(pitch) {
    require(pointer, "null pointer");
    require(width <= pitch, "pitch is less than width", cudaErrorInvalidPitchValue);
    require(region || !is_device_address(u64(pointer)), "device pointer is freed or out of bounds");
    if (!region) return;
    u64 offset = u64(pointer) - region->address;
    require((unsigned __int128)pitch * (rows - 1) + width + offset <= region->size,
            "range runs past the end of its allocation");
    bytes = region->bytes + offset;
  }

  bool on_device() const { return region && !region->on_host(); }
  bool can_be(bool on_device_side) const {
    return on_device_side == on_device() || (region && region->kind == Kind::managed);
  }

  // Queued work must not outlive the allocation.
  bool still_allocated() const {
    std::lock_guard lock(mutex);
    if (!region || is_allocated(*region)) return true;
    report("a queued copy or fill uses memory that has been freed");
    return false;
  }
};

void copy_rows(u8* to, size_t to_pitch, const u8* from, size_t from_pitch, size_t width, size_t rows) {
  for (size_t row = 0; row < rows; row++) memmove(to + row * to_pitch, from + row * from_pitch, width);
}

void flip_bit(const Span& to, size_t width, size_t rows, u64 bit) {
  bit %= 8 * width * rows;
  to.bytes[bit / 8 / width * to.pitch + bit / 8 % width] ^= 1 << bit % 8;
  report(
      format("PTXRUN_FLIP%s: flipped bit %lu of a %zu-byte copy", to.on_device() ? "_UPLOAD" : "", bit, width * rows));
}

// Follows "API synchronization behavior" in the runtime manual, promising no more than it does.
void copy(void* destination, size_t to_pitch, const void* source, size_t from_pitch, size_t width, size_t rows,
          cudaMemcpyKind kind, cudaStream_t stream, bool async) {
  require(unsigned(kind) <= cudaMemcpyDefault, "unknown direction", cudaErrorInvalidMemcpyDirection);
  const int index = stream_context(stream).device;
  throw_if_sticky(index);
  if (width == 0 || rows == 0) return;
  Span to(destination, to_pitch, width, rows), from(source, from_pitch, width, rows);
  if (kind != cudaMemcpyDefault)
    require(to.can_be(kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice) &&
                from.can_be(kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice),
            "the direction does not match the pointers");
  const bool captured = is_capturing(stream);  // a graph reads its sources when it runs
  bool wait = !captured && !to.on_device() && !from.on_device();
  if (!async) wait = !to.on_device() || to.region->kind == Kind::managed || (from.region && from.region->on_host());
  if (!captured && (!to.region || !from.region))
    wait_while_hung(index);  // pageable memory makes any copy liable to wait

  std::shared_ptr<u8[]> staging;
  if (!from.region && !wait && !captured) {  // a pageable source is read before the call returns
    if (!async) synchronize(stream);
    staging.reset(new u8[width * rows]);
    copy_rows(staging.get(), width, from.bytes, from.pitch, width, rows);
    from.bytes = staging.get();
    from.pitch = width;
  }
  submit(stream, [to, from, width, rows, staging](cudaStream_t target) {
    std::optional<u64> flip;
    if (from.on_device() != to.on_device()) bytes_copied[from.on_device()] += width * rows;
    if (from.on_device() && !to.on_device()) flip = planted_flip(Direction::download, from.region->device);
    if (to.on_device() && !from.on_device()) flip = planted_flip(Direction::upload, to.region->device);
    enqueue(target, [to, from, width, rows, flip, staging] {
      if (!to.still_allocated() || !from.still_allocated()) return cudaErrorIllegalAddress;
      copy_rows(to.bytes, to.pitch, from.bytes, from.pitch, width, rows);
      if (flip) flip_bit(to, width, rows, *flip);
      return cudaSuccess;
    });
  });
  if (wait) synchronize(stream);
}

void copy(void* to, const void* from, size_t size, cudaMemcpyKind kind, cudaStream_t stream, bool async) {
  copy(to, size, from, size, size, 1, kind, stream, async);
}

void fill(void* pointer, size_t pitch, int value, size_t width, size_t rows, cudaStream_t stream, bool async) {
  throw_if_sticky(stream_context(stream).device);
  if (width == 0 || rows == 0) return;
  Span span(pointer, pitch, width, rows);
  require(span.region != nullptr, "pointer is pageable host memory");
  Work work = [=] {
    if (!span.still_allocated()) return cudaErrorIllegalAddress;
    for (size_t row = 0; row < rows; row++) memset(span.bytes + row * pitch, value, width);
    return cudaSuccess;
  };
  submit(stream, [work](cudaStream_t target) { enqueue(target, work); });
  if (!async && span.region->on_host()) synchronize(stream);
}

void* inside_symbol(const void* symbol, size_t offset, size_t size) {
  RegionPtr region = find_symbol(symbol);
  require(offset <= region->size && size <= region->size - offset, "range runs past the end of the variable");
  return (void*)(region->address + offset);
}

}  // namespace
}  // namespace ptxrun

using namespace ptxrun;

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return API(copy(to, from, size, kind, nullptr, false));
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  return API(copy(to, from, size, kind, stream, true));
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows,
                         cudaMemcpyKind kind) {
  return API(copy(to, to_pitch, from, from_pitch, width, rows, kind, nullptr, false));
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return API(copy(to, to_pitch, from, from_pitch, width, rows, kind, stream, true));
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset, cudaMemcpyKind kind) {
  return API(copy(inside_symbol(symbol, offset, size), from, size, kind, nullptr, false));
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return API(copy(inside_symbol(symbol, offset, size), from, size, kind, stream, true));
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind) {
  return API(copy(to, inside_symbol(symbol, offset, size), size, kind, nullptr, false));
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return API(copy(to, inside_symbol(symbol, offset, size), size, kind, stream, true));
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return API(out(pointer) = inside_symbol(symbol, 0, 0));
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) { return API(out(size) = find_symbol(symbol)->size); }

cudaError_t cudaMemset(void* pointer, int value, size_t size) {
  return API(fill(pointer, size, value, size, 1, nullptr, false));
}

cudaError_t cudaMemsetAsync(void* pointer, int value, size_t size, cudaStream_t stream) {
  return API(fill(pointer, size, value, size, 1, stream, true));
}

cudaError_t cudaMemset2D(void* pointer, size_t pitch, int value, size_t width, size_t rows) {
  return API(fill(pointer, pitch, value, width, rows, nullptr, false));
}

cudaError_t cudaMemset2DAsync(void* pointer, size_t pitch, int value, size_t width, size_t rows, cudaStream_t stream) {
  return API(fill(pointer, pitch, value, width, rows, stream, true));
}

extern "C" std::uint64_t ptxrun_bytes_copied(bool from_devices) { return ptxrun::bytes_copied[from_devices]; }
