#include <gmp.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/failed_input.hpp"
#include "base/limbs.hpp"
#include "base/results_writer.hpp"
#include "engine/engine_core.hpp"
#include "engine/run.hpp"
#include "engine/slices.hpp"
#include "gpucrypt/modexp.hpp"
#include "primitives/modexp/operands.hpp"
#include "primitives/modexp/planned_powers.hpp"
#include "primitives/modexp/prepared.hpp"

namespace gpucrypt::modexp {
namespace {

using detail::MethodState;
using detail::ModulusState;

// A base, exponent and odd modulus stay secret.
Task check_item(const Operands& operands, std::size_t item, ResultsWriter& results) {
  Task task{.item = item, .prepared_exponent = operands.prepared_exponent(item)};
  if (carry_failure(results, item, {operands.base(item), operands.exponent(item)})) return task;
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
  std::ranges::fill(results[item], 0);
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

class Integer {
 public:
  explicit Integer(ByteView big_endian) {
    mpz_init(&value_);
    mpz_import(&value_, big_endian.size(), 1, 1, 0, 0, big_endian.data());
  }
  Integer(const Integer&) = delete;
  Integer& operator=(const Integer&) = delete;
  ~Integer() { mpz_clear(&value_); }

  mpz_ptr get() { return &value_; }

 private:
  __mpz_struct value_{};
};

// For any modulus but 0. Variable time, and GMP wipes nothing.
void gmp_power(std::span<std::uint8_t> result, ByteView base, ByteView exponent, ByteView modulus) {
  Integer x(base);
  mpz_powm(x.get(), x.get(), Integer(exponent).get(), Integer(modulus).get());
  store_limbs(result, {mpz_limbs_read(x.get()), mpz_size(x.get())});
}

void run_even_moduli(EngineCore& engine, std::span<const Task> tasks, const ResultsWriter& results) {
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

// One slice's tasks, in memory that the engine keeps.
class Slice {
 public:
  Slice(EngineCore& engine, std::size_t count) : engine_(engine) {
    if (memory_->tasks.size() < count) memory_->tasks.resize(count);
    if (memory_->items.size() < count) memory_->items.resize(count);
    tasks_ = std::span(memory_->tasks).first(count);
    items_ = std::span(memory_->items).first(count);
  }
  Slice(const Slice&) = delete;
  Slice& operator=(const Slice&) = delete;
  ~Slice() {
    if (tasks_own_secrets_) std::ranges::for_each(tasks_, [](Task& task) { task = {}; });
  }

  void run(const Operands& operands, std::size_t first, const MethodState& method, ResultsWriter& results) {
    std::atomic<bool> all_are_odd = true;
    engine_.pool().for_each(tasks_.size(), 256, [&](std::size_t i) {
      const Task& task = tasks_[i] = check_item(operands, first + i, results);
      items_[i] = task.power;
      if (task.power.modulus == nullptr && all_are_odd) all_are_odd = false;
      if ((task.own_modulus || !task.reduced_base.empty()) && !tasks_own_secrets_) tasks_own_secrets_ = true;
    });
    if (method.planner) {
      run_by_plans(engine_, tasks_, method, results);
    } else {
      const auto rest = all_are_odd ? items_.end() : std::ranges::remove(items_, nullptr, &PowerItem::modulus).begin();
      gpucrypt::run<FixedWindow>(engine_, {items_.begin(), rest});
    }
    if (!all_are_odd) run_even_moduli(engine_, tasks_, results);
  }

 private:
  struct Memory {
    std::vector<Task> tasks;
    std::vector<PowerItem> items;
  };

  EngineCore& engine_;
  Spares<Memory>::Loan memory_ = engine_.borrow<Memory>();
  std::span<Task> tasks_;
  std::span<PowerItem> items_;
  std::atomic<bool> tasks_own_secrets_ = false;
};

// As if all items were like the first, which decides only how they are sliced.
Workload workload_of(const Operands& operands, const MethodState& method) {
  constexpr std::size_t kMaxBytes = kMaxBits / 8;
  const ModulusState* modulus = operands.prepared_modulus(0);
  const std::size_t bytes = std::min(operands.result_bytes(0), kMaxBytes);
  const std::size_t bits = 8 * std::min(operands.exponent(0).size(), kMaxBytes);
  Workload work = method.planner ? PlannedPower::workload({bytes, bits * 5 / 4}, operands.size())
                                 : FixedWindow::workload({bytes, bits, operands.shares_modulus()}, operands.size());
  if (modulus != nullptr && modulus->odd() == nullptr) work.has_cuda_kernel = false;
  return work;
}

}  // namespace

void power(const Engine& engine, const Numbers& bases, const Operand<Exponent>& exponents,
           const Operand<Modulus>& moduli, Results& results, const Options& options) {
  EngineCore& core = EngineCore::enter(engine);
  const MethodState& method = detail::Access::state(options.method);
  const Operands operands(bases, exponents, moduli);
  operands.reject_overlap(results);
  const auto room = [&](std::size_t item) { return operands.result_bytes(item); };
  ResultsWriter writer(results, operands.size(), room, core.pool());
  if (operands.size() == 0) return;
  const auto run_slice = [&](std::size_t first, std::size_t count) {
    Slice(core, count).run(operands, first, method, writer);
  };
  for_each_slice(core, workload_of(operands, method), std::cref(run_slice));
}

}  // namespace gpucrypt::modexp
