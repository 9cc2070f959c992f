// Batches of modular powers.
#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "gpucrypt/batch.hpp"
#include "gpucrypt/bytes.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/export.hpp"
#include "gpucrypt/plan.hpp"
#include "gpucrypt/results.hpp"

namespace gpucrypt::modexp {

/// The largest base, exponent or modulus. Leading zero bytes do not count.
inline constexpr std::size_t kMaxBits = 16384;

namespace detail {
struct Access;
struct MethodState;
class ModulusState;
class ExponentState;
}  // namespace detail

/// A way to compute a power. Only the default, `fixed-window`, may be given secrets.
class GPUCRYPT_API Method {
 public:
  Method();
  /// A built-in method, such as "cmm-sdr" or "m-ary:32": docs/methods.md lists them. Throws for any other name.
  explicit Method(std::string_view name);
  /// A method of your own. Each plan that it makes is checked against its exponent before it runs.
  Method(std::string name, Planner planner);
  /// One plan of your own. An item fails unless its exponent is exactly the one that the plan raises to. Throws if the
  /// plan is beyond a limit, or raises to a negative exponent.
  Method(std::string name, Plan plan);
  // No moves are declared, so no handle is ever empty.
  Method(const Method&) = default;
  Method& operator=(const Method&) = default;
  ~Method() = default;

  [[nodiscard]] const std::string& name() const noexcept;
  /// Whether branches and addresses depend on lengths alone, given an odd modulus.
  [[nodiscard]] bool constant_time() const noexcept;
  /// What the method does for this exponent. Throws if it has no plan for it; `fixed-window` never has one.
  [[nodiscard]] Plan plan(ByteArgument exponent) const;

 private:
  friend struct detail::Access;
  std::shared_ptr<const detail::MethodState> state_;
};

/// A modulus that keeps its Montgomery constants between calls. It may be secret, and is wiped with its last copy.
/// One that is 0 or too large is, as ever, the error of each item that uses it. Threads may share it.
class GPUCRYPT_API Modulus {
 public:
  explicit Modulus(ByteArgument big_endian);
  explicit Modulus(const char* digits) = delete;
  Modulus(const Modulus&) = default;
  Modulus& operator=(const Modulus&) = default;
  ~Modulus() = default;

 private:
  friend struct detail::Access;
  std::shared_ptr<const detail::ModulusState> state_;
};

/// An exponent that keeps each method's plan between calls. It may be secret, and is wiped with its last copy.
/// Threads may share it.
class GPUCRYPT_API Exponent {
 public:
  explicit Exponent(ByteArgument big_endian);
  explicit Exponent(const char* digits) = delete;
  Exponent(const Exponent&) = default;
  Exponent& operator=(const Exponent&) = default;
  ~Exponent() = default;

 private:
  friend struct detail::Access;
  std::shared_ptr<const detail::ExponentState> state_;
};

/// One big-endian number that all items share, or a Batch (or what makes one) with a number for each item.
/// Like a Batch, it keeps a temporary.
class Numbers {
 public:
  template <ByteString One>
  Numbers(const One& one) : one_(one), shared_(true) {}
  template <ByteString One>
    requires gpucrypt::detail::Temporary<One>
  Numbers(One&& one) : one_(std::forward<One>(one)), shared_(true) {}
  template <std::convertible_to<Batch> Each>
  Numbers(Each&& each) : numbers_(std::forward<Each>(each)) {}
  Numbers(std::initializer_list<gpucrypt::detail::KeptView> each) : numbers_(each) {}
  /// "497" is not the number 497.
  Numbers(const char* digits) = delete;

  [[nodiscard]] bool shared() const noexcept { return shared_; }
  /// How many numbers there are: 1 if shared.
  [[nodiscard]] std::size_t size() const noexcept { return shared_ ? 1 : numbers_.size(); }
  ByteView operator[](std::size_t item) const noexcept { return shared_ ? one_.view : numbers_[item]; }

 private:
  gpucrypt::detail::KeptView one_;
  Batch numbers_;
  bool shared_ = false;
};

/// Numbers, or in their place one Prepared object or a range of them.
template <class Prepared>
class Operand {
 public:
  template <std::convertible_to<Numbers> Raw>
  Operand(Raw&& numbers) : numbers_(std::in_place, std::forward<Raw>(numbers)) {}
  template <std::convertible_to<OneOrEach<Prepared>> Kept>
  Operand(Kept&& prepared) : prepared_(std::in_place, std::forward<Kept>(prepared)) {}
  Operand(std::initializer_list<gpucrypt::detail::KeptView> each) : numbers_(std::in_place, each) {}

 private:
  friend struct detail::Access;
  std::optional<Numbers> numbers_;
  std::optional<OneOrEach<Prepared>> prepared_;
};

struct Options {
  Method method{};
};

/// base^exponent mod modulus for each item, in as many bytes as its modulus was passed in. 0^0 is 1, and so is any
/// other empty product. Sizes may be mixed. Operands that are not shared must be equally many; if all three are
/// shared, there is one item.
///
/// An item fails, alone, with Status::zero_modulus or Status::number_too_large, or with Status::no_plan if the method's
/// plan is not for its exponent or would take unreasonable time or memory.
///
/// Secrets: under `fixed-window` with an odd modulus, all three numbers may be secret. Time follows their lengths as
/// passed, so pad a secret to a fixed length. An even modulus goes to GMP, which takes variable time and wipes nothing.
GPUCRYPT_API void power(const Engine& engine, const Numbers& bases, const Operand<Exponent>& exponents,
                        const Operand<Modulus>& moduli, Results& results, const Options& options = {});

[[nodiscard]] inline Results power(const Engine& engine, const Numbers& bases, const Operand<Exponent>& exponents,
                                   const Operand<Modulus>& moduli, const Options& options = {}) {
  Results results;
  power(engine, bases, exponents, moduli, results, options);
  return results;
}

}  // namespace gpucrypt::modexp
