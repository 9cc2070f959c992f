// Python's integers and byte strings, into a call and out of it. All of this needs the GIL, unless it says otherwise.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gpucrypt/batch.hpp"
#include "gpucrypt/modexp.hpp"
#include "python/bindings/binding.hpp"

namespace gpucrypt::python {

using Values = nb::typed<nb::list, nb::any>;

/// A copy of one argument's items, which it wipes. Its const functions need no GIL.
class Items {
 public:
  /// From what has __index__, as a magnitude of at least `width` big-endian bytes; or from such bytes, which keep their
  /// length. `name` is for errors. If `shared`, the one item stands for all of a call's.
  static Items integers(const Values& values, const std::string& name, bool shared, bool may_be_negative,
                        std::size_t width);
  /// From what has a buffer of bytes.
  static Items strings(const Values& values, const std::string& name, bool shared);

  [[nodiscard]] std::size_t size() const { return views_.size(); }
  [[nodiscard]] bool shared() const { return shared_; }
  ByteView operator[](std::size_t item) const { return views_[item]; }
  [[nodiscard]] Batch batch() const { return views_; }
  [[nodiscard]] modexp::Numbers numbers() const { return shared_ ? modexp::Numbers(views_[0]) : batch(); }
  /// For integers: 1 for each that is negative, and 0 for the others.
  [[nodiscard]] ByteView signs() const { return signs_; }
  [[nodiscard]] std::size_t longest_bytes() const;

  /// Items [first, last), or the shared one.
  [[nodiscard]] Items part(std::size_t first, std::size_t last) const;

 private:
  struct Storage {
    std::vector<SecretBytes> blocks;
    std::vector<ByteView> views;
    SecretBytes signs;

    std::span<std::uint8_t> append(std::size_t bytes);
  };

  Items(std::shared_ptr<const Storage> storage, bool shared);

  std::shared_ptr<const Storage> storage_;
  std::span<const ByteView> views_;
  ByteView signs_;
  bool shared_;
};

inline ByteView view_of(const nb::bytes& bytes) { return {bytes.data(), bytes.size()}; }
inline nb::bytes bytes_of(ByteView view) { return nb::bytes(view.data(), view.size()); }
nb::int_ integer_of(ByteView big_endian);

/// What an item's failure is in Python: a ValueError, or a DeviceError if its input was not to blame.
nb::object exception_of(Status status, const std::string& message);

/// From one bound Key, or a list of them.
template <class Key>
OneOrEach<Key> keys_of(nb::handle keys) {
  if (nb::isinstance<Key>(keys)) return nb::cast<Key>(keys);
  return nb::cast<std::vector<Key>>(keys);
}

/// Items and Results.
void bind_items(nb::module_& module);

}  // namespace gpucrypt::python
