// Products of any number of a vector's items, and inverses. The items are secret, and the bins are not.
#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

#include "primitives/residues/vector.hpp"

namespace gpucrypt::residues {

/// Bin b has members[starts[b]] up to, and without, members[starts[b + 1]].
struct Bins {
  std::vector<std::size_t> starts;
  std::vector<Index> members;
};

/// Twice calls list(put), which calls put(bin, member) for each member of each bin.
template <class List>
Bins sort_into_bins(std::size_t count, const List& list) {
  Bins bins{std::vector<std::size_t>(count), {}};
  bins.starts.push_back(0);  // apart, since count + 1 could wrap
  list([&](std::size_t bin, Index /*member*/) { ++bins.starts[bin + 1]; });
  std::partial_sum(bins.starts.begin(), bins.starts.end(), bins.starts.begin());
  bins.members.resize(bins.starts.back());
  std::vector<std::size_t> next = bins.starts;
  list([&](std::size_t bin, Index member) { bins.members[next[bin]++] = member; });
  return bins;
}

Vector products_of_bins(const Vector& x, const Bins& bins);

/// Which items have no inverse is public.
Vector inverses(const Vector& x);

}  // namespace gpucrypt::residues
