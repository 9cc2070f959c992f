#include "queue/backlog.hpp"

#include <iterator>

namespace gpucrypt::detail {
namespace {

// What fills the CPU's vector lanes. A longer line shows that requests come together, whoever computes them.
constexpr std::size_t kGoodLine = 8;

}  // namespace

Backlog::Backlog(const QueueOptions& options)
    : max_wait_(std::min<std::chrono::microseconds>(options.max_wait, kLongestWait)) {
  if (options.linger) linger_.emplace(max_wait_, std::min({kGoodLine, options.max_batch, options.capacity}));
}

std::size_t Backlog::add(const Kind& kind, Entries& one, Instant now) {
  const Duration patience = linger_ ? linger_->arrive(kind, *one.front().request, now) : Duration();
  auto found = by_kind_.find(kind);
  if (found == by_kind_.end()) {
    std::list<Line> fresh = {Line{.kind = kind}};
    found = by_kind_.emplace(kind, fresh.begin()).first;
    lines_.splice(lines_.end(), fresh);
  }
  Line& line = *found->second;
  one.front().arrival = now;
  line.entries.splice(line.entries.end(), one);
  line.lingers_until = now + patience;
  return line.entries.size();
}

Entries Backlog::remove(Entries::iterator entry) {
  const auto line = by_kind_.find(entry->request->kind())->second;
  Entries removed;
  removed.splice(removed.end(), line->entries, entry);
  close_if_empty(line);
  return removed;
}

Entries Backlog::take(const Departure& departure, Instant now, Activity activity) {
  Entries& entries = departure.line->entries;
  if (linger_) {
    linger_->depart(departure.line->kind, entries.size(), entries.front().arrival, now, activity == Activity::idle);
  }
  Entries batch;
  if (departure.count == entries.size()) {
    batch.swap(entries);
  } else {
    while (batch.size() < departure.count) batch.splice(batch.end(), entries, entries.begin());
    lines_.splice(lines_.end(), lines_, departure.line);
  }
  close_if_empty(departure.line);
  return batch;
}

bool Backlog::lingers(const Entry& entry, Instant now) const {
  return linger_ && due_of(*by_kind_.find(entry.request->kind())->second, Activity::idle) > now;
}

bool Backlog::expects_company(const Kind& kind, Instant now) const {
  return by_kind_.contains(kind) || (linger_ && linger_->expects_company(kind, now));
}

void Backlog::begin_alone(const Kind& kind, const RequestState& request, Instant now) {
  if (linger_) linger_->arrive(kind, request, now);
}

void Backlog::end_alone(const Kind& kind, Instant now) {
  if (linger_) linger_->resume(kind, now);
}

Instant Backlog::due_of(const Line& line, Activity activity) const {
  const Instant oldest = line.entries.front().arrival;
  if (activity == Activity::flushing) return oldest;
  return activity == Activity::busy ? oldest + max_wait_ : std::min(oldest + max_wait_, line.lingers_until);
}

void Backlog::close_if_empty(std::list<Line>::iterator line) {
  if (!line->entries.empty()) return;
  by_kind_.erase(line->kind);
  lines_.erase(line);
}

}  // namespace gpucrypt::detail
