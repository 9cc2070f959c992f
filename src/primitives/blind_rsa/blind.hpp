#pragma once

#include "gpucrypt/blind_rsa.hpp"

namespace gpucrypt::blind_rsa {

/// What blind() would draw, for each item. The API does not offer this: a value that is used twice, or that someone
/// else chose, links a signature to its request.
struct Randomness {
  Batch prefixes;  ///< as long as the variant's
  Batch salts;     ///< likewise
  Batch blinds;    ///< r, as long as n and below it. One without an inverse is replaced by a random one.
};

/// blind(), for known answers. All of `given` is secret. If it is null, everything is drawn.
void blind_from(const Engine& engine, const rsa::PublicKeys& keys, Variant variant, const Batch& messages,
                const Randomness* given, Blindings& blindings);

}  // namespace gpucrypt::blind_rsa
