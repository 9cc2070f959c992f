// The two kinds of failure: a whole call throws Error, and a single item has a Status.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "gpucrypt/export.hpp"

namespace gpucrypt {

/// Why a whole call failed. Later releases may add values.
enum class ErrorCode : std::uint8_t {
  invalid_argument,     ///< The arguments make no sense, alone or together.
  backend_unavailable,  ///< The back end or device that was asked for cannot run here.
  device_failure,       ///< A device failed during the call, or failed its known-answer test.
  io,                   ///< A file could not be read or written.
  bad_key,              ///< A key is malformed, or its numbers do not agree.
  unsuitable_key,       ///< A key is of another kind or size than the call needs, or is restricted to another use.
  wrong_password,       ///< A key is encrypted, and its password is missing or wrong.
  crypto_failure,       ///< libcrypto could not give random bytes or make a key.
  queue_closed,         ///< A request was submitted to a queue that is closed.
  item_failed,          ///< The bytes of an item were asked for, and its Status is not ok.
  overflow,             ///< A value is past its bound, or a result could be too large for its key or type.
  division_by_zero,     ///< A divisor is 0.
};

/// The library's one exception type. what() names the cause.
class GPUCRYPT_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

/// What became of one item. Later releases may add values.
enum class Status : std::uint8_t {
  ok,
  zero_modulus,
  number_too_large,
  wrong_length,
  out_of_range,
  message_too_long,
  bad_signature,
  decryption_failed,
  fault,
  unsuitable_key,
  no_plan,
  abandoned,       ///< A queued request was given up before its result came.
  engine_failure,  ///< The batch of a queued request failed as a whole, where a direct call would have thrown.
  no_inverse,
  not_prime,
};

/// A short sentence, such as "the modulus is 0".
GPUCRYPT_API std::string_view describe(Status status) noexcept;

}  // namespace gpucrypt
