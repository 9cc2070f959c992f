#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "plan/step.hpp"

namespace gpucrypt {

/// A straight-line program that raises a base to one exponent. It shows that exponent, which must be public.
struct Plan {
  std::vector<Step> steps;
  std::size_t slots = 2;
  Slot result = kOneSlot;

  [[nodiscard]] std::size_t count(Operation operation) const;
  /// Whether the 1 that kOneSlot starts with is ever used.
  [[nodiscard]] bool reads_one() const;
};

/// Whether the two do the same steps.
bool same_plan(const Plan& a, const Plan& b);

/// Lets a method name each intermediate value once, and finds the slots for them afterwards.
class PlanBuilder {
 public:
  using Value = std::uint32_t;
  static constexpr Value kBase = kBaseSlot;
  static constexpr Value kOne = kOneSlot;

  /// Squaring kOne and multiplying by it take no step.
  Value square(Value x);
  Value multiply(Value x, Value y);
  Value invert(Value x);

  /// Keeps every step, and reuses a slot as soon as its value has been read for the last time.
  [[nodiscard]] Plan finish(Value result) const;

 private:
  struct Node {
    Operation operation;
    Value left;
    Value right;
  };
  static constexpr Value kFirstComputed = 2;

  Value append(Node node);

  std::vector<Node> nodes_;  // nodes_[i] computes value kFirstComputed + i
};

}  // namespace gpucrypt
