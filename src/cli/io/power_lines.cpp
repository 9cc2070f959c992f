#include "cli/io/power_lines.hpp"

#include <algorithm>

#include "gpucrypt/gmp.hpp"

namespace gpucrypt::cli {
namespace {

bool take_sign(SecretBytes& number) {
  const bool negative = number.back() != 0;
  number.pop_back();
  return negative;
}

void remove_signs(std::vector<SecretBytes>& values) {
  const bool negative_base = take_sign(values[0]);
  const bool negative_exponent = take_sign(values[1]);
  if (!negative_base && !negative_exponent) return;
  const mpz_class modulus = to_mpz(values[2]);
  if (modulus <= 1) return;  // the base then makes no difference
  mpz_class base = to_mpz(values[0]);
  if (negative_base) base = (modulus - base % modulus) % modulus;
  if (negative_exponent && mpz_invert(base.get_mpz_t(), base.get_mpz_t(), modulus.get_mpz_t()) == 0) {
    throw BadText("the exponent is negative, and the base has no inverse for this modulus");
  }
  const Bytes bytes = to_bytes(base);
  values[0].assign(bytes.begin(), bytes.end());
}

// A number that every line repeats is prepared once, and a shared modulus has the faster GPU kernel.
modexp::Numbers shared_if_all_equal(const Batch& numbers) {
  if (numbers.empty()) return numbers;
  for (std::size_t item = 1; item < numbers.size(); ++item) {
    if (!std::ranges::equal(numbers[item], numbers[0])) return numbers;
  }
  return numbers[0];
}

}  // namespace

LineJob power_lines(const Engine& engine, const modexp::Options& options, Radix radix) {
  const auto with_sign = [radix](std::string_view text) { return parse_signed_number(text, radix); };
  const auto without_sign = [radix](std::string_view text) { return parse_number(text, radix); };
  return {.format = {.columns = {{{"base", "bases", "b", "g", "x", "a"}, with_sign},
                                 {{"exponent", "exponents", "exp", "power", "e", "d"}, with_sign},
                                 {{"modulus", "moduli", "modulo", "mod", "m", "n", "p"}, without_sign}}},
          .prepare = remove_signs,
          .compute =
              [engine, options](std::span<const Batch> columns, Results& results) {
                modexp::power(engine, columns[0], shared_if_all_equal(columns[1]), shared_if_all_equal(columns[2]),
                              results, options);
              },
          .print = [radix](SecretText& out, ByteView power) { print_number(out, power, radix); }};
}

}  // namespace gpucrypt::cli
