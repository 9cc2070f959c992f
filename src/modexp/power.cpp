#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/results_writer.hpp"
#include "engine/engine_core.hpp"
#include "engine/powers.hpp"
#include "gpucrypt/modexp.hpp"
#include "modexp/gmp_power.hpp"
#include "modexp/operands.hpp"
#include "modexp/prepared.hpp"
#include "plan/planners.hpp"

namespace gpucrypt::modexp {
namespace {

using detail::MethodState;
using detail::ModulusState;

// A batch goes through in slices, which bounds the memory for constants and plans. A slice fills an H100 four times,
// and its plans take about 100 bytes for each byte of exponent.
constexpr std::size_t kSliceItems = std::size_t{1} << 18;
constexpr std::size_t kSliceBytesToPlan = std::size_t{1} << 21;

// One checked item, and what had to be made for it.
struct Task {
  PowerItem power{};  // its modulus is null if the item failed or has an even modulus
  const ModulusState* even_modulus = nullptr;
  const detail::ExponentState* prepared_exponent = nullptr;
  std::unique_ptr<ModulusState> own_modulus{};
  SecretBytes reduced_base{};
};

// A base, exponent and odd modulus stay secret.
Task check_item(const Operands& operands, std::size_t item, ResultsWriter& results) {
  Task task{.prepared_exponent = operands.prepared_exponent(item)};
  const ModulusState* modulus = operands.prepared_modulus(item);
  if (modulus == nullptr) {
    task.own_modulus = std::make_unique<ModulusState>(operands.plain_modulus(item));
    modulus = task.own_modulus.get();
  }
  const std::optional<ByteView> base = detail::within_limit(operands.base(item));
  const std::optional<ByteView> exponent = detail::within_limit(operands.exponent(item));
  if (!base || !exponent || modulus->status() == Status::number_too_large) {
    const std::string number = !base ? "the base" : !exponent ? "the exponent" : "the modulus";
    results.fail(item, Status::number_too_large, number + " has more than " + std::to_string(kMaxBits) + " bits");
    return task;
  }
  if (modulus->status() != Status::ok) {
    results.fail(item, modulus->status());
    return task;
  }

  const OddModulus* odd = modulus->odd();
  const std::size_t bytes = odd != nullptr ? odd->bytes() : modulus->even().size();
  task.power = {.base = *base, .exponent = *exponent, .modulus = odd, .result = results[item].last(bytes).data()};
  if (odd == nullptr) {
    task.even_modulus = modulus;
  } else if (base->size() > bytes) {
    task.reduced_base.resize(bytes);
    store_limbs(task.reduced_base, odd->divisor().remainder(to_limbs(*base)));
    task.power.base = task.reduced_base;
  }
  return task;
}

void run_even_moduli(EngineCore& engine, const std::vector<const Task*>& tasks) {
  engine.pool().for_each(tasks.size(), 1, [&](std::size_t i) {
    const PowerItem& power = tasks[i]->power;
    const ByteView modulus = tasks[i]->even_modulus->even();
    gmp_power({power.result, modulus.size()}, power.base, power.exponent, modulus);
  });
  engine.count_gmp_items(tasks.size());
}

// Equal exponents get the same plan object, which is what lets their items share SIMD lanes.
class PlanCache {
 public:
  explicit PlanCache(const MethodState& method) : method_(method) {}

  /// The plan is complete after fill().
  const Plan& plan_for(const Task& task) {
    if (task.prepared_exponent != nullptr) return task.prepared_exponent->plan(method_);
    const ByteView exponent = task.power.exponent;
    const auto [entry, is_new] = plans_.try_emplace({reinterpret_cast<const char*>(exponent.data()), exponent.size()});
    if (is_new) unfilled_.push_back(&*entry);
    return entry->second;
  }

  void fill(ThreadPool& pool) {
    pool.for_each(unfilled_.size(), 16,
                  [&](std::size_t i) { unfilled_[i]->second = method_.planner(unfilled_[i]->first); });
  }

 private:
  using Plans = std::unordered_map<std::string_view, Plan>;
  const MethodState& method_;
  Plans plans_;
  std::vector<Plans::value_type*> unfilled_;
};

// Returns the tasks for which the plan found no inverse.
std::vector<const Task*> run_planned(EngineCore& engine, const std::vector<const Task*>& tasks,
                                     const MethodState& method, Attempt attempt) {
  PlanCache plans(method);
  std::vector<PlanItem> items;
  items.reserve(tasks.size());
  for (const Task* task : tasks) {
    const PowerItem& power = task->power;
    items.push_back(
        {.base = power.base, .plan = &plans.plan_for(*task), .modulus = power.modulus, .result = power.result});
  }
  plans.fill(engine.pool());
  run_plans(engine, items, attempt);

  // The engine has reordered the items. Tasks are in the order of their results.
  std::vector<const Task*> unsolved;
  for (const PlanItem& item : items) {
    if (!item.no_inverse) continue;
    unsolved.push_back(
        *std::ranges::lower_bound(tasks, item.result, {}, [](const Task* t) { return t->power.result; }));
  }
  return unsolved;
}

void run_odd_moduli(EngineCore& engine, const std::vector<const Task*>& tasks, const MethodState& method) {
  if (method.planner == nullptr) {
    std::vector<PowerItem> items(tasks.size());
    std::ranges::transform(tasks, items.begin(), &Task::power);
    run_fixed_window(engine, items);
    return;
  }
  // A base that shares a factor with the modulus has no inverse, but it does have a power.
  const std::vector<const Task*> unsolved = run_planned(engine, tasks, method, Attempt::first);
  run_planned(engine, unsolved, {.name = "binary-rtl", .planner = plan_binary_rtl}, Attempt::repeat);
}

std::size_t slice_end(const Operands& operands, std::size_t begin, const MethodState& method) {
  const std::size_t limit = std::min(operands.size(), begin + kSliceItems);
  if (method.planner == nullptr || operands.shares_exponent()) return limit;
  std::size_t end = begin;
  for (std::size_t bytes = 0; end < limit && bytes < kSliceBytesToPlan; ++end) bytes += operands.exponent(end).size();
  return end;
}

}  // namespace

void power(const Engine& engine, const Numbers& bases, const Operand<Exponent>& exponents,
           const Operand<Modulus>& moduli, Results& results, const Options& options) {
  EngineCore& core = EngineCore::enter(engine);
  const MethodState& method = detail::Access::state(options.method);
  const Operands operands(bases, exponents, moduli);
  operands.reject_overlap(results);
  ResultsWriter writer(results, operands.size(), [&](std::size_t item) { return operands.result_bytes(item); });

  for (std::size_t begin = 0, end = 0; begin < operands.size(); begin = end) {
    end = slice_end(operands, begin, method);
    std::vector<Task> tasks(end - begin);
    core.pool().for_each(tasks.size(), 256, [&](std::size_t i) { tasks[i] = check_item(operands, begin + i, writer); });

    std::vector<const Task*> odd;
    std::vector<const Task*> even;
    for (const Task& task : tasks) {
      if (task.power.modulus != nullptr) odd.push_back(&task);
      if (task.even_modulus != nullptr) even.push_back(&task);
    }
    run_odd_moduli(core, odd, method);
    run_even_moduli(core, even);
  }
}

}  // namespace gpucrypt::modexp
