#include "kernels/cpu/residues/records.hpp"

namespace gpucrypt {
namespace {

struct EightWords {
  using Vector [[gnu::vector_size(64), gnu::may_alias]] = LaneWord;

  static void look_up(LaneWord* words, std::size_t word_count, const LaneWord* table, std::size_t stride,
                      std::size_t entries, const LaneWord* digits, std::size_t registers, std::size_t pitch) {
    constexpr std::size_t kAtOnce = RecordKernel::kRegistersAtOnce;
    std::size_t r = 0;
    for (; r + kAtOnce <= registers; r += kAtOnce)
      look_up_some<kAtOnce>(words + r * pitch, word_count, table, stride, entries, digits + 8 * r, pitch);
    for (; r < registers; ++r)
      look_up_some<1>(words + r * pitch, word_count, table, stride, entries, digits + 8 * r, pitch);
  }

  // One permutation picks among 16 entries in two registers, by a digit's low four bits, in constant time. A lane holds
  // its digit until the part with its entry comes.
  template <std::size_t Registers>
  static void look_up_some(LaneWord* words, std::size_t word_count, const LaneWord* table, std::size_t stride,
                           std::size_t entries, const LaneWord* digits, std::size_t pitch) {
    constexpr std::size_t kPart = RecordKernel::kFewestEntries;
    constexpr std::size_t kWords = 4;
    const auto* digit = reinterpret_cast<const Vector*>(digits);
    for (std::size_t word = 0; word < word_count; word += kWords) {
      Vector chosen[Registers * kWords];
      GPUCRYPT_UNROLL
      for (std::size_t k = 0; k < Registers * kWords; ++k) chosen[k] = digit[k / kWords];
      Vector part{};
      for (std::size_t e = 0; e < entries; e += kPart, part += kPart) {
        __mmask8 lanes[Registers];
        GPUCRYPT_UNROLL
        for (std::size_t r = 0; r < Registers; ++r)
          lanes[r] =
              _mm512_cmpeq_epi64_mask(reinterpret_cast<__m512i>(digit[r] & -kPart), reinterpret_cast<__m512i>(part));
        GPUCRYPT_UNROLL
        for (std::size_t w = 0; w < kWords; ++w) {
          const auto* row = reinterpret_cast<const Vector*>(table + (word + w) * stride + e);
          GPUCRYPT_UNROLL
          for (std::size_t r = 0; r < Registers; ++r)
            chosen[r * kWords + w] = picked(chosen[r * kWords + w], row[0], row[1], lanes[r]);
        }
      }
      GPUCRYPT_UNROLL
      for (std::size_t k = 0; k < Registers * kWords; ++k)
        reinterpret_cast<Vector*>(words + k / kWords * pitch)[word + k % kWords] = chosen[k];
    }
  }

  // In assembly, so that the entries are loaded whole: a compiler would make them a masked operand in memory.
  GPUCRYPT_ALWAYS_INLINE static Vector picked(Vector digit, Vector low, Vector high, __mmask8 lanes) {
    asm("vpermi2q %2, %1, %0 %{%3%}" : "+v"(digit) : "v"(low), "v"(high), "Yk"(lanes));
    return digit;
  }
};

}  // namespace

constinit const RecordKernel kAvx512Records = records::Kernel<EightWords>::kernel();

}  // namespace gpucrypt
