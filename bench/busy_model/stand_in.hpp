// A stand-in for the CUDA runtime, with one card that computes nothing and only takes time. It has an H100's shape, and
// the times that prototypes of the 1024-bit power kernels took on one. Other kernels take none. Every result is zero,
// with the checksums that let it pass.
#pragma once

namespace gpucrypt::stand_in {

/// 1024-bit powers a second, by the tensor kernel on a full card.
inline constexpr double kPowersPerSecond = 4.861e6;

/// If false, work ends as soon as it is issued. Set it while nothing runs.
void take_time(bool on);

/// The calling thread's CPU time, less what it has spent playing the card.
double host_seconds();

}  // namespace gpucrypt::stand_in
