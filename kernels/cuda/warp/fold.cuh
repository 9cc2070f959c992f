// Montgomery reduction on the tensor cores, for a warp whose items share a modulus. It needs sm_80. All is secret.
//
// Byte i of a product's low half is worth F_i = 2^(8i - 32N) mod m, so low / 2^(32N) = the sum of byte_i * F_i mod m:
// for 32 items, one product of byte matrices. The sum is at most 1020N m, and one ordinary row takes those extra bits
// off again, so R = 2^(32N + 32). A column's sum is at most 4N * 255^2, so two neighbours and a carry fit 32 bits up to
// N = 64. The matrix is in the order that src/primitives/modexp/cuda/records.cpp gives it.
#pragma once

#include "kernels/cuda/thread/product.cuh"
#include "kernels/cuda/warp/team.cuh"

namespace gpucrypt::cuda {

/// The most that two neighbouring columns add up to, and the most that carries out of a limb: 65,280 at N = 64.
template <int N>
inline constexpr u64 kMostInTwoColumns = u64{4} * N * 255 * 255 * 257;
template <int N>
inline constexpr u64 kMostCarry = (kMostInTwoColumns<N> >> 16) + 1;

/// What carries out of each quarter of an item's sum. With 32 bits for each, four warps and the matrix for 2048 bits
/// would not fit in 99 KB.
struct alignas(8) QuarterCarries {
  std::uint16_t of[4];
};

/// The chunks of a warp's area of shared memory: its 32 columns, and then their carries.
template <int N>
inline constexpr int kFoldAreaChunks = N / 4 * kPitch + kWarpSize * sizeof(QuarterCarries) / sizeof(Chunk);

template <int N>
DEVICE QuarterCarries* quarter_carries(Chunk* area) {
  return reinterpret_cast<QuarterCarries*>(area + N / 4 * kPitch);
}

DEVICE void multiply_tiles(u32 (&sum)[4], const u32 (&a)[4], u32 b0, u32 b1) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
      : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

DEVICE void load_tile(u32 (&a)[4], const Chunk* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3},[%4];"
               : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
               : "r"(static_cast<u32>(__cvta_generic_to_shared(row)))
               : "memory");
}

/// Replaces the low halves in the warp's area by their sums. Lane t of each four works out quarter t of four items'.
template <int N>
DEVICE void fold(Chunk* area, const Chunk* matrix) {
  static_assert(N % 16 == 0 && kMostInTwoColumns<N> + kMostCarry<N> <= UINT32_MAX && kMostCarry<N> <= UINT16_MAX);
  const int group = lane() / 4;
  const int quarter = lane() % 4;
  u32 low[2][N / 8][4];
  __syncwarp();
  UNROLL for (int half = 0; half < 2; ++half) {
    UNROLL for (int k = 0; k < N / 8; ++k) {
      load_tile(low[half][k], area + (2 * k + lane() / 16) * kPitch + 16 * half + lane() % 16);
    }
  }
  __syncwarp();

  u32 carries[4] = {};  // of items group, group + 8, group + 16 and group + 24
  ROLLED for (int c = 0; c < N / 16; ++c) {
    u32 limbs[4][4];
    UNROLL for (int l = 0; l < 4; ++l) {
      u32 sums[2][2][4] = {};
      UNROLL for (int k = 0; k < N / 8; ++k) {
        const Chunk b = matrix[((4 * c + l) * (N / 8) + k) * kWarpSize + lane()];
        UNROLL for (int half = 0; half < 2; ++half) {
          multiply_tiles(sums[half][0], low[half][k], b.x, b.y);
          multiply_tiles(sums[half][1], low[half][k], b.z, b.w);
        }
      }
      UNROLL for (int item = 0; item < 4; ++item) {
        const u32* lower = sums[item / 2][0] + item % 2 * 2;
        const u32* upper = sums[item / 2][1] + item % 2 * 2;
        const u32 top = upper[0] + (upper[1] << 8);
        // Shifts by 16. Written as shifts, ptxas makes them a wide multiply, and that pipe is the scarce one.
        Carry carry;
        limbs[item][l] = carry.add_first(carries[item] + lower[0] + (lower[1] << 8), __byte_perm(top, 0, 0x1044));
        carries[item] = carry.add_last(__byte_perm(top, 0, 0x4432), 0);
      }
    }
    UNROLL for (int item = 0; item < 4; ++item) {
      area[(quarter * (N / 16) + c) * kPitch + 8 * item + group] = pack(limbs[item]);
    }
  }
  UNROLL for (int item = 0; item < 4; ++item) quarter_carries<N>(area)[8 * item + group].of[quarter] = carries[item];
  __syncwarp();
}

/// x = (x : the lane's column) / R mod m, below 2^(32N). The record and its matrix are in shared memory.
template <int N>
DEVICE void reduce_by_matrix(u32 (&x)[N], Chunk* area, const u32* record) {
  constexpr int kQuarter = N / 4;
  fold<N>(area, chunks(record + Record{N}.size()));

  // even + odd = sum + high half + q * m, whose limb 0 is zero.
  u32 even[N + 1];
  u32 odd[N + 1];
  UNROLL for (int c = 0; c < N / 4; ++c) unpack(even + 4 * c, area[c * kPitch + lane()]);
  const QuarterCarries carries = quarter_carries<N>(area)[lane()];
  UNROLL for (int k = 0; k < kQuarter; ++k) odd[k] = x[k];
  Carry carry;
  odd[kQuarter] = carry.add_first(x[kQuarter], carries.of[0]);
  UNROLL for (int k = kQuarter + 1; k < N; ++k) {
    odd[k] = carry.add_next(x[k], k % kQuarter == 0 ? carries.of[k / kQuarter - 1] : 0);
  }
  odd[N] = carry.add_last(carries.of[3], 0);

  u32 m[N];
  load(m, chunks(record));
  even[0] = carry.add_first(even[0], odd[0]);
  const u32 q = even[0] * record[Record{N}.inverse()];
  UNROLL for (int j = 1; j < N; j += 2) carry.mad_next(odd[j], odd[j + 1], q, m[j]);
  const u32 overflow = carry.add_last(0, 0);
  carry.mad_first(even[0], even[1], q, m[0]);
  UNROLL for (int j = 2; j < N; j += 2) carry.mad_next(even[j], even[j + 1], q, m[j]);
  even[N] = carry.add_last(0, 0);
  x[0] = carry.add_first(even[1], odd[1]);
  UNROLL for (int k = 1; k < N; ++k) x[k] = carry.add_next(even[k + 1], odd[k + 1]);
  subtract_if(carry.add_last(overflow, 0), x, m);
}

}  // namespace gpucrypt::cuda
