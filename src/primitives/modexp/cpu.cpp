#include "primitives/modexp/cpu.hpp"

#include <algorithm>
#include <vector>

#include "bignum/lane_numbers.hpp"
#include "bignum/scalar_montgomery.hpp"
#include "primitives/modexp/cpu_path.hpp"
#include "primitives/modexp/lane_power.hpp"
#include "primitives/modexp/scalar_power.hpp"

namespace gpucrypt {
namespace {

const LimbRoutines& routines_beside(const LaneKernel* kernel) {
  return kernel != nullptr ? fastest_limb_routines() : kGmpRoutines;
}

void run_one(const PowerItem& item, const LimbRoutines& routines) { scalar_fixed_window(item, routines); }
void run_one(PlanItem& item, const LimbRoutines& routines) { scalar_run_plan(item, routines); }
void run_together(const LaneKernel& kernel, std::span<const PowerItem> items) { lane_fixed_window(kernel, items); }
void run_together(const LaneKernel& kernel, std::span<PlanItem> items) { lane_run_plan(kernel, items); }

std::size_t rough_products(const PowerItem& item) { return 8 * item.exponent.size(); }
std::size_t rough_products(const PlanItem& item) { return item.plan->steps.size(); }

// Computes items that fit the kernel together. Those too few to repay a register go by narrower means.
template <class Item>
void run_piece(const LaneKernel* kernel, const LimbRoutines& routines, std::span<Item> items) {
  if (kernel == nullptr) {
    for (Item& item : items) run_one(item, routines);
    return;
  }
  const std::size_t in_last_register = (items.size() - 1) % kernel->lanes + 1;
  std::size_t longest = 0;  // a key's primes may differ in length
  for (const Item& item : items.last(in_last_register)) longest = std::max(longest, item.modulus->bytes());
  const bool repays =
      in_last_register >= kernel->fewest_items(8 * longest) && rough_products(items.back()) >= kernel->fewest_products;
  const std::size_t together = repays ? items.size() : items.size() - in_last_register;
  if (together > 0) run_together(*kernel, items.first(together));
  const std::size_t length = piece_length(kernel->narrower, in_last_register, 1);
  for (std::size_t i = together; i < items.size(); i += length)
    run_piece(kernel->narrower, routines, items.subspan(i, std::min(length, items.size() - i)));
}

void spread_fixed_window(ThreadPool& pool, const LaneKernel* kernel, std::span<const PowerItem> items) {
  pool.for_pieces(items.size(), piece_length(kernel, items.size(), pool.threads()),
                  [&](std::size_t begin, std::size_t end) {
                    run_piece(kernel, routines_beside(kernel), items.subspan(begin, end - begin));
                  });
}

void spread_plans(ThreadPool& pool, const LaneKernel* kernel, std::span<PlanItem> items) {
  const std::size_t longest = piece_length(kernel, items.size(), pool.threads());
  std::vector<std::span<PlanItem>> pieces;
  for (std::size_t begin = 0, end = 1; begin < items.size(); begin = end++) {
    while (end < items.size() && end - begin < longest && same_plan(*items[begin].plan, *items[end].plan)) ++end;
    pieces.push_back(items.subspan(begin, end - begin));
  }
  pool.for_each(pieces.size(), 1, [&](std::size_t i) { run_piece(kernel, routines_beside(kernel), pieces[i]); });
}

}  // namespace

std::size_t piece_length(const LaneKernel* kernel, std::size_t items, unsigned threads) {
  if (kernel == nullptr) return 1;
  return kernel->lanes * std::min(kernel->max_groups, ceil_div(items, kernel->lanes * threads));
}

HostPowers powers_on_one_thread(const LaneKernel* kernel) {
  const LimbRoutines& routines = routines_beside(kernel);
  const LaneKernel* narrowest = kernel;
  while (narrowest != nullptr && narrowest->narrower != nullptr) narrowest = narrowest->narrower;
  const auto fixed_window = [kernel](std::span<const PowerItem> items) {
    ThreadPool one_thread(1);
    spread_fixed_window(one_thread, kernel, items);
  };
  const auto run_plans = [kernel](std::span<PlanItem> items) {
    ThreadPool one_thread(1);
    spread_plans(one_thread, kernel, items);
  };
  const auto product = [narrowest, &routines](std::span<Limb> out, LimbView a, LimbView b, const OddModulus& modulus) {
    if (narrowest != nullptr && serves_lone_products(*narrowest, modulus)) {
      lone_product(*narrowest, out, a, b, modulus);
    } else {
      scalar_product(routines, out, a, b, modulus);
    }
  };
  return {.fixed_window = fixed_window, .run_plans = run_plans, .product = product, .routines = routines};
}

void fixed_window_on_cpu(const Cpu& cpu, const PowerShape& /*shape*/, std::span<PowerItem> items) {
  spread_fixed_window(cpu.pool, cpu_path(cpu.level).kernel, items);
}

void plans_on_cpu(const Cpu& cpu, const PlanShape& /*shape*/, std::span<PlanItem> items) {
  spread_plans(cpu.pool, cpu_path(cpu.level).kernel, items);
}

}  // namespace gpucrypt
