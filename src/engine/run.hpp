// What primitives call to have an operation computed. Grouping, routing, counting and retrying are written here, once.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <functional>
#include <span>
#include <tuple>

#include "base/secret.hpp"
#include "engine/buffer.hpp"
#include "engine/engine_core.hpp"
#include "engine/grouping.hpp"
#include "engine/scan.hpp"
#include "engine/slices.hpp"

namespace gpucrypt {

/// Calls attempt(items, Attempt::first), and counts those that are then `faulty`. These it moves to the end, and tries
/// once more. Returns whether none is faulty at last.
template <class Item, class Try, class IsFaulty>
bool run_with_retry(EngineCore& engine, std::span<Item> items, const Try& attempt, const IsFaulty& is_faulty) {
  for (const Attempt which : {Attempt::first, Attempt::after_fault}) {
    attempt(items, which);
    const auto failed = [&](std::size_t i) { return std::invoke(is_faulty, items[i]); };
    if (!holds_for_any(engine.pool(), items.size(), failed)) return true;
    const auto faulty = std::ranges::partition(items, std::not_fn(is_faulty));
    engine.count_faults(faulty.size());
    items = {faulty.begin(), faulty.end()};
  }
  return false;
}

/// Has each of Op's public results count as public from here on.
template <class Op>
void declassify_results(const typename Op::Shape& shape, std::span<const typename Op::Item> items) {
  for (const auto& column : Op::columns(shape)) {
    if (column.role != Role::public_output || column.width == 0) continue;
    for (const auto& item : items) declassify_bytes(column.of(item));
  }
}

/// Takes items of any shapes in any order, reorders them into groups, and gives each group to the back end that suits
/// it. It tries no item twice.
template <class Op>
void run_once(EngineCore& engine, std::span<typename Op::Item> items, Attempt attempt) {
  grouping::for_each_group<Op>(engine, items, [&](std::span<typename Op::Item> group) {
    const typename Op::Shape& shape = Op::shape_of(group);
    Workload work = Op::workload(shape, group.size());
    work.attempt = attempt;
    const auto on_gpu = [&](const GpuBackend& gpu) {
      GpuRunner<Op>* runner = gpu.find<Op>();
      if (runner != nullptr) runner->run(shape, group);
      return runner != nullptr;
    };
    engine.dispatch(work, on_gpu, [&](const HostRunners& host) { host.run<Op>(group); });
    declassify_results<Op>(shape, group);
  });
}

/// The same, with a second try for items that can be faulty. Returns whether none is.
template <class Op>
bool run(EngineCore& engine, std::span<typename Op::Item> items) {
  if constexpr (requires { items.front().faulty; }) {
    const auto attempt = [&](std::span<typename Op::Item> some, Attempt which) { run_once<Op>(engine, some, which); };
    return run_with_retry(engine, items, attempt, &Op::Item::faulty);
  } else {
    run_once<Op>(engine, items, Attempt::first);
    return true;
  }
}

/// A whole call of a ShapedOperation, in slices. make(index) is as for for_each_slice_of(), and `shape` is typical.
template <class Op, class Make>
void run_in_slices(EngineCore& engine, const typename Op::Shape& shape, std::size_t count, const Make& make) {
  for_each_slice_of<typename Op::Item>(engine, Op::workload(shape, count), make,
                                       [&](std::span<typename Op::Item> items) { run<Op>(engine, items); });
}

/// A BufferColumn for each of Op::columns(), none of which varies in length.
template <class Op>
using BufferColumns = std::array<BufferColumn, std::tuple_size_v<decltype(Op::columns({}))>>;

/// `count` >= 1 items of a ShapedOperation whose columns lie in buffers. Each result has a new buffer to itself. If an
/// operand lies on a GPU alone, the work goes there; and results stay where they are computed.
template <class Op>
void run_in_buffers(const Engine& handle, const typename Op::Shape& shape, std::size_t count,
                    const BufferColumns<Op>& places) {
  using Item = typename Op::Item;
  static_assert(!requires(Item item) { item.faulty; }, "results in buffers are never tried again");
  EngineCore& engine = EngineCore::enter(handle);
  const auto columns = Op::columns(shape);
  Workload work = Op::workload(shape, count);
  for (std::size_t c = 0; c < columns.size(); ++c) {
    [[maybe_unused]] const auto [buffer, offset, stride] = places[c];
    assert(buffer != nullptr || (stride == 0 && (columns[c].width == 0 || columns[c].role == Role::randomness)));
    if (buffer == nullptr) continue;
    assert((offset | stride) % BufferColumn::kAlignment == 0);
    assert(offset + (count - 1) * stride + BufferColumn::stride_for(columns[c].width) <= buffer->size());
    work.has_data_on_gpu |= !columns[c].is_output() && !buffer->is_on_host();
  }

  const auto from_host = [&](const auto& runners) {
    std::array<std::uint8_t*, std::tuple_size_v<BufferColumns<Op>>> starts{};
    for (std::size_t c = 0; c < columns.size(); ++c) starts[c] = start_on_host(places[c], columns[c].is_output());
    const auto make = [&](std::size_t index) {
      Item item{.shape = &shape};
      for (std::size_t c = 0; c < columns.size(); ++c) columns[c].bind(item, starts[c] + index * places[c].stride);
      return item;
    };
    for_each_slice_of<Item>(engine, {.items = count, .has_cuda_kernel = false}, make, [&](std::span<Item> items) {
      runners.template run<Op>(items);
      declassify_results<Op>(shape, items);
    });
    for (std::size_t c = 0; c < columns.size(); ++c) {
      if (columns[c].is_output() && places[c].buffer != nullptr) places[c].buffer->written();
    }
  };
  const auto on_gpu = [&](const GpuBackend& gpu) {
    GpuRunner<Op>* runner = gpu.find<Op>();
    if (runner != nullptr && !runner->run_in_buffers(handle, shape, count, places)) from_host(gpu);
    return runner != nullptr;
  };
  engine.dispatch(work, std::cref(on_gpu), std::cref(from_host));
}

}  // namespace gpucrypt
