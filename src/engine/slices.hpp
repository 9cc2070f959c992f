// A large call goes through in slices, which bounds its working memory.
#pragma once

#include <cstddef>
#include <functional>

#include "engine/engine_core.hpp"

namespace gpucrypt {

/// Calls run(first, count) for slices that cover the items of `whole`, and waits.
///
/// Where a GPU gains, slices are whole waves, and two run at once if the engine has the threads: the host prepares or
/// finishes one while the GPU computes the other. If `run` throws, no further slice begins.
void for_each_slice(EngineCore& engine, const Workload& whole,
                    const std::function<void(std::size_t first, std::size_t count)>& run);

}  // namespace gpucrypt
