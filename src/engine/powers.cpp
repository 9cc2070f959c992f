#include "engine/powers.hpp"

#include <algorithm>

#include "engine/grouping.hpp"

namespace gpucrypt {
namespace {

using grouping::for_each_group;

// Returns how many failed their check.
std::size_t attempt_crt(EngineCore& engine, std::span<CrtItem> items, Attempt attempt) {
  for_each_group(engine, items, [&](std::span<CrtItem> group) {
    const CrtKey& key = *group.front().key;
    Workload work = crt_workload(group.size(), key, &key == group.back().key);
    work.attempt = attempt;
    engine.dispatch(work, [&](ArithmeticBackend& backend) { backend.crt(group); });
  });
  const auto faults = static_cast<std::size_t>(std::ranges::count_if(items, &CrtItem::faulty));
  engine.count_faults(faults);
  return faults;
}

}  // namespace

Workload crt_workload(std::size_t items, const CrtKey& key, bool shared) {
  const std::size_t bytes = grouping::longer_prime_bytes(key);
  Workload work = power_workload(
      items, {.modulus_bytes = bytes, .count = 2 * items, .exponent_bits = 8 * bytes, .shared_modulus = shared});
  work.has_cuda_kernel = 8 * key.n->bytes() <= kLargestCudaBits;
  return work;
}

// A plan counts as the fixed-window power with as many steps: five for four bits.
Workload plan_workload(std::size_t items, std::size_t modulus_bytes, std::size_t steps) {
  return power_workload(items, {.modulus_bytes = modulus_bytes, .count = items, .exponent_bits = steps * 4 / 5, .by_plan = true});
}

void run_fixed_window(EngineCore& engine, std::span<PowerItem> items, Attempt attempt) {
  for_each_group(engine, items, [&](std::span<PowerItem> group) {
    const PowerItem& sample = group.back();
    const PowerLoad powers{.modulus_bytes = sample.modulus->bytes(),
                           .count = group.size(),
                           .exponent_bits = 8 * sample.exponent.size(),
                           .shared_modulus = sample.modulus == group.front().modulus};
    Workload work = power_workload(group.size(), powers);
    work.attempt = attempt;
    engine.dispatch(work, [&](ArithmeticBackend& backend) { backend.fixed_window(group); });
  });
}

void run_plans(EngineCore& engine, std::span<PlanItem> items, Attempt attempt) {
  for_each_group(engine, items, [&](std::span<PlanItem> group) {
    const PlanItem& sample = group.back();
    Workload work = plan_workload(group.size(), sample.modulus->bytes(), sample.plan->steps.size());
    work.attempt = attempt;
    engine.dispatch(work, [&](ArithmeticBackend& backend) { backend.run_plans(group); });
  });
}

bool run_crt(EngineCore& engine, std::span<CrtItem> items) {
  if (attempt_crt(engine, items, Attempt::first) == 0) return true;
  const auto faulty = std::ranges::partition(items, [](const CrtItem& item) { return !item.faulty; });
  return attempt_crt(engine, {faulty.begin(), faulty.end()}, Attempt::after_fault) == 0;
}

}  // namespace gpucrypt
