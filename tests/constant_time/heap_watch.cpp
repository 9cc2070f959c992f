#include "heap_watch.hpp"

#include <malloc.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <new>
#include <stdexcept>

namespace gpucrypt::test {
namespace {

struct Watch {
  const std::function<bool(ByteView)>& holds_secret;
  std::map<void*, std::size_t> live{};
  std::size_t unwiped = 0;
};

// Outside the template below, each of whose instances would have its own.
std::atomic<Watch*> watch = nullptr;
std::mutex watch_mutex;
thread_local bool inside_watch = false;

// The watch's own bookkeeping allocates too, and is not watched.
template <class Use>
void with_watch(const Use& use) {
  if (watch == nullptr || inside_watch) return;
  const std::scoped_lock lock(watch_mutex);
  inside_watch = true;
  if (Watch* current = watch) use(*current);
  inside_watch = false;
}

void end_watch() {
  const std::scoped_lock lock(watch_mutex);
  watch = nullptr;
}

void* allocate(std::size_t bytes, std::size_t alignment = alignof(std::max_align_t)) {
  void* block = nullptr;
  if (posix_memalign(&block, std::max(alignment, sizeof block), std::max<std::size_t>(bytes, 1)) != 0) std::abort();
  std::memset(block, 0, bytes);
  with_watch([&](Watch& current) { current.live[block] = bytes; });
  return block;
}

void release(void* block) {
  with_watch([&](Watch& current) {
    if (const auto entry = current.live.extract(block))
      current.unwiped += current.holds_secret({block, entry.mapped()});
  });
  std::free(block);
}

void* reallocate(void* block, std::size_t bytes, const char* /*file*/, int /*line*/) {
  void* moved = allocate(bytes);
  if (block != nullptr) std::memcpy(moved, block, std::min(bytes, malloc_usable_size(block)));
  release(block);
  return moved;
}

const bool kWatchesLibcrypto =
    CRYPTO_set_mem_functions([](std::size_t bytes, const char*, int) { return allocate(bytes); }, reallocate,
                             [](void* block, const char*, int) { release(block); }) == 1;

}  // namespace

std::size_t count_unwiped_blocks(const std::function<bool(ByteView)>& holds_secret,
                                 const std::function<void()>& action) {
  if (!kWatchesLibcrypto) throw std::logic_error("libcrypto was in use before its allocator could be replaced");
  Watch current{holds_secret};
  watch = &current;
  try {
    action();
  } catch (...) {
    end_watch();
    throw;
  }
  end_watch();
  for (const auto& [block, bytes] : current.live) current.unwiped += holds_secret({block, bytes});
  return current.unwiped;
}

}  // namespace gpucrypt::test

using gpucrypt::test::allocate;
using gpucrypt::test::release;

void* operator new(std::size_t bytes) { return allocate(bytes); }
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return allocate(bytes); }
void* operator new(std::size_t bytes, std::align_val_t to) { return allocate(bytes, static_cast<std::size_t>(to)); }
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { release(block); }
void operator delete(void* block, std::align_val_t /*to*/) noexcept { release(block); }
void operator delete(void* block, std::size_t /*bytes*/, std::align_val_t /*to*/) noexcept { release(block); }
