// ML-KEM as FIPS 203 writes it, on libcrypto's hashes. It shares no arithmetic with the kernels, whose oracle it is.
// Only the sampling of the public matrix branches, and nothing divides. It leaves secrets on the stack.
#pragma once

#include "gpucrypt/bytes.hpp"
#include "primitives/mlkem/operations.hpp"

namespace gpucrypt::mlkem::plain {

// Inlined, they would have their polynomials above the stack that their callers wipe.
[[gnu::noinline]] void generate(const Set& set, const GenerateItem& item);
[[gnu::noinline]] void encapsulate(const Set& set, const EncapsulateItem& item);
[[gnu::noinline]] void decapsulate(const Set& set, const DecapsulateItem& item);

/// The standard's H.
SecretBytes hash_of_key(ByteView public_key);

}  // namespace gpucrypt::mlkem::plain
