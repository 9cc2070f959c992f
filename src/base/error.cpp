#include "gpucrypt/error.hpp"

namespace gpucrypt {

std::string_view describe(Status status) noexcept {
  switch (status) {
    case Status::ok:
      return "ok";
    case Status::zero_modulus:
      return "the modulus is 0";
    case Status::number_too_large:
      return "a number is too large";
    case Status::wrong_length:
      return "the input has the wrong length";
    case Status::out_of_range:
      return "the input is not below the modulus";
    case Status::message_too_long:
      return "the message is too long for the key";
    case Status::bad_signature:
      return "the signature is not valid";
    case Status::decryption_failed:
      return "decryption failed";
    case Status::fault:
      return "the result failed its check and was withheld";
    case Status::unsuitable_key:
      return "the key does not suit the scheme";
    case Status::no_plan:
      return "the method has no usable plan for the exponent";
    case Status::abandoned:
      return "the request was abandoned";
    case Status::engine_failure:
      return "the engine could not compute the request";
    case Status::no_inverse:
      return "the number has no inverse";
    case Status::not_prime:
      return "the number is not prime";
  }
  return "unknown status";
}

}  // namespace gpucrypt
