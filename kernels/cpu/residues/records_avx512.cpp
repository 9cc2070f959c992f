#include "kernels/cpu/residues/records.hpp"

namespace gpucrypt {
namespace {

struct EightWords {
  using Vector [[gnu::vector_size(64), gnu::may_alias]] = LaneWord;

  // One permutation picks among 16 entries in two registers, by a digit's low four bits, in constant time.
  static void look_up(LaneWord* words, std::size_t word_count, const LaneWord* table, std::size_t stride,
                      std::size_t entries, const LaneWord* digits) {
    constexpr std::size_t kPart = RecordKernel::kFewestEntries;
    const __m512i digit = _mm512_load_si512(digits);
    const Vector wanted = reinterpret_cast<Vector>(digit) / kPart;
    for (std::size_t word = 0; word < word_count; word += 4) {
      Vector chosen[4] = {};
      Vector part{};
      for (std::size_t e = 0; e < entries; e += kPart, part += 1) {
        auto mask = reinterpret_cast<Vector>(wanted == part);
        asm("" : "+v"(mask));  // hides that it came from a mask register, which could mask a load
        GPUCRYPT_UNROLL
        for (std::size_t w = 0; w < 4; ++w) {
          const LaneWord* row = table + (word + w) * stride + e;
          const __m512i picked = _mm512_permutex2var_epi64(_mm512_load_si512(row), digit, _mm512_load_si512(row + 8));
          chosen[w] |= mask & reinterpret_cast<Vector>(picked);
        }
      }
      GPUCRYPT_UNROLL
      for (std::size_t w = 0; w < 4; ++w) reinterpret_cast<Vector*>(words)[word + w] = chosen[w];
    }
  }
};

}  // namespace

constinit const RecordKernel kAvx512Records = records::Kernel<EightWords>::kernel();

}  // namespace gpucrypt
