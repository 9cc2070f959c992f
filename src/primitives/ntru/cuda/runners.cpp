#include "primitives/ntru/cuda/runners.hpp"

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <vector>

#include "backend/cuda/column_runner.hpp"
#include "base/limbs.hpp"
#include "kernels/cuda/ntru/kernels.hpp"

namespace gpucrypt::cuda::ntru {
namespace {

using gpucrypt::ntru::Convolve;
using gpucrypt::ntru::Decapsulate;
using gpucrypt::ntru::Encapsulate;

// As in the paper, the host finds the positions. Its branches show r.
void list_non_zeros(std::uint16_t* list, const std::uint8_t* r, int n) {
  std::uint16_t count = 0;
  for (const int sign : {0, 1}) {
    for (int i = 0; i < n; ++i) {
      if (r[i] == (sign == 0 ? 1 : 0xff)) list[2 + count++] = static_cast<std::uint16_t>(i);
    }
    list[sign] = count;
  }
}

Kernel<ConvolutionArguments> convolution_kernel(const Convolution& shape) {
  if (shape.method == ConvolutionMethod::naive) return naive_kernel();
  if (shape.method == ConvolutionMethod::sparse) return sparse_kernel();
  return shape.ternary ? ternary_kernel() : wide_kernel();
}

LaunchShape convolution_launch(const Convolution& shape, const Piece& piece, bool shared_h) {
  const std::size_t items = piece.items.size();
  if (shape.method != ConvolutionMethod::constant_time)
    return {static_cast<int>(items), shape.n, 4 * static_cast<std::size_t>(shape.n)};
  // A small batch is spread over the multiprocessors before blocks are filled.
  const ProductShape product = product_shape(shape.n);
  const std::size_t slots = std::min<std::size_t>(kTunedBlockThreads / product.threads,
                                                  ceil_div(items, piece.device->info().multiprocessors));
  return {.blocks = static_cast<int>(ceil_div(items, slots)),
          .threads = static_cast<int>(slots) * product.threads,
          .dynamic_shared_bytes = slots * product.r_bytes + (shared_h ? 1 : slots) * product.h_bytes};
}

class ConvolutionRunner final : public ColumnRunner<Convolve> {
 public:
  using ColumnRunner::ColumnRunner;

  bool run_in_buffers(const Engine& engine, const Shape& shape, std::size_t items,
                      std::span<const BufferColumn> places) override {
    return shape.method != ConvolutionMethod::sparse && ColumnRunner::run_in_buffers(engine, shape, items, places);
  }

 private:
  [[nodiscard]] AnyKernel kernel(const Shape& shape) const override { return convolution_kernel(shape); }
  // About 30 MB on an H100, at n = 401: little enough for copies to overlap kernels.
  [[nodiscard]] std::size_t items_per_multiprocessor(const Shape& /*shape*/) const override { return 160; }

  void run_items(const Shape& shape, std::span<Item> items, Device* under_test) const override {
    if (shape.method != ConvolutionMethod::sparse) return ColumnRunner::run_items(shape, items, under_test);
    const auto length = static_cast<std::size_t>(shape.n) + 2;
    SecretVector<std::uint16_t> lists(items.size() * length);
    std::vector<Item> listed(items.begin(), items.end());
    pool().for_each(items.size(), 256, [&](std::size_t i) {
      list_non_zeros(&lists[i * length], items[i].r, shape.n);
      listed[i].r = reinterpret_cast<const std::uint8_t*>(&lists[i * length]);
    });
    Columns columns = Convolve::columns(shape);
    columns.front().width = length * sizeof(std::uint16_t);
    run_columns(shape, columns, listed, under_test);
  }

  void launch(const Shape& shape, const Piece& piece, const DeviceColumns& columns) const override {
    const auto& [r, h, addend, result] = columns;
    piece.launch(convolution_kernel(shape), convolution_launch(shape, piece, h.stride == 0),
                 {.shape = product_shape(shape.n),
                  .log_q = shape.log_q,
                  .items = static_cast<int>(piece.items.size()),
                  .r = read_only(r),
                  .h = read_only(h),
                  .addend = shape.has_addend ? read_only(addend) : Records<const std::uint8_t>{},
                  .result = result});
  }
};

// The self-test of either direction covers the hashing kernel as that direction uses it.
template <class Op>
class KemRunner final : public ColumnRunner<Op> {
 public:
  using ColumnRunner<Op>::ColumnRunner;

 private:
  static constexpr bool kEncapsulates = std::same_as<Op, Encapsulate>;

  static Kernel<KemArguments> first_kernel() { return kEncapsulates ? encrypt_kernel() : decrypt_kernel(); }
  // The scratch memory holds the trits of all items, and then a word for each.
  static std::size_t trits_stride(const KemSet& set) { return round_up(2 * set.trit_bytes, kRecordAlignment); }

  [[nodiscard]] AnyKernel kernel(const KemSet& /*set*/) const override { return first_kernel(); }
  // Eight times the blocks that a multiprocessor holds, and two blocks of the hashing kernel.
  [[nodiscard]] std::size_t items_per_multiprocessor(const KemSet& /*set*/) const override { return 128; }
  [[nodiscard]] std::size_t scratch_bytes(const KemSet& set, std::size_t items) const override {
    return items * (trits_stride(set) + sizeof(std::uint32_t));
  }

  void launch(const KemSet& set, const Piece& piece, const typename KemRunner::DeviceColumns& columns) const override {
    const std::size_t items = piece.items.size();
    KemArguments arguments{.set = set,
                           .shape = product_shape(set.n),
                           .items = static_cast<int>(items),
                           .key = read_only(columns[0]),
                           .input = read_only(columns[1]),
                           .ciphertext = {},
                           .secret = columns[2],
                           .trits = {piece.device_scratch, static_cast<int>(trits_stride(set))}};
    if constexpr (kEncapsulates) {
      arguments.ciphertext = columns[3];
    } else {
      arguments.faults = at(piece.device_scratch, items * trits_stride(set));
    }
    piece.launch(first_kernel(), {arguments.items, static_cast<int>(round_up(arguments.shape.threads, kWarpSize))},
                 arguments);
    piece.launch(secret_kernel(), {static_cast<int>(ceil_div(items, kSecretBlockThreads)), kSecretBlockThreads},
                 arguments);
  }
};

}  // namespace

std::shared_ptr<GpuRunner<Convolve>> convolution_runner(CudaBackend& backend) {
  return std::make_shared<ConvolutionRunner>(backend);
}

std::shared_ptr<GpuRunner<Encapsulate>> encapsulation_runner(CudaBackend& backend) {
  return std::make_shared<KemRunner<Encapsulate>>(backend);
}

std::shared_ptr<GpuRunner<Decapsulate>> decapsulation_runner(CudaBackend& backend) {
  return std::make_shared<KemRunner<Decapsulate>>(backend);
}

}  // namespace gpucrypt::cuda::ntru
