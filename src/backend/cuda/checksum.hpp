#pragma once

#include "gpucrypt/bytes.hpp"
#include "kernels/cuda/modular.hpp"

namespace gpucrypt::cuda {

/// What the device computes (kChecksumBase) for a number of up to kLargestCudaBits, here from the caller's own bytes.
/// The number and its checksum are secret.
u64 checksum(ByteView big_endian);

}  // namespace gpucrypt::cuda
