#pragma once

#include "primitives/rsa/key_state.hpp"

namespace gpucrypt::rsa {

/// The key's numbers as an RSA-PSS key's SubjectPublicKeyInfo. `parameters` is an RSASSA-PSS-params, also in DER.
Bytes pss_public_key_der(const detail::PublicState& key, ByteView parameters);

}  // namespace gpucrypt::rsa
