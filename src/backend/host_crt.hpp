#pragma once

#include <span>

#include "backend/backend.hpp"

namespace gpucrypt {

/// ArithmeticBackend::crt for back ends whose memory is the host's: `backend` computes the two powers and the check,
/// and the steps between them run here. Inputs and keys are secret.
void crt_on_host(ArithmeticBackend& backend, std::span<CrtItem> items);

}  // namespace gpucrypt
