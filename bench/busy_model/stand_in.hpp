// A stand-in for the CUDA runtime, with one card that computes nothing and only takes time. It has an H100's shape, and
// the times that prototypes of the 1024-bit power kernels took on one. Other kernels take none. Every result is zero,
// with the checksums that let it pass.
#pragma once

namespace gpucrypt::stand_in {

/// 1024-bit powers a second, by the tensor kernel on a full card.
inline constexpr double kPowersPerSecond = 4.861e6;

/// Makes the model's clock run so many times slower than the real one. So does the card, and so does each host thread,
/// by keep_pace(). That many threads can then share one real core, and each acts as if it had a core to itself.
void slow_down(unsigned times);
double model_seconds();

/// If false, work ends as soon as it is issued, and no thread is slowed. Set it while nothing runs.
void take_time(bool on);
bool takes_time();

/// Sleeps until the CPU time that this thread has used since its last call has passed on the model's clock too. Call it
/// before anything that another thread or the card can see, and after any wait.
void keep_pace();

/// The calling thread's CPU time, less what it has spent playing the card.
double host_seconds();

}  // namespace gpucrypt::stand_in
