#include "primitives/blind_rsa/scheme.hpp"

#include "base/one_or_each.hpp"
#include "primitives/rsa/encodings.hpp"

namespace gpucrypt::blind_rsa {

Scheme Scheme::of(Variant variant) {
  switch (variant) {
    case Variant::sha384_pss_randomized:
      return {.hash = rsa::Hash::sha384, .salt_bytes = 48, .prefix_bytes = 32};
    case Variant::sha384_psszero_randomized:
      return {.hash = rsa::Hash::sha384, .salt_bytes = 0, .prefix_bytes = 32};
    case Variant::sha384_pss_deterministic:
      return {.hash = rsa::Hash::sha384, .salt_bytes = 48, .prefix_bytes = 0};
    case Variant::sha384_psszero_deterministic:
      return {.hash = rsa::Hash::sha384, .salt_bytes = 0, .prefix_bytes = 0};
  }
  throw Error(ErrorCode::invalid_argument,
              "there is no variant of blind RSA with the number " + std::to_string(static_cast<int>(variant)));
}

std::string Scheme::key_problem(const PublicState& key) const {
  return rsa::pss_key_problem({.hash = hash, .salt_length = salt_bytes}, key);
}

void Scheme::check_keys(const rsa::PublicKeys& keys, std::size_t items) const {
  require_a_key_for_each(keys, items);
  if (!keys.shared()) return;
  const std::string problem = key_problem(state_of(keys[0]));
  if (!problem.empty()) throw Error(ErrorCode::unsuitable_key, problem);
}

std::size_t prefix_bytes(Variant variant) { return Scheme::of(variant).prefix_bytes; }

}  // namespace gpucrypt::blind_rsa
