// Moves records, which are numbers in 64-bit words, into and out of the lanes of a LaneKernel. Every number and digit
// is secret.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cpu/lane_kernel.hpp"

namespace gpucrypt {

/// Each call serves one register group. `words` is an aligned array [word][lane], and a count of words is a multiple
/// of 4.
struct RecordKernel {
  /// look_up()'s stride is a multiple of 8, and at least this.
  static constexpr std::size_t kFewestEntries = 16;
  /// look_up() loads a table once for this many registers.
  static constexpr std::size_t kRegistersAtOnce = 4;

  /// out[word * stride + r] = that word of records[r], for r below `count`, which is a multiple of 4.
  void (*gather)(LaneWord* out, std::size_t stride, const std::uint8_t* const* records, std::size_t count,
                 std::size_t word_count);
  /// The reverse, for all lanes.
  void (*scatter)(std::uint8_t* const* records, const LaneWord* words, std::size_t word_count);
  /// Each lane gets the entry that its digit names, from table[word * stride + entry]. All entries are read. It serves
  /// any number of `registers`, whose digits lie end to end, and whose words start `pitch` apart.
  void (*look_up)(LaneWord* words, std::size_t word_count, const LaneWord* table, std::size_t stride,
                  std::size_t entries, const LaneWord* digits, std::size_t registers, std::size_t pitch);
  /// Plain digits from the bits of `words` that start at `first_bit`. It reads one word beyond them.
  void (*to_digits)(LaneWord* digits, const LaneShape& shape, const LaneWord* words, std::size_t first_bit);
  /// x mod m, for an x below 3m. All three numbers are in plain digits.
  void (*reduce)(LaneWord* words, std::size_t word_count, const LaneShape& shape, const LaneWord* x, const LaneWord* m,
                 const LaneWord* twice_m);

  // For two digits. Here too the numbers are in plain digits of the shape.

  /// x += y, which must fit.
  void (*add)(LaneWord* x, const LaneShape& shape, const LaneWord* y);
  /// Brings x0 and x1 below m, and keeps x0 - x1 m modulo m^2. Number j of `multiples` is 2^j m. x0 is below
  /// 2^steps0 m, and x1, with m - 1 more for each m in x0, is below 2^steps1 m.
  void (*normalise)(LaneWord* x0, LaneWord* x1, const LaneShape& shape, const LaneWord* multiples, unsigned steps0,
                    unsigned steps1);
  void (*to_words)(LaneWord* words, std::size_t word_count, const LaneShape& shape, const LaneWord* x);
};

/// For 4 and 8 lanes. Defined on x86-64 only.
extern const RecordKernel kAvx2Records;
extern const RecordKernel kAvx512Records;

}  // namespace gpucrypt
