// Kernels::hash and sample_entries, with a job in each 64-bit lane of a vector Q.
#pragma once

#include "kernels/common/keccak.hpp"
#include "kernels/cpu/mlkem/kernels.hpp"
#include "kernels/cpu/word_lanes.hpp"

namespace gpucrypt::mlkem {
namespace {

using namespace word_lanes;

template <class Q>
constexpr int kJobs = sizeof(Q) / sizeof(std::uint64_t);

template <class Q>
[[gnu::noinline]] void permute(Q* state) {
  Q held[keccak::kStateWords];  // in registers, as far as they go
#pragma GCC unroll 25
  for (int i = 0; i < keccak::kStateWords; ++i) held[i] = state[i];
  keccak::permute(held);
#pragma GCC unroll 25
  for (int i = 0; i < keccak::kStateWords; ++i) state[i] = held[i];
}

/// Lanes beyond the last job repeat it.
template <class Q>
class Sponges {
 public:
  /// Absorbs the messages, and leaves their first block of output to be read.
  Sponges(keccak::Sponge sponge, int tail_bytes, const HashJob* jobs, int count) {
    constexpr int kHeadWords = kSeedBytes / 8;
    for (int lane = 0; lane < kJobs<Q>; ++lane) jobs_[lane] = jobs[smaller(lane, count - 1)];
#pragma GCC unroll 25
    for (Q& word : state_) word = Q{};
    absorb(0, kHeadWords, &HashJob::head, 0);
    int at = kHeadWords;
    int done = 0;
    while (tail_bytes - done >= 8) {
      const int words = smaller(sponge.rate_words - at, (tail_bytes - done) >> 3);
      absorb(at, words, &HashJob::tail, done);
      done += 8 * words;
      at += words;
      if (at < sponge.rate_words) continue;
      next_block();
      at = 0;
    }
    Q last = Q{} + sponge.suffix;
    for (int i = tail_bytes - 1; i >= done; --i)
      last = last << 8 | each([&](const HashJob& job) { return job.tail[i]; });
    state_[at] ^= last;
    state_[sponge.rate_words - 1] ^= keccak::kLastBit;
    next_block();
  }

  void next_block() { permute(state_); }

  /// Writes the block's first words to address(lane).
  template <class Address>
  void read(int words, const Address& address) const {
    int i = 0;
    for (; i + 2 <= words; i += 2) {
      const Pair<Q> pairs = interleave(state_[i], state_[i + 1]);
#pragma GCC unroll 8
      for (int lane = 0; lane < kJobs<Q>; ++lane) {
        const Eight two = block_of((lane & 1) == 0 ? pairs.low : pairs.high, lane >> 1);
        std::memcpy(address(lane) + 8 * i, &two, sizeof two);
      }
    }
    for (int lane = 0; i < words && lane < kJobs<Q>; ++lane) {
      const std::uint64_t one = state_[i][lane];
      std::memcpy(address(lane) + 8 * i, &one, sizeof one);
    }
  }

  [[nodiscard]] std::uint8_t* digest(int lane) const { return jobs_[lane].digest; }

 private:
  template <class WordOf>
  [[nodiscard]] Q each(const WordOf& word_of) const {
    Q words{};
#pragma GCC unroll 8
    for (int lane = 0; lane < kJobs<Q>; ++lane) words[lane] = word_of(jobs_[lane]);
    return words;
  }

  void absorb(int at, int words, const std::uint8_t* HashJob::* part, int offset) {
    for (; words >= 2; words -= 2, at += 2, offset += 16) {
      const auto from = [&](int odd) { return join<Q>([&](int b) { return jobs_[2 * b + odd].*part + offset; }); };
      const Pair<Q> two = interleave(from(0), from(1));
      state_[at] ^= two.low;
      state_[at + 1] ^= two.high;
    }
    if (words == 1) state_[at] ^= each([&](const HashJob& job) { return load<std::uint64_t>(job.*part + offset); });
  }

  Q state_[keccak::kStateWords];
  HashJob jobs_[kJobs<Q>];
};

template <class Q>
void hash_lanes(const HashShape& shape, const HashJob* jobs, int count) {
  Sponges<Q> sponges(shape.sponge, shape.tail_bytes, jobs, count);
  for (int done = 0;; sponges.next_block()) {
    const int words = smaller(shape.sponge.rate_words, (shape.digest_bytes - done) >> 3);
    sponges.read(words, [&](int lane) { return sponges.digest(lane) + done; });
    done += 8 * words;
    if (done == shape.digest_bytes) return;
  }
}

// Candidates for a matrix's coefficients come in runs of 16, which take 24 bytes.
constexpr int kRun = 16;
constexpr int kRunBytes = 24;

#ifdef __AVX2__
// For each set of the 8 words in a block, the shuffle that moves them to its front.
struct Compactions {
  alignas(kBlockBytes) std::uint8_t of[256][kBlockBytes];
};
constexpr Compactions kCompactions = [] {
  Compactions table{};
  for (int set = 0; set < 256; ++set) {
    for (int byte = 0, next = 0; byte < kBlockBytes; ++byte) {
      if ((set >> (byte >> 1) & 1) != 0) table.of[set][next++] = static_cast<std::uint8_t>(byte);
    }
  }
  return table;
}();

/// Appends the candidates that are below q, and returns the new end. It may write kRun words.
inline std::uint16_t* keep_reduced(std::uint16_t* end, const std::uint8_t* run) {
  const __m256i spread = _mm256_setr_epi8(0, 1, 1, 2, 3, 4, 4, 5, 6, 7, 7, 8, 9, 10, 10, 11,  //
                                          4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11, 12, 13, 14, 14, 15);
  const __m256i words = _mm256_shuffle_epi8(join<__m256i>([&](int b) { return run + 8 * b; }), spread);
  const __m256i candidates = _mm256_blend_epi16(words, _mm256_srli_epi16(words, 4), 0xaa) & _mm256_set1_epi16(0xfff);
  const __m256i is_good = _mm256_cmpgt_epi16(_mm256_set1_epi16(kQ), candidates);
  const auto sets = static_cast<unsigned>(_mm256_movemask_epi8(_mm256_packs_epi16(is_good, is_good)));
  const unsigned good[2] = {sets & 255, sets >> 24};
  const __m256i kept = _mm256_shuffle_epi8(candidates, join<__m256i>([&](int b) { return kCompactions.of[good[b]]; }));
#pragma GCC unroll 2
  for (int b = 0; b < 2; ++b) {
    const Eight block = block_of(kept, b);
    std::memcpy(end, &block, sizeof block);
    end += __builtin_popcount(good[b]);
  }
  return end;
}
#else
inline std::uint16_t* keep_reduced(std::uint16_t* end, const std::uint8_t* run) {
#pragma GCC unroll 16
  for (int i = 0; i < kRun; ++i) {
    const unsigned candidate = load<std::uint16_t>(run + (3 * i >> 1)) >> 4 * (i & 1) & 0xfff;
    *end = static_cast<std::uint16_t>(candidate);
    end += (candidate - kQ) >> 31;
  }
  return end;
}
#endif

// Three blocks fill 99 entries in 100.
template <class Q>
void sample_lanes(const HashJob* jobs, int count) {
  constexpr int kRateWords = keccak::kShake128.rate_words;
  Sponges<Q> sponges(keccak::kShake128, 2, jobs, count);
  std::uint16_t entries[kJobs<Q>][kN + kRun];
  std::uint16_t* ends[kJobs<Q>];
  for (int lane = 0; lane < count; ++lane) ends[lane] = entries[lane];
  for (bool all_full = false; !all_full;) {
    std::uint8_t streams[kJobs<Q>][8 * (kRateWords + 1)];  // pairs of words are the faster to read
    sponges.read(kRateWords + 1, [&](int lane) { return streams[lane]; });
    all_full = true;
    for (int lane = 0; lane < count; ++lane) {
      std::uint16_t* end = ends[lane];
      const std::uint16_t* full = entries[lane] + kN;
      for (int at = 0; at < 8 * kRateWords && end < full; at += kRunBytes) end = keep_reduced(end, streams[lane] + at);
      ends[lane] = end;
      all_full &= end >= full;
    }
    if (!all_full) sponges.next_block();
  }
  for (int lane = 0; lane < count; ++lane) std::memcpy(jobs[lane].digest, entries[lane], kN * sizeof(std::uint16_t));
}

// The last few jobs take narrower vectors, on which a permutation is done sooner.
template <class Wide, class Narrow>
void hash(const HashShape& shape, const HashJob* jobs, int count) {
  for (; count > kJobs<Narrow>; jobs += smaller(count, kJobs<Wide>), count -= kJobs<Wide>)
    hash_lanes<Wide>(shape, jobs, smaller(count, kJobs<Wide>));
  if (count > 0) hash_lanes<Narrow>(shape, jobs, count);
}

template <class Wide, class Narrow>
void sample_entries(const HashJob* jobs, int count) {
  for (; count > kJobs<Narrow>; jobs += smaller(count, kJobs<Wide>), count -= kJobs<Wide>)
    sample_lanes<Wide>(jobs, smaller(count, kJobs<Wide>));
  if (count > 0) sample_lanes<Narrow>(jobs, count);
}

}  // namespace
}  // namespace gpucrypt::mlkem
