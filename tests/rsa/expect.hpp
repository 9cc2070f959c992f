// What the RSA tests have in common.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "gpucrypt/rsa.hpp"
#include "support/backends.hpp"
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

inline testing::AssertionResult throws(ErrorCode code, const std::string& words, const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    if (error.code() == code && std::string(error.what()).find(words) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "it threw code " << static_cast<int>(error.code()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "it did not throw";
}

}  // namespace gpucrypt::test
