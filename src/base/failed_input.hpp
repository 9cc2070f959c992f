// A failed item of one call's Results fails again, with the same status, when it is the input of the next call.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>

#include "base/results_writer.hpp"
#include "gpucrypt/results.hpp"

namespace gpucrypt {

inline std::string failed_input_message(Status status) {
  return "the input is an item that had failed: " + std::string(describe(status));
}

/// Fails the item if one of its inputs had failed, and says whether. The inputs may be secret: only their addresses
/// are read.
inline bool carry_failure(ResultsWriter& results, std::size_t item, std::initializer_list<ByteView> inputs) {
  for (const ByteView input : inputs) {
    const Status status = detail::status_of(input);
    if (status == Status::ok) continue;
    results.fail(item, status, failed_input_message(status));
    return true;
  }
  return false;
}

}  // namespace gpucrypt
