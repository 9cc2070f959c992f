#pragma once

#include <cstddef>
#include <functional>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt::test {

/// Runs `action`, and counts the blocks allocated meanwhile, by `new` or by libcrypto, for which `holds_secret` is true
/// when they are freed or when the action ends. Blocks start as zeros. valgrind replaces `new` itself unless it is
/// given --soname-synonyms=somalloc=nouserintercepts.
std::size_t count_unwiped_blocks(const std::function<bool(ByteView)>& holds_secret,
                                 const std::function<void()>& action);

}  // namespace gpucrypt::test
