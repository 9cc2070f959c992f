#include "queue/backlog.hpp"

#include <iterator>

namespace gpucrypt::detail {

const Entries& Backlog::add(Entries& one) {
  Entries& line = lines_[one.front().kind];
  line.splice(line.end(), one);
  return line;
}

Entries Backlog::remove(Entries::iterator entry) {
  const auto line = lines_.find(entry->kind);
  Entries removed;
  removed.splice(removed.end(), line->second, entry);
  if (line->second.empty()) lines_.erase(line);
  return removed;
}

Entries Backlog::take(const Departure& departure) {
  const auto found = lines_.find(departure.kind);
  Entries& line = found->second;
  Entries batch;
  if (departure.count == line.size()) {
    batch.swap(line);
    lines_.erase(found);
  } else {
    batch.splice(batch.end(), line, line.begin(),
                 std::next(line.begin(), static_cast<std::ptrdiff_t>(departure.count)));
  }
  return batch;
}

}  // namespace gpucrypt::detail
