#include "gpucrypt/results.hpp"

#include <algorithm>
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

ResultsWriter::ResultsWriter(Results& results, std::size_t count, const std::function<std::size_t(std::size_t)>& room,
                             ThreadPool* pool)
    : results_(results) {
  try {
    results.entries_.resize(count);
    std::size_t total = 0;
    for (std::size_t item = 0; item < count; ++item) {
      results.entries_[item] = {.offset = total, .length = room(item), .status = Status::ok};
      total += results.entries_[item].length;
    }
    results.details_.clear();
    const auto wipe_part = [&](std::size_t begin, std::size_t end) {
      wipe(results.buffer_.data() + begin, end - begin);
    };
    if (pool != nullptr) {
      pool->for_pieces(results.buffer_.size(), std::size_t{1} << 20, wipe_part);
    } else {
      wipe_part(0, results.buffer_.size());
    }
    results.buffer_.resize(total);
  } catch (...) {
    results.clear();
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

void ResultsWriter::reject_if_inside(const Results& results, ByteView input) {
  const std::uint8_t* first = results.buffer_.data();
  const std::less<> before;
  if (!input.empty() && !before(input.data(), first) && before(input.data(), first + results.buffer_.size())) {
    throw Error(ErrorCode::invalid_argument, "the Results to be filled are also the call's input; use a second one");
  }
}

}  // namespace gpucrypt
