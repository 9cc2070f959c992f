// Using libcrypto as a guest.
#pragma once

#include <openssl/crypto.h>
#include <openssl/err.h>

#include <memory>
#include <string>

#include "gpucrypt/error.hpp"

namespace gpucrypt {

template <auto kFree>
struct Freer {
  template <class T>
  void operator()(T* object) const {
    kFree(object);
  }
};

template <class T, auto kFree>
using Owned = std::unique_ptr<T, Freer<kFree>>;

/// Takes what libcrypto reports during a scope off the thread's error queue, and leaves what was there before.
/// The queue holds 16 entries and drops the oldest, so keep each scope to one call that may fail. An ASYNC job
/// must not pause within one.
class ErrorQueueGuard {
 public:
  ErrorQueueGuard() { ERR_set_mark(); }
  ErrorQueueGuard(const ErrorQueueGuard&) = delete;
  ErrorQueueGuard& operator=(const ErrorQueueGuard&) = delete;
  ~ErrorQueueGuard() { ERR_pop_to_mark(); }
};

[[noreturn]] inline void throw_crypto_failure(const std::string& task) {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  throw Error(ErrorCode::crypto_failure,
              "libcrypto could not " + task + ": " + (reason != nullptr ? reason : "it gave no reason"));
}

/// A context with only libcrypto's built-in provider. The process's default context may lack that one, or may lead back
/// into this library's own provider. It is never freed, since other threads may use it during exit().
inline OSSL_LIB_CTX* own_library_context() {
  static OSSL_LIB_CTX* const context = [] {
    OSSL_LIB_CTX* made = OSSL_LIB_CTX_new();
    if (made == nullptr) throw_crypto_failure("make a library context");
    return made;
  }();
  return context;
}

}  // namespace gpucrypt
