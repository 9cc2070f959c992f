// Where C++ meets libcrypto: ownership, errors and parameters.
#pragma once

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/params.h>

#include <exception>
#include <memory>

namespace gpucrypt::provider {

template <auto kFree>
struct Freer {
  template <class T>
  void operator()(T* object) const {
    kFree(object);
  }
};

template <class T, auto kFree>
using Owned = std::unique_ptr<T, Freer<kFree>>;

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

/// Takes what libcrypto reports during a scope off the thread's error queue. An ASYNC job must not pause within one.
class ErrorsIgnored {
 public:
  ErrorsIgnored() { ERR_set_mark(); }
  ErrorsIgnored(const ErrorsIgnored&) = delete;
  ErrorsIgnored& operator=(const ErrorsIgnored&) = delete;
  ~ErrorsIgnored() { ERR_pop_to_mark(); }
};

}  // namespace gpucrypt::provider
