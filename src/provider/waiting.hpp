// Waiting for the queue, in a thread or in an ASYNC job (ASYNC_start_job(3), ASYNC_WAIT_CTX_new(3)).
#pragma once

#include <optional>

#include "gpucrypt/queue.hpp"
#include "queue/cancellation.hpp"

namespace gpucrypt::provider {

using detail::CancellationDeferred;

/// Whether the caller is an ASYNC job that can be woken, so that its thread is free while it waits.
[[nodiscard]] bool can_pause();

/// Submits the request and returns its result, which one of the queue's threads computes. Once it is accepted,
/// `request` is emptied, so that a job that is never resumed keeps no handle to it.
Result submit_and_wait(Queue& queue, std::optional<Request>& request, CancellationDeferred& deferred);

}  // namespace gpucrypt::provider
