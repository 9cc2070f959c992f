#include "primitives/rsa/primitives.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "engine/run.hpp"
#include "engine/scan.hpp"
#include "primitives/modexp/cpu.hpp"
#include "primitives/rsa/blinding.hpp"

namespace gpucrypt::rsa {
namespace {

ByteView input_of(const Power& power) { return {power.input, power.key->n.size()}; }

PlanItem public_power(const detail::PublicState& key, ByteView base, std::uint8_t* result) {
  return {.base = base, .plan = key.plan.get(), .modulus = key.modulus.get(), .result = result};
}

// What make(power) gives for each power that has an input, less the items without a result.
template <class Item, class Make>
std::span<Item> items_of(std::span<const Power> powers, const Make& make, std::vector<Item>& room, ThreadPool& pool) {
  if (room.size() < powers.size()) room.resize(powers.size());
  const std::span<Item> items = std::span(room).first(powers.size());
  std::atomic<bool> has_gaps = false;
  pool.for_each(powers.size(), kScanGrain, [&](std::size_t i) {
    items[i] = powers[i].input != nullptr ? make(powers[i]) : Item{};
    if (items[i].result == nullptr && !has_gaps) has_gaps = true;
  });
  return has_gaps ? std::span(items.begin(), std::ranges::remove(items, nullptr, &Item::result).begin()) : items;
}

// Sets each one's `faulty`.
void attempt_without_crt(EngineCore& engine, std::span<Power*> powers, Attempt attempt, bool blinded) {
  if (powers.empty()) return;
  std::size_t bytes = 0;
  for (const Power* power : powers) bytes += power->key->n.size();
  SecretBytes raised_again(bytes);

  std::vector<PowerItem> items;
  std::vector<PlanItem> checks;
  std::uint8_t* next = raised_again.data();
  for (const Power* power : powers) {
    const PowerItem& item = items.emplace_back(PowerItem{.base = input_of(*power),
                                                         .exponent = power->secrets->d,
                                                         .modulus = power->key->modulus.get(),
                                                         .result = power->result});
    checks.push_back(public_power(*power->key, item.output(), next));
    next += item.base.size();
  }
  std::vector<PlanItem> to_blind(blinded ? items.size() : 0);
  for (std::size_t i = 0; i < to_blind.size(); ++i)
    to_blind[i] = public_power(*powers[i]->key, items[i].base, items[i].result);
  const HostPowers arithmetic = powers_on_one_thread(nullptr);
  const Blinding blinding(to_blind, arithmetic);
  for (std::size_t i = 0; i < to_blind.size(); ++i) items[i].base = blinding.input(i);
  run_once<FixedWindow>(engine, items, attempt);
  blinding.unblind();
  run_once<PlannedPower>(engine, checks, attempt == Attempt::first ? Attempt::repeat : attempt);

  next = raised_again.data();
  for (Power* power : powers) {
    const ByteView input = input_of(*power);
    power->faulty = declassify(mask_if_same(input, {next, input.size()})) == 0;
    if (power->faulty && blinded) discard_blinding_pairs(*power->key->modulus);
    next += input.size();
  }
}

}  // namespace

Workload workload_of(std::size_t count, const Power& sample, bool shared, const Options& options) {
  const std::size_t bytes = sample.key->n.size();
  if (sample.secrets == nullptr) return PlannedPower::workload({bytes, sample.key->plan->steps.size()}, count);
  if (!options.crt || !sample.secrets->crt) return FixedWindow::workload({bytes, 8 * bytes, shared}, count);
  return Crt::workload({bytes, sample.secrets->crt->longer_prime_bytes(), shared}, count);
}

void compute_powers(EngineCore& engine, std::span<Power> powers, const Options& options) {
  if (powers.front().secrets == nullptr) {
    const auto room = engine.borrow<std::vector<PlanItem>>();
    const auto make = [](const Power& power) { return public_power(*power.key, input_of(power), power.result); };
    gpucrypt::run<PlannedPower>(engine, items_of(powers, make, *room, engine.pool()));
    return;
  }

  const auto takes_crt = [&](const Power& power) { return options.crt && power.secrets->crt; };
  const auto make = [&](const Power& power) -> CrtItem {
    if (!takes_crt(power)) return {};
    return {
        .input = input_of(power), .key = power.secrets->crt.get(), .result = power.result, .blinded = options.blinding};
  };
  const auto room = engine.borrow<std::vector<CrtItem>>();
  const std::span<CrtItem> items = items_of(powers, make, *room, engine.pool());
  if (!gpucrypt::run<Crt>(engine, items)) {
    for (const CrtItem& item : items) {  // which the engine has reordered
      if (item.faulty) std::ranges::lower_bound(powers, item.result, {}, &Power::result)->faulty = true;
    }
  }
  if (items.size() == powers.size()) return;

  std::vector<Power*> without_crt;
  for (Power& power : powers) {
    if (power.input != nullptr && !takes_crt(power)) without_crt.push_back(&power);
  }
  const auto attempt = [&](std::span<Power*> some, Attempt which) {
    attempt_without_crt(engine, some, which, options.blinding);
  };
  run_with_retry(engine, std::span(without_crt), attempt, &Power::faulty);
}

}  // namespace gpucrypt::rsa
