#include "primitives/mlkem/params.hpp"

#include <string_view>

#include "gpucrypt/error.hpp"

namespace gpucrypt::mlkem {
namespace {

constexpr std::array kSets = {kSet512, kSet768, kSet1024};
constexpr std::array kNames = {"ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"};

std::size_t length_of(Params params, Encoding encoding) {
  const ParamsInfo lengths = info(params);
  return std::array{lengths.public_key, lengths.private_key, lengths.ciphertext}[static_cast<std::size_t>(encoding)];
}

std::string name_of(Params params, Encoding encoding) {
  constexpr std::array kEncodings = {" public key", " private key", " ciphertext"};
  return "an " + std::string(info(params).name) + kEncodings[static_cast<std::size_t>(encoding)];
}

// Not std::tolower, which follows the locale.
std::string without_case_and_hyphens(std::string_view name) {
  std::string plain;
  for (const char c : name) {
    if (c != '-') plain += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return plain;
}

}  // namespace

const Set& set_of(Params params) {
  const auto index = static_cast<std::size_t>(params);
  if (index >= kSets.size()) {
    throw Error(ErrorCode::invalid_argument, "there is no ML-KEM parameter set number " + std::to_string(index));
  }
  return kSets[index];
}

ParamsInfo info(Params params) {
  const Set& set = set_of(params);
  const auto size = [](int bytes) { return static_cast<std::size_t>(bytes); };
  return {.name = kNames[static_cast<std::size_t>(params)],
          .public_key = size(set.public_key_bytes),
          .private_key = size(set.private_key_bytes),
          .ciphertext = size(set.ciphertext_bytes),
          .secret = kSeedBytes,
          .key_randomness = kKeySeedBytes,
          .encapsulation_randomness = kSeedBytes};
}

Params params_named(std::string_view name) {
  std::string known;
  for (const Params params : kAllParams) {
    if (without_case_and_hyphens(info(params).name) == without_case_and_hyphens(name)) return params;
    known += (known.empty() ? "" : ", ") + std::string(info(params).name);
  }
  throw Error(ErrorCode::invalid_argument,
              "there is no ML-KEM parameter set '" + std::string(name) + "'; the sets are " + known);
}

std::optional<Params> params_with_length(Encoding encoding, std::size_t length) {
  for (const Params params : kAllParams) {
    if (length == length_of(params, encoding)) return params;
  }
  return std::nullopt;
}

std::string wrong_length(Params params, Encoding encoding, std::size_t length) {
  const std::string message = name_of(params, encoding) + " has " + std::to_string(length_of(params, encoding)) +
                              " bytes, not " + std::to_string(length);
  for (const Encoding kind : {encoding, Encoding::public_key, Encoding::private_key, Encoding::ciphertext}) {
    if (const std::optional<Params> other = params_with_length(kind, length))
      return message + "; that length would fit " + name_of(*other, kind);
  }
  return message + "; that length fits no parameter set";
}

}  // namespace gpucrypt::mlkem
