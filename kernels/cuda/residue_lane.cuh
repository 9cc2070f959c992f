// A lane's part in one item of an operation on residues. Only an index may steer a branch or form an address.
#pragma once

#include "kernels/cuda/residues.hpp"
#include "kernels/cuda/warp/team.cuh"
#include "kernels/cuda/warp/two_digits.cuh"

namespace gpucrypt::cuda {

inline constexpr int kResidueWarps = 2;  // so that a block's tables of powers fit any card
inline constexpr int kResidueWindow = 4;

/// It holds L limbs of each of a record's one or two digits.
template <int L, int Digits>
class ResidueLane {
 public:
  using Number = u32[Digits][L];

  DEVICE explicit ResidueLane(const ResidueArguments& batch)
      : team(batch.limbs / (Digits * L)), work(thread_in_grid(), team.size(), batch.count), batch_(batch) {
    copy(m, batch.record + low(0));
    inverse_ = batch.record[Record{batch.limbs}.inverse()];
  }

  template <class T = u32>
  DEVICE const T* own(Records<const std::uint8_t> column) const {
    return reinterpret_cast<const T*>(column.first + work.item * column.stride);
  }
  /// Null if it stores nothing.
  DEVICE u32* result() const {
    return work.stores ? reinterpret_cast<u32*>(batch_.result.first + work.item * batch_.result.stride) : nullptr;
  }
  DEVICE const u32* one() const { return batch_.record + Record{batch_.limbs}.one(); }

  DEVICE void read(Number& x, const u32* record) const {
    UNROLL for (int d = 0; d < Digits; ++d) {
      const auto* pairs = reinterpret_cast<const uint2*>(record + low(d));
      UNROLL for (int k = 0; k < L; k += 2) {
        const uint2 pair = pairs[k / 2];
        x[d][k] = pair.x;
        x[d][k + 1] = pair.y;
      }
    }
  }
  DEVICE static void assign(Number& x, const Number& y) { UNROLL for (int d = 0; d < Digits; ++d) copy(x[d], y[d]); }
  /// x = y where the secret mask is all ones.
  DEVICE static void assign_if(u32 mask, Number& x, const Number& y) {
    UNROLL for (int d = 0; d < Digits; ++d) {
      UNROLL for (int k = 0; k < L; ++k) x[d][k] = choose(mask, y[d][k], x[d][k]);
    }
  }

  DEVICE TwoDigits<WarpTeam, L> two_digits() const { return {team, m, inverse_}; }

  DEVICE void multiply(Number& x, const Number& y) const {
    if constexpr (Digits == 1) {
      team_multiply(team, x[0], y[0], m, inverse_);
    } else {
      two_digits().multiply(x, y);
    }
  }
  DEVICE void add(Number& x, const Number& y) const {
    if constexpr (Digits == 1) {
      add_modulo(team, x[0], y[0], m);
    } else {
      two_digits().add(x, y);
    }
  }
  DEVICE void subtract(Number& x, const Number& y) const {
    if constexpr (Digits == 1) {
      subtract_modulo(team, x[0], y[0], m);
    } else {
      two_digits().subtract(x, y);
    }
  }

  /// A single digit is below 2m.
  DEVICE void finish(Number& x) const {
    if constexpr (Digits == 1) reduce_once(team, x[0], m);
    if (u32* out = result()) {
      UNROLL for (int d = 0; d < Digits; ++d) { UNROLL for (int k = 0; k < L; ++k) out[low(d) + k] = x[d][k]; }
    }
  }

  const WarpTeam team;
  const Assignment work;
  u32 m[L];

 private:
  DEVICE int low(int digit) const { return (digit * team.size() + team.rank()) * L; }

  const ResidueArguments& batch_;
  u32 inverse_;
};

}  // namespace gpucrypt::cuda
