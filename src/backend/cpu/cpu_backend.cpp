#include "backend/cpu/cpu_backend.hpp"

#include <algorithm>
#include <vector>

#include "backend/cpu/cpu_path.hpp"
#include "backend/cpu/lane_power.hpp"
#include "backend/host_crt.hpp"
#include "backend/reference/scalar_power.hpp"

namespace gpucrypt {
namespace {

// As many items as the kernel takes at once, or fewer registers' worth if threads would otherwise be idle.
std::size_t piece_length(const LaneKernel* kernel, std::size_t items, unsigned threads) {
  if (kernel == nullptr) return 1;
  return kernel->lanes * std::min(kernel->max_groups, ceil_div(items, kernel->lanes * threads));
}

const LimbRoutines& routines_beside(const LaneKernel* kernel) {
  return kernel != nullptr ? fastest_limb_routines() : kGmpRoutines;
}

// Computes items that would fit the kernel together: all at once, or else one by one.
template <class Item>
void run_piece(const LaneKernel* kernel, std::span<Item> items, void (*in_lanes)(const LaneKernel&, std::span<Item>),
               void (*in_scalar_code)(Item&, const LimbRoutines&)) {
  const auto bits = [](const Item& item) { return 8 * item.modulus->bytes(); };
  if (kernel != nullptr && items.size() >= kernel->fewest_items(bits(items.front()))) return in_lanes(*kernel, items);
  const LaneKernel* lone = kernel != nullptr ? kernel->for_one_item : nullptr;
  for (Item& item : items) {
    if (lone != nullptr && lone->fewest_items(bits(item)) == 1) {
      in_lanes(*lone, {&item, 1});
    } else {
      in_scalar_code(item, routines_beside(kernel));
    }
  }
}

void spread_fixed_window(ThreadPool& pool, const LaneKernel* kernel, std::span<const PowerItem> items) {
  pool.for_pieces(items.size(), piece_length(kernel, items.size(), pool.threads()),
                  [&](std::size_t begin, std::size_t end) {
                    run_piece(kernel, items.subspan(begin, end - begin), lane_fixed_window, scalar_fixed_window);
                  });
}

void spread_plans(ThreadPool& pool, const LaneKernel* kernel, std::span<PlanItem> items) {
  const std::size_t longest = piece_length(kernel, items.size(), pool.threads());
  std::vector<std::span<PlanItem>> pieces;
  for (std::size_t begin = 0, end = 1; begin < items.size(); begin = end++) {
    while (end < items.size() && end - begin < longest && same_plan(*items[begin].plan, *items[end].plan)) ++end;
    pieces.push_back(items.subspan(begin, end - begin));
  }
  pool.for_each(pieces.size(), 1, [&](std::size_t i) { run_piece(kernel, pieces[i], lane_run_plan, scalar_run_plan); });
}

}  // namespace

const CpuPath& CpuBackend::path() {
  std::call_once(path_chosen_, [this] { path_ = choose_cpu_path(cpu_candidates(), level_); });
  return path_;
}

void CpuBackend::fixed_window(std::span<const PowerItem> items) { spread_fixed_window(pool_, path().kernel, items); }

void CpuBackend::run_plans(std::span<PlanItem> items) { spread_plans(pool_, path().kernel, items); }

// A piece goes through all its steps on one thread, while it is in the cache.
void CpuBackend::crt(std::span<CrtItem> items) {
  const LaneKernel* kernel = path().kernel;
  ThreadPool one_thread(1);
  const HostPowers powers{
      .fixed_window = [&](std::span<const PowerItem> halves) { spread_fixed_window(one_thread, kernel, halves); },
      .run_plans = [&](std::span<PlanItem> checks) { spread_plans(one_thread, kernel, checks); },
      .routines = routines_beside(kernel)};
  pool_.for_pieces(items.size(), piece_length(kernel, items.size(), pool_.threads()),
                   [&](std::size_t begin, std::size_t end) { crt_on_host(powers, items.subspan(begin, end - begin)); });
}

}  // namespace gpucrypt
