#include "gpucrypt/results.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "base/results_writer.hpp"

namespace gpucrypt {

ByteView Results::at(std::size_t item) const& {
  const std::string name = "item " + std::to_string(item);
  if (item >= size()) {
    throw Error(ErrorCode::invalid_argument, "there is no " + name + " among " + std::to_string(size()) + " results");
  }
  if (!ok(item)) throw Error(ErrorCode::item_failed, name + " failed: " + message(item));
  return (*this)[item];
}

bool Results::all_ok() const noexcept {
  return std::ranges::all_of(entries_, [](const Entry& entry) { return entry.status == Status::ok; });
}

std::string Results::message(std::size_t item) const {
  const auto detail = details_.find(item);
  return detail != details_.end() ? detail->second : std::string(describe(status(item)));
}

void Results::clear() noexcept {
  wipe(buffer_.data(), buffer_.size());
  buffer_.clear();
  entries_.clear();
  details_.clear();
}

ResultsWriter::ResultsWriter(Results& results, std::size_t count, const Room& room) : results_(results) {
  results.clear();
  ThreadPool this_thread(1);
  lay_out(count, room, this_thread);
}

ResultsWriter::ResultsWriter(Results& results, std::size_t count, const Room& room, ThreadPool& pool)
    : results_(results) {
  lay_out(count, room, pool);
}

// Offsets are summed within each part first, and then moved by the parts before.
void ResultsWriter::lay_out(std::size_t count, const Room& room, ThreadPool& pool) {
  constexpr std::size_t kMostParts = 32;
  constexpr std::size_t kShortestPart = 8192;
  const std::size_t part = std::max(count / kMostParts + 1, kShortestPart);
  std::array<std::size_t, kMostParts + 1> starts{};
  std::vector<Results::Entry>& entries = results_.entries_;
  const auto measure = [&](std::size_t begin, std::size_t end) {
    std::size_t bytes = 0;
    for (std::size_t item = begin; item < end; ++item) {
      entries[item] = {.offset = bytes, .length = room(item), .status = Status::ok};
      bytes += entries[item].length;
    }
    starts[begin / part + 1] = bytes;
  };
  const auto move = [&](std::size_t begin, std::size_t end) {
    const std::size_t start = starts[begin / part];
    for (std::size_t item = begin; start != 0 && item < end; ++item) entries[item].offset += start;
  };
  try {
    entries.resize(count);
    pool.for_pieces(count, part, std::cref(measure));
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    pool.for_pieces(count, part, std::cref(move));
    results_.details_.clear();
    SecretBytes& buffer = results_.buffer_;
    if (starts.back() < buffer.size()) wipe(&buffer[starts.back()], buffer.size() - starts.back());
    buffer.resize(starts.back());
  } catch (...) {
    results_.clear();
    throw;
  }
}

ResultsWriter::~ResultsWriter() {
  if (std::uncaught_exceptions() > exceptions_at_start_) results_.clear();
}

void ResultsWriter::fail(std::size_t item, Status status, std::string detail) {
  Results::Entry& entry = results_.entries_[item];
  wipe(results_.buffer_.data() + entry.offset, entry.length);
  entry.length = 0;
  entry.status = status;
  if (detail.empty()) return;
  const std::scoped_lock lock(details_mutex_);
  results_.details_[item] = std::move(detail);
}

void ResultsWriter::refuse_overlap() {
  throw Error(ErrorCode::invalid_argument, "the Results to be filled are also the call's input; use a second one");
}

}  // namespace gpucrypt
