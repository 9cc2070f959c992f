// Which devices there are, and whether this build runs on them. Finding that out makes a context, which takes hundreds
// of megabytes, so a device that the options leave out is not tried.
#pragma once

#include <vector>

#include "gpucrypt/engine.hpp"

namespace gpucrypt::cuda {

/// Those that `options` names, or else all that can be used. One that only lacks memory is among them, since that may
/// pass. Throws as open_cuda_backend() does.
std::vector<DeviceInfo> usable_devices(const EngineOptions& options);

}  // namespace gpucrypt::cuda
