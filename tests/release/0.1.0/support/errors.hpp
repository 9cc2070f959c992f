#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "gpucrypt/error.hpp"

namespace gpucrypt::test {

/// Whether `call` throws an Error with this code, whose message holds `words`.
inline testing::AssertionResult throws(const std::function<void()>& call, ErrorCode code, std::string_view words) {
  try {
    call();
  } catch (const Error& error) {
    if (error.code() == code && std::string_view(error.what()).find(words) != std::string_view::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "code " << static_cast<int>(error.code()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace gpucrypt::test
