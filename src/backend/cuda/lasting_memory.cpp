#include "backend/cuda/lasting_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>
#include <vector>

#include "backend/cuda/buffer.hpp"

namespace gpucrypt::cuda {

class LastingMemory::Slab {
 public:
  // The device must be the current one.
  Slab(int device, std::size_t block_bytes) : device_(device), block_bytes_(block_bytes) {
    const std::size_t blocks = std::max<std::size_t>(kSlabBytes / block_bytes, 1);
    std::uint8_t* memory = parts_->memory.use(blocks * block_bytes, 0).data();
    for (std::size_t block = blocks; block-- > 0;) free_blocks_.push_back(memory + block * block_bytes);
  }
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;

  ~Slab() {
    if (inherited()) {
      std::ignore = parts_.release();
    } else {
      const CurrentDevice current(device_, std::nothrow);
      parts_.reset();
    }
  }

  // Null if the slab is full.
  std::uint8_t* take() {
    const std::scoped_lock lock(mutex_);
    if (free_blocks_.empty()) return nullptr;
    std::uint8_t* block = free_blocks_.back();
    free_blocks_.pop_back();
    return block;
  }

  void wipe_and_give_back(std::uint8_t* block) noexcept {
    if (inherited()) return;
    const CurrentDevice current(device_, std::nothrow);
    cudaStream_t stream = parts_->stream.get();
    if (!tolerate(cudaMemsetAsync(block, 0, block_bytes_, stream)) || !tolerate(cudaStreamSynchronize(stream))) return;
    const std::scoped_lock lock(mutex_);
    free_blocks_.push_back(block);  // within the capacity that it began with
  }

 private:
  static constexpr std::size_t kSlabBytes = std::size_t{2} << 20;

  struct Parts {
    Buffer memory{Buffer::Place::device};
    Stream stream = make_stream();
  };

  // The child of a fork has its parent's keys, but no way to the parent's device.
  [[nodiscard]] bool inherited() const { return process_ != getpid(); }

  pid_t process_ = getpid();
  int device_;
  std::size_t block_bytes_;
  std::unique_ptr<Parts> parts_ = std::make_unique<Parts>();
  std::mutex mutex_;
  std::vector<std::uint8_t*> free_blocks_;
};

LastingMemory::LastingMemory(int device, std::size_t bytes) {
  struct Registry {
    std::mutex mutex;
    std::map<std::pair<int, std::size_t>, std::vector<std::weak_ptr<Slab>>> slabs;
  };
  static Registry& registry = *new Registry;  // never destroyed, as another static's destructor may still sign

  const std::size_t block_bytes = round_up(bytes, kAlignment);
  const std::scoped_lock lock(registry.mutex);
  std::vector<std::weak_ptr<Slab>>& slabs = registry.slabs[{device, block_bytes}];
  for (std::size_t i = slabs.size(); i-- > 0;) {
    slab_ = slabs[i].lock();
    data_ = slab_ ? slab_->take() : nullptr;
    if (data_ != nullptr) return;
  }
  std::erase_if(slabs, [](const std::weak_ptr<Slab>& slab) { return slab.expired(); });
  const CurrentDevice current(device);
  slab_ = std::make_shared<Slab>(device, block_bytes);
  slabs.push_back(slab_);
  data_ = slab_->take();
}

LastingMemory::~LastingMemory() { slab_->wipe_and_give_back(data_); }

}  // namespace gpucrypt::cuda
