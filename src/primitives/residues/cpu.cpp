#include "primitives/residues/cpu.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/memo.hpp"
#include "primitives/modexp/cpu.hpp"
#include "primitives/modexp/cpu_path.hpp"
#include "primitives/residues/scalar.hpp"
#include "primitives/residues/two_digit_powers.hpp"

namespace gpucrypt::residues {
namespace {

using LaneRoutine = void (*)(const LaneKernels&, const ResidueShape&, std::span<ResidueItem>);
using ScalarRoutine = void (*)(const LimbRoutines&, const ResidueShape&, std::span<ResidueItem>);

const LimbRoutines& scalar_routines(const Cpu& cpu) {
  return cpu_path(cpu.level).kernel != nullptr ? fastest_limb_routines() : kGmpRoutines;
}

// None on the portable path, or if they fail their self-test.
std::optional<LaneKernels> lane_kernels([[maybe_unused]] const Cpu& cpu, [[maybe_unused]] const ResidueShape& shape) {
#ifdef __x86_64__
  static const Memo& tested = *new Memo;  // never destroyed, since a thread may outlive main()
  if (const LaneKernel* kernel = cpu_path(cpu.level).kernel) {
    const RecordKernel& records = kernel->lanes == 8 ? kAvx512Records : kAvx2Records;
    const TwoDigitKernel& two_digits = kernel == &kIfmaKernel     ? kIfmaTwoDigits
                                       : kernel == &kAvx512Kernel ? kAvx512TwoDigits
                                                                  : kAvx2TwoDigits;
    const LaneKernels kernels = shape.two_digits ? LaneKernels(two_digits, records) : LaneKernels(*kernel, records);
    const std::size_t bytes = shape.modulus->bytes();
    const std::size_t key = 2 * (bytes + static_cast<std::size_t>(cpu.level)) + shape.digits();
    if (tested.get<bool>(key, [&] { return gives_known_answers(kernels, bytes); })) return kernels;
  }
#endif
  return std::nullopt;
}

// Calls compute(some items) on the pool, for whole registers of at most `longest` items. Each thread gets enough work
// to repay waking it.
template <class Op, class Compute>
void spread(const Cpu& cpu, const ResidueShape& shape, std::span<ResidueItem> items, std::size_t longest,
            const Compute& compute) {
  constexpr double kLeastSeconds = 50e-6;
  const auto least = static_cast<std::size_t>(kLeastSeconds / Op::workload(shape, 1).item_seconds);
  const std::size_t pieces = cpu.pool.threads() * ceil_div(items.size(), cpu.pool.threads() * longest);
  const std::size_t length = std::max(ceil_div(items.size(), pieces), std::min(least, longest));
  const std::size_t unit = piece_length(cpu_path(cpu.level).kernel, items.size(), cpu.pool.threads());
  cpu.pool.for_pieces(items.size(), ceil_div(length, unit) * unit,
                      [&](std::size_t begin, std::size_t end) { compute(items.subspan(begin, end - begin)); });
}

template <class Op>
void run_products(const Cpu& cpu, const ResidueShape& shape, std::span<ResidueItem> items, std::size_t longest,
                  LaneRoutine in_lanes, ScalarRoutine one_by_one) {
  constexpr std::size_t kFewestInLanes = 3;
  const bool wants_lanes = in_lanes != nullptr && items.size() >= kFewestInLanes;
  const std::optional<LaneKernels> kernels = wants_lanes ? lane_kernels(cpu, shape) : std::nullopt;
  spread<Op>(cpu, shape, items, longest, [&](std::span<ResidueItem> some) {
    std::size_t together = kernels ? some.size() : 0;
    if (kernels && shape.two_digits) {
      const std::size_t in_last_register = together % kernels->products.lanes;
      if (in_last_register < kernels->products.fewest_items(8 * shape.modulus->bytes())) together -= in_last_register;
    }
    if (together > 0) in_lanes(*kernels, shape, some.first(together));
    if (together < some.size()) one_by_one(scalar_routines(cpu), shape, some.subspan(together));
  });
}

template <class Op>
bool matches_reference(const LaneKernels& kernels, std::span<const ResidueShape> shapes, LaneRoutine routine) {
  return std::ranges::all_of(shapes, [&](const ResidueShape& shape) {
    return passes_self_test<Op>(shape, kernels.products.lanes * kernels.products.max_groups,
                                [&](const ResidueShape& same, auto items) { routine(kernels, same, items); });
  });
}

// A piece's products stay in the second-level cache, beside a row of the table.
constexpr std::size_t kLongestTablePiece = 1024;
constexpr std::size_t kLongestPiece = 2048;

}  // namespace

bool gives_known_answers(const LaneKernels& kernels, std::size_t bytes) {
  const ResidueShape like{.modulus = &sample_modulus(bytes), .two_digits = kernels.two_digits != nullptr};
  // The items of a narrow table scan their own rows, and those of a wider one share them.
  std::vector<ResidueShape> tables(like.digits() + 1, TableProduct::test_shapes(like).front());
  tables.front().window = 2;
  tables[1].window = 6;
  tables[1].table_records = 3 << 6;
  tables.back().split_table = like.two_digits;
  return matches_reference<Elementwise>(kernels, {&like, 1}, lane_elementwise_product) &&
         matches_reference<ListProduct>(kernels, ListProduct::test_shapes(like), lane_list_product) &&
         matches_reference<TableProduct>(kernels, tables, lane_table_product) &&
         (!like.two_digits || matches_reference<Power>(kernels, Power::test_shapes(like), lane_two_digit_power));
}

void elementwise_on_cpu(const Cpu& cpu, const ResidueShape& shape, std::span<ResidueItem> items) {
  const LaneRoutine in_lanes = shape.arithmetic == Arithmetic::product ? lane_elementwise_product : nullptr;
  run_products<Elementwise>(cpu, shape, items, kLongestPiece, in_lanes, scalar_elementwise);
}

void power_on_cpu(const Cpu& cpu, const ResidueShape& shape, std::span<ResidueItem> items) {
  constexpr std::size_t kLongestPowerPiece = 64;
  if (shape.two_digits)
    return run_products<Power>(cpu, shape, items, kLongestPowerPiece, lane_two_digit_power, scalar_two_digit_power);
  const HostPowers powers = powers_on_one_thread(cpu_path(cpu.level).kernel);
  spread<Power>(cpu, shape, items, kLongestPowerPiece, [&](std::span<ResidueItem> some) {
    ThreadPool one_thread(1);
    power_by(powers.routines, shape, some, one_thread, powers.fixed_window);
  });
}

void list_product_on_cpu(const Cpu& cpu, const ResidueShape& shape, std::span<ResidueItem> items) {
  run_products<ListProduct>(cpu, shape, items, kLongestPiece, lane_list_product, scalar_list_product);
}

void table_product_on_cpu(const Cpu& cpu, const ResidueShape& shape, std::span<ResidueItem> items) {
  // One factor from rows of each item's own is a scan and no more.
  const bool only_scans = shape.factors == 1 && items.front().third != items.back().third;
  run_products<TableProduct>(cpu, shape, items, kLongestTablePiece, only_scans ? nullptr : lane_table_product,
                             scalar_table_product);
}

}  // namespace gpucrypt::residues
