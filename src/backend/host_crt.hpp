#pragma once

#include <span>

#include "backend/backend.hpp"
#include "backend/host_powers.hpp"
#include "base/thread_pool.hpp"

namespace gpucrypt {

/// ArithmeticBackend::crt for back ends whose memory is the host's: `powers` computes the two halves and the check,
/// and the steps between them run here. Inputs and keys are secret.
void crt_on_host(const HostPowers& powers, std::span<CrtItem> items);

/// The same for a back end that does not blind: the host's threads blind, `backend` computes, and they unblind and
/// check what comes of that. Inputs and keys are secret.
void crt_blinded_on_host(ArithmeticBackend& backend, const HostPowers& powers, ThreadPool& pool,
                         std::span<CrtItem> items);

}  // namespace gpucrypt
