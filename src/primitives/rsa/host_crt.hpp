#pragma once

#include <functional>
#include <span>

#include "backend/cpu/cpu_backend.hpp"
#include "primitives/modexp/host_powers.hpp"
#include "primitives/rsa/crt.hpp"

namespace gpucrypt {

/// Crt on the caller's thread: `powers` computes the two halves and the check, and the steps between them run here.
/// Inputs and keys are secret.
void crt_on_host(const HostPowers& powers, std::span<CrtItem> items);

/// The same on the CPU's threads and vector units.
void crt_on_cpu(const Cpu& cpu, const CrtShape& shape, std::span<CrtItem> items);

/// Gives each item its result, as a runner of Crt does. It may reorder them.
using PrivateOperation = std::function<void(std::span<CrtItem>)>;

/// Blinding around a private operation that has none, such as a GPU's. The pool's threads blind the items that ask for
/// it, `operation` gets copies of all items in one call, and the threads then unblind and check each result. If
/// `operation` throws, no result is finished. Inputs and keys are secret.
void crt_blinded_on_host(const PrivateOperation& operation, const HostPowers& powers, ThreadPool& pool,
                         std::span<CrtItem> items);

}  // namespace gpucrypt
