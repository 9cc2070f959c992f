#include "primitives/modexp/cuda/modexp_job.hpp"

#include <algorithm>

#include "primitives/modexp/cuda/power_launch.hpp"
#include "primitives/modexp/cuda/records.hpp"

namespace gpucrypt::cuda {
namespace {

// What powers by any method have in a piece: bases, results and, after all other input, what their tasks point to.
template <class Item>
class PowerColumns : public PieceLayout {
 public:
  PowerColumns(const Selection<Item>& items, Range range, int limbs, bool tiled = false, std::size_t exponent_bytes = 0)
      : bases(add(PiecePart::input, range.size(), limbs)),
        results(add(PiecePart::output, range.size(), limbs)),
        items_(items),
        range_(range),
        limbs_(limbs),
        tiled_(tiled),
        exponent_bytes_(exponent_bytes) {}

  // It takes a pass over the items.
  [[nodiscard]] Footprint whole_footprint() const {
    return place([](std::size_t /*index*/, Task /*offsets*/) {});
  }

  void pack(const Piece& piece, const PieceColumn<Task>& task_column) const {
    Task* tasks = task_column.on_host(piece);
    const u64 origin = address_of(piece.device_input);
    place([&](std::size_t index, Task offsets) { tasks[index] = {origin + offsets.record, origin + offsets.operand}; });

    // A modulus that is new to the device has its constants worked out here, which takes microseconds.
    const std::size_t grain = has_new_record(range_.end - 1) ? 16 : kHostGrain;
    piece.pool->for_each(range_.size(), grain, [&](std::size_t index) {
      const std::size_t i = range_.begin + index;
      const Item& item = items_[i];
      write_number(bases.bytes_on_host(piece, index), item.base);
      if (has_new_record(i)) {
        const ByteSpan record = piece.input.subspan(tasks[index].record - origin, record_room());
        (tiled_ ? write_record_with_matrix : write_record)(record, *item.modulus, limbs_);
      }
      if (has_new_operand(i))
        write_operand(piece.input.subspan(tasks[index].operand - origin, operand_room(item)), item);
    });
  }

  void unpack(const Piece& piece) const {
    piece.pool->for_each(range_.size(), kHostGrain, [&](std::size_t index) {
      read_number(items_[range_.begin + index].output(), results.bytes_on_host(piece, index));
    });
  }

  PieceColumn<> bases;
  PieceColumn<> results;

 private:
  // Calls visit(index, where its record and operand lie in the input), and returns the footprint with them.
  template <class Visit>
  Footprint place(const Visit& visit) const {  // NOLINT(modernize-use-nodiscard)
    PieceLayout layout = *this;
    const auto room_for = [&](std::size_t bytes) {
      return layout.add<std::uint8_t>(PiecePart::input, 1, bytes, alignof(Task)).offset;
    };
    Task offsets{};
    for (std::size_t i = range_.begin; i < range_.end; ++i) {
      if (has_new_record(i)) offsets.record = room_for(record_room());
      if (has_new_operand(i)) offsets.operand = room_for(operand_room(items_[i]));
      visit(i - range_.begin, offsets);
    }
    return layout.footprint();
  }

  [[nodiscard]] bool has_new_record(std::size_t i) const {
    return i == range_.begin || items_[i].modulus != items_[i - 1].modulus;
  }
  [[nodiscard]] bool has_new_operand(std::size_t i) const {
    return i == range_.begin || !same_operand(items_[i], items_[i - 1]);
  }
  [[nodiscard]] std::size_t record_room() const {
    return bytes_of(tiled_ ? Record{limbs_}.size_with_matrix() : Record{limbs_}.size());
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
  bool tiled_;
  std::size_t exponent_bytes_;
};

}  // namespace

struct PowerJob::Layout : PowerColumns<const PowerItem> {
  Layout(const PowerJob& job, const Device& device, Range items)
      : PowerColumns(job.items_, items, job.limbs_, uses_tiles(job.kernel_), job.exponent_bytes_),
        power(*this, device, job.kernel_, job.limbs_,
              Launcher(device, job.kernel_, job.limbs_).shape(job.items_, items, 1), items.size()) {}

  PowerLaunch power;
};

PowerJob::PowerJob(Selection<const PowerItem> items, const PowerKernel& kernel, int limbs)
    : items_(items), kernel_(kernel), limbs_(limbs) {
  for (std::size_t i = 0; i < items.size(); ++i) exponent_bytes_ = std::max(exponent_bytes_, items[i].exponent.size());
}

std::size_t PowerJob::piece_size(const Device& device, std::size_t begin) const {
  return Launcher(device, kernel_, limbs_).piece_size(items_, begin, 1);
}

Footprint PowerJob::footprint(const Device& device, Range items) const {
  return Layout(*this, device, items).whole_footprint();
}

double PowerJob::longest_seconds(const Device& device, Range items) const {
  return Launcher(device, kernel_, limbs_).longest_seconds(items.size(), most_multiplications(exponent_bytes_));
}

void PowerJob::pack(const Piece& piece) {
  const Layout layout(*this, *piece.device, piece.items);
  layout.pack(piece, layout.power.tasks);
  if (!uses_tiles(kernel_)) return;
  Tile* next = layout.power.tiles.on_host(piece);
  items_.for_each_run(piece.items, [&](Range run) {
    const Range indices{run.begin - piece.items.begin, run.end - piece.items.begin};
    cut_into_tiles(indices, layout.power.tasks.on_host(piece, indices.begin)->record, layout.power.shape,
                   [&](const Tile& tile) { *next++ = tile; });
  });
}

void PowerJob::launch(const Piece& piece) {
  const Layout layout(*this, *piece.device, piece.items);
  layout.power.launch(piece, layout.bases, layout.results, 8 * exponent_bytes_);
}

void PowerJob::unpack(const Piece& piece) { Layout(*this, *piece.device, piece.items).unpack(piece); }

struct PlanJob::Layout : PowerColumns<PlanItem> {
  Layout(const PlanJob& job, Range items)
      : PowerColumns(job.items_, items, job.limbs_),
        tasks(add<Task>(PiecePart::input, items.size())),
        no_inverse(add(PiecePart::output, items.size())) {}

  PieceColumn<Task> tasks;
  PieceColumn<> no_inverse;
};

// With what only the device needs, which takes a pass over the items.
struct PlanJob::LaunchLayout : Layout {
  LaunchLayout(const PlanJob& job, const Device& device, Range items) : Layout(job, items) {
    for (std::size_t i = items.begin; i < items.end; ++i)
      slots_per_task = std::max(slots_per_task, job.items_[i].plan->slots + kSpareSlots);
    const Launcher launcher(device, job.kernel_, job.limbs_);
    shape = job.block_threads_ != 0 ? launcher.shape_with_blocks_of(job.block_threads_, items.size())
                                    : launcher.shape(items.size());
    slots = add<std::uint8_t>(PiecePart::scratch, slots_per_task, launcher.scratch_bytes(shape));
  }

  LaunchShape shape;
  std::size_t slots_per_task = 0;
  PieceColumn<std::uint8_t> slots;
};

std::size_t PlanJob::piece_size(const Device& device, std::size_t /*begin*/) const {
  return block_threads_ != 0 ? size() : Launcher(device, kernel_, limbs_).wave();
}

Footprint PlanJob::footprint(const Device& device, Range items) const {
  return LaunchLayout(*this, device, items).whole_footprint();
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

void PlanJob::pack(const Piece& piece) {
  const Layout layout(*this, piece.items);
  layout.pack(piece, layout.tasks);
}

void PlanJob::launch(const Piece& piece) {
  const LaunchLayout layout(*this, *piece.device, piece.items);
  piece.launch<PlanArguments>(kernel_, layout.shape,
                              {.tasks = layout.tasks.on_device(piece),
                               .bases = layout.bases.on_device(piece),
                               .results = layout.results.on_device(piece),
                               .no_inverse = layout.no_inverse.on_device(piece),
                               .slots = layout.slots.on_device(piece),
                               .count = static_cast<int>(piece.items.size()),
                               .limbs = limbs_,
                               .slots_per_task = static_cast<int>(layout.slots_per_task)});
}

void PlanJob::unpack(const Piece& piece) {
  const Layout layout(*this, piece.items);
  layout.unpack(piece);
  const u32* no_inverse = layout.no_inverse.on_host(piece);
  for (std::size_t i = piece.items.begin; i < piece.items.end; ++i) items_[i].no_inverse = *no_inverse++ != 0;
}

}  // namespace gpucrypt::cuda
