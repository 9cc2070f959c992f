#include "primitives/modexp/cuda/records.hpp"

#include <gmp.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "primitives/modexp/operations.hpp"

namespace gpucrypt::cuda {
namespace {

static_assert(std::endian::native == std::endian::little, "a host limb goes to the device as two 32-bit limbs");

// What is kept in a modulus's memo.
struct RModM {
  Limbs limbs;
};
struct FoldMatrix {
  SecretBytes bytes;
};

void write_constants(ByteSpan out, const OddModulus& modulus, int limbs, std::size_t r_bits) {
  const Record record{limbs};
  const auto number_at = [&](int offset) { return out.subspan(bytes_of(offset), bytes_of(limbs)); };
  const auto& one = modulus.memo().get<RModM>(r_bits, [&] { return RModM{modulus.divisor().power_of_two(r_bits)}; });
  const Limb inverse = modulus.negated_inverse();
  write_number(number_at(0), modulus.limbs());
  write_number(number_at(record.one()), one.limbs);
  write_number(number_at(record.r_squared()), modulus.r_squared(r_bits));
  write_number(out.subspan(bytes_of(record.inverse()), bytes_of(record.size() - record.inverse())),
               LimbView(&inverse, 1));
}

// The B operands of mma.m16n8k32 in kernels/cuda/warp/fold.cuh, as [limb of the quarter][tile of 32 rows][lane]
// [tile of the pair][half of the rows][row]. This gives the place of byte `column` of F_row.
std::size_t place_in_matrix(std::size_t limbs, std::size_t row, std::size_t column) {
  const std::size_t lane = 4 * (2 * (column / limbs) + column % 2) + row % 16 / 4;
  const std::size_t tile = column % limbs / 4 * (limbs / 8) + row / 32;
  return (tile * kWarpSize + lane) * 16 + column % 4 / 2 * 8 + row % 32 / 16 * 4 + row % 4;
}

// F_i = 2^(8i - 32 limbs) mod m, each at most m. Going down from 1, each is a Montgomery step of one byte from the
// last.
SecretBytes fold_matrix(const OddModulus& modulus, int limbs) {
  const std::size_t bytes = bytes_of(limbs);
  const mp_size_t length = std::ssize(modulus.limbs());
  SecretBytes matrix(bytes * bytes);
  Limbs f(bytes / sizeof(Limb) + 1);
  f[0] = 1;
  for (std::size_t row = bytes; row-- > 0;) {
    f[modulus.limbs().size()] =
        mpn_addmul_1(f.data(), modulus.limbs().data(), length, f[0] * modulus.negated_inverse() & 0xff);
    mpn_rshift(f.data(), f.data(), length + 1, 8);
    for (std::size_t column = 0; column < bytes; ++column) {
      matrix[place_in_matrix(bytes / 4, row, column)] = static_cast<std::uint8_t>(f[column / 8] >> column % 8 * 8);
    }
  }
  return matrix;
}

}  // namespace

// Few sizes keep the build short. Below 1024 bits, where speed matters least, two classes share each.
int kernel_limbs(std::size_t bytes) {
  const std::size_t bits = size_class(bytes);
  return static_cast<int>(bits <= 512 ? 16 : bits <= 1024 ? 32 : bits / 32);
}

void write_number(ByteSpan out, LimbView number) {
  const std::size_t bytes = std::min(out.size(), number.size_bytes());
  std::memcpy(out.data(), number.data(), bytes);
  std::ranges::fill(out.subspan(bytes), 0);
}

void write_number(ByteSpan out, ByteView big_endian) { load_limbs(as_array<Limb>(out), big_endian); }

void write_record(ByteSpan out, const OddModulus& modulus, int limbs) {
  write_constants(out, modulus, limbs, 8 * bytes_of(limbs));
}

void write_record_with_matrix(ByteSpan out, const OddModulus& modulus, int limbs) {
  write_constants(out, modulus, limbs, 8 * bytes_of(limbs + 1));
  const auto& matrix = modulus.memo().get<FoldMatrix>(limbs, [&] { return FoldMatrix{fold_matrix(modulus, limbs)}; });
  std::ranges::copy(matrix.bytes, out.subspan(bytes_of(Record{limbs}.size())).begin());
}

void write_plan(ByteSpan out, const Plan& plan) {
  std::ranges::fill(out, 0);
  as_array<PlanHeader>(out)[0] = {.steps = static_cast<int>(plan.steps.size()), .result_slot = plan.result};
  std::ranges::copy(plan.steps, as_array<Step>(out.subspan(sizeof(PlanHeader))).begin());
}

}  // namespace gpucrypt::cuda
