// What the RSA tests have in common.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "gpucrypt/rsa.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "support/seeded_rsa.hpp"

namespace gpucrypt::test {

using rsa::Hash;

inline constexpr std::array kHashes = {Hash::sha1,   Hash::sha224,     Hash::sha256,    Hash::sha384,
                                       Hash::sha512, Hash::sha512_224, Hash::sha512_256};

/// For tests of what is the same on every back end.
inline Engine host_engine() { return Engine({.backend = Backend::cpu, .threads = 2}); }

inline std::vector<Status> statuses(const Results& results) {
  std::vector<Status> all(results.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = results.status(i);
  return all;
}

inline std::vector<std::string> all_hex(const Batch& items) {
  std::vector<std::string> all(items.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = to_hex(items[i]);
  return all;
}

}  // namespace gpucrypt::test
