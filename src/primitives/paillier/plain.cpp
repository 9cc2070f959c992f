// The plain arrays that go in and come out. Their numbers are secret.
#include <bit>
#include <string>

#include "base/results_writer.hpp"
#include "primitives/paillier/doubles.hpp"
#include "primitives/paillier/encoding.hpp"
#include "primitives/paillier/shape.hpp"

namespace gpucrypt::paillier {
namespace {

// An unsigned number gets a second limb for its sign.
template <class T>
std::shared_ptr<const PlainState> copy_of(std::span<const T> numbers, const Shape& shape) {
  require_volume(shape, numbers.size());
  PlainState plain{shape, std::floating_point<T>, LimbTable(numbers.size(), std::is_unsigned_v<T> ? 2 : 1)};
  for (std::size_t i = 0; i < numbers.size(); ++i) plain.numbers[i].front() = std::bit_cast<Limb>(numbers[i]);
  return std::make_shared<PlainState>(std::move(plain));
}

void require_to_fit(Mask fits, const Shape& shape, std::size_t i, const std::string& type) {
  if (declassify(fits) == 0) throw Error(ErrorCode::overflow, name_item(shape, i) + " is too large for " + type);
}

}  // namespace

void Plain::assign(std::span<const double> numbers, const Shape& shape) { state_ = copy_of(numbers, shape); }
void Plain::assign(std::span<const std::int64_t> numbers, const Shape& shape) { state_ = copy_of(numbers, shape); }
void Plain::assign(std::span<const std::uint64_t> numbers, const Shape& shape) { state_ = copy_of(numbers, shape); }

Plain Plain::from_signed_bytes(const Numbers& integers, const Shape& shape) {
  require_volume(shape, integers.size());
  std::size_t longest = 1;
  for (std::size_t i = 0; i < integers.size(); ++i) {
    if (const Status status = gpucrypt::detail::status_of(integers[i]); status != Status::ok)
      throw Error(ErrorCode::item_failed, name_item(shape, i) + " had failed: " + std::string(describe(status)));
    longest = std::max(longest, integers[i].size());
  }
  PlainState plain{shape, false, LimbTable(integers.size(), limbs_for_bytes(longest))};
  SecretBytes extended(plain.numbers.width() * sizeof(Limb));
  for (std::size_t i = 0; i < integers.size(); ++i) {
    const ByteView integer = integers[i];
    const auto sign = static_cast<std::uint8_t>(integer.empty() ? 0 : mask_from_bit(integer.front() >> 7));
    std::fill(extended.begin(), std::ranges::copy_backward(integer, extended.end()).out, sign);
    load_limbs(plain.numbers[i], extended);
  }
  return Access::make<Plain>(std::move(plain));
}

const Shape& Plain::shape() const noexcept { return state_->shape; }

const Shape& Decrypted::shape() const noexcept { return state_->shape; }
unsigned Decrypted::scale() const noexcept { return state_->scale; }

std::vector<double> Decrypted::doubles() const {
  const LimbTable& numbers = state_->numbers;
  SecretVector<double> values(numbers.size());
  Limbs magnitude(numbers.width());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Mask is_negative = copy_magnitude(magnitude, numbers[i]);
    const std::uint64_t bits = nearest_double_bits(magnitude, scale());
    require_to_fit(~mask_if_equal(bits, kInfinityBits), shape(), i, "a double");
    values[i] = std::bit_cast<double>(bits | (is_negative & kSignBit));
  }
  return {values.begin(), values.end()};
}

std::vector<std::int64_t> Decrypted::integers() const {
  if (scale() != 0)
    throw Error(ErrorCode::invalid_argument, "the scale is " + std::to_string(scale()) + ", so these are no integers");
  const LimbTable& numbers = state_->numbers;
  SecretVector<std::int64_t> values(numbers.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Mask sign = mask_if_negative(numbers[i].first(1));
    Limb excess = 0;
    for (const Limb limb : numbers[i].subspan(1)) excess |= limb ^ sign;
    require_to_fit(mask_if_zero(excess), shape(), i, "64 bits");
    values[i] = static_cast<std::int64_t>(numbers[i].front());
  }
  return {values.begin(), values.end()};
}

Results Decrypted::signed_bytes() const {
  const LimbTable& numbers = state_->numbers;
  Results results;
  ResultsWriter writer(results, numbers.size(), [&](std::size_t /*item*/) { return numbers.width() * sizeof(Limb); });
  for (std::size_t i = 0; i < numbers.size(); ++i) store_limbs(writer[i], numbers[i]);
  return results;
}

}  // namespace gpucrypt::paillier
