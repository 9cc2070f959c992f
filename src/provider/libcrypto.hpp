// Where the provider's C++ is called by libcrypto.
#pragma once

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/params.h>

#include <exception>

#include "base/libcrypto.hpp"

namespace gpucrypt::provider {

/// Runs `body` for a caller in C: an exception becomes an entry in the error queue, and 0 or null.
/// It is not noexcept, since pthread_cancel() may unwind a call that is forwarded.
template <class Body>
auto guarded(const Body& body) -> decltype(body()) {
  try {
    return body();
  } catch (const std::exception& error) {
    ERR_raise_data(ERR_LIB_PROV, ERR_R_OPERATION_FAIL, "gpucrypt: %s", error.what());
    return {};
  }
}

}  // namespace gpucrypt::provider
