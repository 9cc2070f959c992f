// The requests that wait for a batch, and the rule by which they leave. It knows no threads and no clock.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>

#include "queue/linger.hpp"
#include "queue/request.hpp"

namespace gpucrypt::detail {

/// As good as for ever, and still short enough to add to the clock.
inline constexpr std::chrono::years kLongestWait{100};

struct Entry {
  std::shared_ptr<const RequestState> request;
  std::shared_ptr<Submission> submission;
  std::size_t result_room = 0;  ///< the request's, which is let go before the result is handed over
  Instant arrival{};
};

/// Oldest first. Entries move between lists without allocating, so nothing accepted can be lost for lack of memory.
using Entries = std::list<Entry>;

/// What the queue is doing, which decides whether a batch that is not full waits.
enum class Activity : std::uint8_t {
  idle,      ///< only if it lingers
  busy,      ///< yes: another batch is running
  flushing,  ///< no: no more can come
};

/// Not thread-safe.
class Backlog {
 public:
  /// The requests of one kind.
  struct Line {
    Kind kind;
    Entries entries{};
    Instant lingers_until{};
  };
  /// The next batch: the first `count` requests of a line, which may leave at `due`.
  struct Departure {
    std::list<Line>::iterator line;
    std::size_t count;
    Instant due;
  };

  explicit Backlog(const QueueOptions& options);

  /// Moves the only entry of `one` to the end of its kind's line, and returns that line's length.
  std::size_t add(const Kind& kind, Entries& one, Instant now);
  Entries remove(Entries::iterator entry);
  Entries take(const Departure& departure, Instant now, Activity activity);

  /// `batch_for(entries)` says how many of a line the taker wants, perhaps none. The batch may leave at once if they
  /// are `full` or more, and at the latest when its oldest has waited `max_wait`. Of those that may leave `now`, the
  /// oldest goes first.
  template <class BatchFor>
  [[nodiscard]] std::optional<Departure> next(Instant now, Activity activity, std::size_t full,
                                              const BatchFor& batch_for) {
    if (lines_.size() > kLinesSeen) activity = Activity::flushing;
    std::optional<Departure> best;
    Instant oldest = Instant::max();
    auto line = lines_.begin();
    for (std::size_t seen = 0; seen < kLinesSeen && line != lines_.end(); ++seen, ++line) {
      const std::size_t count = batch_for(line->entries);
      if (count == 0) continue;
      const Instant arrival = line->entries.front().arrival;
      const Instant due = count >= full ? now : std::max(now, due_of(*line, activity));
      if (best && std::pair(best->due, oldest) <= std::pair(due, arrival)) continue;
      best = {line, count, due};
      oldest = arrival;
    }
    return best;
  }

  [[nodiscard]] bool empty() const { return lines_.empty(); }
  /// Whether this entry's line would wait even in an idle queue.
  [[nodiscard]] bool lingers(const Entry& entry, Instant now) const;
  /// Whether requests of this kind are waiting, or should come soon.
  [[nodiscard]] bool expects_company(const Kind& kind, Instant now) const;
  /// These two frame a request that its caller computes.
  void begin_alone(const Kind& kind, const RequestState& request, Instant now);
  void end_alone(const Kind& kind, Instant now);

 private:
  /// next() looks at no more lines than this, so its cost is bounded. While there are more, none waits.
  static constexpr std::size_t kLinesSeen = 32;

  [[nodiscard]] Instant due_of(const Line& line, Activity activity) const;
  void close_if_empty(std::list<Line>::iterator line);

  Duration max_wait_;
  std::optional<Linger> linger_;
  std::list<Line> lines_;  // none is empty; one that has had its turn goes to the back
  std::map<Kind, std::list<Line>::iterator> by_kind_;
};

}  // namespace gpucrypt::detail
