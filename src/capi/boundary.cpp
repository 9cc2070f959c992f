#include "capi/boundary.hpp"

#include <array>
#include <exception>
#include <new>

namespace gpucrypt::capi {
namespace {

// Of a fixed size, so that a lack of memory can be reported too.
thread_local std::array<char, 1024> last_error{};

gpucrypt_error code_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
      return GPUCRYPT_ERROR_INVALID_ARGUMENT;
    case ErrorCode::backend_unavailable:
      return GPUCRYPT_ERROR_BACKEND_UNAVAILABLE;
    case ErrorCode::device_failure:
      return GPUCRYPT_ERROR_DEVICE_FAILURE;
    case ErrorCode::io:
      return GPUCRYPT_ERROR_IO;
    case ErrorCode::bad_key:
      return GPUCRYPT_ERROR_BAD_KEY;
    case ErrorCode::unsuitable_key:
      return GPUCRYPT_ERROR_UNSUITABLE_KEY;
    case ErrorCode::wrong_password:
      return GPUCRYPT_ERROR_WRONG_PASSWORD;
    case ErrorCode::crypto_failure:
      return GPUCRYPT_ERROR_CRYPTO_FAILURE;
    case ErrorCode::queue_closed:
      return GPUCRYPT_ERROR_QUEUE_CLOSED;
    case ErrorCode::item_failed:
      return GPUCRYPT_ERROR_ITEM_FAILED;
    default:  // the rest belong to calls that C does not have
      return GPUCRYPT_ERROR_OTHER;
  }
}

// A status crosses as its number.
static_assert(Status{GPUCRYPT_STATUS_OK} == Status::ok);
static_assert(Status{GPUCRYPT_STATUS_ZERO_MODULUS} == Status::zero_modulus);
static_assert(Status{GPUCRYPT_STATUS_NUMBER_TOO_LARGE} == Status::number_too_large);
static_assert(Status{GPUCRYPT_STATUS_WRONG_LENGTH} == Status::wrong_length);
static_assert(Status{GPUCRYPT_STATUS_OUT_OF_RANGE} == Status::out_of_range);
static_assert(Status{GPUCRYPT_STATUS_MESSAGE_TOO_LONG} == Status::message_too_long);
static_assert(Status{GPUCRYPT_STATUS_BAD_SIGNATURE} == Status::bad_signature);
static_assert(Status{GPUCRYPT_STATUS_DECRYPTION_FAILED} == Status::decryption_failed);
static_assert(Status{GPUCRYPT_STATUS_FAULT} == Status::fault);
static_assert(Status{GPUCRYPT_STATUS_UNSUITABLE_KEY} == Status::unsuitable_key);
static_assert(Status{GPUCRYPT_STATUS_ABANDONED} == Status::abandoned);
static_assert(Status{GPUCRYPT_STATUS_ENGINE_FAILURE} == Status::engine_failure);
static_assert(Status{GPUCRYPT_STATUS_NO_INVERSE} == Status::no_inverse);

}  // namespace

gpucrypt_error fail(gpucrypt_error code, std::string_view message) noexcept {
  const std::size_t length = std::min(message.size(), last_error.size() - 1);
  *std::copy_n(message.begin(), length, last_error.begin()) = 0;
  return code;
}

std::string name_of(const gpucrypt_option& option) {
#define GPUCRYPT_NAME(name) \
  case name:                \
    return #name
  switch (option.name) {
    GPUCRYPT_NAME(GPUCRYPT_ENGINE_BACKEND);
    GPUCRYPT_NAME(GPUCRYPT_ENGINE_THREADS);
    GPUCRYPT_NAME(GPUCRYPT_ENGINE_DEVICE);
    GPUCRYPT_NAME(GPUCRYPT_ENGINE_DEVICE_MEMORY_LIMIT);
    GPUCRYPT_NAME(GPUCRYPT_ENGINE_DEVICE_TIMEOUT_MS);
    GPUCRYPT_NAME(GPUCRYPT_ENGINE_SELF_TUNING);
    GPUCRYPT_NAME(GPUCRYPT_RSA_HASH);
    GPUCRYPT_NAME(GPUCRYPT_RSA_MGF1_HASH);
    GPUCRYPT_NAME(GPUCRYPT_RSA_SALT_LENGTH);
    GPUCRYPT_NAME(GPUCRYPT_RSA_PREHASHED);
    GPUCRYPT_NAME(GPUCRYPT_RSA_BLINDING);
    GPUCRYPT_NAME(GPUCRYPT_PAILLIER_RERANDOMIZE);
    GPUCRYPT_NAME(GPUCRYPT_QUEUE_MAX_WAIT_US);
    GPUCRYPT_NAME(GPUCRYPT_QUEUE_MAX_BATCH);
    GPUCRYPT_NAME(GPUCRYPT_QUEUE_CAPACITY);
    GPUCRYPT_NAME(GPUCRYPT_QUEUE_LINGER);
    GPUCRYPT_NAME(GPUCRYPT_QUEUE_MAX_IDLE_MS);
    GPUCRYPT_NAME(GPUCRYPT_QUEUE_REFUSE_WHEN_FULL);
    default:
      return std::to_string(option.name);
  }
#undef GPUCRYPT_NAME
}

gpucrypt_error fail_with_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return fail(code_of(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return fail(GPUCRYPT_ERROR_OUT_OF_MEMORY, "out of memory");
  } catch (const std::length_error&) {
    return fail(GPUCRYPT_ERROR_OUT_OF_MEMORY, "out of memory: a size is larger than any memory");
  } catch (const std::exception& error) {
    return fail(GPUCRYPT_ERROR_OTHER, error.what());
  } catch (...) {
    return fail(GPUCRYPT_ERROR_OTHER, "an unknown exception");
  }
}

// Here and in the other files, a function with C linkage is the one that gpucrypt.h declares, whatever its namespace.
extern "C" {

const char* gpucrypt_last_error() { return last_error.data(); }

// describe() views literals.
const char* gpucrypt_status_message(gpucrypt_status status) {
  return describe(Status{status}).data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
}

const char* gpucrypt_version() { return version(); }

const std::uint8_t* gpucrypt_bytes_data(const gpucrypt_bytes* bytes) {
  return bytes != nullptr ? bytes->bytes.data() : nullptr;
}
std::size_t gpucrypt_bytes_size(const gpucrypt_bytes* bytes) { return bytes != nullptr ? bytes->bytes.size() : 0; }
void gpucrypt_bytes_free(gpucrypt_bytes* bytes) { destroy(bytes); }

}  // extern "C"
}  // namespace gpucrypt::capi
