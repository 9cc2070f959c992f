#pragma once

#include <span>

#include "primitives/modexp/host_powers.hpp"
#include "base/thread_pool.hpp"

namespace gpucrypt {

/// ArithmeticBackend::crt for back ends whose memory is the host's: `powers` computes the two halves and the check,
/// and the steps between them run here. Inputs and keys are secret.
void crt_on_host(const HostPowers& powers, std::span<CrtItem> items);

/// Blinding around a private operation that has none, such as a GPU's. The pool's threads blind the items that ask for
/// it, `operation` gets copies of all items in one call, and the threads then unblind and check each result. If
/// `operation` throws, no result is finished. Inputs and keys are secret.
void crt_blinded_on_host(const PrivateOperation& operation, const HostPowers& powers, ThreadPool& pool,
                         std::span<CrtItem> items);

}  // namespace gpucrypt
