// How signed integers lie in plaintexts modulo n: one in each, or several as the digits of one number. They are secret.
#pragma once

#include <gmpxx.h>

#include <cstddef>
#include <span>

#include "primitives/paillier/encoding.hpp"
#include "primitives/paillier/key_state.hpp"

namespace gpucrypt::paillier {

/// A plaintext is the sum of v_j 2^(j bits), for signed v_j of magnitude up to `room`. Adding `room` to each makes
/// them unsigned digits, so no borrow needs to be followed.
class Slots {
 public:
  /// One value in each plaintext. The room is below n / 3.
  static Slots single(const PublicState& key, const mpz_class& room) { return {key, room, 1, 1}; }
  /// As many as fit, for rows of `row_length` values. A row starts a new plaintext.
  static Slots packed(const PublicState& key, const mpz_class& room, std::size_t row_length);

  [[nodiscard]] const mpz_class& room() const { return room_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t row_length() const { return row_length_; }
  [[nodiscard]] std::size_t plaintexts_per_row() const { return ceil_div(row_length_, count_); }
  /// The index of the first value in a plaintext.
  [[nodiscard]] std::size_t first_value(std::size_t plaintext) const;

  /// Fills plaintext number `index`, which is 0 before.
  void pack(std::span<Limb> plaintext, std::size_t index, const LimbTable& values) const;
  /// The reverse. Returns all ones if the plaintext holds nothing but values within `bound`.
  Mask unpack(LimbView plaintext, std::size_t index, const mpz_class& bound, LimbTable& values) const;

 private:
  Slots(const PublicState& key, const mpz_class& room, std::size_t count, std::size_t row_length);
  [[nodiscard]] std::size_t values_in(std::size_t plaintext) const;
  /// x = x + y mod n, for numbers below n.
  void add_modulo(std::span<Limb> x, const mpz_class& y) const;

  mpz_class n_;
  mpz_class room_;
  std::size_t bits_;
  std::size_t count_;
  std::size_t row_length_;
  mpz_class offset_;  // `room` in every slot
  mpz_class negated_offset_;
};

}  // namespace gpucrypt::paillier
