// What the public Method, Modulus and Exponent hold.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "bignum/odd_modulus.hpp"
#include "gpucrypt/modexp.hpp"
#include "plan/plan.hpp"

namespace gpucrypt::modexp::detail {

/// The number without its bytes beyond kMaxBits, or nothing if one of those is not zero. The rest stays secret.
std::optional<ByteView> within_limit(ByteView number);

/// What a method has for one exponent.
struct Planned {
  gpucrypt::Plan plan{};
  std::size_t inversions = 0;
  /// Why there is no plan. Nothing if there is one.
  std::optional<std::string> refusal{};
};

struct MethodState : std::enable_shared_from_this<MethodState> {
  MethodState(std::string method_name, Planner checked_planner, bool is_built_in)
      : name(std::move(method_name)), planner(std::move(checked_planner)), built_in(is_built_in) {}

  /// This treats the exponent as public.
  [[nodiscard]] std::shared_ptr<const Planned> plan(ByteView exponent) const;

  std::string name;
  /// Its plans can be trusted. Empty for the fixed window.
  Planner planner;
  /// If so, the name alone says what it does.
  bool built_in;
};

/// A checked modulus. Its length and parity are public, and so is all of an even one.
class ModulusState {
 public:
  explicit ModulusState(ByteView big_endian);

  [[nodiscard]] Status status() const { return status_; }
  /// Null unless the modulus is good and odd.
  [[nodiscard]] const OddModulus* odd() const { return odd_ ? &*odd_ : nullptr; }
  [[nodiscard]] ByteView even() const { return even_; }
  [[nodiscard]] std::size_t bytes_as_passed() const { return bytes_as_passed_; }

 private:
  std::size_t bytes_as_passed_;
  Status status_;
  std::optional<OddModulus> odd_;
  SecretBytes even_;
};

class ExponentState {
 public:
  explicit ExponentState(ByteView big_endian)
      : bytes_(big_endian.begin(), big_endian.end()),
        view_(gpucrypt::detail::status_of(big_endian) == Status::ok ? ByteView(bytes_) : big_endian) {}

  /// If the exponent was a failed item, so is this.
  [[nodiscard]] ByteView bytes() const { return view_; }
  /// Made on first use. This treats the exponent as public.
  [[nodiscard]] std::shared_ptr<const Planned> plan(const MethodState& method) const;

 private:
  struct Kept {
    std::shared_ptr<const MethodState> method;
    std::shared_ptr<const Planned> planned;
  };

  SecretBytes bytes_;
  ByteView view_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Kept> plans_;  // by the method's name
};

/// The way into the public classes.
struct Access {
  template <class Handle>
  static const auto& state(const Handle& handle) {
    return *handle.state_;
  }
  template <class Prepared>
  static const std::optional<Numbers>& numbers(const Operand<Prepared>& operand) {
    return operand.numbers_;
  }
  template <class Prepared>
  static const std::optional<OneOrEach<Prepared>>& prepared(const Operand<Prepared>& operand) {
    return operand.prepared_;
  }
};

}  // namespace gpucrypt::modexp::detail
