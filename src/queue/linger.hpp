// Whether a request should wait for company in an idle queue. It knows no threads and no clock.
//
// The gaps between arrivals say whether others should come in time. They cannot tell a stream of clients from one
// client who sends its next request when it has the answer, so waiting is also judged by its outcome: after a wait
// that gained nothing, there is none for many times as long.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <vector>

#include "queue/request.hpp"

namespace gpucrypt::detail {

using Instant = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;

/// Not thread-safe.
class Linger {
 public:
  /// A batch of `full` requests is the best that waiting can bring.
  Linger(Duration max_wait, std::size_t full);

  /// Notes an arrival. Returns how long its line should wait for the next one, which may be 0.
  Duration arrive(const Kind& kind, const RequestState& request, Instant now);
  /// Whether a request that came now would be joined by others within `max_wait`, or while it is being computed.
  [[nodiscard]] bool expects_company(const Kind& kind, Instant now) const;
  /// A caller has computed its own request until now. That time is no gap, since it could have sent others instead.
  void resume(const Kind& kind, Instant now);
  /// A batch leaves from a line of `waiting` requests, whose oldest came at `oldest`.
  void depart(const Kind& kind, std::size_t waiting, Instant oldest, Instant now, bool idle);

 private:
  static constexpr std::size_t kGaps = 8;

  /// The recent past of one kind of request.
  struct History {
    Kind kind;
    Duration horizon;  // max_wait, or the time to compute one if that is longer
    Instant last_arrival;
    std::array<Duration, kGaps> gaps{};  // each cut to the horizon
    std::size_t gaps_seen = 0;
    unsigned credit = 0;    // good waits, each of which excuses a bad one
    unsigned failures = 0;  // since the last good wait
    Instant retry_at{};
    bool was_promised_company = false;  // the last arrival

    [[nodiscard]] Duration mean_gap() const;
  };

  [[nodiscard]] std::size_t place_of(const Kind& kind) const;
  [[nodiscard]] bool fills_within(Duration time, const History& history, Instant now) const;

  Duration max_wait_;
  std::size_t full_;
  std::size_t fewest_;  // that are worth a wait
  std::vector<History> histories_;
};

}  // namespace gpucrypt::detail
