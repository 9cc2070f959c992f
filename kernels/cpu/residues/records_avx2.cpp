#include "kernels/cpu/residues/records.hpp"

namespace gpucrypt {
namespace {

struct FourWords {
  using Vector [[gnu::vector_size(32), gnu::may_alias]] = LaneWord;

  static void look_up(LaneWord* words, std::size_t word_count, const LaneWord* table, std::size_t stride,
                      std::size_t entries, const LaneWord* digits, std::size_t registers, std::size_t pitch) {
    for (std::size_t r = 0; r < registers; ++r)
      look_up_one(words + r * pitch, word_count, table, stride, entries, digits + 4 * r);
  }

  // One permutation picks among 4 entries in a register, by a digit's low two bits, in constant time.
  static void look_up_one(LaneWord* words, std::size_t word_count, const LaneWord* table, std::size_t stride,
                          std::size_t entries, const LaneWord* digits) {
    constexpr std::size_t kPart = 4;
    const Vector digit = *reinterpret_cast<const Vector*>(digits);
    const Vector low_half = digit % kPart * 2;
    const auto halves = reinterpret_cast<__m256i>(low_half | (low_half | 1) << 32);
    const Vector wanted = digit / kPart;
    for (std::size_t word = 0; word < word_count; word += 4) {
      Vector chosen[4] = {};
      Vector part{};
      for (std::size_t e = 0; e < entries; e += kPart, part += 1) {
        auto mask = reinterpret_cast<Vector>(wanted == part);
        asm("" : "+x"(mask));
        GPUCRYPT_UNROLL
        for (std::size_t w = 0; w < 4; ++w) {
          const auto* row = reinterpret_cast<const __m256i*>(table + (word + w) * stride + e);
          chosen[w] |= mask & reinterpret_cast<Vector>(_mm256_permutevar8x32_epi32(_mm256_load_si256(row), halves));
        }
      }
      GPUCRYPT_UNROLL
      for (std::size_t w = 0; w < 4; ++w) reinterpret_cast<Vector*>(words)[word + w] = chosen[w];
    }
  }
};

}  // namespace

constinit const RecordKernel kAvx2Records = records::Kernel<FourWords>::kernel();

}  // namespace gpucrypt
