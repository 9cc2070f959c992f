// Operations on residues, by a team of threads an item. Only an index may steer a branch or form an address.
#include "kernels/cuda/residues.hpp"
#include "kernels/cuda/warp/team_power.cuh"

namespace gpucrypt::cuda {

using gpucrypt::residues::Arithmetic;
using gpucrypt::residues::Index;
using gpucrypt::residues::kNoIndex;

constexpr int kResidueWarps = 2;  // so that a block's tables of powers fit any card
constexpr int kResidueWindow = 4;

// A lane's part in one item.
template <int L>
class ResidueLane {
 public:
  DEVICE explicit ResidueLane(const ResidueArguments& batch)
      : team(batch.limbs / L), work(thread_in_grid(), team.size(), batch.count), batch_(batch) {
    copy(m, batch.record + low());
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

  DEVICE void read(u32 (&x)[L], const u32* number) const {
    const auto* pairs = reinterpret_cast<const uint2*>(number + low());
    UNROLL for (int k = 0; k < L; k += 2) {
      const uint2 pair = pairs[k / 2];
      x[k] = pair.x;
      x[k + 1] = pair.y;
    }
  }
  DEVICE void multiply(u32 (&x)[L], const u32 (&y)[L]) const { team_multiply(team, x, y, m, inverse_); }
  /// (overflow : x) is below 2m.
  DEVICE void finish(u32 (&x)[L], u32 overflow = 0) const {
    reduce_once(team, x, m, overflow);
    if (u32* out = result()) {
      UNROLL for (int k = 0; k < L; ++k) out[low() + k] = x[k];
    }
  }

  const WarpTeam team;
  const Assignment work;
  u32 m[L];

 private:
  DEVICE int low() const { return team.rank() * L; }

  const ResidueArguments& batch_;
  u32 inverse_;
};

template <int L>
__global__ void __launch_bounds__(kResidueWarps* kWarpSize) residue_elementwise(const ResidueArguments batch) {
  const ResidueLane<L> lane(batch);
  if (lane.work.warp_is_idle) return;
  u32 x[L];
  u32 y[L];
  lane.read(x, lane.own(batch.first));
  lane.read(y, lane.own(batch.second));
  u32 overflow = 0;
  if (batch.arithmetic == Arithmetic::product) {
    lane.multiply(x, y);
  } else if (batch.arithmetic == Arithmetic::sum) {
    overflow = add(lane.team, x, y);
  } else {
    add(lane.team, x, lane.m, subtract(lane.team, x, y) - 1);
  }
  lane.finish(x, overflow);
}

template <int L>
__global__ void __launch_bounds__(kResidueWarps* kWarpSize) residue_power(const ResidueArguments batch) {
  const ResidueLane<L> lane(batch);
  if (lane.work.warp_is_idle) return;
  team_power<L, kResidueWindow, true>(lane.team, lane.result(), lane.own(batch.first), lane.own(batch.second),
                                      batch.exponent_bits, batch.record);
}

template <int L>
__global__ void __launch_bounds__(kResidueWarps* kWarpSize) residue_list_product(const ResidueArguments batch) {
  const ResidueLane<L> lane(batch);
  if (lane.work.warp_is_idle) return;
  u32 x[L] = {};
  ROLLED for (int i = 0; i < batch.factors; ++i) {
    const Index index = load_public(lane.template own<Index>(batch.second) + i);
    const u32* factor = index == kNoIndex ? batch.record + Record{batch.limbs}.one()
                        : index < batch.table_records
                            ? lane.own(batch.first) + index * batch.limbs
                            : lane.own(batch.third) + (index - batch.table_records) * batch.limbs;
    if (i == 0) lane.read(x, factor);
    if (i == 0 || (batch.squarings == 0 && !WarpTeam::any_in_warp(index != kNoIndex))) continue;
    ROLLED for (int squarings = batch.squarings; squarings >= 0; --squarings) {
      u32 y[L];
      copy(y, x);
      if (squarings == 0) lane.read(y, factor);
      lane.multiply(x, y);
    }
  }
  lane.finish(x);
}

// The teams of a block mostly scan the same row, so its loads hit the first-level cache.
template <int L>
__global__ void __launch_bounds__(kResidueWarps* kWarpSize) residue_table_product(const ResidueArguments batch) {
  const ResidueLane<L> lane(batch);
  if (lane.work.warp_is_idle) return;
  const Index first_row = load_public(lane.template own<Index>(batch.third));
  const u32* entry = lane.own(batch.first) + (first_row << batch.window) * batch.limbs;
  u32 x[L] = {};
  ROLLED for (int i = 0; i < batch.factors; ++i) {
    const u32 digit = lane.template own<std::uint8_t>(batch.second)[i];
    u32 y[L] = {};
    ROLLED for (int e = 0; e < 1 << batch.window; e += 4) {
      UNROLL for (int more = 0; more < 4; ++more, entry += batch.limbs) {
        u32 candidate[L];
        lane.read(candidate, entry);
        const u32 keep = Schedule<kResidueWindow>::mask(e + more, digit);
        UNROLL for (int k = 0; k < L; ++k) y[k] = choose(keep, candidate[k], y[k]);
      }
    }
    if (i == 0) {
      copy(x, y);
    } else {
      lane.multiply(x, y);
    }
  }
  lane.finish(x);
}

using ResidueFunction = void (*)(ResidueArguments);

static ResidueKernel describe(int lane_limbs, ResidueFunction of_six, ResidueFunction of_eight, const char* name) {
  return {make_kernel(lane_limbs == 6 ? of_six : of_eight, name), lane_limbs, kResidueWarps};
}

ResidueKernel elementwise_kernel(int lane_limbs) {
  return describe(lane_limbs, residue_elementwise<6>, residue_elementwise<8>, "residue_elementwise");
}

ResidueKernel residue_power_kernel(int lane_limbs) {
  ResidueKernel kernel = describe(lane_limbs, residue_power<6>, residue_power<8>, "residue_power");
  kernel.shared_per_warp = sizeof(u32) * LaneTable<1, kResidueWindow>::kLimbsPerWarp * lane_limbs;
  return kernel;
}

ResidueKernel list_product_kernel(int lane_limbs) {
  return describe(lane_limbs, residue_list_product<6>, residue_list_product<8>, "residue_list_product");
}

ResidueKernel table_product_kernel(int lane_limbs) {
  return describe(lane_limbs, residue_table_product<6>, residue_table_product<8>, "residue_table_product");
}

}  // namespace gpucrypt::cuda
