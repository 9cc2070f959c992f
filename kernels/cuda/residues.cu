// Operations on residues, by a team of threads an item. Only an index may steer a branch or form an address.
#include "kernels/cuda/residue_lane.cuh"
#include "kernels/cuda/warp/team_power.cuh"

namespace gpucrypt::cuda {

using gpucrypt::residues::Arithmetic;
using gpucrypt::residues::Index;
using gpucrypt::residues::kNoIndex;

template <int L, int Digits>
__global__ void __launch_bounds__(kResidueWarps* kWarpSize) residue_elementwise(const ResidueArguments batch) {
  const ResidueLane<L, Digits> lane(batch);
  if (lane.work.warp_is_idle) return;
  u32 x[Digits][L];
  u32 y[Digits][L];
  lane.read(x, lane.own(batch.first));
  lane.read(y, lane.own(batch.second));
  if (batch.arithmetic == Arithmetic::product) {
    lane.multiply(x, y);
  } else if (batch.arithmetic == Arithmetic::sum) {
    lane.add(x, y);
  } else {
    lane.subtract(x, y);
  }
  lane.finish(x);
}

template <int L>
__global__ void __launch_bounds__(kResidueWarps* kWarpSize) residue_power(const ResidueArguments batch) {
  const ResidueLane<L, 1> lane(batch);
  if (lane.work.warp_is_idle) return;
  team_power<L, kResidueWindow, true>(lane.team, lane.result(), lane.own(batch.first), lane.own(batch.second),
                                      batch.exponent_bits, batch.record);
}

template <int L, int Digits>
__global__ void __launch_bounds__(kResidueWarps* kWarpSize) residue_list_product(const ResidueArguments batch) {
  const ResidueLane<L, Digits> lane(batch);
  if (lane.work.warp_is_idle) return;
  u32 x[Digits][L] = {};
  ROLLED for (int i = 0; i < batch.factors; ++i) {
    const Index index = load_public(lane.template own<Index>(batch.second) + i);
    const u32* factor = index == kNoIndex ? lane.one()
                        : index < batch.table_records
                            ? lane.own(batch.first) + index * batch.limbs
                            : lane.own(batch.third) + (index - batch.table_records) * batch.limbs;
    if (i == 0) lane.read(x, factor);
    if (i == 0 || (batch.squarings == 0 && !WarpTeam::any_in_warp(index != kNoIndex))) continue;
    ROLLED for (int squarings = batch.squarings; squarings >= 0; --squarings) {
      u32 y[Digits][L];
      lane.assign(y, x);
      if (squarings == 0) lane.read(y, factor);
      lane.multiply(x, y);
    }
  }
  lane.finish(x);
}

// Reads the whole row. The teams of a block mostly scan the same one, so its loads hit the first-level cache.
template <int L, int Digits>
DEVICE void pick_from_row(u32 (&y)[Digits][L], const ResidueLane<L, Digits>& lane, const ResidueArguments& batch,
                          Index first_row, int factor) {
  const u32 digit = lane.template own<std::uint8_t>(batch.second)[factor];
  const u32* entry = lane.own(batch.first) + ((first_row + factor) << batch.window) * batch.limbs;
  ROLLED for (int e = 0; e < 1 << batch.window; e += 4) {
    UNROLL for (int more = 0; more < 4; ++more, entry += batch.limbs) {
      u32 candidate[Digits][L];
      lane.read(candidate, entry);
      lane.assign_if(Schedule<kResidueWindow>::mask(e + more, digit), y, candidate);
    }
  }
}

template <int L, int Digits>
__global__ void __launch_bounds__(kResidueWarps* kWarpSize) residue_table_product(const ResidueArguments batch) {
  const ResidueLane<L, Digits> lane(batch);
  if (lane.work.warp_is_idle) return;
  const Index first_row = load_public(lane.template own<Index>(batch.third));
  u32 x[Digits][L] = {};
  ROLLED for (int i = 0; i < batch.factors; ++i) {
    u32 y[Digits][L] = {};
    pick_from_row(y, lane, batch, first_row, i);
    if (i == 0) {
      lane.assign(x, y);
    } else {
      lane.multiply(x, y);
    }
  }
  lane.finish(x);
}

// The last factor, after one digit from each row, is 1 - m times the sum of the t.
template <int L>
__global__ void __launch_bounds__(kResidueWarps* kWarpSize) residue_split_product(const ResidueArguments batch) {
  const ResidueLane<L, 2> lane(batch);
  if (lane.work.warp_is_idle) return;
  const Index first_row = load_public(lane.template own<Index>(batch.third));
  u32 x[2][L];
  u32 last[2][L];
  lane.read(x, lane.one());
  lane.assign(last, x);
  ROLLED for (int i = 0; i <= batch.factors; ++i) {
    u32 y[2][L] = {};
    if (i < batch.factors) {
      pick_from_row(y, lane, batch, first_row, i);
      add_modulo(lane.team, last[1], y[1], lane.m);
      UNROLL for (int k = 0; k < L; ++k) y[1][k] = 0;  // so the first pass would give 0
    } else {
      lane.assign(y, last);
      lane.two_digits().start_product(y, x);
    }
    lane.two_digits().finish_product(y, x);
    lane.assign(x, y);
  }
  lane.finish(x);
}

using ResidueFunction = void (*)(ResidueArguments);

// The functions are for 6 and 8 limbs of one digit, and then of two.
static ResidueKernel describe(int lane_limbs, int digits, std::initializer_list<ResidueFunction> functions,
                              const char* name) {
  return {make_kernel(functions.begin()[2 * (digits - 1) + (lane_limbs == 8)], name), lane_limbs, kResidueWarps};
}

ResidueKernel elementwise_kernel(int lane_limbs, int digits) {
  return describe(
      lane_limbs, digits,
      {residue_elementwise<6, 1>, residue_elementwise<8, 1>, residue_elementwise<6, 2>, residue_elementwise<8, 2>},
      "residue_elementwise");
}

ResidueKernel residue_power_kernel(int lane_limbs) {
  ResidueKernel kernel = describe(lane_limbs, 1, {residue_power<6>, residue_power<8>}, "residue_power");
  kernel.shared_per_warp = sizeof(u32) * LaneTable<1, kResidueWindow>::kLimbsPerWarp * lane_limbs;
  return kernel;
}

ResidueKernel list_product_kernel(int lane_limbs, int digits) {
  return describe(
      lane_limbs, digits,
      {residue_list_product<6, 1>, residue_list_product<8, 1>, residue_list_product<6, 2>, residue_list_product<8, 2>},
      "residue_list_product");
}

ResidueKernel table_product_kernel(int lane_limbs, int digits) {
  return describe(lane_limbs, digits,
                  {residue_table_product<6, 1>, residue_table_product<8, 1>, residue_table_product<6, 2>,
                   residue_table_product<8, 2>},
                  "residue_table_product");
}

ResidueKernel split_product_kernel(int lane_limbs) {
  return describe(lane_limbs, 1, {residue_split_product<6>, residue_split_product<8>}, "residue_split_product");
}

}  // namespace gpucrypt::cuda
