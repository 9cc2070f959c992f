// Short addition chains: an exhaustive search for small exponents, and the best of many windowings for the others.
#include <algorithm>
#include <bit>
#include <iterator>
#include <set>
#include <utility>

#include "plan/digits.hpp"
#include "plan/planners.hpp"
#include "plan/sliding_windows.hpp"

namespace gpucrypt {
namespace {

// It starts at 1, and each element is the one before it plus any earlier one.
using StarChain = std::vector<std::size_t>;

// An upper bound: whether `steps` more steps could lead to `target` from a chain that ends in `before`, `last`.
bool may_reach(std::size_t target, std::size_t before, std::size_t last, unsigned steps) {
  if (last << steps == target) return true;
  if (steps == 0 || last >= target) return false;
  // Some step is no doubling. If the target's factors of 2 force one after the first, two steps at most triple.
  const bool forced_late = steps >= static_cast<unsigned>(std::countr_zero(target)) + 2;
  return (forced_late ? 3 * last << (steps - 2) : (last + before) << (steps - 1)) >= target;
}

// Fills the chain from `length` elements on, so that it ends in `target`.
bool complete(StarChain& chain, std::size_t length, std::size_t target) {
  if (length == chain.size()) return chain.back() == target;
  const auto steps = static_cast<unsigned>(chain.size() - length - 1);
  const std::size_t last = chain[length - 1];
  for (std::size_t i = length; i-- > 0;) {
    chain[length] = last + chain[i];
    if (chain[length] << steps < target) break;
    if (may_reach(target, last, chain[length], steps) && complete(chain, length + 1, target)) return true;
  }
  return false;
}

// A shortest chain below kShortestChainLimit. `target` is at least 1.
StarChain star_chain(std::size_t target) {
  if (target >= kShortestChainLimit) {
    StarChain chain = star_chain(target % 2 == 0 ? target / 2 : target - 1);
    chain.push_back(target);
    return chain;
  }
  StarChain chain(static_cast<std::size_t>(std::bit_width(target)), 1);
  while (!complete(chain, 1, target)) chain.push_back(0);
  return chain;
}

Draft follow_chain(const StarChain& chain) {
  Draft plan;
  PowerTable table(plan, chain.back() + 1);
  std::set<std::size_t> looked_up;
  for (std::size_t i = 1; i < chain.size(); ++i) {
    const std::size_t addend = chain[i] - chain[i - 1];
    table.product(table.get(chain[i - 1]), table.get(addend));
    if (addend != 1 && addend != chain[i - 1]) looked_up.insert(addend);
  }
  plan.set_result(table.get(chain.back()).value);
  plan.notes().table_size = looked_up.size();
  return plan;
}

Draft by_windows(Partition windows, unsigned length) {
  Draft plan;
  PowerTable table(plan, std::size_t{1} << length);
  follow_windows(plan, table, std::move(windows), {});
  return plan;
}

// A chain for k gives one for 2^k - 1 with k - 1 squarings, and so for an exponent's leading ones. The shorter runs
// that it passes serve as windows further down. This suits exponents such as p - 2 for a prime near a power of 2.
Draft by_leading_ones(std::string_view bits, const StarChain& lengths, unsigned length) {
  Draft plan;
  PowerTable table(plan, std::size_t{1} << length);
  RunsOfOnes runs = {{1, table.get(1)}};
  for (std::size_t i = 1; i < lengths.size(); ++i) {
    const std::size_t added = lengths[i] - lengths[i - 1];
    const Power shifted = table.shift(runs.at(lengths[i - 1]), added);
    runs[lengths[i]] = table.product(shifted, runs.at(added));
  }
  const WindowRule plain = variable_length(length, length);
  const auto longer_of_both = [&](std::string_view rest) {
    const std::size_t ones = std::min(rest.find('0'), rest.size());
    return std::max(plain(rest), std::prev(runs.upper_bound(ones))->first);
  };
  follow_windows(plan, table, cut_from_highest(bits, longer_of_both), {}, runs);
  return plan;
}

// Of two plans with as many steps, the one with more squarings is faster.
std::pair<std::size_t, std::size_t> cost(const Draft& plan) {
  return {plan.steps().size(), plan.count(Draft::Operation::multiply)};
}

}  // namespace

Draft draft_addition_chain(ByteView exponent) {
  const std::string bits = bits_of(exponent);
  if (bits.empty()) return {};
  if (value_of_bits(bits) < kShortestChainLimit) return follow_chain(star_chain(value_of_bits(bits)));

  const StarChain leading_ones = star_chain(std::min(bits.find('0'), bits.size()));
  Draft best = draft_m_ary(exponent, 2);
  const auto consider = [&](Draft plan) {
    if (cost(plan) < cost(best)) best = std::move(plan);
  };
  // No window longer than the logarithm of the length repays its table.
  for (unsigned length = 1; length <= static_cast<unsigned>(std::bit_width(bits.size())); ++length) {
    consider(by_windows(cut_from_highest(bits, variable_length(length, length)), length));
    consider(by_windows(cut_from_lowest(bits, variable_length(length, length)), length));
    if (leading_ones.back() > length) consider(by_leading_ones(bits, leading_ones, length));
  }
  return best;
}

}  // namespace gpucrypt
