// How the items of a call go in.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <ranges>
#include <type_traits>
#include <utility>
#include <vector>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/error.hpp"
#include "gpucrypt/export.hpp"
#include "gpucrypt/results.hpp"

namespace gpucrypt {

namespace detail {
template <class R>
concept ByteStringRange =
    std::ranges::input_range<R> && ByteString<std::remove_cvref_t<std::ranges::range_reference_t<R>>>;

// Whether an item's bytes outlive the step of the iterator that produced it.
template <class R>
concept StableRange = std::ranges::forward_range<R> && (std::is_lvalue_reference_v<std::ranges::range_reference_t<R>> ||
                                                        std::ranges::borrowed_range<std::ranges::range_reference_t<R>>);

// Whether an argument of type T&& is a temporary that may own what it shows. In the constraints of a
// constructor it comes last: asked of the class itself, it would depend on that constructor.
template <class T>
concept Temporary = std::is_class_v<T> && !std::ranges::borrowed_range<T> && std::move_constructible<T>;

// The memory is wiped because an array or a short string has its bytes in the object itself.
template <Temporary T>
std::shared_ptr<std::remove_cv_t<T>> keep(T&& temporary) {
  return std::allocate_shared<std::remove_cv_t<T>>(WipingAllocator<std::remove_cv_t<T>>(), std::forward<T>(temporary));
}

// Is made from whatever a ByteView is, and keeps a temporary.
struct KeptView {
  KeptView() = default;
  KeptView(const void* first, std::size_t count) : view(first, count) {}
  template <std::convertible_to<ByteView> String>
  KeptView(String&& string) {
    if constexpr (Temporary<String> && ByteString<String>) {
      const auto kept = keep(std::forward<String>(string));
      view = *kept;
      owner = kept;
    } else {
      view = std::forward<String>(string);
    }
  }

  ByteView view;
  std::shared_ptr<const void> owner;
};
}  // namespace detail

/// One byte string for each item. Like a span, it views the caller's memory, which must outlive it. Unlike a span, it
/// keeps the temporaries that it is made from.
class GPUCRYPT_API Batch {
 public:
  Batch() = default;

  /// Any range of byte strings, Results included. A temporary one is kept, and strings made on the fly are copied.
  template <detail::ByteStringRange R>
  Batch(R&& strings) {
    if constexpr (detail::Temporary<R> && detail::StableRange<R>) {
      const auto kept = detail::keep(std::forward<R>(strings));
      owners_.push_back(kept);
      append(*kept);
    } else {
      append(strings);
    }
  }
  /// A braced list of byte strings.
  Batch(std::initializer_list<detail::KeptView> strings);

  /// Items of `width` bytes each, end to end. Throws unless `width` divides the buffer's length. A buffer that is a
  /// failed item gives that one item.
  static Batch flat(const detail::KeptView& buffer, std::size_t width);

  [[nodiscard]] std::size_t size() const noexcept { return width_ != 0 ? flat_size_ : views_.size(); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  ByteView operator[](std::size_t item) const noexcept {
    return width_ != 0 ? ByteView(flat_ + item * width_, width_) : views_[item];
  }
  /// Status::ok, unless the item is a failed one of some Results. A call then gives it that status again.
  [[nodiscard]] Status status(std::size_t item) const noexcept { return detail::status_of((*this)[item]); }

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
  std::vector<std::shared_ptr<const void>> owners_;
  const std::uint8_t* flat_ = nullptr;
  std::size_t width_ = 0;
  std::size_t flat_size_ = 0;
};

/// One T (a key, say) for the whole batch, or a range with one for each item. It views the caller's objects, and
/// keeps a temporary one.
template <class T>
class OneOrEach {
 public:
  OneOrEach(const T& one) : one_(&one) {}
  template <class One>
    requires std::same_as<const One, const T> && detail::Temporary<One>
  OneOrEach(One&& one) : owner_(detail::keep(std::forward<One>(one))), one_(static_cast<const T*>(owner_.get())) {}

  /// A range of T, or of std::reference_wrapper to T.
  template <std::ranges::forward_range R>
    requires std::convertible_to<std::ranges::range_reference_t<R>, std::reference_wrapper<const T>>
  OneOrEach(R&& each) {
    if constexpr (detail::Temporary<R>) {
      const auto kept = detail::keep(std::forward<R>(each));
      owner_ = kept;
      append(*kept);
    } else {
      append(each);
    }
  }

  [[nodiscard]] bool shared() const noexcept { return one_ != nullptr; }
  /// The number of objects: 1 if shared.
  [[nodiscard]] std::size_t size() const noexcept { return shared() ? 1 : each_.size(); }
  const T& operator[](std::size_t item) const noexcept { return shared() ? *one_ : *each_[item]; }

 private:
  template <class R>
  void append(R& each) {
    for (const std::reference_wrapper<const T> object : each) each_.push_back(&object.get());
  }

  std::shared_ptr<const void> owner_;
  const T* one_ = nullptr;
  std::vector<const T*> each_;
};

}  // namespace gpucrypt
