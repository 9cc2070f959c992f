// How the items of a call come out.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/error.hpp"
#include "gpucrypt/export.hpp"

namespace gpucrypt {

namespace detail {
class ResultsWriter;

// The empty view of a failed item points at element number `status` of this array. So the failure stays with the view,
// through any list, container or range adaptor, until the next call finds it.
GPUCRYPT_API extern const std::array<std::uint8_t, 256> kFailureMarks;

inline Status status_of(ByteView item) noexcept {
  // Not the length, which may be secret.
  const auto offset = reinterpret_cast<std::uintptr_t>(item.data()) - reinterpret_cast<std::uintptr_t>(&kFailureMarks);
  return offset < kFailureMarks.size() ? static_cast<Status>(offset) : Status::ok;
}
}  // namespace detail

/// A byte string and a status for each item, in the order of the input. It is a range of ByteView.
///
/// The bytes lie in one buffer, which is wiped when it is cleared, reused or destroyed. Every call has a form that
/// fills an existing Results and so reuses its memory; that Results must not also be the call's input. A call that
/// throws leaves it as it was, or empty, and never half filled.
class GPUCRYPT_API Results {
 public:
  class Iterator {
   public:
    using iterator_concept = std::forward_iterator_tag;
    using iterator_category = std::input_iterator_tag;
    using value_type = ByteView;
    using reference = ByteView;
    using pointer = void;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(const Results& results, std::size_t item) : results_(&results), item_(item) {}
    ByteView operator*() const noexcept { return (*results_)[item_]; }
    Iterator& operator++() noexcept {
      ++item_;
      return *this;
    }
    Iterator operator++(int) noexcept { return {*results_, item_++}; }
    bool operator==(const Iterator&) const = default;

   private:
    const Results* results_ = nullptr;
    std::size_t item_ = 0;
  };

  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
  [[nodiscard]] bool empty() const noexcept { return entries_.empty(); }
  [[nodiscard]] Iterator begin() const noexcept { return {*this, 0}; }
  [[nodiscard]] Iterator end() const noexcept { return {*this, size()}; }

  /// The item's bytes, or none if it failed. Given to another batch call, such a view fails there with the same status.
  ByteView operator[](std::size_t item) const& noexcept {
    if (!ok(item)) return {&detail::kFailureMarks[static_cast<std::size_t>(status(item))], 0};
    return {buffer_.data() + entries_[item].offset, entries_[item].length};
  }
  /// The item's bytes. Throws if it failed or does not exist.
  [[nodiscard]] ByteView at(std::size_t item) const&;
  /// A temporary gives a copy, since a view would outlive it. The copy of a failed item fails in the same way.
  SecretBytes operator[](std::size_t item) const&& { return copy_of((*this)[item]); }
  [[nodiscard]] SecretBytes at(std::size_t item) const&& { return copy_of(at(item)); }

  [[nodiscard]] Status status(std::size_t item) const noexcept { return entries_[item].status; }
  [[nodiscard]] bool ok(std::size_t item) const noexcept { return status(item) == Status::ok; }
  [[nodiscard]] bool all_ok() const noexcept;
  /// The item's status in words, with what detail there is.
  [[nodiscard]] std::string message(std::size_t item) const;

  /// Wipes and removes the items, and keeps the memory.
  void clear() noexcept;

 private:
  friend class detail::ResultsWriter;

  struct Entry {
    std::size_t offset;
    std::size_t length;
    Status status;
  };

  static SecretBytes copy_of(ByteView bytes) {
    SecretBytes::allocator_type allocator;
    if (detail::status_of(bytes) != Status::ok) allocator.failure_mark = bytes.data();
    return {bytes.begin(), bytes.end(), allocator};
  }

  SecretBytes buffer_;
  std::vector<Entry> entries_;
  std::map<std::size_t, std::string> details_;
};

}  // namespace gpucrypt
