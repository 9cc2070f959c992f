// Plans: the steps by which a method raises a base to one public exponent. docs/methods.md is the guide.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/export.hpp"

namespace gpucrypt::modexp {

/// What a method tells a reader about its plan. No result depends on it.
struct PlanNotes {
  /// The exponent's digits in `radix`, highest first, if the method reads digits.
  std::vector<int> digits{};
  unsigned radix = 0;
  /// The exponent's bits in groups, highest first, if the method slides a window.
  std::vector<std::string> windows{};
  /// The powers computed ahead for digits or windows to look up. The base does not count.
  std::size_t table_size = 0;
};

/// A straight-line program that runs unchanged on every back end. Each step makes a new value from earlier ones.
class GPUCRYPT_API Plan {
 public:
  /// The base, 1, and then one for each step: steps()[i] makes value kFirstComputed + i.
  using Value = std::uint32_t;
  static constexpr Value kBase = 0;
  static constexpr Value kOne = 1;
  static constexpr Value kFirstComputed = 2;

  static constexpr std::size_t kMaxSteps = std::size_t{1} << 20;
  static constexpr std::size_t kMaxSlots = 4096;

  /// Later releases may add values.
  enum class Operation : std::uint8_t { square, multiply, invert };
  /// `right` equals `left` unless the step multiplies.
  struct Step {
    Operation operation;
    Value left;
    Value right;
  };

  Plan() = default;
  Plan(const Plan&) = default;
  Plan& operator=(const Plan&) = default;
  /// A move leaves an empty plan behind.
  Plan(Plan&& other) noexcept { *this = std::move(other); }
  Plan& operator=(Plan&& other) noexcept {
    steps_ = std::exchange(other.steps_, {});
    result_ = std::exchange(other.result_, kOne);
    notes_ = std::exchange(other.notes_, {});
    return *this;
  }
  ~Plan() = default;

  /// These throw if a value does not exist yet, or beyond kMaxSteps. Squaring kOne and multiplying by it take no step.
  /// Every other step is run and counted, also one whose value nothing reads.
  Value square(Value x);
  Value multiply(Value x, Value y);
  /// An item whose value has no inverse still gets its power, by `binary-rtl`.
  Value invert(Value x);
  /// Which value is the power. At first it is kOne.
  void set_result(Value x);

  [[nodiscard]] const std::vector<Step>& steps() const& noexcept { return steps_; }
  /// A temporary gives a copy, so that `for (auto step : method.plan(e).steps())` is safe.
  [[nodiscard]] std::vector<Step> steps() const&& { return steps_; }
  [[nodiscard]] Value result() const noexcept { return result_; }
  [[nodiscard]] std::size_t count(Operation operation) const noexcept;
  /// How many numbers an item keeps at once: at least 2. Throws beyond kMaxSlots.
  [[nodiscard]] std::size_t slots() const;

  [[nodiscard]] PlanNotes& notes() & noexcept { return notes_; }
  [[nodiscard]] const PlanNotes& notes() const& noexcept { return notes_; }
  [[nodiscard]] PlanNotes notes() const&& { return notes_; }

 private:
  void require_known(Value x) const;
  Value append(Step step);

  std::vector<Step> steps_;
  Value result_ = kOne;
  PlanNotes notes_;
};

/// A method. It gets a big-endian exponent without leading zeros, and may be called from several threads at once. If it
/// throws an Error, the items with that exponent fail with its message; any other exception ends the call.
using Planner = std::function<Plan(ByteView exponent)>;

}  // namespace gpucrypt::modexp
