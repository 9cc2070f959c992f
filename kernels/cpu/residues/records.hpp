// A RecordKernel for any width of register. Only its table scan differs between them.
#pragma once

#include <immintrin.h>

#include "kernels/cpu/residues/record_kernel.hpp"

namespace gpucrypt::records {

/// `Lanes` is a private type, which keeps this code to its file. It has a vector of words, `Vector`.
template <class Lanes>
class Kernel {
 public:
  static constexpr RecordKernel kernel() { return {gather, scatter, Lanes::look_up, to_digits, reduce}; }

 private:
  using Vector = typename Lanes::Vector;
  static constexpr std::size_t kWidth = sizeof(Vector) / sizeof(LaneWord);
  static constexpr unsigned kWordBits = 64;

  static Vector load(const LaneWord* words, std::size_t row) { return reinterpret_cast<const Vector*>(words)[row]; }
  static void store(LaneWord* words, std::size_t row, Vector x) { reinterpret_cast<Vector*>(words)[row] = x; }

  // Of 4 by 4 words.
  template <class From, class To>
  GPUCRYPT_ALWAYS_INLINE static void transpose(const From& from, const To& to) {
    const auto halves = [&](std::size_t row, std::size_t half) {
      return _mm256_loadu2_m128i(static_cast<const __m128i*>(from(row + 2)) + half,
                                 static_cast<const __m128i*>(from(row)) + half);
    };
    for (std::size_t half = 0; half < 2; ++half) {
      const __m256i even = halves(0, half);
      const __m256i odd = halves(1, half);
      _mm256_storeu_si256(static_cast<__m256i*>(to(2 * half)), _mm256_unpacklo_epi64(even, odd));
      _mm256_storeu_si256(static_cast<__m256i*>(to(2 * half + 1)), _mm256_unpackhi_epi64(even, odd));
    }
  }

  static void gather(LaneWord* out, std::size_t stride, const std::uint8_t* const* records, std::size_t count,
                     std::size_t word_count) {
    for (std::size_t first = 0; first < count; first += 4) {
      const std::uint8_t* const four[] = {records[first], records[first + 1], records[first + 2], records[first + 3]};
      for (std::size_t word = 0; word < word_count; word += 4) {
        transpose([&](std::size_t r) -> const void* { return four[r] + word * sizeof(LaneWord); },
                  [&](std::size_t w) -> void* { return out + (word + w) * stride + first; });
      }
    }
  }

  static void scatter(std::uint8_t* const* records, const LaneWord* words, std::size_t word_count) {
    for (std::size_t first = 0; first < kWidth; first += 4) {
      std::uint8_t* const four[] = {records[first], records[first + 1], records[first + 2], records[first + 3]};
      for (std::size_t word = 0; word < word_count; word += 4) {
        transpose([&](std::size_t w) -> const void* { return words + (word + w) * kWidth + first; },
                  [&](std::size_t r) -> void* { return four[r] + word * sizeof(LaneWord); });
      }
    }
  }

  static void to_digits(LaneWord* digits, const LaneShape& shape, const LaneWord* words, std::size_t first_bit) {
    const std::size_t step = shape.limb_bits;
    const LaneWord mask = (LaneWord{1} << step) - 1;
    Vector shift = Vector{} + first_bit % kWordBits;
    for (std::size_t k = 0, end = shape.limbs, bit = first_bit; k < end; ++k, bit += step) {
      const Vector low = load(words, bit / kWordBits) >> shift;
      const Vector high = load(words, bit / kWordBits + 1) << 1 << (shift ^ (kWordBits - 1));
      store(digits, k, (low | high) & mask);
      shift = (shift + step) % kWordBits;
    }
  }

  static void reduce(LaneWord* words, std::size_t word_count, const LaneShape& shape, const LaneWord* x,
                     const LaneWord* m, const LaneWord* twice_m) {
    Vector below_m{};
    Vector below_twice_m{};
    for (std::size_t k = 0; k < shape.limbs; ++k) {
      below_m = (load(x, k) - load(m, k) - below_m) >> (kWordBits - 1);
      below_twice_m = (load(x, k) - load(twice_m, k) - below_twice_m) >> (kWordBits - 1);
    }
    Vector takes_m = below_m - below_twice_m;
    Vector takes_twice_m = below_twice_m - 1;
    asm("" : "+v"(takes_m), "+v"(takes_twice_m));  // so that no compiler makes masked loads of them

    const unsigned step = shape.limb_bits;
    Vector borrow{};
    Vector word{};
    unsigned filled = 0;
    for (std::size_t k = 0, done = 0; done < word_count; ++k) {
      Vector digit = load(x, k) - ((load(m, k) & takes_m) | (load(twice_m, k) & takes_twice_m)) - borrow;
      borrow = digit >> (kWordBits - 1);
      digit &= (LaneWord{1} << step) - 1;
      word |= digit << filled;
      filled += step;
      if (filled < kWordBits) continue;
      store(words, done++, word);
      filled -= kWordBits;
      word = digit >> (step - filled);
    }
  }
};

}  // namespace gpucrypt::records
