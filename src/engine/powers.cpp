#include "engine/powers.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>

namespace gpucrypt {
namespace {

std::uintptr_t identity(const void* object) { return reinterpret_cast<std::uintptr_t>(object); }

// An item's place is a pair: items with the same first half form a group, and the second half orders the group.
auto place_of(const PowerItem& item) {
  return std::pair(std::pair(size_class(item.modulus->bytes()), std::bit_ceil(item.exponent.size())),
                   std::tuple(item.modulus->bytes(), identity(item.modulus), item.exponent.size()));
}

auto place_of(const PlanItem& item) {
  return std::pair(size_class(item.modulus->bytes()), std::pair(identity(item.plan), identity(item.modulus)));
}

std::size_t longer_prime_bytes(const CrtKey& key) { return std::max(key.p->bytes(), key.q->bytes()); }

auto place_of(const CrtItem& item) {
  return std::pair(std::pair(size_class(item.key->n->bytes()), size_class(longer_prime_bytes(*item.key))),
                   identity(item.key));
}

// Whether two items have the same place. Most neighbours do, and this tells in a fraction of the time.
bool are_alike(const PowerItem& a, const PowerItem& b) {
  return a.modulus == b.modulus && a.exponent.size() == b.exponent.size();
}
bool are_alike(const PlanItem& a, const PlanItem& b) { return a.modulus == b.modulus && a.plan == b.plan; }
bool are_alike(const CrtItem& a, const CrtItem& b) { return a.key == b.key; }

template <class Item, class Run>
void for_each_group(std::span<Item> items, const Run& run) {
  const auto before = [](const Item& a, const Item& b) { return !are_alike(a, b) && place_of(a) < place_of(b); };
  if (!std::ranges::is_sorted(items, before)) {
    // Alike items keep the order of their memory.
    std::ranges::sort(items, [&](const Item& a, const Item& b) {
      return are_alike(a, b) ? std::less()(a.result, b.result) : before(a, b);
    });
  }
  while (!items.empty()) {
    const auto group = place_of(items.front()).first;
    const auto end = std::partition_point(items.begin(), items.end(),
                                          [&](const Item& item) { return place_of(item).first == group; });
    run(std::span(items.begin(), end));
    items = {end, items.end()};
  }
}

void attempt_crt(EngineCore& engine, std::span<CrtItem> items, Attempt attempt) {
  for_each_group(items, [&](std::span<CrtItem> group) {
    const CrtKey& key = *group.front().key;
    const std::size_t prime_bytes = longer_prime_bytes(key);
    Workload work = power_workload(group.size(), {.modulus_bytes = prime_bytes,
                                                  .count = 2 * group.size(),
                                                  .exponent_bits = 8 * prime_bytes,
                                                  .shared_modulus = &key == group.back().key});
    work.has_cuda_kernel = 8 * key.n->bytes() <= kLargestCudaBits;
    work.attempt = attempt;
    engine.dispatch(work, [&](ArithmeticBackend& backend) { backend.crt(group); });
  });
  engine.count_faults(static_cast<std::size_t>(std::ranges::count_if(items, &CrtItem::faulty)));
}

}  // namespace

void run_fixed_window(EngineCore& engine, std::span<PowerItem> items, Attempt attempt) {
  for_each_group(items, [&](std::span<PowerItem> group) {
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
  for_each_group(items, [&](std::span<PlanItem> group) {
    const PlanItem& sample = group.back();
    // A plan counts as the fixed-window power with as many steps: five for four bits.
    Workload work = power_workload(group.size(), {.modulus_bytes = sample.modulus->bytes(),
                                                  .count = group.size(),
                                                  .exponent_bits = sample.plan->steps.size() * 4 / 5});
    work.attempt = attempt;
    engine.dispatch(work, [&](ArithmeticBackend& backend) { backend.run_plans(group); });
  });
}

void run_crt(EngineCore& engine, std::span<CrtItem> items) {
  attempt_crt(engine, items, Attempt::first);
  const auto faulty = std::ranges::partition(items, [](const CrtItem& item) { return !item.faulty; });
  attempt_crt(engine, {faulty.begin(), faulty.end()}, Attempt::after_fault);
}

}  // namespace gpucrypt
