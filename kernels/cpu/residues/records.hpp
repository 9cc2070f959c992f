// A RecordKernel for any width of register. Only its table scan differs between them.
#pragma once

#include <immintrin.h>

#include "kernels/cpu/residues/record_kernel.hpp"

namespace gpucrypt::records {

/// `Lanes` is a private type, which keeps this code to its file. It has a vector of words, `Vector`.
template <class Lanes>
class Kernel {
 public:
  static constexpr RecordKernel kernel() {
    return {gather, scatter, Lanes::look_up, to_digits, reduce, add, normalise, to_words};
  }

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

    const LaneWord mask = (LaneWord{1} << shape.limb_bits) - 1;
    Vector borrow{};
    pack(words, word_count, shape.limb_bits, [&](std::size_t k) {
      const Vector digit = load(x, k) - ((load(m, k) & takes_m) | (load(twice_m, k) & takes_twice_m)) - borrow;
      borrow = digit >> (kWordBits - 1);
      return digit & mask;
    });
  }

  static void to_words(LaneWord* words, std::size_t word_count, const LaneShape& shape, const LaneWord* x) {
    pack(words, word_count, shape.limb_bits, [&](std::size_t k) { return load(x, k); });
  }

  // It asks for the digits in order.
  template <class DigitAt>
  GPUCRYPT_ALWAYS_INLINE static void pack(LaneWord* words, std::size_t word_count, unsigned step,
                                          const DigitAt& digit_at) {
    Vector word{};
    unsigned filled = 0;
    for (std::size_t k = 0, done = 0; done < word_count; ++k) {
      const Vector digit = digit_at(k);
      word |= digit << filled;
      filled += step;
      if (filled < kWordBits) continue;
      store(words, done++, word);
      filled -= kWordBits;
      word = digit >> (step - filled);
    }
  }

  static void add(LaneWord* x, const LaneShape& shape, const LaneWord* y) { add_where(~Vector{}, x, shape, y, 0); }

  // x += y - less, where `less` is at most y's lowest digit.
  GPUCRYPT_ALWAYS_INLINE static void add_where(Vector lanes, LaneWord* x, const LaneShape shape, const LaneWord* y,
                                               LaneWord less) {
    const LaneWord mask = (LaneWord{1} << shape.limb_bits) - 1;
    Vector carry = -(lanes & less);
    for (std::size_t k = 0; k < shape.limbs; ++k) {
      const Vector sum = load(x, k) + (load(y, k) & lanes) + carry;
      store(x, k, sum & mask);
      carry = sum >> shape.limb_bits;
    }
  }

  // Returns all ones in the lanes where it did.
  static Vector subtract_if_it_fits(LaneWord* x, const LaneShape shape, const LaneWord* y) {
    Vector borrow{};
    for (std::size_t k = 0; k < shape.limbs; ++k) borrow = (load(x, k) - load(y, k) - borrow) >> (kWordBits - 1);
    Vector fits = borrow - 1;
    asm("" : "+v"(fits));
    const LaneWord mask = (LaneWord{1} << shape.limb_bits) - 1;
    borrow = Vector{};
    for (std::size_t k = 0; k < shape.limbs; ++k) {
      const Vector digit = load(x, k) - (load(y, k) & fits) - borrow;
      store(x, k, digit & mask);
      borrow = digit >> (kWordBits - 1);
    }
    return fits;
  }

  // Each m that leaves x0 takes 1 from x1, which gets m - 1 instead and so stays positive.
  static void normalise(LaneWord* x0, LaneWord* x1, const LaneShape& shape, const LaneWord* multiples, unsigned steps0,
                        unsigned steps1) {
    const auto multiple = [&](unsigned j) { return multiples + j * shape.limbs * kWidth; };
    for (unsigned j = steps0; j-- > 0;)
      add_where(subtract_if_it_fits(x0, shape, multiple(j)), x1, shape, multiple(j), LaneWord{1} << j);
    for (unsigned j = steps1; j-- > 0;) subtract_if_it_fits(x1, shape, multiple(j));
  }
};

}  // namespace gpucrypt::records
