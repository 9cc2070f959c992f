#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "gpucrypt/mlkem.hpp"
#include "primitives/mlkem/params.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {

using mlkem::Params;

inline const Engine& plain_engine() {
  static const Engine engine({.backend = Backend::reference});
  return engine;
}

inline Bytes bytes_of(ByteArgument view) { return {view.begin(), view.end()}; }

inline Bytes counting_from(std::uint8_t first, std::size_t count) {
  Bytes bytes(count);
  std::iota(bytes.begin(), bytes.end(), first);
  return bytes;
}

template <class Range>
std::vector<std::string> in_hex(const Range& strings) {
  std::vector<std::string> texts;
  for (const auto& string : strings) texts.push_back(to_hex(string));
  return texts;
}

/// Sets coefficient `index` of the 12-bit vector at `offset`.
inline Bytes with_coefficient(Bytes key, std::size_t index, unsigned value, std::size_t offset = 0) {
  for (std::size_t bit = 0; bit < 12; ++bit) {
    const std::size_t at = 8 * offset + 12 * index + bit;
    key[at / 8] = (key[at / 8] & ~(1 << at % 8)) | (value >> bit & 1) << at % 8;
  }
  return key;
}

}  // namespace gpucrypt::test
