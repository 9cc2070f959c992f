#include "cli/modexp_job.hpp"

#include <algorithm>

namespace gpucrypt::cli {
namespace {

// A number that every line repeats is prepared once, and a shared modulus has the faster GPU kernel.
modexp::Numbers shared_if_all_equal(const Batch& numbers) {
  if (numbers.empty()) return numbers;
  for (std::size_t item = 1; item < numbers.size(); ++item) {
    if (!std::ranges::equal(numbers[item], numbers[0])) return numbers;
  }
  return numbers[0];
}

}  // namespace

LineJob modexp_job(const Engine& engine, const modexp::Options& options, Radix radix) {
  const auto parse = [radix](std::string_view text) { return parse_number(text, radix); };
  return {.columns = {{{"base", "bases", "b", "g", "x", "a"}, parse},
                      {{"exponent", "exponents", "exp", "power", "e", "d"}, parse},
                      {{"modulus", "moduli", "modulo", "mod", "m", "n", "p"}, parse}},
          .compute =
              [engine, options](std::span<const Batch> columns, Results& results) {
                modexp::power(engine, columns[0], shared_if_all_equal(columns[1]), shared_if_all_equal(columns[2]),
                              results, options);
              },
          .print = [radix](SecretText& out, ByteView power) { print_number(out, power, radix); }};
}

}  // namespace gpucrypt::cli
