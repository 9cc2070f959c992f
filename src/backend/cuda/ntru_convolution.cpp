#include <algorithm>
#include <cstring>

#include "backend/cuda/cuda_backend.hpp"
#include "backend/cuda/ntru_column.hpp"
#include "backend/ntru_known_answers.hpp"
#include "base/limbs.hpp"

namespace gpucrypt::cuda {
namespace ntru {
namespace {

// About 30 MB on an H100, at n = 401: enough to hide a launch, and little enough for copies to overlap kernels.
constexpr std::size_t kProductsPerMultiprocessor = 160;

// As in the paper, the host finds the positions. Its branches show r.
void list_non_zeros(std::uint8_t* record, const std::uint8_t* r, int n) {
  auto* list = reinterpret_cast<std::uint16_t*>(record);
  std::uint16_t count = 0;
  for (const int sign : {0, 1}) {
    for (int i = 0; i < n; ++i) {
      if (r[i] == (sign == 0 ? 1 : 0xff)) list[2 + count++] = static_cast<std::uint16_t>(i);
    }
    list[sign] = count;
  }
}

class ConvolutionJob final : public Job {
 public:
  ConvolutionJob(const Convolution& shape, std::span<const ConvolutionItem> items, bool is_test = false)
      : shape_(shape), items_(items), is_test_(is_test) {}

  [[nodiscard]] std::size_t size() const override { return items_.size(); }

  void prepare(Device& device, ThreadPool& pool) override {
    if (is_test_) return;
    device.require(kernel(), [&] {
      return convolves_rightly(shape_.method, 2, [&](const Convolution& shape, std::span<const ConvolutionItem> items) {
        ConvolutionJob test(shape, items, true);
        run_job(test, device, pool);
      });
    });
  }

  [[nodiscard]] std::size_t piece_size(const Device& device, std::size_t /*begin*/) const override {
    return kProductsPerMultiprocessor * device.info().multiprocessors;
  }

  [[nodiscard]] Footprint footprint(const Device& /*device*/, Range items) const override {
    const Layout layout = layout_of(items);
    return {.input = layout.addend.end(), .output = layout.result.end()};
  }

  void pack(const Piece& piece) override {
    const Layout layout = layout_of(piece.items);
    const auto n = static_cast<std::size_t>(shape_.n);
    piece.pool->for_each(piece.items.size(), kCopyGrain, [&](std::size_t i) {
      const ConvolutionItem& item = items_[piece.items.begin + i];
      if (shape_.method == ConvolutionMethod::sparse) {
        list_non_zeros(layout.r.at(piece.input, i), item.r, shape_.n);
      } else {
        std::memcpy(layout.r.at(piece.input, i), item.r, shape_.ternary ? n : 2 * n);
      }
      if (layout.h.is_filled_by(i)) std::memcpy(layout.h.at(piece.input, i), item.h, 2 * n);
      if (shape_.has_addend) std::memcpy(layout.addend.at(piece.input, i), item.addend, n);
    });
  }

  void launch(const Piece& piece) override {
    const Layout layout = layout_of(piece.items);
    const std::uint8_t* input = piece.device_input;
    piece.launch(kernel(), launch_shape(*piece.device, piece.items.size()),
                 {.shape = product_shape(shape_.n),
                  .log_q = shape_.log_q,
                  .items = static_cast<int>(piece.items.size()),
                  .r = layout.r.on_device(input),
                  .h = layout.h.on_device(input),
                  .addend = shape_.has_addend ? layout.addend.on_device(input) : Records<const std::uint8_t>{},
                  .result = layout.result.on_device(piece.device_output)});
  }

  void unpack(const Piece& piece) override {
    const Column result = layout_of(piece.items).result;
    piece.pool->for_each(piece.items.size(), kCopyGrain, [&](std::size_t i) {
      std::copy_n(result.at(piece.output, i), 2 * shape_.n, items_[piece.items.begin + i].result);
    });
  }

 private:
  struct Layout {
    Column r;
    Column h;
    Column addend;
    Column result;
  };

  [[nodiscard]] Layout layout_of(Range items) const {
    const int n = shape_.n;
    const Column r(0,
                   shape_.method == ConvolutionMethod::sparse ? 2 * (n + 2)
                   : shape_.ternary                           ? n
                                                              : 2 * n,
                   items.size());
    const Column h(r.end(), 2 * n, items.size(), shape_.shared_h);
    return {r, h, Column(h.end(), shape_.has_addend ? n : 0, items.size()), Column(0, 2 * n, items.size())};
  }

  [[nodiscard]] Kernel<ConvolutionArguments> kernel() const {
    if (shape_.method == ConvolutionMethod::naive) return naive_kernel();
    if (shape_.method == ConvolutionMethod::sparse) return sparse_kernel();
    return shape_.ternary ? ternary_kernel() : wide_kernel();
  }

  [[nodiscard]] LaunchShape launch_shape(const Device& device, std::size_t items) const {
    if (shape_.method != ConvolutionMethod::constant_time) {
      return {static_cast<int>(items), shape_.n, 4 * static_cast<std::size_t>(shape_.n)};
    }
    // A small batch is spread over the multiprocessors before blocks are filled.
    const ProductShape product = product_shape(shape_.n);
    const std::size_t slots =
        std::min<std::size_t>(kTunedBlockThreads / product.threads, ceil_div(items, device.info().multiprocessors));
    return {.blocks = static_cast<int>(ceil_div(items, slots)),
            .threads = static_cast<int>(slots) * product.threads,
            .dynamic_shared_bytes = slots * product.r_bytes + (shape_.shared_h ? 1 : slots) * product.h_bytes};
  }

  Convolution shape_;
  std::span<const ConvolutionItem> items_;
  bool is_test_;
};

}  // namespace
}  // namespace ntru

void CudaBackend::convolve(const Convolution& shape, std::span<const ConvolutionItem> items) {
  ntru::ConvolutionJob job(shape, items);
  devices_.run(job);
}

}  // namespace gpucrypt::cuda
