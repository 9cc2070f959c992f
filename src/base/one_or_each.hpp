#pragma once

#include <cstddef>
#include <string>

#include "gpucrypt/batch.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt {

/// Throws unless there is one key, or one for each item.
template <class Key>
void require_a_key_for_each(const OneOrEach<Key>& keys, std::size_t items) {
  if (keys.shared() || keys.size() == items) return;
  throw Error(ErrorCode::invalid_argument,
              "there are " + std::to_string(keys.size()) + " keys for " + std::to_string(items) + " items");
}

}  // namespace gpucrypt
