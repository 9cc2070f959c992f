// Waiting for the queue, in a thread or in an ASYNC job (ASYNC_start_job(3), ASYNC_WAIT_CTX_new(3)).
#pragma once

#include <functional>

#include "gpucrypt/queue.hpp"

namespace gpucrypt::provider {

/// Submits the request and returns its result. An ASYNC job pauses meanwhile, and never computes on its small stack.
/// The request is made here, so that a job that is never resumed keeps no handle to it.
Result compute(Queue& queue, const std::function<Request()>& make_request);

}  // namespace gpucrypt::provider
