// Long vectors are made a block at a time. That bounds the working memory, and lets a caller see progress.
#pragma once

#include <cstddef>
#include <functional>

#include "primitives/paillier/key_state.hpp"

namespace gpucrypt::paillier {

/// Calls work(first, count) for blocks that cover [0, total), and reports the progress.
void for_blocks(const Engine& engine, std::size_t total, const std::function<void(std::size_t, std::size_t)>& work);

/// Joins what make(first, count) gives for each block. A single block stays where it was computed.
Vector in_blocks(const RingPointer& ring, std::size_t total,
                 const std::function<Vector(std::size_t, std::size_t)>& make);

/// Into room that is reserved. A watcher can interrupt it.
void append_records(SecretBytes& records, ByteView more);

/// Item i is that of x at the public index_of(i). None of x may have failed.
Vector pick(const Vector& x, std::size_t count, const std::function<std::size_t(std::size_t)>& index_of);
/// Items [first, first + count).
Vector part_of(const Vector& x, std::size_t first, std::size_t count);

}  // namespace gpucrypt::paillier
