// A large call goes through in slices, which bounds its working memory.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "engine/engine_core.hpp"

namespace gpucrypt {

/// Calls run(first, count) for slices that cover the items of `whole`, and waits.
///
/// Where a GPU gains, slices are whole waves, and two run at once if the engine has the threads: the host prepares or
/// finishes one while the GPU computes the other. If `run` throws, no further slice begins.
void for_each_slice(EngineCore& engine, const Workload& whole,
                    const std::function<void(std::size_t first, std::size_t count)>& run);

/// The same for a ShapedOperation's items, which make(index) gives on many threads. Those without a shape have failed,
/// and are left out. It calls compute(items) for each slice.
template <class Item, class Make, class Compute>
void for_each_slice_of(EngineCore& engine, const Workload& whole, const Make& make, const Compute& compute) {
  constexpr std::size_t kGrain = 2048;
  const auto run_slice = [&](std::size_t first, std::size_t count) {
    const auto spare = engine.borrow<std::vector<Item>>();
    std::vector<Item>& items = *spare;
    items.resize(count);
    const auto make_item = [&](std::size_t i) { items[i] = make(first + i); };
    engine.pool().for_each(count, kGrain, make_item);
    std::erase_if(items, [](const Item& item) { return item.shape == nullptr; });
    if (!items.empty()) compute(std::span(items));
  };
  for_each_slice(engine, whole, std::cref(run_slice));
}

}  // namespace gpucrypt
