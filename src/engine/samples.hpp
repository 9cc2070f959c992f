// Made-up items of any operation: to time a back end, and for the self-test that a kernel must pass, on each processor
// or device, before it is given anyone's numbers.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include "base/clock.hpp"
#include "base/memo.hpp"
#include "base/watcher.hpp"
#include "engine/operation.hpp"

namespace gpucrypt {

/// Keeps what samples point to. None of it is secret.
class SampleArena {  // NOLINT(bugprone-random-generator-seed): a self-test must repeat
 public:
  /// The same bytes in every run.
  Bytes& arbitrary_bytes(std::size_t count) {
    auto& bytes = make<Bytes>(count);
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(generator_() >> 8);
    return bytes;
  }

  template <class T, class... Arguments>
  T& make(Arguments&&... arguments) {
    const auto object = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    objects_.push_back(object);
    return *object;
  }

  /// One T for all samples, which `make_it()` returns when the first asks.
  template <class T, class Make>
  const T& shared(const Make& make_it) {
    return shared_.get<T>(0, make_it);
  }

 private:
  std::minstd_rand generator_;
  std::vector<std::shared_ptr<void>> objects_;
  Memo shared_;
};

/// `count` items whose inputs come from Op::sample(shape, number of the case, arena), with room for their results.
template <class Op>
class Samples {
 public:
  using Item = typename Op::Item;

  Samples(const typename Op::Shape& shape, std::size_t count) : shape_(shape) {
    while (cases_.size() < std::min(count, Op::kSampleCases))
      cases_.push_back(with_room(Op::sample(shape_, cases_.size(), arena_)));
    while (items_.size() < count) items_.push_back(with_room(cases_[case_of(items_.size())]));
  }

  [[nodiscard]] const typename Op::Shape& shape() const { return shape_; }
  std::span<Item> items() { return items_; }

  /// Whether the items' results are those of Op::reference.
  bool match_reference() {
    Op::reference(shape_, cases_);
    for (const Column<Item>& column : Op::columns(shape_)) {
      for (std::size_t i = 0; column.is_output() && i < items_.size(); ++i) {
        if (!std::ranges::equal(column.of(items_[i]), column.of(cases_[case_of(i)]))) return false;
      }
    }
    return true;
  }

 private:
  // The pattern has no period, so that mixed-up lanes show.
  static std::size_t case_of(std::size_t item) {
    return item < Op::kSampleCases ? item : static_cast<std::size_t>(std::popcount(item)) % Op::kSampleCases;
  }

  Item with_room(Item item) {
    for (const Column<Item>& column : Op::columns(shape_)) {
      if (column.is_output() && column.bind != nullptr)
        column.bind(item, arena_.make<Bytes>(column.of(item).size(), 0xa5).data());
    }
    return item;
  }

  typename Op::Shape shape_;
  SampleArena arena_;
  std::vector<Item> cases_;
  std::vector<Item> items_;
};

/// Whether compute(shape, items) agrees with the plain version on `count` samples.
template <class Op, class Compute>
bool passes_self_test(const typename Op::Shape& shape, std::size_t count, const Compute& compute) {
  const Watching unwatched(nullptr);
  Samples<Op> samples(shape, count);
  compute(samples.shape(), samples.items());
  return samples.match_reference();
}

/// The seconds of compute(shape, items): the best of a few calls, of which the first also starts threads and runs
/// self-tests.
template <class Op, class Compute>
double time_samples(const typename Op::Shape& shape, std::size_t count, const Compute& compute, const Clock& clock) {
  constexpr int kFewestCalls = 2;
  constexpr int kMostCalls = 5;
  constexpr double kEnoughSeconds = 0.05;
  Samples<Op> samples(shape, count);
  double best = std::numeric_limits<double>::infinity();
  const double deadline = clock() + kEnoughSeconds;
  for (int call = 0; call < kFewestCalls || (call < kMostCalls && clock() < deadline); ++call) {
    const double start = clock();
    compute(samples.shape(), samples.items());
    best = std::min(best, clock() - start);
  }
  return best;
}

}  // namespace gpucrypt
