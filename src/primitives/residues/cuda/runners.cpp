#include "primitives/residues/cuda/runners.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "backend/cuda/column_runner.hpp"
#include "kernels/cuda/residues.hpp"
#include "primitives/modexp/cuda/default_kernels.hpp"
#include "primitives/modexp/cuda/records.hpp"
#include "primitives/modexp/cuda/runners.hpp"
#include "primitives/residues/scalar.hpp"

namespace gpucrypt::cuda::residues {

using namespace gpucrypt::residues;

namespace {

// A size class is a power of two, or three times one.
int lane_limbs_for(const ResidueShape& shape) { return std::has_single_bit(shape.bytes()) ? 8 : 6; }

template <ResidueKernel (*kKernel)(int, int)>
ResidueKernel of_any_digits(const ResidueShape& shape) {
  return kKernel(lane_limbs_for(shape), static_cast<int>(shape.digits()));
}

ResidueKernel power_kernel_for(const ResidueShape& shape) {
  const int lane_limbs = lane_limbs_for(shape);
  return shape.two_digits ? two_digit_power_kernel(2 * lane_limbs) : residue_power_kernel(lane_limbs);
}

ResidueKernel table_kernel_for(const ResidueShape& shape) {
  return shape.split_table ? split_product_kernel(lane_limbs_for(shape)) : of_any_digits<table_product_kernel>(shape);
}

template <class Op, ResidueKernel (*kKernel)(const ResidueShape&)>
class ResidueRunner : public ColumnRunner<Op> {
 public:
  using ColumnRunner<Op>::ColumnRunner;

 private:
  static std::size_t team_size(const ResidueShape& shape) {
    return shape.modulus->bytes() / sizeof(u32) / kKernel(shape).lane_limbs;
  }

  [[nodiscard]] AnyKernel kernel(const ResidueShape& shape) const override { return kKernel(shape); }
  // A kernel with tables in global memory gets only as many warps as its registers let run at once.
  [[nodiscard]] std::size_t items_per_multiprocessor(const ResidueShape& shape) const override {
    const std::size_t threads = kKernel(shape).scratch_per_warp == 0 ? 2048 : 384;
    return threads / team_size(shape);
  }
  [[nodiscard]] std::size_t scratch_bytes(const ResidueShape& shape, std::size_t items) const override {
    return ceil_div(items * team_size(shape), kWarpSize) * kKernel(shape).scratch_per_warp;
  }
  // No card is slower than one core.
  [[nodiscard]] double longest_seconds(const ResidueShape& shape, std::size_t items) const override {
    return Op::workload(shape, items).item_seconds * static_cast<double>(items);
  }

  void launch(const ResidueShape& shape, const Piece& piece,
              const typename ResidueRunner::DeviceColumns& columns) const override {
    const auto& [constants, first, second, third, result] = columns;
    const ResidueKernel chosen = kKernel(shape);
    const int threads = chosen.max_warps * kWarpSize;
    const auto blocks = static_cast<int>(ceil_div(piece.items.size() * team_size(shape), threads));
    piece.launch<ResidueArguments>(chosen, {blocks, threads, chosen.max_warps * chosen.shared_per_warp},
                                   {.record = at(constants.first, 0),
                                    .first = read_only(first),
                                    .second = read_only(second),
                                    .third = read_only(third),
                                    .result = result,
                                    .tables = piece.device_scratch,
                                    .table_records = shape.table_records,
                                    .count = static_cast<int>(piece.items.size()),
                                    .limbs = static_cast<int>(shape.bytes() / sizeof(u32)),
                                    .factors = shape.factors,
                                    .squarings = shape.squarings,
                                    .exponent_bits = shape.exponent_bits,
                                    .window = shape.window,
                                    .arithmetic = shape.arithmetic});
  }
};

// On a square of up to 2048 bits, a tensor kernel models faster than two digits do. So where the batch is large enough
// for one, and the exponents long enough to repay it, the host makes plain numbers of the records.
class ResiduePowerRunner final : public ResidueRunner<Power, power_kernel_for> {
 public:
  explicit ResiduePowerRunner(CudaBackend& backend) : ResidueRunner(backend), backend_(backend) {}

  bool run_in_buffers(const Engine& engine, const Shape& shape, std::size_t items,
                      std::span<const BufferColumn> places) override {
    return !suits_tensor_cores(shape, items) && ColumnRunner::run_in_buffers(engine, shape, items, places);
  }

 private:
  [[nodiscard]] bool suits_tensor_cores(const Shape& shape, std::size_t items) const {
    constexpr std::size_t kFewestExponentBits = 256;
    return shape.two_digits && shape.exponent_bits >= kFewestExponentBits && items >= kBusyRun &&
           backend_.shared<PowerKernels>().tuner().choose(kernel_limbs(shape.bytes()), items, true).shared_per_block !=
               0;
  }

  void run_items(const Shape& shape, std::span<Item> items, Device* under_test) const override {
    if (under_test != nullptr || !suits_tensor_cores(shape, items.size()))
      return ColumnRunner::run_items(shape, items, under_test);
    power_by(kGmpRoutines, shape, items, pool(), [&](std::span<PowerItem> powers) {
      backend_.find<FixedWindow>()->run(FixedWindow::shape_of(powers), powers);
    });
  }

  CudaBackend& backend_;
};

// Its tables are whole vectors. If the device has no room for them, the host picks out each item's factors.
class ListProductRunner final : public ResidueRunner<ListProduct, of_any_digits<list_product_kernel>> {
 public:
  explicit ListProductRunner(CudaBackend& backend) : ResidueRunner(backend), all_devices_(backend.devices()) {}

  bool run_in_buffers(const Engine& engine, const Shape& shape, std::size_t items,
                      std::span<const BufferColumn> places) override {
    Device& device = device_for(all_devices_, places);
    const auto fits = [&](std::size_t column) {
      const Buffer* table = places[column].buffer;
      return table == nullptr || ResidentCopy::of(*table, engine, all_devices_, device) != nullptr;
    };
    return fits(1) && fits(3) && ColumnRunner::run_in_buffers(engine, shape, items, places);
  }

 private:
  void run_items(const Shape& shape, std::span<Item> items, Device* under_test) const override {
    if (under_test != nullptr) return ColumnRunner::run_items(shape, items, under_test);
    constexpr std::size_t kMostBytes = std::size_t{16} << 20;
    Shape picked = shape;
    picked.table_records = shape.factors;
    picked.second_table_records = 0;
    const std::size_t step = std::min(ceil_div(kMostBytes, shape.factors * shape.bytes()), items.size());
    SecretBytes factors(step * shape.factors * shape.bytes());
    std::vector<Index> indices(step * shape.factors);
    for (std::size_t first = 0; first < items.size(); first += step) {
      std::vector<Item> some(&items[first], items.data() + std::min(first + step, items.size()));
      pool().for_each(some.size(), 256, [&](std::size_t i) {
        for (std::size_t k = 0, at = i * shape.factors; k < shape.factors; ++k, ++at) {
          std::memcpy(&factors[at * shape.bytes()], ListProduct::factor(shape, some[i], k), shape.bytes());
          indices[at] = ListProduct::index(some[i], k) == kNoIndex ? kNoIndex : k;
        }
        some[i].first = &factors[i * shape.factors * shape.bytes()];
        some[i].second = reinterpret_cast<const std::uint8_t*>(&indices[i * shape.factors]);
      });
      run_columns(picked, ListProduct::columns(picked), some, nullptr);
    }
  }

  DeviceSet& all_devices_;
};

}  // namespace

std::shared_ptr<GpuRunner<Elementwise>> elementwise_runner(CudaBackend& backend) {
  return std::make_shared<ResidueRunner<Elementwise, of_any_digits<elementwise_kernel>>>(backend);
}

std::shared_ptr<GpuRunner<Power>> power_runner(CudaBackend& backend) {
  return std::make_shared<ResiduePowerRunner>(backend);
}

std::shared_ptr<GpuRunner<ListProduct>> list_product_runner(CudaBackend& backend) {
  return std::make_shared<ListProductRunner>(backend);
}

std::shared_ptr<GpuRunner<TableProduct>> table_product_runner(CudaBackend& backend) {
  return std::make_shared<ResidueRunner<TableProduct, table_kernel_for>>(backend);
}

}  // namespace gpucrypt::cuda::residues
