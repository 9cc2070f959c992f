// How the items of a call go in.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <ranges>
#include <type_traits>
#include <vector>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/export.hpp"

namespace gpucrypt {

namespace detail {
template <class R>
concept ByteStringRange =
    std::ranges::input_range<R> && ByteString<std::remove_cvref_t<std::ranges::range_reference_t<R>>>;

// Whether an item's bytes outlive the step of the iterator that produced it.
template <class R>
concept StableRange = std::ranges::forward_range<R> && (std::is_lvalue_reference_v<std::ranges::range_reference_t<R>> ||
                                                        std::ranges::borrowed_range<std::ranges::range_reference_t<R>>);
}  // namespace detail

/// One byte string for each item. Like a span, it views the caller's memory, which must outlive it.
class GPUCRYPT_API Batch {
 public:
  Batch() = default;

  /// Any range of byte strings, Results included. A temporary one is kept, and strings made on the fly are copied.
  template <detail::ByteStringRange R>
  Batch(R&& strings) {
    if constexpr (!std::ranges::borrowed_range<R> && detail::StableRange<R> && std::move_constructible<R>) {
      const auto kept = std::make_shared<std::remove_cv_t<R>>(std::forward<R>(strings));
      range_ = kept;
      append(*kept);
    } else {
      append(strings);
    }
  }
  Batch(std::initializer_list<ByteView> strings) : views_(strings) {}

  /// Items of `width` bytes each, end to end. Throws unless `width` divides the buffer's length.
  static Batch flat(ByteView buffer, std::size_t width);

  [[nodiscard]] std::size_t size() const noexcept { return width_ != 0 ? flat_size_ : views_.size(); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  ByteView operator[](std::size_t item) const noexcept {
    return width_ != 0 ? ByteView(flat_ + item * width_, width_) : views_[item];
  }

 private:
  template <class R>
  void append(R& strings) {
    if constexpr (std::ranges::sized_range<R>) views_.reserve(std::ranges::size(strings));
    for (auto&& string : strings) {
      if constexpr (detail::StableRange<R>) {
        views_.emplace_back(string);
      } else {
        append_copy(string);
      }
    }
  }
  void append_copy(ByteView string);

  std::vector<ByteView> views_;
  std::shared_ptr<std::vector<SecretBytes>> copies_;
  std::shared_ptr<const void> range_;
  const std::uint8_t* flat_ = nullptr;
  std::size_t width_ = 0;
  std::size_t flat_size_ = 0;
};

/// One T (a key, say) for the whole batch, or a range with one for each item. It views the caller's objects.
template <class T>
class OneOrEach {
 public:
  OneOrEach(const T& one) : one_(&one) {}

  /// A range of T, or of std::reference_wrapper to T.
  template <std::ranges::forward_range R>
    requires std::convertible_to<std::ranges::range_reference_t<R>, std::reference_wrapper<const T>>
  OneOrEach(R&& each) {
    for (const std::reference_wrapper<const T> object : each) each_.push_back(&object.get());
  }

  [[nodiscard]] bool shared() const noexcept { return one_ != nullptr; }
  /// The number of objects: 1 if shared.
  [[nodiscard]] std::size_t size() const noexcept { return shared() ? 1 : each_.size(); }
  const T& operator[](std::size_t item) const noexcept { return shared() ? *one_ : *each_[item]; }

 private:
  const T* one_ = nullptr;
  std::vector<const T*> each_;
};

}  // namespace gpucrypt
