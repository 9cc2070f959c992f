#include "primitives/modexp/planned_powers.hpp"

#include <algorithm>
#include <atomic>
#include <compare>
#include <string>
#include <vector>

#include "engine/run.hpp"

namespace gpucrypt::modexp {
namespace {

using detail::MethodState;
using detail::Planned;
using Tasks = std::vector<const Task*>;

// Planning pauses once this many steps (128 MiB) wait to run, and each thread adds at most one more plan.
constexpr std::size_t kStepsPerRound = std::size_t{1} << 24;

// An item may take some seconds of one core: 2^24 multiplications of 1024 bits, or 2^16 of 16384 bits.
bool takes_too_long(const Planned& planned, std::size_t modulus_bytes) {
  constexpr std::size_t kStepsPerInversion = 100;
  constexpr std::size_t kUnitBytes = 128;
  constexpr std::uint64_t kMostWork = (std::uint64_t{1} << 24) * kUnitBytes * kUnitBytes;
  const std::uint64_t bytes = std::max(modulus_bytes, kUnitBytes);
  return (planned.plan.steps.size() + kStepsPerInversion * planned.inversions) * bytes * bytes > kMostWork;
}

// Tasks with equal exponents get one plan object, which is what lets them share SIMD lanes.
struct Group {
  std::span<const Task* const> tasks{};
  std::shared_ptr<const Planned> planned{};
};

struct Memory {
  Tasks by_exponent;
  std::vector<Group> groups;
  std::vector<PlanItem> items;
};

// A shared exponent is never read.
std::strong_ordering compare_exponents(const Task* a, const Task* b) {
  const ByteView first = a->power.exponent;
  const ByteView second = b->power.exponent;
  if (first.size() != second.size() || first.data() == second.data()) return first.size() <=> second.size();
  return std::lexicographical_compare_three_way(first.begin(), first.end(), second.begin(), second.end());
}

void group_by_exponent(const Tasks& tasks, Memory& memory) {
  Tasks& sorted = memory.by_exponent = tasks;
  const auto before = [](const Task* a, const Task* b) {
    const std::strong_ordering order = compare_exponents(a, b);
    return std::is_eq(order) ? a < b : std::is_lt(order);
  };
  if (!std::ranges::is_sorted(sorted, before)) std::ranges::sort(sorted, before);
  memory.groups.clear();
  for (auto begin = sorted.cbegin(), end = begin; begin != sorted.cend(); begin = end) {
    end = std::find_if(begin, sorted.cend(),
                       [&](const Task* task) { return std::is_neq(compare_exponents(*begin, task)); });
    memory.groups.push_back({{begin, end}});
  }
}

// Plans at least one group.
void plan_some(ThreadPool& pool, std::vector<Group>& groups, const MethodState& method) {
  std::atomic<std::size_t> steps = 0;
  pool.for_each(groups.size(), 4, [&](std::size_t i) {
    if (steps >= kStepsPerRound) return;
    const Task& task = *groups[i].tasks.front();
    groups[i].planned =
        task.prepared_exponent != nullptr ? task.prepared_exponent->plan(method) : method.plan(task.power.exponent);
    steps += groups[i].planned->plan.steps.size();
  });
}

void add_items(std::vector<PlanItem>& items, const Group& group, ResultsWriter& results) {
  const Planned& planned = *group.planned;
  for (const Task* task : group.tasks) {
    const PowerItem& power = task->power;
    const std::size_t bytes = power.modulus != nullptr ? power.modulus->bytes() : task->even_modulus->even().size();
    if (planned.refusal) {
      results.fail(task->item, Status::no_plan, *planned.refusal);
    } else if (takes_too_long(planned, bytes)) {
      results.fail(task->item, Status::no_plan,
                   "the plan's " + std::to_string(planned.plan.steps.size()) + " steps would take too long");
    } else if (power.modulus != nullptr) {
      items.push_back({.base = power.base, .plan = &planned.plan, .modulus = power.modulus, .result = power.result});
    }
  }
}

// Returns the tasks for which the plan found no inverse, in the order of their items.
Tasks run_in_rounds(EngineCore& engine, const Tasks& tasks, const MethodState& method, Attempt attempt,
                    ResultsWriter& results) {
  Tasks unsolved;
  const auto memory = engine.borrow<Memory>();
  std::vector<Group>& groups = memory->groups;
  std::vector<PlanItem>& items = memory->items;
  for (group_by_exponent(tasks, *memory); !groups.empty();) {
    plan_some(engine.pool(), groups, method);
    items.clear();
    for (const Group& group : groups) {
      if (group.planned) add_items(items, group, results);
    }
    run_once<PlannedPower>(engine, items, attempt);

    // The engine has reordered the items. Tasks are in the order of their results.
    for (const PlanItem& item : items) {
      if (!item.no_inverse) continue;
      unsolved.push_back(
          *std::ranges::lower_bound(tasks, item.result, {}, [](const Task* task) { return task->power.result; }));
    }
    std::erase_if(groups, [](const Group& group) { return group.planned != nullptr; });
  }
  std::ranges::sort(unsolved, {}, &Task::item);
  return unsolved;
}

}  // namespace

void run_by_plans(EngineCore& engine, std::span<const Task> tasks, const MethodState& method, ResultsWriter& results) {
  const auto spare = engine.borrow<Tasks>();
  Tasks& good = *spare;
  good.clear();
  for (const Task& task : tasks) {
    if (results.ok(task.item)) good.push_back(&task);
  }
  const Tasks unsolved = run_in_rounds(engine, good, method, Attempt::first, results);
  if (unsolved.empty()) return;
  // A base that shares a factor with the modulus has no inverse, but it does have a power.
  const Method without_inverse("binary-rtl");
  run_in_rounds(engine, unsolved, detail::Access::state(without_inverse), Attempt::repeat, results);
}

}  // namespace gpucrypt::modexp
