#include "primitives/modexp/cuda/modexp_job.hpp"

#include <algorithm>

#include "primitives/modexp/cuda/launcher.hpp"
#include "primitives/modexp/cuda/records.hpp"

namespace gpucrypt::cuda {
namespace {

// A piece's input: its bases, its tasks, its tiles if it has any, and then the records and operands of the tasks.
template <class Item>
class Input {
 public:
  Input(const Selection<Item>& items, Range range, int limbs, std::size_t tiles = 0, std::size_t exponent_bytes = 0)
      : items_(items), range_(range), limbs_(limbs), tiles_(tiles), exponent_bytes_(exponent_bytes) {
    arrays_.add(range.size() * bytes_of(limbs));
    tasks_offset_ = arrays_.add(range.size() * sizeof(Task));
    tiles_offset_ = arrays_.add(tiles * sizeof(Tile));
  }

  [[nodiscard]] std::size_t tasks_offset() const { return tasks_offset_; }
  [[nodiscard]] std::size_t tiles_offset() const { return tiles_offset_; }
  [[nodiscard]] std::size_t size() const {
    return place([](std::size_t /*index*/, Task /*offsets*/) {});
  }

  void write(const Piece& piece) const {
    Task* tasks = at<Task>(piece.input.data(), tasks_offset());
    const u64 origin = address_of(piece.device_input);
    place([&](std::size_t index, Task offsets) { tasks[index] = {origin + offsets.record, origin + offsets.operand}; });

    // A modulus that is new to the device has its constants worked out here, which takes microseconds.
    const std::size_t grain = has_new_record(range_.end - 1) ? 16 : kHostGrain;
    piece.pool->for_each(range_.size(), grain, [&](std::size_t index) {
      const std::size_t i = range_.begin + index;
      const Item& item = items_[i];
      write_number(piece.input.subspan(index * bytes_of(limbs_), bytes_of(limbs_)), item.base);
      if (has_new_record(i)) {
        const ByteSpan record = piece.input.subspan(tasks[index].record - origin, record_room());
        (tiles_ != 0 ? write_record_with_matrix : write_record)(record, *item.modulus, limbs_);
      }
      if (has_new_operand(i))
        write_operand(piece.input.subspan(tasks[index].operand - origin, operand_room(item)), item);
    });
  }

 private:
  // Calls visit(index, where its record and operand lie), and returns where the last one ends.
  template <class Visit>
  std::size_t place(const Visit& visit) const {  // NOLINT(modernize-use-nodiscard)
    PieceLayout layout = arrays_;
    Task offsets{};
    for (std::size_t i = range_.begin; i < range_.end; ++i) {
      if (has_new_record(i)) offsets.record = layout.add(record_room(), alignof(Task));
      if (has_new_operand(i)) offsets.operand = layout.add(operand_room(items_[i]), alignof(Task));
      visit(i - range_.begin, offsets);
    }
    return layout.size();
  }

  [[nodiscard]] bool has_new_record(std::size_t i) const {
    return i == range_.begin || items_[i].modulus != items_[i - 1].modulus;
  }
  [[nodiscard]] bool has_new_operand(std::size_t i) const {
    return i == range_.begin || !same_operand(items_[i], items_[i - 1]);
  }
  [[nodiscard]] std::size_t record_room() const {
    return bytes_of(tiles_ != 0 ? Record{limbs_}.size_with_matrix() : Record{limbs_}.size());
  }

  static bool same_operand(const PowerItem& a, const PowerItem& b) {
    return a.exponent.data() == b.exponent.data() && a.exponent.size() == b.exponent.size();
  }
  [[nodiscard]] std::size_t operand_room(const PowerItem& /*item*/) const { return exponent_room(exponent_bytes_); }
  static void write_operand(ByteSpan out, const PowerItem& item) { write_number(out, item.exponent); }

  static bool same_operand(const PlanItem& a, const PlanItem& b) { return a.plan == b.plan; }
  static std::size_t operand_room(const PlanItem& item) { return plan_room(*item.plan); }
  static void write_operand(ByteSpan out, const PlanItem& item) { write_plan(out, *item.plan); }

  const Selection<Item>& items_;
  Range range_;
  int limbs_;
  std::size_t tiles_;
  std::size_t exponent_bytes_;
  PieceLayout arrays_;
  std::size_t tasks_offset_;
  std::size_t tiles_offset_;
};

// A piece's output starts with its results.
template <class Item>
void read_results(const Piece& piece, const Selection<Item>& items, int limbs) {
  piece.pool->for_each(piece.items.size(), kHostGrain, [&](std::size_t index) {
    store_limbs(items[piece.items.begin + index].output(),
                as_array<Limb>(piece.output.subspan(index * bytes_of(limbs), bytes_of(limbs))));
  });
}

}  // namespace

struct PowerJob::Layout {
  Input<const PowerItem> input;
  LaunchShape shape;
  std::size_t scratch_bytes;
};

PowerJob::PowerJob(Selection<const PowerItem> items, const PowerKernel& kernel, int limbs)
    : items_(items), kernel_(kernel), limbs_(limbs) {
  for (std::size_t i = 0; i < items.size(); ++i) exponent_bytes_ = std::max(exponent_bytes_, items[i].exponent.size());
}

PowerJob::Layout PowerJob::lay_out(const Device& device, Range items) const {
  const Launcher launcher(device, kernel_, limbs_);
  const bool tiled = uses_tiles(kernel_);
  const LaunchShape shape = tiled ? launcher.tiled_shape(items_, items, 1) : launcher.shape(items.size());
  const std::size_t tiles = tiled ? static_cast<std::size_t>(shape.blocks) : 0;
  return {Input(items_, items, limbs_, tiles, exponent_bytes_), shape, launcher.scratch_bytes(shape)};
}

std::size_t PowerJob::piece_size(const Device& device, std::size_t begin) const {
  const Launcher launcher(device, kernel_, limbs_);
  return uses_tiles(kernel_) ? launcher.end_of_tiled_wave(items_, begin, 1) - begin : launcher.wave();
}

Footprint PowerJob::footprint(const Device& device, Range items) const {
  const Layout layout = lay_out(device, items);
  return {.input = layout.input.size(), .output = items.size() * bytes_of(limbs_), .scratch = layout.scratch_bytes};
}

double PowerJob::longest_seconds(const Device& device, Range items) const {
  return Launcher(device, kernel_, limbs_).longest_seconds(items.size(), most_multiplications(exponent_bytes_));
}

void PowerJob::pack(const Piece& piece) {
  const Layout layout = lay_out(*piece.device, piece.items);
  layout.input.write(piece);
  if (!uses_tiles(kernel_)) return;
  const Task* tasks = at<Task>(piece.input.data(), layout.input.tasks_offset());
  Tile* next = at<Tile>(piece.input.data(), layout.input.tiles_offset());
  items_.for_each_run(piece.items, [&](Range run) {
    const Range indices{run.begin - piece.items.begin, run.end - piece.items.begin};
    cut_into_tiles(indices, tasks[indices.begin].record, layout.shape, [&](const Tile& tile) { *next++ = tile; });
  });
}

void PowerJob::launch(const Piece& piece) {
  const Layout layout = lay_out(*piece.device, piece.items);
  piece.launch<PowerArguments>(kernel_, layout.shape,
                               {.tasks = at<Task>(piece.device_input, layout.input.tasks_offset()),
                                .tiles = at<Tile>(piece.device_input, layout.input.tiles_offset()),
                                .bases = at(piece.device_input, 0),
                                .results = at(piece.device_output, 0),
                                .tables = piece.device_scratch,
                                .count = static_cast<int>(piece.items.size()),
                                .limbs = limbs_,
                                .exponent_bits = static_cast<int>(8 * exponent_bytes_)});
}

void PowerJob::unpack(const Piece& piece) { read_results(piece, items_, limbs_); }

struct PlanJob::Layout {
  LaunchShape shape;
  std::size_t slots;
  std::size_t scratch_bytes;
};

PlanJob::Layout PlanJob::lay_out(const Device& device, Range items) const {
  std::size_t slots = 0;
  for (std::size_t i = items.begin; i < items.end; ++i) slots = std::max(slots, items_[i].plan->slots + kSpareSlots);
  const Launcher launcher(device, kernel_, limbs_);
  const LaunchShape shape =
      block_threads_ != 0 ? launcher.shape_with_blocks_of(block_threads_, items.size()) : launcher.shape(items.size());
  return {shape, slots, slots * launcher.scratch_bytes(shape)};
}

std::size_t PlanJob::piece_size(const Device& device, std::size_t /*begin*/) const {
  return block_threads_ != 0 ? size() : Launcher(device, kernel_, limbs_).wave();
}

Footprint PlanJob::footprint(const Device& device, Range items) const {
  return {.input = Input(items_, items, limbs_).size(),
          .output = items.size() * bytes_of(limbs_ + 1),
          .scratch = lay_out(device, items).scratch_bytes};
}

double PlanJob::longest_seconds(const Device& device, Range items) const {
  constexpr std::size_t kMultiplicationsPerInversion = 1000;  // two passes over the limbs for each bit, and divergence
  std::size_t multiplications = 0;
  for (std::size_t i = items.begin; i < items.end; ++i) {
    const Plan& plan = *items_[i].plan;
    if (i != items.begin && &plan == items_[i - 1].plan) continue;
    const std::size_t inversions = plan.count(Operation::invert);
    multiplications = std::max(multiplications, plan.steps.size() + kMultiplicationsPerInversion * inversions);
  }
  return Launcher(device, kernel_, limbs_).longest_seconds(items.size(), multiplications);
}

void PlanJob::pack(const Piece& piece) { Input(items_, piece.items, limbs_).write(piece); }

void PlanJob::launch(const Piece& piece) {
  const Layout layout = lay_out(*piece.device, piece.items);
  piece.launch<PlanArguments>(kernel_, layout.shape,
                              {.tasks = at<Task>(piece.device_input, Input(items_, piece.items, limbs_).tasks_offset()),
                               .bases = at(piece.device_input, 0),
                               .results = at(piece.device_output, 0),
                               .no_inverse = at(piece.device_output, piece.items.size() * bytes_of(limbs_)),
                               .slots = piece.device_scratch,
                               .count = static_cast<int>(piece.items.size()),
                               .limbs = limbs_,
                               .slots_per_task = static_cast<int>(layout.slots)});
}

void PlanJob::unpack(const Piece& piece) {
  read_results(piece, items_, limbs_);
  const u32* no_inverse = at(piece.output.data(), piece.items.size() * bytes_of(limbs_));
  for (std::size_t i = piece.items.begin; i < piece.items.end; ++i) items_[i].no_inverse = *no_inverse++ != 0;
}

}  // namespace gpucrypt::cuda
