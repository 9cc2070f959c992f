#include "primitives/blind_rsa/arithmetic.hpp"

#include <algorithm>

#include "bignum/inverse.hpp"
#include "primitives/modexp/cpu.hpp"
#include "primitives/modexp/cpu_path.hpp"

namespace gpucrypt::blind_rsa {
namespace {

bool invert(std::span<Limb> x, const OddModulus& n) { return declassify(invert_secret(x, n)) != 0; }

}  // namespace

HostPowers host_arithmetic(const EngineCore& engine) {
  return powers_on_one_thread(cpu_path(engine.host_simd_level()).kernel);
}

// Each Montgomery product divides by R. Those on the way back undo those on the way out, so nothing is converted.
std::vector<bool> invert_all(std::span<Limb> numbers, const OddModulus& n, const HostPowers& arithmetic) {
  const std::size_t size = n.limbs().size();
  const std::size_t count = numbers.size() / size;
  const auto at = [size](std::span<Limb> all, std::size_t i) { return all.subspan(i * size, size); };
  std::vector<bool> exists(count, true);

  Limbs products(numbers.begin(), numbers.end());  // each of all numbers up to its own
  for (std::size_t i = 1; i < count; ++i) arithmetic.product(at(products, i), at(products, i - 1), at(numbers, i), n);
  const std::span<Limb> inverse = at(products, count - 1);
  if (!invert(inverse, n)) {
    for (std::size_t i = 0; i < count; ++i) exists[i] = invert(at(numbers, i), n);
    return exists;
  }
  for (std::size_t i = count - 1; i > 0; --i) {
    arithmetic.product(at(products, i - 1), at(products, i - 1), inverse, n);
    arithmetic.product(inverse, inverse, at(numbers, i), n);
    std::ranges::copy(at(products, i - 1), at(numbers, i).begin());
  }
  std::ranges::copy(inverse, numbers.begin());
  return exists;
}

bool is_coprime(Limbs x, const OddModulus& n) { return invert(x, n); }

}  // namespace gpucrypt::blind_rsa
