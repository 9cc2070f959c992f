#include "plan/power_table.hpp"

#include <algorithm>
#include <bit>

namespace gpucrypt {

PowerTable::PowerTable(Draft& plan, std::size_t limit) : plan_(plan), known_(limit) {
  known_[0] = Draft::kOne;
  known_[1] = Draft::kBase;
}

Power PowerTable::get(std::size_t exponent) {
  if (const auto value = known_[exponent]) return {*value, exponent};
  const auto from = [&](std::size_t part) {
    const Power first = get(part);
    return product(first, get(exponent - part));
  };
  if (exponent % 2 == 0 && known_[exponent / 2]) return from(exponent / 2);

  // One step if two powers at hand add up to it. Failing that, bridge the gap from the nearest, or halve.
  std::size_t nearest = 0;
  for (std::size_t part = exponent - 1; 2 * part > exponent; --part) {
    if (!known_[part]) continue;
    if (known_[exponent - part]) return from(part);
    nearest = std::max(nearest, part);
  }
  if (nearest != 0) return from(nearest);
  return from(exponent % 2 == 0 ? exponent / 2 : exponent - 1);
}

std::size_t PowerTable::precompute(std::vector<std::size_t> exponents) {
  std::sort(exponents.begin(), exponents.end());
  std::size_t count = 0;
  std::size_t previous = 1;
  for (const std::size_t exponent : exponents) {
    if (exponent <= previous) continue;
    get(exponent);
    previous = exponent;
    ++count;
  }
  return count;
}

Power PowerTable::product(Power x, Power y) {
  const std::size_t exponent = std::min(x.exponent + y.exponent, Power::kLarge);
  std::optional<Draft::Value> beyond_limit;
  std::optional<Draft::Value>& value = exponent < known_.size() ? known_[exponent] : beyond_limit;
  if (!value) value = x.value == y.value ? plan_.square(x.value) : plan_.multiply(x.value, y.value);
  return {*value, exponent};
}

Power PowerTable::raise(Power x, unsigned factor) {
  Power power = x;
  for (unsigned bit = std::bit_floor(factor) / 2; bit != 0; bit /= 2) {
    power = product(power, power);
    if ((factor & bit) != 0) power = product(power, x);
  }
  return power;
}

Power PowerTable::shift(Power x, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) x = product(x, x);
  return x;
}

}  // namespace gpucrypt
