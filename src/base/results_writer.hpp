#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <string>

#include "base/thread_pool.hpp"
#include "gpucrypt/results.hpp"

namespace gpucrypt {

/// The library's side of Results. Threads may write different items at once. If an exception ends the call, the
/// Results are left empty, so that no unfinished item passes for a good one.
class ResultsWriter {
 public:
  /// Lays out `count` items of zeros, each Status::ok and `room(item)` bytes long. A `pool` shares the wiping.
  ResultsWriter(Results& results, std::size_t count, const std::function<std::size_t(std::size_t)>& room,
                ThreadPool* pool = nullptr);
  ResultsWriter(const ResultsWriter&) = delete;
  ResultsWriter& operator=(const ResultsWriter&) = delete;
  ~ResultsWriter();

  /// Throws if any of `inputs` lies in the buffer of `results`. Call it before making a writer, which wipes that.
  template <class Inputs>
  static void reject_overlap(const Results& results, const Inputs& inputs) {
    if (results.buffer_.empty()) return;
    for (std::size_t item = 0; item < inputs.size(); ++item) reject_if_inside(results, inputs[item]);
  }

  std::span<std::uint8_t> operator[](std::size_t item) {
    return {results_.buffer_.data() + results_.entries_[item].offset, results_.entries_[item].length};
  }
  [[nodiscard]] bool ok(std::size_t item) const { return results_.ok(item); }

  /// Keeps the first `length` bytes. The length may be secret: it is only stored, so clear the rest beforehand.
  void shorten(std::size_t item, std::size_t length) { results_.entries_[item].length = length; }
  /// Wipes the item. `detail`, if given, replaces the status's own words in Results::message().
  void fail(std::size_t item, Status status, std::string detail = {});

 private:
  static void reject_if_inside(const Results& results, ByteView input);

  Results& results_;
  std::mutex details_mutex_;
  int exceptions_at_start_ = std::uncaught_exceptions();
};

}  // namespace gpucrypt
