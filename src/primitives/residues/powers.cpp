#include "primitives/residues/powers.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "engine/engine_core.hpp"
#include "primitives/residues/products.hpp"
#include "primitives/residues/scalar.hpp"

namespace gpucrypt::residues {
namespace {

constexpr std::size_t kLargestBaseTable = std::size_t{32} << 20;
// A multi-power takes its bases, and its rows, in blocks whose tables and partial products are each about this large.
constexpr std::size_t kBlockBytes = std::size_t{8} << 20;
constexpr unsigned kNarrowestWindow = 2;

// A table must fit one of a device's four workspaces, beside the items that read it.
std::size_t within_device_limit(const Ring& ring, std::size_t bytes) {
  const EngineOptions& options = ring.engine.options();
  if (options.backend == Backend::cpu || options.backend == Backend::reference) return bytes;
  return std::clamp(options.device_memory_limit / 8, ring.record_bytes() << kNarrowestWindow, bytes);
}

void check_exponent_bits(std::size_t bits) {
  if (bits <= modexp::kMaxBits) return;
  throw Error(ErrorCode::invalid_argument,
              "an exponent has at most " + std::to_string(modexp::kMaxBits) + " bits, not " + std::to_string(bits));
}

// Whether an exponent fits is public.
Status status_of_exponent(ByteView exponent, std::size_t bits) {
  if (const Status status = gpucrypt::detail::status_of(exponent); status != Status::ok) return status;
  if (exponent.size() <= bits / 8) return Status::ok;
  const std::size_t top = exponent.size() - bits / 8 - 1;
  const Mask fits = mask_if_all_zero({exponent.data(), top}) & mask_if_zero(exponent[top] >> bits % 8);
  return declassify(fits) != 0 ? Status::ok : Status::number_too_large;
}

// For a window of up to 16 bits.
std::size_t digit_of(ByteView exponent, std::size_t index, unsigned window) {
  const unsigned low = std::min(window, 8U);
  return bits_at(exponent, index * window, low) | bits_at(exponent, index * window + low, window - low) << low;
}

std::size_t digits_in(std::size_t bits, unsigned window) { return std::max<std::size_t>(ceil_div(bits, window), 1); }

template <class Cost>
unsigned cheapest_window(unsigned narrowest, unsigned widest, const Cost& cost) {
  return std::ranges::min(std::views::iota(narrowest, widest + 1), {}, cost);
}

// Scanning a row is linear in the modulus's length, and a product is quadratic. This keeps it under a fifth.
unsigned widest_scanned_window(std::size_t record_bytes) {
  return std::clamp(static_cast<unsigned>(std::bit_width(record_bytes)) - 3, 4U, 7U);
}

// A row of the 2^window lowest powers for each base. Each round doubles the highest power.
Vector rows_of_powers(const Vector& bases, unsigned window) {
  Vector table = gather(bases, 2 * bases.size, [](std::size_t i) { return i % 2 == 0 ? kNoIndex : i / 2; });
  for (std::size_t known = 2; known < std::size_t{1} << window;) {
    const std::size_t wanted = std::min(2 * known - 1, std::size_t{1} << window);
    Lists lists(bases.size * wanted, 2);
    for (std::size_t i = 0; i < lists.count(); ++i) {
      const std::size_t row = i / wanted * known;
      const std::size_t exponent = i % wanted;
      lists[i][0] = row + std::min(exponent, known - 1);
      if (exponent >= known) lists[i][1] = row + exponent - (known - 1);
    }
    table = list_product(table, std::move(lists));
    known = wanted;
  }
  return table;
}

// rows_of_powers() as ResidueShape::split_table has it, or nothing if a base has no inverse. Each digit is a record
// modulo m, and there t R is x1 / x0.
std::optional<Vector> split_rows_of_powers(const Vector& bases, unsigned window) {
  SecretBytes root(bases.ring->modulus.bytes());
  store_limbs(root, bases.ring->modulus.limbs());
  const auto modulo_root = std::make_shared<const Ring>(bases.ring->engine, ByteArgument(root));
  const auto digits_of = [&](const Vector& x) { return Vector{modulo_root, 2 * x.size, x.records}; };
  Vector inverted = inverses(gather(digits_of(bases), bases.size, [](std::size_t i) { return 2 * i; }));
  if (!inverted.statuses.empty()) return std::nullopt;
  inverted = rows_of_powers(inverted, window);
  const Vector digits = digits_of(rows_of_powers(bases, window));
  Lists lists(digits.size, 2);
  for (std::size_t i = 0; i < digits.size; ++i) {
    lists[i][0] = i;
    if (i % 2 == 1) lists[i][1] = digits.size + i / 2;
  }
  return Vector{bases.ring, inverted.size, list_product(digits, std::move(lists), 0, &inverted).records};
}

// The exponents for some of the bases of some runs. The digits at one place of one row, for one run, make a strip.
struct ExponentMatrix {
  const Numbers& numbers;
  std::size_t row_length;
  std::size_t first_run;
  std::size_t runs;
  std::size_t first_base;
  std::size_t bases;
  unsigned window;
  std::size_t places;

  [[nodiscard]] std::size_t strips_of_a_run() const { return numbers.size() / row_length * places; }
  /// `strip` counts within a run.
  [[nodiscard]] std::size_t digit(std::size_t strip, std::size_t base) const {
    return digit_of(numbers[strip / places * row_length + first_base + base], strip % places, window);
  }
};

// Gives, for each of `count` strips, the product of the bases to the powers of their digits.
using StripProducts = std::function<Vector(std::size_t first, std::size_t count)>;

struct MultiPowerMethod {
  unsigned window;
  std::size_t most_bases;
  std::size_t most_strips;
  StripProducts (*prepare)(const Vector& x, const ExponentMatrix& exponents);
};

// Each group of `places` items is a number's digits in the exponent, lowest first, that are `squarings` bits apart.
Vector horner(const Vector& x, std::size_t places, unsigned squarings) {
  Lists lists(x.size / places, places);
  for (std::size_t i = 0; i < x.size; ++i) lists[i / places][places - 1 - i % places] = i;
  return list_product(x, std::move(lists), squarings);
}

// Straus's method, with one table for all strips.
StripProducts by_scanning(const Vector& x, const ExponentMatrix& exponents) {
  const std::size_t size = exponents.bases;
  const std::size_t parts = ceil_div(size, kMostFactors);
  const std::size_t factors = ceil_div(size, parts);
  const Vector padded = gather(x, exponents.runs * parts * factors, [&](std::size_t i) {
    const std::size_t run = exponents.first_run + i / (parts * factors);
    const std::size_t base = i % (parts * factors);
    return base < size ? run * exponents.row_length + exponents.first_base + base : kNoIndex;
  });
  return [=, table = rows_of_powers(padded, exponents.window)](std::size_t first, std::size_t count) {
    const std::size_t stride = BufferColumn::stride_for(factors);
    SecretBytes digits(parts * count * stride);
    Lists first_rows(parts * count, 1);
    EngineCore::of(table.ring->engine).pool().for_each(parts * count, 256, [&](std::size_t i) {
      const std::size_t first_base = i / count * factors;
      const std::size_t run = (first + i % count) / exponents.strips_of_a_run();
      const std::size_t strip = (first + i % count) % exponents.strips_of_a_run();
      first_rows[i][0] = run * parts * factors + first_base;
      for (std::size_t base = first_base; base < std::min(first_base + factors, size); ++base)
        digits[i * stride + base - first_base] = static_cast<std::uint8_t>(exponents.digit(strip, base));
    });
    Vector partial = table_product(table, exponents.window, factors, std::move(digits), std::move(first_rows));
    if (parts == 1) return partial;
    return products_of_bins(partial, sort_into_bins(count, [&](const auto& put) {
                              for (std::size_t i = 0; i < partial.size; ++i) put(i % count, i);
                            }));
  };
}

// Pippenger's method: a bucket for each value of a digit. The usual running product of the buckets is sequential. So
// they are laid out as a rectangle, whose rows and columns are multiplied up, and then those that have each bit.
Vector by_buckets(const Vector& x, const ExponentMatrix& exponents, std::size_t first, std::size_t count) {
  const unsigned window = exponents.window;
  const unsigned low_bits = window / 2;
  const std::size_t columns = std::size_t{1} << low_bits;
  const std::size_t lines = columns + (std::size_t{1} << (window - low_bits));

  const Vector buckets = products_of_bins(x, sort_into_bins(count << window, [&](const auto& put) {
                                            for (std::size_t strip = 0; strip < count; ++strip) {
                                              for (std::size_t base = 0; base < exponents.bases; ++base) {
                                                if (const std::size_t digit = exponents.digit(first + strip, base))
                                                  put((strip << window) + digit, exponents.first_base + base);
                                              }
                                            }
                                          }));
  const Vector of_lines = products_of_bins(buckets, sort_into_bins(count * lines, [&](const auto& put) {
                                             for (std::size_t i = 0; i < buckets.size; ++i) {
                                               const std::size_t strip = i >> window;
                                               if (const std::size_t column = i % columns)
                                                 put(strip * lines + column, i);
                                               if (const std::size_t row = (i - (strip << window)) >> low_bits)
                                                 put(strip * lines + columns + row, i);
                                             }
                                           }));
  const Vector of_bits = products_of_bins(of_lines, sort_into_bins(count * window, [&](const auto& put) {
                                            for (std::size_t i = 0; i < of_lines.size; ++i) {
                                              const std::size_t line = i % lines;
                                              const std::size_t digit =
                                                  line < columns ? line : (line - columns) << low_bits;
                                              for (unsigned bit = 0; bit < window; ++bit) {
                                                if ((digit >> bit & 1) != 0) put(i / lines * window + bit, i);
                                              }
                                            }
                                          }));
  return horner(of_bits, window, 1);
}

std::size_t rows_in(std::size_t group, const Numbers& exponents) {
  if (group == 0 && exponents.size() == 0) return 1;
  if (group != 0 && exponents.size() % group == 0) return exponents.size() / group;
  throw Error(ErrorCode::invalid_argument, std::to_string(exponents.size()) + " exponents do not make whole rows for " +
                                               std::to_string(group) + " bases");
}

// Calls make(first, count) for blocks that cover [first, end), and joins what it gives.
template <class Make>
Vector in_blocks(std::size_t first, std::size_t end, std::size_t most, const Make& make) {
  std::vector<Vector> parts;
  for (; first < end; first += most) parts.push_back(make(first, std::min(most, end - first)));
  return join(parts);
}

// A result fails as the first of its bases and exponents that does.
void pass_on_failures(Vector& results, const Vector& x, std::size_t group, const Numbers& exponents, std::size_t bits) {
  Vector checked{x.ring, exponents.size()};
  for (std::size_t i = 0; i < checked.size; ++i) checked.fail(i, status_of_exponent(exponents[i], bits));
  if (x.statuses.empty() && checked.statuses.empty()) return;
  const std::size_t rows = exponents.size() / group;
  for (std::size_t i = 0; i < results.size; ++i) {
    for (std::size_t k = 0; k < group; ++k) {
      results.fail(i, x.status(i / rows * group + k));
      results.fail(i, checked.status(i % rows * group + k));
    }
  }
}

Vector multi_powers_by(const MultiPowerMethod& method, const Vector& x, std::size_t group, const Numbers& exponents,
                       std::size_t bits) {
  const std::size_t rows = rows_in(group, exponents);
  const std::size_t all_runs = group == 0 ? 1 : x.size / group;
  if (rows == 0 || x.size == 0) return gather(x, all_runs * rows, [](std::size_t /*row*/) { return kNoIndex; });
  const std::size_t places = digits_in(bits, method.window);
  const Vector bases{x.ring, x.size, x.records};  // its failures are passed on below

  const auto of_runs = [&](std::size_t first_run, std::size_t runs) {
    Vector products;
    for (std::size_t first_base = 0; first_base < group; first_base += method.most_bases) {
      const std::size_t count = std::min(method.most_bases, group - first_base);
      const StripProducts strips =
          method.prepare(bases, {exponents, group, first_run, runs, first_base, count, method.window, places});
      const Vector part =
          in_blocks(0, runs * rows, ceil_div(method.most_strips, places), [&](std::size_t row, std::size_t some) {
            return horner(in_blocks(row * places, (row + some) * places, method.most_strips, strips), places,
                          method.window);
          });
      products = first_base == 0 ? part : elementwise(Arithmetic::product, products, part);
    }
    return products;
  };
  const std::size_t padded_group = group + (group - 1) / kMostFactors;
  Vector results = in_blocks(0, all_runs, std::max<std::size_t>(method.most_bases / padded_group, 1), of_runs);
  pass_on_failures(results, x, group, exponents, bits);
  return results;
}

Vector multi_powers_by_scanning(const Vector& x, std::size_t group, const Numbers& exponents, std::size_t bits) {
  check_exponent_bits(bits);
  const std::size_t bytes = x.ring->record_bytes();
  const std::size_t rows = rows_in(group, exponents);
  const std::size_t table_records = within_device_limit(*x.ring, kBlockBytes) / bytes;
  const unsigned widest = std::min<unsigned>(widest_scanned_window(bytes), std::bit_width(table_records) - 1);
  const unsigned window = cheapest_window(kNarrowestWindow, widest, [&](unsigned width) {
    return (std::size_t{1} << width) + rows * digits_in(bits, width);
  });
  const std::size_t most_bases = table_records >> window;
  const std::size_t parts = ceil_div(std::clamp<std::size_t>(group, 1, most_bases), kMostFactors);
  return multi_powers_by({window, most_bases, ceil_div(kBlockBytes, parts * (bytes + kMostFactors)), by_scanning}, x,
                         group, exponents, bits);
}

Vector powers_of(const Vector& x, const Numbers& exponents, std::size_t bits, bool is_public) {
  check_exponent_bits(bits);
  const std::size_t stride =
      BufferColumn::stride_for(Power::exponent_bytes({.exponent_bits = static_cast<std::uint16_t>(bits)}));
  SecretBytes reversed(exponents.size() * stride);
  Vector checked{x.ring, exponents.size()};
  for (std::size_t i = 0; i < exponents.size(); ++i) {
    const ByteView exponent = exponents[i];
    checked.fail(i, status_of_exponent(exponent, bits));
    if (checked.status(i) == Status::ok)
      std::copy_n(exponent.rbegin(), std::min(exponent.size(), ceil_div(bits, 8)), &reversed[i * stride]);
  }
  Vector results = power(x, std::move(reversed), bits, is_public);
  for (std::size_t i = 0; i < results.size; ++i) results.fail(i, checked.status(checked.size == 1 ? 0 : i));
  return results;
}

// The exponent is public.
std::size_t length_in_bits(ByteView exponent) {
  const auto top = std::ranges::find_if(exponent, [](std::uint8_t byte) { return byte != 0; });
  return top == exponent.end() ? 0 : 8 * static_cast<std::size_t>(exponent.end() - top - 1) + std::bit_width(*top);
}

}  // namespace

Vector powers(const Vector& x, const Numbers& exponents, std::size_t bits) {
  return powers_of(x, exponents, bits, /*is_public=*/false);
}

Vector powers_vartime(const Vector& x, ByteView exponent) {
  return powers_of(x, exponent, length_in_bits(exponent), /*is_public=*/true);
}

// Two items share a row of the table, each beside its inverse.
Vector signed_powers(const Vector& x, const Numbers& magnitudes, ByteView signs, std::size_t bits) {
  if (signs.size() != magnitudes.size()) throw Error(ErrorCode::invalid_argument, "each magnitude needs one sign");
  const std::size_t count = broadcast_size(x.size, magnitudes.size());
  const Vector inverted = inverses(x);
  const Vector table = gather(
      x, 4 * ceil_div(x.size, 2), [&](std::size_t i) { return i / 2 < x.size ? i / 2 + i % 2 * x.size : kNoIndex; },
      &inverted);
  const std::size_t stride = BufferColumn::stride_for(1);
  SecretBytes digits(count * stride);
  Lists rows(x.size, 1);
  for (std::size_t i = 0; i < count; ++i)
    digits[i * stride] = static_cast<std::uint8_t>(i % x.size % 2 * 2 + (signs[i % signs.size()] & 1));
  for (std::size_t i = 0; i < x.size; ++i) rows[i][0] = i / 2;
  Vector bases = table_product(table, kNarrowestWindow, 1, std::move(digits), std::move(rows));
  for (std::size_t i = 0; i < count; ++i) bases.fail(i, inverted.status(i % x.size));
  return powers(bases, magnitudes, bits);
}

Vector multi_powers(const Vector& x, const Numbers& exponents, std::size_t bits) {
  return multi_powers_by_scanning(x, x.size, exponents, bits);
}

Vector multi_powers_of_groups(const Vector& x, std::size_t group, const Numbers& exponents, std::size_t bits) {
  if (group == 0 || x.size % group != 0) {
    throw Error(ErrorCode::invalid_argument,
                std::to_string(x.size) + " bases do not make whole runs of " + std::to_string(group));
  }
  if (group == 1 && exponents.size() == 1) return powers(x, exponents, bits);
  return multi_powers_by_scanning(x, group, exponents, bits);
}

Vector multi_powers_vartime(const Vector& x, const Numbers& exponents) {
  constexpr std::size_t kMostBases = std::size_t{1} << 16;
  constexpr unsigned kWidestWindow = 12;
  constexpr std::size_t kBytesOfAMember = 4 * sizeof(Index);  // in its bin, and in a padded list
  std::size_t bits = 0;
  for (std::size_t i = 0; i < exponents.size(); ++i) {
    const std::size_t length = length_in_bits(exponents[i]);
    if (length <= modexp::kMaxBits) bits = std::max(bits, length);
  }
  const std::size_t bases = std::min(x.size, kMostBases);
  const unsigned window = cheapest_window(
      1, kWidestWindow, [&](unsigned width) { return digits_in(bits, width) * (bases + (std::size_t{1} << width)); });
  const auto prepare = [](const Vector& all, const ExponentMatrix& matrix) -> StripProducts {
    return [=](std::size_t first, std::size_t count) { return by_buckets(all, matrix, first, count); };
  };
  const std::size_t strip_bytes = (x.ring->record_bytes() << window) + bases * kBytesOfAMember;
  return multi_powers_by({window, kMostBases, ceil_div(kBlockBytes, strip_bytes), prepare}, x, x.size, exponents, bits);
}

detail::BaseTable::BaseTable(const Vector& base, std::size_t bits) : bits_(bits) {
  check_exponent_bits(bits);
  const Ring& ring = *base.ring;
  const std::size_t bytes = ring.record_bytes();
  const std::size_t largest = within_device_limit(ring, kLargestBaseTable);
  // With AVX-512, rows of two digits twice as long are 7 to 10% faster. With AVX2 they gain nothing.
  const bool scans_fast = ring.engine.options().backend != Backend::cuda &&
                          EngineCore::of(ring.engine).host_simd_level() >= SimdLevel::avx512;
  window_ = widest_scanned_window(bytes) + (ring.two_digits && scans_fast ? 1 : 0);
  while (window_ > kNarrowestWindow && (window_ > bits || digits_in(bits, window_) * bytes << window_ > largest))
    --window_;

  // These squarings follow each other, so one core does them best.
  const std::size_t rows = digits_in(bits, window_);
  ScalarRecords arithmetic(ring.shape(), kGmpRoutines);
  Limbs x(arithmetic.size());
  std::memcpy(x.data(), base.records->read().data(), bytes);
  SecretBytes bases(rows * bytes);
  for (std::size_t row = 0; row < rows; ++row) {
    std::memcpy(&bases[row * bytes], x.data(), bytes);
    for (unsigned bit = 0; bit < window_; ++bit) {
      arithmetic.square(x, x);
      arithmetic.finish(x);
    }
  }
  const Vector row_bases{base.ring, rows, std::make_shared<Buffer>(std::move(bases))};
  const std::optional<Vector> split = ring.two_digits ? split_rows_of_powers(row_bases, window_) : std::nullopt;
  is_split_ = split.has_value();
  table_ = split ? *split : rows_of_powers(row_bases, window_);
}

Vector detail::BaseTable::powers(const Numbers& exponents) const {
  const std::size_t rows = table_.size >> window_;
  Vector results;
  const std::size_t most = is_split_ ? kMostSplitFactors : kMostFactors;
  for (std::size_t row = 0; row < rows; row += most) {
    const std::size_t factors = std::min(most, rows - row);
    const std::size_t stride = BufferColumn::stride_for(factors);
    SecretBytes digits(exponents.size() * stride);
    EngineCore::of(table_.ring->engine).pool().for_each(exponents.size(), 1024, [&](std::size_t i) {
      for (std::size_t k = 0; k < factors; ++k)
        digits[i * stride + k] = static_cast<std::uint8_t>(digit_of(exponents[i], row + k, window_));
    });
    Lists first_row(1, 1);
    first_row[0][0] = row;
    const Vector part = table_product(table_, window_, factors, std::move(digits), std::move(first_row), is_split_);
    results = row == 0 ? part : elementwise(Arithmetic::product, results, part);
  }
  for (std::size_t i = 0; i < results.size; ++i) results.fail(i, status_of_exponent(exponents[i], bits_));
  return results;
}

}  // namespace gpucrypt::residues
