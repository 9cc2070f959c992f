// Byte strings, in which all numbers (big-endian), messages and keys cross the API.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "gpucrypt/export.hpp"
#include "gpucrypt/temporary_warning.hpp"

namespace gpucrypt {

/// Sets memory to zero, also where the compiler can see that nothing reads it again.
GPUCRYPT_API void wipe(void* memory, std::size_t bytes) noexcept;

/// An allocator that wipes what it frees.
template <class T>
struct WipingAllocator {
  using value_type = T;
  using is_always_equal = std::true_type;
  using propagate_on_container_copy_assignment = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  WipingAllocator() = default;
  template <class Other>
  WipingAllocator(const WipingAllocator<Other>& /*other*/) noexcept {}

  T* allocate(std::size_t count) { return std::allocator<T>{}.allocate(count); }
  void deallocate(T* memory, std::size_t count) noexcept {
    wipe(memory, count * sizeof(T));
    std::allocator<T>{}.deallocate(memory, count);
  }
  friend bool operator==(const WipingAllocator& /*a*/, const WipingAllocator& /*b*/) noexcept { return true; }

  /// Not for programs. In the copy of a failed item, this is where the item's view pointed: see results.hpp.
  const std::uint8_t* failure_mark = nullptr;
};

using Bytes = std::vector<std::uint8_t>;
/// Bytes that are wiped when their memory is freed.
using SecretBytes = std::vector<std::uint8_t, WipingAllocator<std::uint8_t>>;

namespace detail {
template <class T>
concept Byte = std::same_as<T, std::uint8_t> || std::same_as<T, char> || std::same_as<T, signed char> ||
               std::same_as<T, std::byte> || std::same_as<T, char8_t>;

// A text literal is left out: as a range it would bring its terminating zero along.
template <class R>
concept ByteRange = std::ranges::contiguous_range<const R> && std::ranges::sized_range<const R> &&
                    Byte<std::ranges::range_value_t<R>> &&
                    !(std::is_array_v<R> && !std::same_as<std::ranges::range_value_t<R>, std::uint8_t>);

// A vector or string, whose bytes surely end with it.
template <class R>
concept ByteContainer = ByteRange<R> && requires { typename R::allocator_type; };

template <ByteRange R>
const void* address_of_bytes(const R& bytes) {
  if constexpr (std::same_as<R, SecretBytes>) {
    const std::uint8_t* mark = bytes.get_allocator().failure_mark;
    if (mark != nullptr && bytes.empty()) return mark;
  }
  return std::ranges::data(bytes);
}
}  // namespace detail

/// A view of someone else's bytes: a vector, array, span, string or string_view, or a text up to its zero.
class ByteView : public std::span<const std::uint8_t> {
 public:
  ByteView() = default;
  ByteView(const void* first, std::size_t count) : span(static_cast<const std::uint8_t*>(first), count) {}
  template <detail::ByteRange R>
  ByteView(const R& bytes) : ByteView(detail::address_of_bytes(bytes), std::ranges::size(bytes)) {}
#if __has_cpp_attribute(clang::lifetimebound)
  template <detail::ByteContainer R>
  ByteView(const R& bytes [[clang::lifetimebound]]) : ByteView(detail::address_of_bytes(bytes), bytes.size()) {}
#else
  // SecretBytes are what a temporary Results or Result gives.
  template <std::same_as<SecretBytes> R>
  ByteView(R&& bytes) : ByteView(detail::address_of_bytes(bytes), bytes.size()) {
    detail::warn_of_temporary<R>();
  }
#endif
  template <std::same_as<char> Char>
  ByteView(const Char* text) : ByteView(text, std::string_view(text).size()) {}
  /// A buffer of char would end at its first zero. Give its length.
  template <std::size_t Length>
  ByteView(char (&buffer)[Length]) = delete;
};

/// Anything that a ByteView can view.
template <class T>
concept ByteString = std::convertible_to<const T&, ByteView>;

/// A ByteView for a parameter that is read only during the call. A temporary outlives that, so none is warned of.
class ByteArgument : public ByteView {
 public:
  ByteArgument() = default;
  ByteArgument(const void* first, std::size_t count) : ByteView(first, count) {}
  template <std::convertible_to<ByteView> String>
  ByteArgument(String&& string) : ByteView(string) {}
};

namespace detail {
// A view into a temporary handle, which keeps what the handle held.
struct OwningView : ByteView {
  using ByteView::operator=;
  std::shared_ptr<const void> owner;
};
}  // namespace detail

}  // namespace gpucrypt

template <>
inline constexpr bool std::ranges::enable_borrowed_range<gpucrypt::ByteView> = true;
template <>
inline constexpr bool std::ranges::enable_borrowed_range<gpucrypt::ByteArgument> = true;
