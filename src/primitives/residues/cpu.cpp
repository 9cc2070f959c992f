#include "primitives/residues/cpu.hpp"

#include <algorithm>
#include <optional>

#include "base/memo.hpp"
#include "primitives/modexp/cpu.hpp"
#include "primitives/modexp/cpu_path.hpp"
#include "primitives/residues/scalar.hpp"

namespace gpucrypt::residues {
namespace {

using LaneRoutine = void (*)(const LaneKernels&, const ResidueShape&, std::span<ResidueItem>);
using ScalarRoutine = void (*)(const LimbRoutines&, const ResidueShape&, std::span<ResidueItem>);

const LimbRoutines& scalar_routines(const Cpu& cpu) {
  return cpu_path(cpu.level).kernel != nullptr ? fastest_limb_routines() : kGmpRoutines;
}

// None on the portable path, or if they fail their self-test.
std::optional<LaneKernels> lane_kernels([[maybe_unused]] const Cpu& cpu, [[maybe_unused]] std::size_t bytes) {
#ifdef __x86_64__
  static const Memo& tested = *new Memo;  // never destroyed, since a thread may outlive main()
  if (const LaneKernel* kernel = cpu_path(cpu.level).kernel) {
    const LaneKernels kernels{*kernel, kernel->lanes == 8 ? kAvx512Records : kAvx2Records};
    const std::size_t key = bytes + static_cast<std::size_t>(cpu.level);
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
  const std::optional<LaneKernels> kernels = wants_lanes ? lane_kernels(cpu, shape.bytes()) : std::nullopt;
  spread<Op>(cpu, shape, items, longest, [&](std::span<ResidueItem> some) {
    kernels ? in_lanes(*kernels, shape, some) : one_by_one(scalar_routines(cpu), shape, some);
  });
}

template <class Op>
bool matches_reference(const LaneKernels& kernels, const ResidueShape& shape, LaneRoutine routine) {
  return passes_self_test<Op>(shape, kernels.products.lanes * kernels.products.max_groups,
                              [&](const ResidueShape& same, auto items) { routine(kernels, same, items); });
}

// A piece's products stay in the second-level cache, beside a row of the table.
constexpr std::size_t kLongestTablePiece = 1024;
constexpr std::size_t kLongestPiece = 2048;

}  // namespace

bool gives_known_answers(const LaneKernels& kernels, std::size_t bytes) {
  const ResidueShape like{.modulus = &sample_modulus(bytes)};
  const auto lists = [&](const auto& shape) {
    return matches_reference<ListProduct>(kernels, shape, lane_list_product);
  };
  return matches_reference<Elementwise>(kernels, like, lane_elementwise_product) &&
         std::ranges::all_of(ListProduct::test_shapes(like), lists) &&
         matches_reference<TableProduct>(kernels, TableProduct::test_shapes(like).front(), lane_table_product);
}

void elementwise_on_cpu(const Cpu& cpu, const ResidueShape& shape, std::span<ResidueItem> items) {
  const LaneRoutine in_lanes = shape.arithmetic == Arithmetic::product ? lane_elementwise_product : nullptr;
  run_products<Elementwise>(cpu, shape, items, kLongestPiece, in_lanes, scalar_elementwise);
}

void power_on_cpu(const Cpu& cpu, const ResidueShape& shape, std::span<ResidueItem> items) {
  constexpr std::size_t kLongestPowerPiece = 64;
  const HostPowers powers = powers_on_one_thread(cpu_path(cpu.level).kernel);
  spread<Power>(cpu, shape, items, kLongestPowerPiece,
                [&](std::span<ResidueItem> some) { power_by(powers.routines, shape, some, powers.fixed_window); });
}

void list_product_on_cpu(const Cpu& cpu, const ResidueShape& shape, std::span<ResidueItem> items) {
  run_products<ListProduct>(cpu, shape, items, kLongestPiece, lane_list_product, scalar_list_product);
}

void table_product_on_cpu(const Cpu& cpu, const ResidueShape& shape, std::span<ResidueItem> items) {
  run_products<TableProduct>(cpu, shape, items, kLongestTablePiece, lane_table_product, scalar_table_product);
}

}  // namespace gpucrypt::residues
