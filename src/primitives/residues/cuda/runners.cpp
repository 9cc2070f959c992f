#include "primitives/residues/cuda/runners.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "backend/cuda/column_runner.hpp"
#include "kernels/cuda/residues.hpp"

namespace gpucrypt::cuda::residues {

using namespace gpucrypt::residues;

namespace {

// A size class is a power of two, or three times one.
int lane_limbs_for(const ResidueShape& shape) { return std::has_single_bit(shape.bytes()) ? 8 : 6; }
std::size_t team_size(const ResidueShape& shape) { return shape.bytes() / sizeof(u32) / lane_limbs_for(shape); }

template <class Op, ResidueKernel (*kKernel)(int)>
class ResidueRunner : public ColumnRunner<Op> {
 public:
  using ColumnRunner<Op>::ColumnRunner;

 private:
  [[nodiscard]] AnyKernel kernel(const ResidueShape& shape) const override { return kKernel(lane_limbs_for(shape)); }
  [[nodiscard]] std::size_t items_per_multiprocessor(const ResidueShape& shape) const override {
    constexpr std::size_t kThreads = 2048;
    return kThreads / team_size(shape);
  }
  // No card is slower than one core.
  [[nodiscard]] double longest_seconds(const ResidueShape& shape, std::size_t items) const override {
    return Op::workload(shape, items).item_seconds * static_cast<double>(items);
  }

  void launch(const ResidueShape& shape, const Piece& piece,
              const typename ResidueRunner::DeviceColumns& columns) const override {
    const auto& [constants, first, second, third, result] = columns;
    const ResidueKernel chosen = kKernel(lane_limbs_for(shape));
    const int threads = chosen.max_warps * kWarpSize;
    const auto blocks = static_cast<int>(ceil_div(piece.items.size() * team_size(shape), threads));
    piece.launch<ResidueArguments>(chosen, {blocks, threads, chosen.max_warps * chosen.shared_per_warp},
                                   {.record = at(constants.first, 0),
                                    .first = read_only(first),
                                    .second = read_only(second),
                                    .third = read_only(third),
                                    .result = result,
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

// Its tables are whole vectors. If the device has no room for them, the host picks out each item's factors.
class ListProductRunner final : public ResidueRunner<ListProduct, list_product_kernel> {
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
  return std::make_shared<ResidueRunner<Elementwise, elementwise_kernel>>(backend);
}

std::shared_ptr<GpuRunner<Power>> power_runner(CudaBackend& backend) {
  return std::make_shared<ResidueRunner<Power, residue_power_kernel>>(backend);
}

std::shared_ptr<GpuRunner<ListProduct>> list_product_runner(CudaBackend& backend) {
  return std::make_shared<ListProductRunner>(backend);
}

std::shared_ptr<GpuRunner<TableProduct>> table_product_runner(CudaBackend& backend) {
  return std::make_shared<ResidueRunner<TableProduct, table_product_kernel>>(backend);
}

}  // namespace gpucrypt::cuda::residues
