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
namespace detail {

/// The library's side of Results. Threads may write different items at once. If an exception ends the call, the
/// Results are left empty, so that no unfinished item passes for a good one.
class ResultsWriter {
 public:
  using Room = std::function<std::size_t(std::size_t item)>;

  /// Lays out `count` items of zeros, each Status::ok and `room(item)` bytes long.
  ResultsWriter(Results& results, std::size_t count, const Room& room);
  /// The same on many threads, for a call that will overwrite or fail every item: they start with any content.
  ResultsWriter(Results& results, std::size_t count, const Room& room, ThreadPool& pool);
  ResultsWriter(const ResultsWriter&) = delete;
  ResultsWriter& operator=(const ResultsWriter&) = delete;
  ~ResultsWriter();

  /// Throws if any of `inputs` lies in the buffer of `results`. Call it before making a writer, which wipes that.
  template <class Inputs>
  static void reject_overlap(const Results& results, const Inputs& inputs) {
    if (results.buffer_.empty()) return;
    const auto first = reinterpret_cast<std::uintptr_t>(results.buffer_.data());
    const std::size_t bytes = results.buffer_.size();
    for (std::size_t item = 0; item < inputs.size(); ++item) {
      const ByteView input = inputs[item];
      if (reinterpret_cast<std::uintptr_t>(input.data()) - first < bytes && !input.empty()) refuse_overlap();
    }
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
  [[noreturn]] static void refuse_overlap();
  void lay_out(std::size_t count, const Room& room, ThreadPool& pool);

  Results& results_;
  std::mutex details_mutex_;
  int exceptions_at_start_ = std::uncaught_exceptions();
};

}  // namespace detail

using detail::ResultsWriter;

}  // namespace gpucrypt
