#pragma once

#include <array>
#include <atomic>
#include <memory>

namespace gpucrypt {

/// A few objects that are kept between calls for the sake of their memory. Thread-safe, and without a lock that a fork
/// could leave shut.
template <class T>
class Spares {
 public:
  struct PutBack {
    Spares* spares;
    void operator()(T* object) const noexcept {
      for (std::atomic<T*>& place : spares->places_) {
        if (T* empty = nullptr; place.compare_exchange_strong(empty, object)) return;
      }
      delete object;
    }
  };
  using Loan = std::unique_ptr<T, PutBack>;

  Spares() = default;
  Spares(const Spares&) = delete;
  Spares& operator=(const Spares&) = delete;
  ~Spares() {
    for (const std::atomic<T*>& place : places_) delete place.load();
  }

  /// A new object, or one as its last borrower left it.
  Loan borrow() {
    for (std::atomic<T*>& place : places_) {
      if (T* object = place.exchange(nullptr)) return {object, {this}};
    }
    return {new T, {this}};
  }

 private:
  std::array<std::atomic<T*>, 4> places_{};
};

}  // namespace gpucrypt
