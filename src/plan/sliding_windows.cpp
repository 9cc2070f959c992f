#include "plan/sliding_windows.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "plan/digits.hpp"
#include "plan/planners.hpp"

namespace gpucrypt {
namespace {

// The thesis counts every squaring after the first window, even one that the table already holds. Calling the start
// large does the same.
Draft draft_windows(Partition windows, unsigned length) {
  Draft plan;
  PowerTable table(plan, std::size_t{1} << length);
  follow_windows(plan, table, std::move(windows), {.exponent = Power::kLarge});
  return plan;
}

}  // namespace

WindowRule variable_length(unsigned length, unsigned zeros) {
  return [length, gap = std::string(zeros, '0')](std::string_view rest) {
    const std::string_view longest = rest.substr(0, length);
    return longest.rfind('1', longest.find(gap)) + 1;
  };
}

Partition cut_from_highest(std::string_view bits, const WindowRule& rule) {
  Partition windows;
  while (!bits.empty()) {
    windows.emplace_back(bits.substr(0, bits.front() == '0' ? bits.find('1') : rule(bits)));
    bits.remove_prefix(windows.back().size());
  }
  return windows;
}

Partition cut_from_lowest(std::string_view bits, const WindowRule& rule) {
  Partition windows = cut_from_highest(std::string(bits.rbegin(), bits.rend()), rule);
  std::ranges::reverse(windows);
  for (std::string& window : windows) std::ranges::reverse(window);
  return windows;
}

void follow_windows(Draft& plan, PowerTable& table, Partition windows, Power start, const RunsOfOnes& runs) {
  const auto is_run = [&](const std::string& window) {
    return window.size() > 1 && runs.contains(window.size()) && window.find('0') == std::string::npos;
  };
  std::vector<std::size_t> values;
  std::set<std::size_t> runs_used;
  for (const std::string& window : windows) {
    if (is_run(window)) {
      runs_used.insert(window.size());
    } else {
      values.push_back(value_of_bits(window));
    }
  }
  const std::size_t table_size = table.precompute(std::move(values)) + runs_used.size();

  Power power = start;
  for (const std::string& window : windows) {
    power = table.shift(power, window.size());
    power = table.product(power, is_run(window) ? runs.at(window.size()) : table.get(value_of_bits(window)));
  }
  plan.set_result(power.value);
  plan.notes() = {.windows = std::move(windows), .table_size = table_size};
}

Draft draft_clnw(ByteView exponent, unsigned length) {
  return draft_windows(cut_from_lowest(bits_of(exponent), [length](std::string_view) { return length; }), length);
}

Draft draft_vlnw_ltr(ByteView exponent, unsigned length, unsigned zeros) {
  return draft_windows(cut_from_highest(bits_of(exponent), variable_length(length, zeros)), length);
}

Draft draft_vlnw_rtl(ByteView exponent, unsigned length, unsigned zeros) {
  return draft_windows(cut_from_lowest(bits_of(exponent), variable_length(length, zeros)), length);
}

}  // namespace gpucrypt
