#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "base/results_writer.hpp"
#include "engine/engine_core.hpp"
#include "engine/powers.hpp"
#include "gpucrypt/modexp.hpp"
#include "modexp/gmp_power.hpp"
#include "modexp/operands.hpp"
#include "modexp/planned_powers.hpp"
#include "modexp/prepared.hpp"
#include "modexp/task.hpp"

namespace gpucrypt::modexp {
namespace {

using detail::MethodState;
using detail::ModulusState;

// A batch goes through in slices, which bounds the memory for constants. A slice fills an H100 four times.
constexpr std::size_t kSliceItems = std::size_t{1} << 18;

// A base, exponent and odd modulus stay secret.
Task check_item(const Operands& operands, std::size_t item, ResultsWriter& results) {
  Task task{.item = item, .prepared_exponent = operands.prepared_exponent(item)};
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

void run_by_fixed_window(EngineCore& engine, const std::vector<Task>& tasks) {
  std::vector<PowerItem> items;
  items.reserve(tasks.size());
  for (const Task& task : tasks) {
    if (task.power.modulus != nullptr) items.push_back(task.power);
  }
  run_fixed_window(engine, items);
}

void run_even_moduli(EngineCore& engine, const std::vector<Task>& tasks, const ResultsWriter& results) {
  std::vector<const Task*> even;
  for (const Task& task : tasks) {
    if (task.even_modulus != nullptr && results.ok(task.item)) even.push_back(&task);
  }
  engine.pool().for_each(even.size(), 1, [&](std::size_t i) {
    const PowerItem& power = even[i]->power;
    const ByteView modulus = even[i]->even_modulus->even();
    gmp_power({power.result, modulus.size()}, power.base, power.exponent, modulus);
  });
  engine.count_gmp_items(even.size());
}

}  // namespace

void power(const Engine& engine, const Numbers& bases, const Operand<Exponent>& exponents,
           const Operand<Modulus>& moduli, Results& results, const Options& options) {
  EngineCore& core = EngineCore::enter(engine);
  const MethodState& method = detail::Access::state(options.method);
  const Operands operands(bases, exponents, moduli);
  operands.reject_overlap(results);
  ResultsWriter writer(results, operands.size(), [&](std::size_t item) { return operands.result_bytes(item); });

  for (std::size_t begin = 0; begin < operands.size(); begin += kSliceItems) {
    std::vector<Task> tasks(std::min(kSliceItems, operands.size() - begin));
    core.pool().for_each(tasks.size(), 256, [&](std::size_t i) { tasks[i] = check_item(operands, begin + i, writer); });
    if (method.planner) {
      run_by_plans(core, tasks, method, writer);
    } else {
      run_by_fixed_window(core, tasks);
    }
    run_even_moduli(core, tasks, writer);
  }
}

}  // namespace gpucrypt::modexp
