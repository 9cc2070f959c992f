// Passing calls on to OpenSSL's default provider.
//
// Each key and context of ours wraps one of the default provider's, which takes every parameter and so stays the one
// judge of what is valid. Calls go straight to its functions (provider(7)), since EVP does not expose them all.
#pragma once

#include <openssl/core_dispatch.h>
#include <openssl/provider.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <new>
#include <string>
#include <type_traits>
#include <vector>

namespace gpucrypt::provider {

class Provider;

enum class Kind : std::uint8_t { rsa_keys, pss_keys, signature, cipher };

/// One of the default provider's algorithms, and the functions that we offer in its place.
class Algorithm {
 public:
  Algorithm(Provider& provider, const OSSL_PROVIDER* inner, const OSSL_ALGORITHM& original);
  /// In the order of the names. Throws if `inner` has none of some name.
  static std::vector<Algorithm> all_named(Provider& provider, const OSSL_PROVIDER* inner, int operation,
                                          std::initializer_list<const char*> names);

  [[nodiscard]] Provider& provider() const { return *provider_; }
  /// In the private library context.
  [[nodiscard]] void* inner_provider() const { return inner_provider_; }

  /// The default provider's function. Only for those that were offered, or that every version has.
  template <class Function>
  [[nodiscard]] Function* inner(int id) const {
    return reinterpret_cast<Function*>(inner_functions_[static_cast<std::size_t>(id)]);
  }

  /// Offers a function of ours, if the default provider has one of that number.
  template <class Function>
  void offer(int id, std::type_identity_t<Function>* function) {
    if (inner<Function>(id) == nullptr) return;
    offered_.insert(offered_.end() - 1, {id, reinterpret_cast<AnyFunction*>(function)});
  }
  /// Offers the default provider's own function, which must take no object.
  void offer_unchanged(int id) { offer<AnyFunction>(id, inner<AnyFunction>(id)); }

  [[nodiscard]] OSSL_ALGORITHM description() const {
    return {names_, properties_.c_str(), offered_.data(), "libgpucrypt RSA"};
  }

 private:
  using AnyFunction = void();

  Provider* provider_;
  void* inner_provider_;
  const char* names_;
  std::string properties_ = "provider=gpucrypt";
  std::array<AnyFunction*, 64> inner_functions_{};  // by number; all that we call are below 64
  std::vector<OSSL_DISPATCH> offered_{{0, nullptr}};
};

/// `provider` is the context that libcrypto passes to our functions.
const Algorithm& algorithm_of(void* provider, Kind kind);

/// The base of every object that libcrypto holds for us. It is handed out as a pointer to this base.
class Wrapper {
 public:
  /// Takes over `inner`, which the function numbered `free_id` frees.
  Wrapper(const Algorithm& algorithm, void* inner, int free_id)
      : algorithm_(algorithm), inner_(inner), free_id_(free_id) {}
  Wrapper(const Wrapper&) = delete;
  Wrapper& operator=(const Wrapper&) = delete;
  virtual ~Wrapper() { algorithm_.inner<void(void*)>(free_id_)(inner_); }

  [[nodiscard]] const Algorithm& algorithm() const { return algorithm_; }
  [[nodiscard]] void* inner() const { return inner_; }

  /// Calls a function of the default provider on the wrapped object.
  template <class Function, class... Arguments>
  auto call(int id, Arguments... arguments) const {
    return algorithm_.inner<Function>(id)(inner_, arguments...);
  }

  static void destroy(void* object) { delete static_cast<Wrapper*>(object); }

 private:
  const Algorithm& algorithm_;
  void* inner_;
  int free_id_;
};

template <class T>
T& unwrap(void* object) {
  return static_cast<T&>(*static_cast<Wrapper*>(object));
}

template <class T>
const T& unwrap(const void* object) {
  return static_cast<const T&>(*static_cast<const Wrapper*>(object));
}

/// Null for null.
inline void* inner_of(const void* object) { return object == nullptr ? nullptr : unwrap<Wrapper>(object).inner(); }

/// A new T around `inner`, or null if that is null.
template <class T>
Wrapper* wrap(const Algorithm& algorithm, void* inner) {
  return inner == nullptr ? nullptr : new (std::nothrow) T(algorithm, inner);
}

/// A function whose first argument, and no other, is an object of ours.
template <int kId, class Function>
struct Forward;

template <int kId, class Result, class Object, class... Arguments>
struct Forward<kId, Result(Object*, Arguments...)> {
  static Result call(Object* object, Arguments... arguments) {
    // libcrypto asks keys that it has not made yet what they have.
    if (object == nullptr) return Result();
    return unwrap<Wrapper>(object).template call<Result(Object*, Arguments...)>(kId, arguments...);
  }
};

template <int kId, class Function>
void offer_forwarded(Algorithm& algorithm) {
  algorithm.offer<Function>(kId, Forward<kId, Function>::call);
}

/// For a function that lists the parameters of a context, which may be null.
template <Kind kKind, int kId>
void offer_parameter_list(Algorithm& algorithm) {
  using Function = const OSSL_PARAM*(void* context, void* provider);
  algorithm.offer<Function>(kId, [](void* context, void* provider) {
    const Algorithm& own = algorithm_of(provider, kKind);
    return own.inner<Function>(kId)(inner_of(context), own.inner_provider());
  });
}

}  // namespace gpucrypt::provider
