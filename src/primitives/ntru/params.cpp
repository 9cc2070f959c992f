#include "primitives/ntru/params.hpp"

#include <string_view>

#include "gpucrypt/error.hpp"

namespace gpucrypt::ntru {
namespace {

constexpr std::array kSets = {kHps2048509, kHps2048677, kHps4096821, kHrss701};
constexpr std::array kNames = {"ntruhps2048509", "ntruhps2048677", "ntruhps4096821", "ntruhrss701"};

std::size_t length_of(Params params, Encoding encoding) {
  return encoding == Encoding::private_key ? info(params).private_key : info(params).public_key;
}

std::string name_of(Params params, Encoding encoding) {
  constexpr std::array kEncodings = {" public key", " private key", " ciphertext"};
  return "an " + std::string(info(params).name) + kEncodings[static_cast<std::size_t>(encoding)];
}

}  // namespace

const KemSet& kem_set(Params params) {
  const auto index = static_cast<std::size_t>(params);
  if (index >= kSets.size()) {
    throw Error(ErrorCode::invalid_argument, "there is no NTRU parameter set number " + std::to_string(index));
  }
  return kSets[index];
}

ParamsInfo info(Params params) {
  const KemSet& set = kem_set(params);
  const auto size = [](int bytes) { return static_cast<std::size_t>(bytes); };
  return {.name = kNames[static_cast<std::size_t>(params)],
          .public_key = size(set.packed_bytes),
          .private_key = size(set.private_key_bytes),
          .ciphertext = size(set.packed_bytes),
          .secret = kKemSecretBytes,
          .key_randomness = size(set.sample_bytes + kKemSecretBytes),
          .encapsulation_randomness = size(set.sample_bytes)};
}

Params params_named(std::string_view name) {
  std::string known;
  for (const Params params : kAllParams) {
    if (info(params).name == name) return params;
    known += (known.empty() ? "" : ", ") + std::string(info(params).name);
  }
  throw Error(ErrorCode::invalid_argument,
              "there is no NTRU parameter set '" + std::string(name) + "'; the sets are " + known);
}

std::string wrong_length(Params params, Encoding encoding, std::size_t length) {
  std::string message = name_of(params, encoding) + " has " + std::to_string(length_of(params, encoding)) +
                        " bytes, not " + std::to_string(length);
  const Encoding packed = encoding == Encoding::ciphertext ? encoding : Encoding::public_key;
  for (const Params other : kAllParams) {
    for (const Encoding kind : {packed, Encoding::private_key}) {
      if (length == length_of(other, kind)) return message + "; that length would fit " + name_of(other, kind);
    }
  }
  return message + "; that length fits no parameter set";
}

}  // namespace gpucrypt::ntru
