// An issuer's key in Privacy Pass (RFC 9578, section 6.5).
#include <array>
#include <cstdint>

#include "primitives/blind_rsa/scheme.hpp"
#include "primitives/rsa/key_writing.hpp"

namespace gpucrypt::blind_rsa {
namespace {

// RSASSA-PSS-params as in the RFC's examples. libcrypto would add a NULL after each hash's identifier.
constexpr std::array<std::uint8_t, 50> kPrivacyPassParameters = {
    0x30, 0x30,                                                                                // a SEQUENCE of
    0xa0, 0x0d, 0x30, 0x0b, 0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02, 0x02,  // SHA-384,
    0xa1, 0x1a, 0x30, 0x18, 0x06, 0x09, 0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 0x01, 0x01, 0x08,  // MGF1
    0x30, 0x0b, 0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02, 0x02,              // with SHA-384,
    0xa2, 0x03, 0x02, 0x01, 0x30};                                                             // and 48 bytes of salt

}  // namespace

Bytes privacy_pass_key(const rsa::PublicKey& key) {
  Scheme::of(Variant::sha384_pss_deterministic).check_keys(key, 1);
  const rsa::detail::Restriction& own = state_of(key).restriction;
  return rsa::pss_public_key_der(state_of(key),
                                 own.parameters ? ByteView(own.encoded_parameters) : kPrivacyPassParameters);
}

Bytes privacy_pass_key_id(const rsa::PublicKey& key) {
  const Bytes encoding = privacy_pass_key(key);
  const rsa::Digest digest(rsa::Hash::sha256, {encoding});
  return {digest.begin(), digest.end()};
}

}  // namespace gpucrypt::blind_rsa
