#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "plan/plan.hpp"

namespace gpucrypt {

/// A value of a plan, and its exponent if that is small.
struct Power {
  static constexpr std::size_t kLarge = std::size_t{1} << 30;

  Draft::Value value = Draft::kOne;
  std::size_t exponent = 0;  ///< At most kLarge, which stands for any from there on.
};

/// Adds steps to a plan, and remembers each power below a limit so that none is computed twice.
class PowerTable {
 public:
  /// `limit` is at least 2.
  PowerTable(Draft& plan, std::size_t limit);

  /// A power below the limit, which is computed in few steps from those at hand if it is not one of them.
  Power get(std::size_t exponent);
  /// Gets each, from the lowest up. Returns how many of them differ and are above 1.
  std::size_t precompute(std::vector<std::size_t> exponents);

  /// A squaring if the two are the same.
  Power product(Power x, Power y);
  /// x^factor by the binary method. `factor` is at least 1.
  Power raise(Power x, unsigned factor);
  /// x^(2^count).
  Power shift(Power x, std::size_t count);

 private:
  Draft& plan_;
  std::vector<std::optional<Draft::Value>> known_;
};

}  // namespace gpucrypt
