#include "primitives/residues/products.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "bignum/inverse.hpp"
#include "bignum/scalar_montgomery.hpp"
#include "engine/engine_core.hpp"
#include "primitives/residues/two_digits.hpp"

namespace gpucrypt::residues {
namespace {

// Each list is padded to the longest, so they are kept short.
constexpr std::size_t kLongestList = 32;

// From 1/x mod m, in the first digit of y, to 1/x mod m^2: Newton's step gives 2y - x y^2.
void lift_inverse(std::span<Limb> y, LimbView x, const OddModulus& m) {
  TwoDigitArithmetic arithmetic(m, kGmpRoutines);
  Limbs excess(arithmetic.size());
  arithmetic.square(excess, y);
  arithmetic.multiply(excess, excess, x);
  add_two_digits(y, y, y, m.limbs());
  subtract_two_digits(y, y, excess, m.limbs());
}

// Of one record, on the host. It is empty if there is none.
SecretBytes invert_record(const Ring& ring, ByteView record) {
  ScalarMontgomery arithmetic(ring.modulus, kGmpRoutines);
  Limbs x(arithmetic.size());
  std::memcpy(x.data(), record.data(), ring.modulus.bytes());
  arithmetic.leave(x);
  if (declassify(invert_secret(x, ring.modulus)) == 0) return {};
  arithmetic.enter(x);
  arithmetic.subtract_modulus_if_it_fits(x);
  x.resize(record.size() / sizeof(Limb));
  if (ring.two_digits) lift_inverse(x, {reinterpret_cast<const Limb*>(record.data()), x.size()}, ring.modulus);
  const ByteView bytes(x.data(), record.size());
  return {bytes.begin(), bytes.end()};
}

// Level 0 has the leaves. Each node above is the product of two neighbours, or the copy of a last one.
using Tree = std::vector<Vector>;

Tree product_tree(Vector leaves) {
  Tree tree = {std::move(leaves)};
  while (tree.back().size > 1) {
    const std::size_t below = tree.back().size;
    Lists pairs(ceil_div(below, 2), 2);
    for (std::size_t i = 0; i < below; ++i) pairs[i / 2][i % 2] = i;
    tree.push_back(list_product(tree.back(), std::move(pairs)));
  }
  return tree;
}

// A node has no inverse just if a leaf below it has none, so this search shows nothing but its result. It finds none
// if a node was miscomputed.
std::vector<std::size_t> leaves_without_inverse(const Tree& tree) {
  const Ring& ring = *tree.front().ring;
  std::vector<std::size_t> failed = {0};
  for (std::size_t level = tree.size() - 1; !failed.empty() && level-- > 0;) {
    std::vector<std::size_t> children;
    for (const std::size_t node : failed) {
      for (std::size_t child = 2 * node; child < std::min(2 * node + 2, tree[level].size); ++child)
        children.push_back(child);
    }
    const Vector suspects = gather(tree[level], children.size(), [&](std::size_t i) { return children[i]; });
    const ByteView records = suspects.records->read();
    EngineCore::of(ring.engine).pool().for_each(children.size(), 1, [&](std::size_t i) {
      if (!invert_record(ring, records.subspan(i * ring.record_bytes(), ring.record_bytes())).empty())
        children[i] = kNoIndex;
    });
    std::erase(children, kNoIndex);
    failed = std::move(children);
  }
  return failed;
}

// Failed items become 1.
Vector without_failures(const Vector& x) {
  if (x.statuses.empty()) return x;
  return gather(x, x.size, [&](std::size_t i) { return x.status(i) == Status::ok ? i : kNoIndex; });
}

// Each is cut into lists of at most `limit`, whose products are its members in the next round.
Vector products_of_long_bins(const Vector& x, std::span<const std::span<const Index>> bins, std::size_t limit) {
  const std::size_t longest = std::ranges::max(bins, {}, [](auto bin) { return bin.size(); }).size();
  const std::size_t width = ceil_div(longest, ceil_div(longest, limit));
  Bins next{{0}, {}};
  for (const auto bin : bins) next.starts.push_back(next.starts.back() + ceil_div(bin.size(), width));
  Lists lists(next.starts.back(), width);
  std::size_t list = 0;
  for (const auto bin : bins) {
    for (std::size_t done = 0; done < bin.size(); done += width)
      std::copy_n(&bin[done], std::min(width, bin.size() - done), lists[list++].begin());
  }
  next.members.resize(list);
  std::iota(next.members.begin(), next.members.end(), 0);
  const Vector products = list_product(x, std::move(lists));
  return products_of_bins(products, next);
}

}  // namespace

// A short bin is one list. Long ones are multiplied apart, so that they do not make every list as long.
Vector products_of_bins(const Vector& x, const Bins& bins) {
  const std::size_t limit =
      std::min(kLongestList, 4 + 4 * bins.members.size() / std::max<std::size_t>(bins.count(), 1));
  std::vector<std::span<const Index>> long_bins;
  std::size_t width = 1;
  for (std::size_t bin = 0; bin < bins.count(); ++bin) {
    if (bins[bin].size() > limit) {
      long_bins.push_back(bins[bin]);
    } else {
      width = std::max(width, bins[bin].size());
    }
  }
  Vector of_long_bins = long_bins.empty() ? Vector{x.ring} : products_of_long_bins(x, long_bins, limit);
  if (long_bins.size() == bins.count()) return of_long_bins;

  Lists lists(bins.count(), width);
  Index next_long = x.size;
  for (std::size_t bin = 0; bin < bins.count(); ++bin) {
    if (bins[bin].size() > limit) {
      lists[bin][0] = next_long++;
    } else {
      std::ranges::copy(bins[bin], lists[bin].begin());
    }
  }
  return list_product(x, std::move(lists), 0, &of_long_bins);
}

// Montgomery's trick, on a tree so that each level is a batch: a node's inverse is its parent's times its sibling.
Vector inverses(const Vector& x) {
  if (x.size == 0) return x;
  const Ring& ring = *x.ring;
  Tree tree = product_tree(without_failures(x));
  SecretBytes root = invert_record(ring, tree.back().records->read());
  if (root.empty()) {
    Vector marked = x;
    for (const std::size_t leaf : leaves_without_inverse(tree)) marked.fail(leaf, Status::no_inverse);
    if (marked.statuses == x.statuses) {
      throw Error(ErrorCode::device_failure, "a product has no inverse though its factors have, so it was miscomputed");
    }
    tree.clear();
    return inverses(marked);
  }

  Vector results{x.ring, 1, std::make_shared<Buffer>(std::move(root))};
  for (tree.pop_back(); !tree.empty(); tree.pop_back()) {
    const Vector& level = tree.back();
    Lists lists(level.size, 2);
    for (std::size_t i = 0; i < level.size; ++i) {
      lists[i][0] = level.size + i / 2;
      if ((i ^ 1) < level.size) lists[i][1] = i ^ 1;
    }
    results = list_product(level, std::move(lists), 0, &results);
  }
  results.statuses = x.statuses;
  return results;
}

}  // namespace gpucrypt::residues
