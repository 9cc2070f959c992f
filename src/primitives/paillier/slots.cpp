#include "primitives/paillier/slots.hpp"

#include <algorithm>

namespace gpucrypt::paillier {

Slots::Slots(const PublicState& key, const mpz_class& room, std::size_t count, std::size_t row_length)
    : n_(key.n), room_(room), bits_(bit_length(room) + 1), count_(count), row_length_(row_length) {
  for (std::size_t slot = 0; slot < count; ++slot) offset_ += room << slot * bits_;
  negated_offset_ = (n_ - offset_) % n_;
}

// The top 64 bits stay empty, so that a plaintext which was miscomputed or never packed is noticed.
Slots Slots::packed(const PublicState& key, const mpz_class& room, std::size_t row_length) {
  return {key, room, std::max<std::size_t>((key.bits - 64) / (bit_length(room) + 1), 1), row_length};
}

std::size_t Slots::first_value(std::size_t plaintext) const {
  return plaintext / plaintexts_per_row() * row_length_ + plaintext % plaintexts_per_row() * count_;
}

std::size_t Slots::values_in(std::size_t plaintext) const {
  return std::min(count_, row_length_ - plaintext % plaintexts_per_row() * count_);
}

void Slots::add_modulo(std::span<Limb> x, const mpz_class& y) const {
  Limbs sum(x.size() + 1);
  std::ranges::copy(x, sum.begin());
  add_to(sum, limbs_of(y));
  subtract_from(sum, limbs_of(n_));
  mpn_cnd_add_n(mask_if_negative(sum), x.data(), sum.data(), limbs_of(n_).data(), std::ssize(x));
}

void Slots::pack(std::span<Limb> plaintext, std::size_t index, const LimbTable& values) const {
  Limbs digit(std::max(values.width(), ceil_div(bits_, kLimbBits)));
  for (std::size_t slot = 0; slot < count_; ++slot) {
    std::ranges::fill(digit, 0);
    if (slot < values_in(index)) {
      const LimbView value = values[first_value(index) + slot];
      std::fill(std::ranges::copy(value, digit.begin()).out, digit.end(), mask_if_negative(value));
    }
    add_to(digit, limbs_of(room_));
    insert_bits(plaintext, digit, slot * bits_);
  }
  add_modulo(plaintext, negated_offset_);
}

Mask Slots::unpack(LimbView plaintext, std::size_t index, const mpz_class& bound, LimbTable& values) const {
  Limbs digits(plaintext.begin(), plaintext.end());
  add_modulo(digits, offset_);
  Mask is_bad = mask_if_less(count_ * bits_, secret_bit_length(digits));
  Limbs value(std::max(values.width(), ceil_div(bits_ + 1, kLimbBits)));
  Limbs magnitude(value.size());
  for (std::size_t slot = 0; slot < count_; ++slot) {
    extract_bits(value, digits, slot * bits_, bits_);
    subtract_from(value, limbs_of(room_));
    copy_magnitude(magnitude, value);
    const bool is_used = slot < values_in(index);
    is_bad |= mask_if_above(magnitude, is_used ? limbs_of(bound) : LimbView());
    if (is_used) std::copy_n(value.begin(), values.width(), values[first_value(index) + slot].begin());
  }
  return ~is_bad;
}

}  // namespace gpucrypt::paillier
