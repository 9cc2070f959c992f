#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <typeindex>
#include <utility>
#include <vector>

namespace gpucrypt {

/// Things derived from an immutable object, made on first use and freed with it: a modulus's constants, a key's copy
/// on a device. It lets a back end keep its own data on an object that knows nothing of back ends. Thread-safe.
class Memo {
 public:
  /// The T kept under `key`, which `make()` returns if there is none yet. It lives as long as the Memo.
  /// `make` runs under the lock, so it must not use this Memo.
  template <class T, class Make>
  const T& get(std::uint64_t key, const Make& make) const {
    const std::scoped_lock lock(mutex_);
    for (const Entry& entry : entries_) {
      if (entry.key == key && entry.type == typeid(T)) return *static_cast<const T*>(entry.value.get());
    }
    const auto value = std::make_shared<const T>(make());
    entries_.push_back({typeid(T), key, value});
    return *value;
  }

 private:
  struct Entry {
    std::type_index type;
    std::uint64_t key;
    std::shared_ptr<const void> value;
  };

  mutable std::mutex mutex_;
  mutable std::vector<Entry> entries_;
};

}  // namespace gpucrypt
