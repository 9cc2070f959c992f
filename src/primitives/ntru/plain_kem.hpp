// NTRU's KEM, one item at a time, as in "NTRU: Algorithm Specifications and Supporting Documentation" (Chen, Danba,
// Hoffstein, Hülsing, Rijneveld, Schanck, Saito, Schwabe, Whyte, Xagawa, Yamakawa and Zhang, 2020).
// No branch or address depends on anything but the set.
#pragma once

#include "gpucrypt/bytes.hpp"
#include "kernels/common/ntru/work.hpp"
#include "primitives/ntru/ring.hpp"

namespace gpucrypt::plain_kem {

struct KeyPair {
  SecretBytes private_key;
  Bytes public_key;
};

/// `randomness` is sample_bytes for f and g, then the key for implicit rejection.
KeyPair generate(const KemSet& set, ByteView randomness, ring::Multiply multiply = {});
/// Whether f, 1/f, h and 1/h agree. Only this verdict is made public.
bool is_consistent(const KemSet& set, ByteView private_key, ByteView public_key, ring::Multiply multiply = {});
Bytes public_key_of(const KemSet& set, ByteView private_key, ring::Multiply multiply = {});

void encapsulate(const KemSet& set, const KemItem& item);
void decapsulate(const KemSet& set, const KemItem& item);

}  // namespace gpucrypt::plain_kem
