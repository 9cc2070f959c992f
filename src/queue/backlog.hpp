// The requests that wait for a batch, and the rule by which they leave. It knows no threads and no clock.
#pragma once

#include <chrono>
#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <optional>

#include "queue/request.hpp"

namespace gpucrypt::detail {

using Instant = std::chrono::steady_clock::time_point;

struct Entry {
  std::shared_ptr<const RequestState> request;
  std::shared_ptr<Submission> submission;
  Kind kind;
  /// When it has waited long enough.
  Instant due;
  Result result = QueueAccess::failure(Status::engine_failure);  ///< until it is computed
};

/// Oldest first. Entries move between lists without allocating, so nothing accepted can be lost for lack of memory.
using Entries = std::list<Entry>;

/// Not thread-safe.
class Backlog {
 public:
  /// The next batch: the first `count` requests of a kind, which may leave at `due`.
  struct Departure {
    Kind kind;
    std::size_t count;
    Instant due;
  };

  /// Moves the only entry of `one` to the end of its kind's line, and returns that.
  const Entries& add(Entries& one);
  Entries remove(Entries::iterator entry);
  Entries take(const Departure& departure);

  /// `batch_for(line)` says how many of a line the taker wants, perhaps none. The batch may leave at once if they are
  /// `full` or more, and else when its oldest is due. Of those that may leave `now`, the oldest goes first.
  template <class BatchFor>
  [[nodiscard]] std::optional<Departure> next(Instant now, std::size_t full, const BatchFor& batch_for) const {
    std::optional<Departure> best;
    Instant oldest = Instant::max();
    for (const auto& [kind, line] : lines_) {
      const std::size_t count = batch_for(line);
      if (count == 0) continue;
      const Instant due = count >= full ? now : std::max(now, line.front().due);
      if (best && std::pair(best->due, oldest) <= std::pair(due, line.front().due)) continue;
      best = {kind, count, due};
      oldest = line.front().due;
    }
    return best;
  }

  [[nodiscard]] bool empty() const { return lines_.empty(); }

 private:
  std::map<Kind, Entries> lines_;  // none is empty
};

}  // namespace gpucrypt::detail
