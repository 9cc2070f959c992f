// The GPU's side of any operation whose columns each have one width. Its primitive adds only the launches.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <tuple>

#include "backend/cuda/cuda_backend.hpp"
#include "backend/cuda/job.hpp"
#include "backend/cuda/resident.hpp"
#include "base/random.hpp"
#include "kernels/cuda/records.hpp"

namespace gpucrypt::cuda {

static_assert(kRecordAlignment == BufferColumn::kAlignment);

inline Records<const std::uint8_t> read_only(Records<std::uint8_t> records) { return {records.first, records.stride}; }

/// For a ShapedOperation with test_shapes(shape), which gives the shapes that cover the kernel for `shape`.
template <class Op>
class ColumnRunner : public GpuRunner<Op> {
 public:
  using Shape = typename Op::Shape;
  using Item = typename Op::Item;
  using Columns = decltype(Op::columns({}));
  static constexpr std::size_t kColumns = std::tuple_size_v<Columns>;
  /// Where a piece's columns lie on the device, in the order of Op::columns().
  using DeviceColumns = std::array<Records<std::uint8_t>, kColumns>;

  explicit ColumnRunner(CudaBackend& backend) : devices_(backend.devices()) {}

  void run(const Shape& shape, std::span<Item> items) override { run_items(shape, items, nullptr); }

  bool run_in_buffers(const Engine& engine, const Shape& shape, std::size_t items,
                      std::span<const BufferColumn> places) override {
    const Columns columns = Op::columns(shape);
    Device& device = device_for(devices_, places);
    std::array<std::shared_ptr<const ResidentCopy>, kColumns> copies;
    Sources sources;
    for (std::size_t c = 0; c < kColumns; ++c) {
      const auto [buffer, offset, stride] = places[c];
      const bool is_output = columns[c].is_output();
      if (buffer == nullptr) {
        sources[c].is_drawn = columns[c].role == Role::randomness;
        continue;
      }
      copies[c] = is_output ? ResidentCopy::reserve(engine, devices_, device, buffer->size())
                            : ResidentCopy::of(*buffer, engine, devices_, device);
      sources[c] = {.first = copies[c] ? copies[c]->data() + offset : start_on_host(places[c], is_output),
                    .stride = stride,
                    .is_resident = copies[c] != nullptr,
                    .is_shared = stride == 0 && !is_output};
    }
    ColumnJob job(*this, shape, columns, sources, {}, items, /*is_test=*/false);
    devices_.run(job, &device);
    for (std::size_t c = 0; c < kColumns; ++c) {
      if (columns[c].is_output() && places[c].buffer != nullptr) places[c].buffer->written(copies[c]);
    }
    return true;
  }

  [[nodiscard]] std::size_t wave(const Shape& shape, std::size_t /*items*/) const override {
    return devices_.sum_over_working([&](const Device& device) { return piece_size(shape, device); });
  }

 protected:
  /// The kernel under which a device keeps the result of the self-test.
  [[nodiscard]] virtual AnyKernel kernel(const Shape& shape) const = 0;
  /// How many items for each multiprocessor make a piece: enough to hide a launch.
  [[nodiscard]] virtual std::size_t items_per_multiprocessor(const Shape& shape) const = 0;
  [[nodiscard]] virtual std::size_t scratch_bytes(const Shape& /*shape*/, std::size_t /*items*/) const { return 0; }
  /// As Job::longest_seconds.
  [[nodiscard]] virtual double longest_seconds(const Shape& /*shape*/, std::size_t /*items*/) const { return 0; }
  virtual void launch(const Shape& shape, const Piece& piece, const DeviceColumns& columns) const = 0;

  /// A runner whose kernels want a column in another form converts the items, and passes them on to run_columns().
  /// `under_test` is null, or the device whose self-test this is.
  virtual void run_items(const Shape& shape, std::span<Item> items, Device* under_test) const {
    run_columns(shape, Op::columns(shape), items, under_test);
  }

  void run_columns(const Shape& shape, const Columns& columns, std::span<const Item> items, Device* under_test) const {
    Sources sources;
    for (std::size_t c = 0; c < kColumns; ++c) {
      const std::uint8_t* first = columns[c].of(items.front()).data();
      sources[c].is_drawn = columns[c].role == Role::randomness && first == nullptr;
      sources[c].is_shared =
          !columns[c].is_output() && !sources[c].is_drawn &&
          std::ranges::all_of(items, [&](const Item& item) { return columns[c].of(item).data() == first; });
    }
    ColumnJob job(*this, shape, columns, sources, items, items.size(), under_test != nullptr);
    under_test != nullptr ? run_job(job, *under_test, devices_.pool()) : devices_.run(job);
  }

  [[nodiscard]] ThreadPool& pool() const { return devices_.pool(); }

 private:
  // Where a column comes from or goes to. Without `first`, the items point to it.
  struct Source {
    std::uint8_t* first = nullptr;
    std::size_t stride = 0;
    bool is_resident = false;
    bool is_shared = false;
    bool is_drawn = false;
  };
  using Sources = std::array<Source, kColumns>;
  class ColumnJob;

  [[nodiscard]] std::size_t piece_size(const Shape& shape, const Device& device) const {
    return items_per_multiprocessor(shape) * static_cast<std::size_t>(device.info().multiprocessors);
  }

  void require_self_test(const Shape& shape, Device& device) const {
    const auto passes = [&](const Shape& tested) {
      return gpucrypt::passes_self_test<Op>(
          tested, Op::kSampleCases, [&](const Shape& same, std::span<Item> items) { run_items(same, items, &device); });
    };
    device.require(kernel(shape), [&] { return std::ranges::all_of(Op::test_shapes(shape), passes); });
  }

  DeviceSet& devices_;
};

template <class Op>
class ColumnRunner<Op>::ColumnJob final : public Job {
 public:
  ColumnJob(const ColumnRunner& runner, const Shape& shape, const Columns& columns, const Sources& sources,
            std::span<const Item> items, std::size_t count, bool is_test)
      : runner_(runner),
        shape_(shape),
        columns_(columns),
        sources_(sources),
        items_(items),
        count_(count),
        is_test_(is_test) {}

  [[nodiscard]] std::size_t size() const override { return count_; }

  void prepare(Device& device, ThreadPool& /*pool*/) override {
    if (!is_test_) runner_.require_self_test(shape_, device);
  }

  [[nodiscard]] std::size_t piece_size(const Device& device, std::size_t /*begin*/) const override {
    return runner_.piece_size(shape_, device);
  }
  [[nodiscard]] Footprint footprint(const Device& /*device*/, Range items) const override {
    return lay_out(items.size()).footprint();
  }
  [[nodiscard]] double longest_seconds(const Device& /*device*/, Range items) const override {
    return runner_.longest_seconds(shape_, items.size());
  }

  void pack(const Piece& piece) override {
    for_each_copied(piece, PiecePart::input, [&](std::size_t c, const Copied& column, Range stretch) {
      if (sources_[c].is_drawn)
        return draw_secret_bytes({column.on_host(piece, stretch.begin), column.on_host(piece, stretch.end)});
      for (std::size_t i = stretch.begin; i < (sources_[c].is_shared ? 1 : stretch.end); ++i)
        std::memcpy(column.on_host(piece, i), on_host(c, piece.items.begin + i), columns_[c].width);
    });
  }

  void launch(const Piece& piece) override {
    const Layout layout = lay_out(piece.items.size());
    DeviceColumns records;
    for (std::size_t c = 0; c < kColumns; ++c) {
      const Source& source = sources_[c];
      if (source.is_resident) {
        records[c] = {source.first + piece.items.begin * source.stride, static_cast<int>(source.stride)};
      } else {
        const Copied& column = layout.columns[c];
        records[c] = {column.on_device(piece), source.is_shared ? 0 : static_cast<int>(column.record_bytes)};
      }
    }
    runner_.launch(shape_, piece, records);
  }

  void unpack(const Piece& piece) override {
    for_each_copied(piece, PiecePart::output, [&](std::size_t c, const Copied& column, Range stretch) {
      for (std::size_t i = stretch.begin; i < stretch.end; ++i)
        std::memcpy(on_host(c, piece.items.begin + i), column.on_host(piece, i), columns_[c].width);
    });
  }

 private:
  using Copied = PieceColumn<std::uint8_t>;
  struct Layout : PieceLayout {
    std::array<Copied, kColumns> columns{};
  };

  [[nodiscard]] bool is_copied(std::size_t c) const { return !sources_[c].is_resident && columns_[c].width != 0; }
  [[nodiscard]] std::uint8_t* on_host(std::size_t c, std::size_t item) const {
    if (sources_[c].first != nullptr) return sources_[c].first + item * sources_[c].stride;
    return const_cast<std::uint8_t*>(columns_[c].of(items_[item]).data());  // only outputs are written
  }

  [[nodiscard]] Layout lay_out(std::size_t items) const {
    Layout layout;
    for (std::size_t c = 0; c < kColumns; ++c) {
      const std::size_t records = !is_copied(c) ? 0 : sources_[c].is_shared ? 1 : items;
      layout.columns[c] =
          layout.template add<std::uint8_t>(columns_[c].is_output() ? PiecePart::output : PiecePart::input, records,
                                            BufferColumn::stride_for(columns_[c].width));
    }
    layout.template add<std::uint8_t>(PiecePart::scratch, runner_.scratch_bytes(shape_, items));
    return layout;
  }

  // Calls copy(a column's number, its place, some of the piece's items) for the part's columns, on many threads.
  template <class Copy>
  void for_each_copied(const Piece& piece, PiecePart part, const Copy& copy) const {
    constexpr std::size_t kGrain = 256;
    if ((part == PiecePart::input ? piece.input : piece.output).empty()) return;
    const Layout layout = lay_out(piece.items.size());
    const auto copy_stretch = [&](std::size_t begin, std::size_t end) {
      for (std::size_t c = 0; c < kColumns; ++c) {
        if (is_copied(c) && layout.columns[c].part == part) copy(c, layout.columns[c], Range{begin, end});
      }
    };
    piece.pool->for_pieces(piece.items.size(), kGrain, std::cref(copy_stretch));
  }

  const ColumnRunner& runner_;
  const Shape& shape_;
  const Columns& columns_;
  const Sources& sources_;
  std::span<const Item> items_;
  std::size_t count_;
  bool is_test_;
};

}  // namespace gpucrypt::cuda
