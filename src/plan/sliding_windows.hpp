// What the sliding-window methods share with the search for addition chains.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "plan/power_table.hpp"

namespace gpucrypt {

/// An exponent's bits in groups, highest first. A group is all zeros, or a non-zero window.
using Partition = std::vector<std::string>;

/// Given the bits that are left, which start with a 1, the length of the next non-zero window.
using WindowRule = std::function<std::size_t(std::string_view rest)>;

/// VLNW's rule: up to `length` bits that end in a 1 and hold no `zeros` zeros in a row.
WindowRule variable_length(unsigned length, unsigned zeros);

Partition cut_from_highest(std::string_view bits, const WindowRule& rule);
Partition cut_from_lowest(std::string_view bits, const WindowRule& rule);

/// Powers with exponent 2^k - 1, by k.
using RunsOfOnes = std::map<std::size_t, Power>;

/// Computes the windows that are not among `runs`, and then the plan's result: from `start`, which stands for 1, it
/// squares once for each bit and multiplies once for each non-zero window.
void follow_windows(Draft& plan, PowerTable& table, Partition windows, Power start, const RunsOfOnes& runs = {});

}  // namespace gpucrypt
