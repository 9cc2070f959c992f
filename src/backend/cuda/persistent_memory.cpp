#include "backend/cuda/persistent_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <limits>
#include <mutex>
#include <tuple>
#include <vector>

#include "backend/cuda/allocation.hpp"

namespace gpucrypt::cuda {
namespace {

constexpr std::size_t kSlabBytes = std::size_t{2} << 20;
// Under a small limit slabs are smaller, so that blocks of many sizes still find room.
constexpr std::size_t kLeastSlabsInLimit = 64;

PersistentMemory::Pool& pool_of_process() {
  static auto& pool = *new PersistentMemory::Pool;  // never destroyed: another static's destructor may run a batch
  return pool;
}

}  // namespace

class PersistentMemory::Slab {
 public:
  // The context must be current.
  Slab(const Context& context, std::size_t block_bytes, std::size_t blocks, const Pool& pool)
      : context_(context),
        block_bytes_(block_bytes),
        bytes_(blocks * block_bytes),
        pool_bytes_(pool.bytes_),
        parts_(new Parts{{context, Allocation::Place::device}}) {
    std::uint8_t* memory = parts_->memory.use(bytes_, 0).data();
    for (std::size_t block = blocks; block-- > 0;) free_blocks_.push_back(memory + block * block_bytes);
    *pool_bytes_ += bytes_;
  }
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;

  ~Slab() {
    if (inherited()) {
      std::ignore = parts_.release();
    } else {
      const CurrentContext current(context_, std::nothrow);
      parts_.reset();
    }
    *pool_bytes_ -= bytes_;
  }

  // Null if the slab is full.
  std::uint8_t* take() {
    const std::scoped_lock lock(mutex_);
    if (free_blocks_.empty()) return nullptr;
    std::uint8_t* block = free_blocks_.back();
    free_blocks_.pop_back();
    return block;
  }

  // A hung device may still have kernels to run that read the block.
  static void wipe_and_give_back(const std::shared_ptr<Slab>& slab, std::uint8_t* block) noexcept {
    if (slab->inherited()) return;
    slab->context_.clean_up([slab, block] {
      const CurrentContext current(slab->context_);
      check(cudaMemsetAsync(block, 0, slab->block_bytes_, slab->parts_->stream.get()), "wipe device memory");
      slab->context_.wait(slab->parts_->stream, "wipe device memory");
      const std::scoped_lock lock(slab->mutex_);
      slab->free_blocks_.push_back(block);  // within the capacity that it began with
    });
  }

 private:
  struct Parts {
    Allocation memory;
    Stream stream = make_stream();
  };

  // The child of a fork has its parent's blocks, but no way to the parent's device.
  [[nodiscard]] bool inherited() const { return process_ != getpid(); }

  pid_t process_ = getpid();
  Context context_;
  std::size_t block_bytes_;
  std::size_t bytes_;
  std::shared_ptr<std::atomic<std::size_t>> pool_bytes_;
  std::unique_ptr<Parts> parts_;
  std::mutex mutex_;
  std::vector<std::uint8_t*> free_blocks_;
};

PersistentMemory::PersistentMemory(const Context& context, std::size_t bytes)
    : PersistentMemory(context, bytes, pool_of_process(), std::numeric_limits<std::size_t>::max()) {}

PersistentMemory::PersistentMemory(const Context& context, std::size_t bytes, Pool& pool, std::size_t limit) {
  const std::size_t block_bytes = round_up(bytes, kAlignment);
  const std::scoped_lock lock(pool.mutex_);
  std::vector<std::weak_ptr<Slab>>& slabs = pool.slabs_[{context.device(), block_bytes}];
  for (std::size_t i = slabs.size(); i-- > 0;) {
    slab_ = slabs[i].lock();
    data_ = slab_ ? slab_->take() : nullptr;
    if (data_ != nullptr) return;
  }
  std::erase_if(slabs, [](const std::weak_ptr<Slab>& slab) { return slab.expired(); });
  const std::size_t room = limit - std::min(limit, pool.bytes());
  if (block_bytes > room) throw OutOfMemory("the limit on device memory is reached", 0);
  const std::size_t blocks = std::min({kSlabBytes, limit / kLeastSlabsInLimit, room}) / block_bytes;
  const CurrentContext current(context);
  slab_ = std::make_shared<Slab>(context, block_bytes, std::max<std::size_t>(blocks, 1), pool);
  slabs.push_back(slab_);
  data_ = slab_->take();
}

PersistentMemory::~PersistentMemory() { Slab::wipe_and_give_back(slab_, data_); }

}  // namespace gpucrypt::cuda
