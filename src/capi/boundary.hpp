// Where C calls C++: no exception leaves, and no argument is trusted.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "gpucrypt.h"
#include "gpucrypt/bytes.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/error.hpp"
#include "gpucrypt/queue.hpp"
#include "queue/cancellation.hpp"

// The handles that several files need.
struct gpucrypt_engine {
  gpucrypt::Engine engine;
};
struct gpucrypt_bytes {
  explicit gpucrypt_bytes(gpucrypt::ByteArgument contents) : bytes(contents.begin(), contents.end()) {}
  gpucrypt::SecretBytes bytes;
};
struct gpucrypt_request {
  gpucrypt::Request request;
};

namespace gpucrypt::capi {

/// Keeps the message for gpucrypt_last_error(), and returns the code.
gpucrypt_error fail(gpucrypt_error code, std::string_view message) noexcept;
/// The same for the exception that is being handled.
gpucrypt_error fail_with_exception() noexcept;

/// Returns what `body` does, or GPUCRYPT_OK if that is nothing.
template <class Body>
gpucrypt_error guarded(const Body& body) noexcept {
  const detail::CancellationDeferred deferred;
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      return body(), GPUCRYPT_OK;
    } else {
      return body();
    }
  } catch (...) {
    return fail_with_exception();
  }
}

[[noreturn]] inline void refuse(const std::string& message) { throw Error(ErrorCode::invalid_argument, message); }

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse(std::string(name) + " is NULL");
  return *pointer;
}

inline const Engine& engine_of(const gpucrypt_engine* engine) { return required(engine, "engine").engine; }

/// An array that may be NULL if it is empty.
template <class T>
std::span<T> array_of(T* first, std::size_t count, const char* name) {
  return {count != 0 ? &required(first, name) : first, count};
}
inline ByteView bytes_of(const void* data, std::size_t size, const char* name) {
  return {array_of(static_cast<const std::uint8_t*>(data), size, name).data(), size};
}

/// Sets `*handle` to a new one that holds what `make` returns, or to NULL if that throws.
template <class Handle, class Make>
gpucrypt_error create(Handle** handle, const Make& make) {
  return guarded([&] {
    required(handle, "the place for the new handle") = nullptr;
    *handle = new Handle{make()};
  });
}

template <class Handle>
void destroy(Handle* handle) noexcept {
  const detail::CancellationDeferred deferred;
  delete handle;
}

/// As gpucrypt.h spells it, or else the number.
std::string name_of(const gpucrypt_option& option);

/// The option's value. Throws unless that is from `least` to `most`.
template <class T = std::size_t>
T value_of(const gpucrypt_option& option, std::int64_t least = 0,
           std::int64_t most = static_cast<std::int64_t>(
               std::min<std::uint64_t>(std::numeric_limits<T>::max(), std::numeric_limits<std::int64_t>::max()))) {
  if (option.value < least || option.value > most) {
    refuse(name_of(option) + " is " + std::to_string(option.value) + ", and must be from " + std::to_string(least) +
           " to " + std::to_string(most));
  }
  return static_cast<T>(option.value);
}

[[noreturn]] inline void refuse_option(const gpucrypt_option& option, const std::string& what) {
  refuse(what + " has no option " + name_of(option));
}

/// For a key's handle, whose private part is optional.
const auto& private_part(const auto& key) {
  if (!key.private_key) throw Error(ErrorCode::unsuitable_key, "this needs a private key, and got a public one");
  return *key.private_key;
}

}  // namespace gpucrypt::capi
