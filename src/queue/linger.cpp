#include "queue/linger.hpp"

#include <algorithm>
#include <numeric>

namespace gpucrypt::detail {
namespace {

// Beyond these, the kind that has been silent longest is forgotten.
constexpr std::size_t kKindsRemembered = 16;
// A line stops waiting after a silence of this many mean gaps. Of random arrivals, one in 50 comes later than that.
constexpr int kPatienceInGaps = 5;
// After a bad wait there is none for this many times as long, so a single caller loses at most 1/64. It doubles with
// each further one.
constexpr int kRestFactor = 64;
constexpr unsigned kMostDoublings = 4;
constexpr unsigned kMostCredit = 8;
// What a wait counts as at least: about two wakings of a thread.
constexpr Duration kShortestWait = std::chrono::microseconds(50);
// So that no sum or product here can overflow.
constexpr Duration kLongestLinger = std::chrono::hours(1);

}  // namespace

// Half a batch of private operations fills a register, with both halves of each.
Linger::Linger(Duration max_wait, std::size_t full)
    : max_wait_(std::min(max_wait, kLongestLinger)), full_(full), fewest_((full + 1) / 2) {}

Duration Linger::History::mean_gap() const { return std::reduce(gaps.begin(), gaps.end()) / int{kGaps}; }

std::size_t Linger::place_of(const Kind& kind) const {
  return static_cast<std::size_t>(std::ranges::find(histories_, kind, &History::kind) - histories_.begin());
}

bool Linger::fills_within(Duration time, const History& history, Instant now) const {
  const int others = std::max(static_cast<int>(fewest_) - 1, 2);
  return history.gaps_seen >= kGaps && now >= history.retry_at && now - history.last_arrival <= time &&
         others * history.mean_gap() <= time;
}

Duration Linger::arrive(const Kind& kind, const RequestState& request, Instant now) {
  const std::size_t place = place_of(kind);
  if (place == histories_.size()) {
    if (place == kKindsRemembered) histories_.erase(std::ranges::min_element(histories_, {}, &History::last_arrival));
    const std::chrono::duration<double> computing(request.workload(1).item_seconds);
    histories_.push_back({.kind = kind,
                          .horizon = std::max(max_wait_, std::chrono::duration_cast<Duration>(computing)),
                          .last_arrival = now});
    return {};
  }
  History& history = histories_[place];
  const bool lingers = fills_within(max_wait_, history, now);
  history.was_promised_company = fills_within(history.horizon, history, now);
  history.gaps[history.gaps_seen++ % kGaps] = std::clamp(now - history.last_arrival, Duration(), history.horizon);
  history.last_arrival = now;
  return lingers ? kPatienceInGaps * history.mean_gap() : Duration();
}

bool Linger::expects_company(const Kind& kind, Instant now) const {
  const std::size_t place = place_of(kind);
  return place != histories_.size() && fills_within(histories_[place].horizon, histories_[place], now);
}

void Linger::resume(const Kind& kind, Instant now) {
  if (const std::size_t place = place_of(kind); place != histories_.size()) histories_[place].last_arrival = now;
}

// A wait is good if it fills the batch, or if enough came and they kept coming. A few callers who each wait for their
// answer all come at the start. That shows only if the line did wait, so during a rest only a full batch counts.
void Linger::depart(const Kind& kind, std::size_t waiting, Instant oldest, Instant now, bool idle) {
  const std::size_t place = place_of(kind);
  if (place == histories_.size()) return;
  History& history = histories_[place];
  // On a crowded core the worker comes late, which says nothing of the arrivals.
  const Duration silence = std::min(now, oldest + max_wait_) - history.last_arrival;
  const bool kept_coming = oldest >= history.retry_at && silence <= history.last_arrival - oldest;
  if (waiting >= std::max<std::size_t>(full_, 2) || (waiting >= std::max<std::size_t>(fewest_, 2) && kept_coming)) {
    history.credit = std::min(history.credit + 1, kMostCredit);
    history.failures = 0;
    history.retry_at = {};
  } else if (!idle || !history.was_promised_company) {
    return;  // it did not wait by this rule
  } else if (history.credit != 0) {
    --history.credit;
  } else {
    const Duration lost = std::clamp(now - oldest, kShortestWait, std::max(max_wait_, kShortestWait));
    history.retry_at = now + lost * (kRestFactor << std::min(history.failures++, kMostDoublings));
  }
}

}  // namespace gpucrypt::detail
