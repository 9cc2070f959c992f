// An operation is what back ends compute in batches. It is declared once, in its primitive's folder, as a struct with:
//
//   Shape        What a group of items has in common, such as a parameter set. It is public and trivially copyable.
//   Item         One unit of work: where its operands and results lie. No result overlaps an operand. If it has a flag
//                `faulty`, the engine counts the items that come back with it set, and tries each once more.
//   columns      Its operands and results, and which of them are secret.
//   reference    The plain version: the oracle of the self-tests, and what runs where a back end has no runner.
//   sample       Inputs for the self-tests and for timing (samples.hpp).
//   workload     A first estimate of its cost (workload.hpp).
//
// and the members of ShapedOperation below, or its own in their place. CONTRIBUTING.md walks through an example.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt {

/// No branch or address of any back end may depend on a secret column.
enum class Role : std::uint8_t {
  public_input,
  secret_input,
  /// A secret input that all items of a call may leave null. The back end then draws it where it needs it.
  randomness,
  public_output,
  secret_output,
};

/// One operand or result of all items.
template <class Item>
struct Column {
  std::string_view name;
  Role role;
  /// The bytes of each item, or 0 if they differ.
  std::size_t width;
  ByteView (*find)(const Item& item, std::size_t width);
  /// Points an item at its bytes. Null where the item holds no plain pointer to them.
  void (*bind)(Item& item, std::uint8_t* bytes);

  [[nodiscard]] ByteView of(const Item& item) const { return find(item, width); }
  [[nodiscard]] bool is_output() const { return role == Role::public_output || role == Role::secret_output; }
  [[nodiscard]] bool is_secret() const { return role != Role::public_input && role != Role::public_output; }
};

template <class Member>
struct ClassOf;
template <class Member, class Class>
struct ClassOf<Member Class::*> {
  using Type = Class;
};

/// The column of an item's member: a pointer to `width` bytes, a range or a flag. If a pointer's bytes vary in length,
/// kView is the member function that gives them.
template <auto kMember, auto kView = kMember, class Item = typename ClassOf<decltype(kMember)>::Type>
Column<Item> column(std::string_view name, Role role, std::size_t width = 0) {
  const auto find = [](const Item& item, [[maybe_unused]] std::size_t bytes) -> ByteView {
    const auto& value = std::invoke(kView, item);
    using Value = std::remove_cvref_t<decltype(value)>;
    if constexpr (std::is_pointer_v<Value>) {
      return {value, bytes};
    } else if constexpr (std::ranges::range<Value>) {
      return {value.data(), value.size_bytes()};
    } else {
      return {&value, sizeof value};
    }
  };
  if constexpr (std::is_pointer_v<std::remove_cvref_t<std::invoke_result_t<decltype(kMember), Item&>>>) {
    return {name, role, width, find, [](Item& item, std::uint8_t* bytes) { item.*kMember = bytes; }};
  } else {
    return {name, role, width, find, nullptr};
  }
}

inline std::uintptr_t identity(const void* object) { return reinterpret_cast<std::uintptr_t>(object); }

/// Items with equal PlaceIds have the same place. It is quick to find, as it follows no pointer.
using PlaceId = std::pair<std::uintptr_t, std::uintptr_t>;

/// The base of an operation whose items each point to their shape, with a member `shape`.
template <class ShapeType, class ItemType>
struct ShapedOperation {
  using Shape = ShapeType;
  using Item = ItemType;

  /// How many different samples there are. They take turns in a larger batch.
  static constexpr std::size_t kSampleCases = 2;

  /// Items with the same first half form a group, and the second half orders the group.
  static auto place_of(const Item& item) { return std::pair(identity(item.shape), 0); }
  static PlaceId place_id_of(const Item& item) { return {identity(item.shape), 0}; }
  static const Shape& shape_of(std::span<const Item> group) { return *group.front().shape; }
  /// What to time for all shapes of this one's Workload::timing_class.
  static Shape timing_shape(const Shape& shape) { return shape; }
};

}  // namespace gpucrypt
