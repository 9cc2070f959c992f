#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <typeindex>

namespace gpucrypt {

/// Things derived from an immutable object, made on first use and freed with it: a modulus's constants, a key's copy
/// on a device. It lets a back end keep its own data on an object that knows nothing of back ends. Thread-safe.
class Memo {
 public:
  Memo() = default;
  Memo(const Memo&) = delete;
  Memo& operator=(const Memo&) = delete;
  ~Memo() { delete newest_.load(); }

  /// The T kept under `key`, which `make()` returns if there is none yet. It lives as long as the Memo.
  /// `make` runs under a lock, so it must not use this Memo. Finding takes none, which a fork could leave locked.
  template <class T, class Make>
  const T& get(std::uint64_t key, const Make& make) const {
    if (const T* found = find<T>(key)) return *found;
    const std::scoped_lock lock(adding_);
    if (const T* found = find<T>(key)) return *found;
    const auto value = std::make_shared<const T>(make());
    newest_ = new Entry{typeid(T), key, value, std::unique_ptr<const Entry>(newest_.load())};
    return *value;
  }

  /// Null if there is none yet.
  template <class T>
  [[nodiscard]] const T* find(std::uint64_t key) const {
    for (const Entry* entry = newest_; entry != nullptr; entry = entry->older.get()) {
      if (entry->key == key && entry->type == typeid(T)) return static_cast<const T*>(entry->value.get());
    }
    return nullptr;
  }

 private:
  struct Entry {
    std::type_index type;
    std::uint64_t key;
    std::shared_ptr<const void> value;
    std::unique_ptr<const Entry> older;
  };

  mutable std::mutex adding_;
  mutable std::atomic<const Entry*> newest_ = nullptr;
};

}  // namespace gpucrypt
