#include "gpucrypt/unified_multiplier.hpp"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "gpucrypt/error.hpp"
#include "study/unified_core.hpp"

namespace gpucrypt::study {

Words word_level_montgomery(const UnifiedCore& core, const Words& a, const Words& b, const Words& m) {
  const std::size_t n = m.size() - 1;
  const std::uint16_t m0_prime = core.quotient_factor(m[0]);
  Words c(n + 1);
  for (std::size_t j = 0; j < n; ++j) {
    UnifiedCore::Sum cs = core.multiply_add(c[0], a[0], b[j]);
    const std::uint16_t u = core.low(core.multiply_add(0, core.low(cs), m0_prime));
    cs = core.carry(core.multiply_add(cs, m[0], u));
    for (std::size_t i = 1; i <= n; ++i) {
      cs = core.multiply_add(core.multiply_add(core.add(cs, c[i]), a[i], b[j]), m[i], u);
      c[i - 1] = core.low(cs);
      cs = core.carry(cs);
    }
    c[n] = core.low(cs);
  }
  return c;
}

namespace {

void require(bool condition, const std::string& message) {
  if (!condition) throw Error(ErrorCode::invalid_argument, "the unified multiplier needs " + message);
}

void require_words_fit(const Words& words, unsigned word_bits) {
  require(std::ranges::all_of(words, [&](std::uint16_t word) { return word >> word_bits == 0; }),
          "words of " + std::to_string(word_bits) + " bits");
}

bool is_less(const Words& a, const Words& b) {
  return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
}

// In a binary field, a polynomial is reduced if it is less than the modulus's leading term.
Words leading_term(Words polynomial) {
  const auto top = std::find_if(polynomial.rbegin(), polynomial.rend(), [](std::uint16_t word) { return word != 0; });
  *top = std::bit_floor(*top);
  std::fill(top + 1, polynomial.rend(), 0);
  return polynomial;
}

Words checked_operand(Words operand, Arithmetic arithmetic, const Words& modulus, unsigned word_bits) {
  require(operand.size() + 1 == modulus.size(),
          "operands of " + std::to_string(modulus.size() - 1) + " words, not " + std::to_string(operand.size()));
  require_words_fit(operand, word_bits);
  operand.push_back(0);
  if (arithmetic == Arithmetic::prime_field || arithmetic == Arithmetic::binary_field) {
    require(is_less(operand, arithmetic == Arithmetic::prime_field ? modulus : leading_term(modulus)),
            "operands that are reduced by the modulus");
  }
  return operand;
}

Words fully_reduced(Words c, Arithmetic arithmetic, const Words& modulus, unsigned word_bits) {
  if (arithmetic == Arithmetic::prime_field && !is_less(c, modulus)) {
    int borrow = 0;
    for (std::size_t i = 0; i < c.size(); ++i) {
      const int difference = c[i] - modulus[i] - borrow;
      borrow = difference < 0 ? 1 : 0;
      c[i] = static_cast<std::uint16_t>(difference + (borrow << word_bits));
    }
  }
  c.pop_back();
  return c;
}

Words x_to_the_n_minus_1(std::size_t n, unsigned minus_one) {
  Words modulus(n + 1);
  modulus.front() = static_cast<std::uint16_t>(minus_one);
  modulus.back() = 1;
  return modulus;
}

}  // namespace

UnifiedMultiplier::UnifiedMultiplier(Arithmetic arithmetic, Words modulus, unsigned word_bits)
    : arithmetic_(arithmetic), modulus_(std::move(modulus)), word_bits_(word_bits) {
  require(word_bits >= 2 && word_bits <= 16, "words of 2 to 16 bits, not " + std::to_string(word_bits));
  require(modulus_.size() >= 2, "N to be at least 1");
  require_words_fit(modulus_, word_bits);
  require(arithmetic == Arithmetic::ntru_mod_3 || modulus_.front() % 2 == 1, "a modulus whose lowest bit is set");
  require(modulus_.back() <= 1, "a modulus of degree at most N times the word size");
}

UnifiedMultiplier UnifiedMultiplier::prime_field(Words modulus, unsigned word_bits) {
  modulus.push_back(0);
  return {Arithmetic::prime_field, std::move(modulus), word_bits};
}

UnifiedMultiplier UnifiedMultiplier::binary_field(Words modulus, unsigned word_bits) {
  return {Arithmetic::binary_field, std::move(modulus), word_bits};
}

UnifiedMultiplier UnifiedMultiplier::ntru(std::size_t n, unsigned word_bits) {
  return {Arithmetic::ntru, x_to_the_n_minus_1(n, (1U << std::min(word_bits, 16U)) - 1), word_bits};
}

UnifiedMultiplier UnifiedMultiplier::ntru_mod_3(std::size_t n) {
  return {Arithmetic::ntru_mod_3, x_to_the_n_minus_1(n, 2), 2};
}

Words UnifiedMultiplier::multiply(const Words& a, const Words& b) const {
  const auto checked = [&](const Words& words) { return checked_operand(words, arithmetic_, modulus_, word_bits_); };
  return fully_reduced(word_level_montgomery({arithmetic_, word_bits_}, checked(a), checked(b), modulus_), arithmetic_,
                       modulus_, word_bits_);
}

Simulation UnifiedMultiplier::simulate(const Words& a, const Words& b) const {
  const auto checked = [&](const Words& words) { return checked_operand(words, arithmetic_, modulus_, word_bits_); };
  Simulation run = step_control_stages({arithmetic_, word_bits_}, checked(a), checked(b), modulus_);
  run.product = fully_reduced(std::move(run.product), arithmetic_, modulus_, word_bits_);
  return run;
}

}  // namespace gpucrypt::study
