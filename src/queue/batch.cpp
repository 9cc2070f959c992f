#include "queue/batch.hpp"

#include <exception>
#include <vector>

#include "queue/process.hpp"
#include "queue/submission.hpp"

namespace gpucrypt::detail {

Computed::Computed(const Engine& engine, Entries& batch) noexcept {
  const Process::Computing computing;
  if (!computing.is_allowed()) {
    failure_ = QueueAccess::failure(Status::abandoned, "the process is exiting");
    return;
  }
  try {
    std::vector<const RequestState*> requests;
    requests.reserve(batch.size());
    for (const Entry& entry : batch) requests.push_back(entry.request.get());
    requests.front()->compute(engine, requests, outputs_);
  } catch (const std::exception& error) {
    failure_ = QueueAccess::failure(Status::engine_failure, error.what());
  } catch (...) {
    failure_ = QueueAccess::failure(Status::engine_failure, "a planner threw something that is no std::exception");
  }
  for (Entry& entry : batch) entry.request.reset();
}

Result Computed::result(std::size_t item, const Entry& entry) const noexcept {
  try {
    return failure_ ? *failure_ : QueueAccess::result(outputs_, item, entry.result_room);
  } catch (const std::exception& error) {
    return QueueAccess::failure(Status::engine_failure, error.what());
  }
}

// Futures come first, since a callback may wait for one.
void Computed::hand_over(Entries batch) noexcept {
  for (const bool callbacks : {false, true}) {
    for (std::size_t item = 0; const Entry& entry : batch) {
      if (entry.submission->has_callback() == callbacks) entry.submission->finish(result(item, entry));
      ++item;
    }
  }
  batch.clear();
  outputs_ = {};
}

}  // namespace gpucrypt::detail
