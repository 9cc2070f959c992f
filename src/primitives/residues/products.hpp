// Products of any number of a vector's items, and inverses. The items are secret, and the bins are not.
#pragma once

#include <cstddef>
#include <new>
#include <numeric>
#include <span>
#include <vector>

#include "primitives/residues/vector.hpp"

namespace gpucrypt::residues {

/// Bin b has members[starts[b]] up to, and without, members[starts[b + 1]].
struct Bins {
  std::vector<std::size_t> starts;
  std::vector<Index> members;

  [[nodiscard]] std::size_t count() const { return starts.size() - 1; }
  std::span<const Index> operator[](std::size_t bin) const {
    return std::span(members).subspan(starts[bin], starts[bin + 1] - starts[bin]);
  }
};

/// Twice calls list(put), which calls put(bin, member) for each member of each bin.
template <class List>
Bins sort_into_bins(std::size_t count, const List& list) {
  Bins bins;
  if (count >= bins.starts.max_size()) throw std::bad_alloc();
  bins.starts.resize(count + 1);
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
