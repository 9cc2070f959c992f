// The caller's flat buffers, as a batch call's operands and results. All bytes may be secret.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "capi/boundary.hpp"
#include "gpucrypt/batch.hpp"
#include "gpucrypt/modexp.hpp"
#include "gpucrypt/results.hpp"

namespace gpucrypt::capi {

/// Throws unless there is one of them for all `count` items, or one for each.
void require_one_or_each(std::size_t given, std::size_t count, const char* name);

/// Throws if something is given for no items. A count that was left out must not pass for a verified signature.
void require_items(std::size_t given, std::size_t count, const char* name);

/// A view of each of `count` items.
Batch batch_of(const gpucrypt_input* input, std::size_t count, const char* name);
/// The same, but one number for all stays one, so that it is prepared once.
modexp::Numbers numbers_of(const gpucrypt_input* input, std::size_t count, const char* name);

/// `part` gives the C++ key in a handle.
template <class Key, class Handle, class Part>
OneOrEach<Key> keys_of(Handle* const* keys, std::size_t key_count, std::size_t count, const Part& part) {
  require_one_or_each(key_count, count, "keys");
  std::vector<std::reference_wrapper<const Key>> each;
  each.reserve(key_count);
  for (const Handle* key : array_of(keys, key_count, "keys")) each.emplace_back(part(required(key, "a key")));
  return key_count == 1 ? OneOrEach<Key>(each.front().get()) : OneOrEach<Key>(each);
}

/// A gpucrypt_output. Make all of a call's before anything else: it marks every item as failed, until write() says
/// otherwise.
class Output {
 public:
  /// The bytes that Results has for an item. They are public, even where the result is shorter by a secret amount.
  using Room = std::function<std::size_t(std::size_t item)>;
  enum class Lengths : std::uint8_t { as_the_room, secret };

  Output(const gpucrypt_output* output, const char* name);

  [[nodiscard]] std::size_t count() const { return output_.count; }
  /// Throws unless the results will fit. Call it before they are computed.
  void expect(Room room, Lengths lengths = Lengths::as_the_room);
  /// Returns GPUCRYPT_ERROR_ITEM_FAILED if any has, with the first one's message.
  [[nodiscard]] gpucrypt_error write(const Results& results) const;

 private:
  gpucrypt_output output_;
  const char* name_;
  Room room_;
};

}  // namespace gpucrypt::capi
