#include <algorithm>
#include <cstdint>

#include "backend/cuda/cuda_backend.hpp"
#include "backend/cuda/ntru_column.hpp"
#include "backend/ntru_known_answers.hpp"
#include "backend/ntru_randomness.hpp"
#include "base/limbs.hpp"

namespace gpucrypt::cuda {
namespace ntru {
namespace {

// Eight times the blocks that a multiprocessor holds, and two blocks of the hashing kernel.
constexpr std::size_t kKemItemsPerMultiprocessor = 128;

enum class Direction : std::uint8_t { encapsulate, decapsulate };

class KemJob final : public Job {
 public:
  KemJob(Direction direction, const KemSet& set, std::span<const KemItem> items, bool is_test = false)
      : direction_(direction),
        set_(set),
        items_(items),
        is_test_(is_test),
        shared_key_(std::ranges::all_of(items, [&](const KemItem& item) { return item.key == items[0].key; })) {}

  [[nodiscard]] std::size_t size() const override { return items_.size(); }

  // The test of either direction covers the hashing kernel as that direction uses it.
  void prepare(Device& device, ThreadPool& pool) override {
    if (is_test_) return;
    const RunKem run = [&](const KemSet& set, std::span<const KemItem> items) {
      KemJob test(direction_, set, items, true);
      run_job(test, device, pool);
    };
    device.require(kernel(), [&] { return (encapsulates() ? encapsulates_rightly : decapsulates_rightly)(2, run); });
  }

  [[nodiscard]] std::size_t piece_size(const Device& device, std::size_t /*begin*/) const override {
    return kKemItemsPerMultiprocessor * device.info().multiprocessors;
  }

  [[nodiscard]] Footprint footprint(const Device& /*device*/, Range items) const override {
    const Layout layout = layout_of(items);
    return {.input = layout.input.end(),
            .output = layout.ciphertext.end(),
            .scratch = layout.trits.end() + items.size() * sizeof(std::uint32_t)};
  }

  void pack(const Piece& piece) override {
    const Layout layout = layout_of(piece.items);
    const std::span<const KemItem> items = items_.subspan(piece.items.begin);
    const bool draws = items.front().input == nullptr;
    piece.pool->for_pieces(piece.items.size(), kCopyGrain, [&](std::size_t begin, std::size_t end) {
      if (draws) draw_secret_bytes({layout.input.at(piece.input, begin), layout.input.at(piece.input, end)});
      for (std::size_t i = begin; i < end; ++i) {
        if (layout.key.is_filled_by(i)) std::copy_n(items[i].key, key_bytes(), layout.key.at(piece.input, i));
        if (!draws) std::copy_n(items[i].input, input_bytes(), layout.input.at(piece.input, i));
      }
    });
  }

  void launch(const Piece& piece) override {
    const Layout layout = layout_of(piece.items);
    const std::uint8_t* input = piece.device_input;
    auto* faults = reinterpret_cast<std::uint32_t*>(piece.device_scratch + layout.trits.end());
    const KemArguments arguments{.set = set_,
                                 .shape = product_shape(set_.n),
                                 .items = static_cast<int>(piece.items.size()),
                                 .key = layout.key.on_device(input),
                                 .input = layout.input.on_device(input),
                                 .ciphertext = layout.ciphertext.on_device(piece.device_output),
                                 .secret = layout.secret.on_device(piece.device_output),
                                 .trits = layout.trits.on_device(piece.device_scratch),
                                 .faults = encapsulates() ? nullptr : faults};
    piece.launch(kernel(), {arguments.items, static_cast<int>(round_up(arguments.shape.threads, kWarpSize))},
                 arguments);
    piece.launch(secret_kernel(),
                 {static_cast<int>(ceil_div(piece.items.size(), kSecretBlockThreads)), kSecretBlockThreads}, arguments);
  }

  void unpack(const Piece& piece) override {
    const Layout layout = layout_of(piece.items);
    piece.pool->for_each(piece.items.size(), kCopyGrain, [&](std::size_t i) {
      const KemItem& item = items_[piece.items.begin + i];
      std::copy_n(layout.secret.at(piece.output, i), kKemSecretBytes, item.secret);
      if (encapsulates()) std::copy_n(layout.ciphertext.at(piece.output, i), set_.packed_bytes, item.ciphertext);
    });
  }

 private:
  struct Layout {
    Column key;
    Column input;
    Column secret;
    Column ciphertext;
    Column trits;
  };

  [[nodiscard]] bool encapsulates() const { return direction_ == Direction::encapsulate; }
  [[nodiscard]] Kernel<KemArguments> kernel() const { return encapsulates() ? encrypt_kernel() : decrypt_kernel(); }
  [[nodiscard]] int key_bytes() const { return encapsulates() ? set_.packed_bytes : set_.private_key_bytes; }
  [[nodiscard]] int input_bytes() const { return encapsulates() ? set_.sample_bytes : set_.packed_bytes; }

  [[nodiscard]] Layout layout_of(Range items) const {
    const Column key(0, key_bytes(), items.size(), shared_key_);
    const Column secret(0, kKemSecretBytes, items.size());
    return {.key = key,
            .input = Column(key.end(), input_bytes(), items.size()),
            .secret = secret,
            .ciphertext = Column(secret.end(), encapsulates() ? set_.packed_bytes : 0, items.size()),
            .trits = Column(0, 2 * set_.trit_bytes, items.size())};
  }

  Direction direction_;
  KemSet set_;
  std::span<const KemItem> items_;
  bool is_test_;
  bool shared_key_;
};

}  // namespace
}  // namespace ntru

void CudaBackend::encapsulate(const KemSet& set, std::span<const KemItem> items) {
  ntru::KemJob job(ntru::Direction::encapsulate, set, items);
  devices_.run(job);
}

void CudaBackend::decapsulate(const KemSet& set, std::span<const KemItem> items) {
  ntru::KemJob job(ntru::Direction::decapsulate, set, items);
  devices_.run(job);
}

}  // namespace gpucrypt::cuda
