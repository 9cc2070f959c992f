// K-PKE (FIPS 203, algorithms 13 to 15) in a layout L. No branch or address depends on any input.
#pragma once

#include "kernels/cpu/mlkem/kernels.hpp"
#include "kernels/cpu/mlkem/transform.hpp"

namespace gpucrypt::mlkem {
namespace {

/// Lies in the scratch memory.
template <class L, class V = typename L::V>
class Polynomials {
 public:
  static void make_keys(const Set& set, const PkeItem* items, int count, void* scratch) {
    auto& self = *static_cast<Polynomials*>(scratch);
    const Inputs<V> noise(items, count, &PkeItem::noise);
    const Inputs<V> matrix(items, count, &PkeItem::matrix);
    const Outputs<V> s(items, count, &PkeItem::s);
    const Outputs<V> t(items, count, &PkeItem::output);
    for (int i = 0; i < set.k; ++i) {
      self.sample_and_transform(self.rows_[i], noise, i, set.eta1);
      self.write_key(s, i, self.rows_[i]);
    }
    self.multiply(set.k, set.k, kUnscaled,
                  [&](V* entry, int i, int j, int chunk) { read_matrix(entry, matrix, i * set.k + j, chunk); });
    V* e = self.rows_[set.k];
    for (int i = 0; i < set.k; ++i) {
      self.sample_and_transform(e, noise, set.k + i, set.eta1);
      for (int row = 0; row < kRows; ++row) e[row] += self.rows_[i][row];
      self.write_key(t, i, e);
    }
  }

  static void encrypt(const Set& set, const PkeItem* items, int count, void* scratch) {
    auto& self = *static_cast<Polynomials*>(scratch);
    const Inputs<V> noise(items, count, &PkeItem::noise);
    const Inputs<V> matrix(items, count, &PkeItem::matrix);
    const Inputs<V> t(items, count, &PkeItem::key);
    const Outputs<V> ciphertext(items, count, &PkeItem::output);
    for (int i = 0; i < set.k; ++i) self.sample_and_transform(self.rows_[i], noise, i, set.eta1);
    self.multiply(set.k, set.k + 1, kForTransformBack, [&](V* entry, int i, int j, int chunk) {
      i < set.k ? read_matrix(entry, matrix, j * set.k + i, chunk) : self.read_key(entry, t, j, chunk);
    });
    for (int i = 0; i <= set.k; ++i) {
      V* rows = self.rows_[i];
      transform_back<L>(rows);
      self.template sample<kEta2, true>(rows, noise, 2 * (set.k * set.eta1 + i * kEta2) * kBytesPerBit);
      if (i == set.k) self.template read<1, true>(rows, {items, count, &PkeItem::input}, 0);
      with_width(i < set.k ? set.du : set.dv,
                 [&]<int kBits>() { self.template write<kBits>(ciphertext, i * set.du * kBytesPerBit, rows); });
    }
  }

  static void decrypt(const Set& set, const PkeItem* items, int count, void* scratch) {
    auto& self = *static_cast<Polynomials*>(scratch);
    const Inputs<V> ciphertext(items, count, &PkeItem::input);
    const Inputs<V> s(items, count, &PkeItem::key);
    for (int i = 0; i <= set.k; ++i) {
      with_width(i < set.k ? set.du : set.dv, [&]<int kBits>() {
        self.template read<kBits, false>(self.rows_[i], ciphertext, i * set.du * kBytesPerBit);
      });
      if (i < set.k) transform<L>(self.rows_[i]);
    }
    self.multiply(set.k, 1, kForTransformBack,
                  [&](V* entry, int /*i*/, int j, int chunk) { self.read_key(entry, s, j, chunk); });
    V* w = self.rows_[0];
    transform_back<L>(w);
    for (int row = 0; row < kRows; ++row) w[row] = self.rows_[set.k][row] - w[row];
    self.template write<1>({items, count, &PkeItem::output}, 0, w);
  }

 private:
  static constexpr int kRows = L::kChunks * kChunkRows;

  template <class Call>
  static void with_width(int bits, const Call& call) {
    if (bits == 4) return call.template operator()<4>();
    if (bits == 5) return call.template operator()<5>();
    if (bits == 10) return call.template operator()<10>();
    call.template operator()<11>();
  }

  // Decodes and decompresses, into the rows or onto them.
  template <int kBits, bool kAdds>
  [[gnu::noinline]] void read(V* rows, const Inputs<V>& strings, int offset) {
    L::template gather<kBits>(words_, strings, offset);
    for (int chunk = 0; chunk < L::kChunks; ++chunk, rows += kChunkRows) {
#pragma GCC unroll 16
      for (int i = 0; i < kChunkRows; ++i)
        rows[i] = (kAdds ? rows[i] : V{}) + decompress<kBits>(unpack<kBits>(words_ + chunk * kBits, i));
    }
  }

  // Reduces, compresses unless it keeps all 12 bits, and encodes.
  template <int kBits>
  [[gnu::noinline]] void write(const Outputs<V>& strings, int offset, const V* rows) {
    for (int chunk = 0; chunk < L::kChunks; ++chunk, rows += kChunkRows) {
      pack<kBits>(words_ + chunk * kBits, [&](int i) __attribute__((always_inline)) {
        return kBits == 12 ? canonical(rows[i]) : compress<kBits>(canonical(rows[i]));
      });
    }
    L::template scatter<kBits>(strings, offset, words_);
  }

  void write_key(const Outputs<V>& strings, int index, const V* rows) {
    write<12>(strings, index * kPolynomialBytes, rows);
  }

  // The centred binomial distribution, into the rows or onto them: eta bits count up, and the next eta count down.
  template <int kEta, bool kAdds>
  [[gnu::noinline]] void sample(V* rows, const Inputs<V>& noise, int offset) {
    L::template gather<2 * kEta>(words_, noise, offset);
    for (V* words = words_; words < words_ + 2 * kEta * L::kChunks; words += 2 * kEta, rows += kChunkRows) {
      V counted[2 * kEta];
#pragma GCC unroll 6
      for (int i = 0; i < 2 * kEta; ++i) counted[i] = kEta == 2 ? count_fours(words[i]) : words[i];
#pragma GCC unroll 16
      for (int i = 0; i < kChunkRows; ++i) {
        const V bits = unpack<2 * kEta>(counted, i);
        rows[i] = (kAdds ? rows[i] : V{}) + (kEta == 2 ? bits - 2 : count_six(bits));
      }
    }
  }

  // For eta = 2, the four coefficients of a word at once, each raised by 2.
  static V count_fours(V word) {
    const V pairs = (word & 0x5555) + (word >> 1 & 0x5555);
    return (pairs & 0x3333) + 0x2222 - (pairs >> 2 & 0x3333);
  }

  static V count_six(V bits) {
    const V triples = (bits & 0b001001) + (bits >> 1 & 0b001001) + (bits >> 2 & 0b001001);
    return (triples & 7) - (triples >> 3);
  }

  void sample_and_transform(V* rows, const Inputs<V>& noise, int nonce, int eta) {
    const int offset = 2 * eta * nonce * kBytesPerBit;
    eta == 2 ? sample<2, false>(rows, noise, offset) : sample<3, false>(rows, noise, offset);
    transform<L>(rows);
  }

  // These two read the tile that begins at `chunk`.
  static void read_matrix(V* rows, const Inputs<V>& matrix, int index, int chunk) {
    L::template gather<16>(rows, matrix, index * 16 * kBytesPerBit, chunk, L::kTileChunks);
  }

  [[gnu::noinline]] void read_key(V* rows, const Inputs<V>& key, int index, int chunk) {
    L::template gather<12>(words_, key, index * kPolynomialBytes, chunk, L::kTileChunks);
    for (int c = 0; c < L::kTileChunks; ++c, rows += kChunkRows) {
#pragma GCC unroll 16
      for (int i = 0; i < kChunkRows; ++i) rows[i] = unpack<12>(words_ + 12 * c, i);
    }
  }

  // Replaces the first `height` polynomials by the product of a matrix and the first k.
  template <class ReadEntry>
  void multiply(int k, int height, const Scale& scale, const ReadEntry& read_entry) {
    for (int chunk = 0; chunk < L::kChunks; chunk += L::kTileChunks) {
      for (int j = 0; j < k; ++j) multiplier_.set_vector(j, chunk, rows_[j] + chunk * kChunkRows, scale);
      for (int i = 0; i < height; ++i) {
        for (int j = 0; j < k; ++j) read_entry(multiplier_.entry(j), i, j, chunk);
        V* tile = rows_[i] + chunk * kChunkRows;
        if (k == 2) multiplier_.template multiply<2>(tile);
        if (k == 3) multiplier_.template multiply<3>(tile);
        if (k == 4) multiplier_.template multiply<4>(tile);
      }
    }
  }

  V rows_[kMaxK + 1][kRows];
  V words_[12 * L::kChunks + kSpareRows];
  Multiplier<L> multiplier_;
};

}  // namespace
}  // namespace gpucrypt::mlkem
