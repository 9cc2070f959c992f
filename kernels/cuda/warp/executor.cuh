// The one executor of all plans. Each item follows its own plan, and a warp's items multiply together and invert
// together. No branch or address depends on a base or modulus, unless the plan inverts.
#pragma once

#include "kernels/cuda/warp/inverse.cuh"
#include "kernels/cuda/warp/team.cuh"

namespace gpucrypt::cuda {

/// The chunks in one slot of a warp, which lie as [chunk][lane].
template <int L>
inline constexpr int kSlotChunks = L / 4 * kWarpSize;

/// target = 1 / source, if `wanted`. Both are a lane's chunks of a slot. Returns whether the inverse exists.
template <int L>
DEVICE bool invert_slot(const WarpTeam& team, bool wanted, Chunk* target, const Chunk* source, const u32* record) {
  u32 x[L] = {};
  if (wanted) load(x, source, kWarpSize);
  const bool exists = invert(team, x, record);
  if (wanted) store(target, x, kWarpSize);
  return exists;
}

/// `Arithmetic` is made from the item's team and record, and has multiply(), invert() and finish(), which all
/// lanes call together. Each lane holds L limbs. multiply() asks for its target when it has the product.
template <int L, class Arithmetic>
DEVICE void execute_plans(const PlanArguments& batch) {
  const WarpTeam team(Arithmetic::team_size(batch));
  const Assignment work(thread_in_grid(), team.size(), batch.count);
  if (work.warp_is_idle) return;
  // Worked out afresh at each use: at 2048 bits there are no registers left to keep them in.
  const auto assignment = [&] { return Assignment(thread_in_grid_now(), team.size(), batch.count); };
  const auto task = [&] { return load_public(batch.tasks + assignment().item); };
  const auto plan = [&] { return load_public(at_address<PlanHeader>(task().operand)); };
  const auto slot = [&](int index) {
    const u32 thread = thread_in_grid_now();
    return static_cast<Chunk*>(batch.slots) +
           (std::size_t{thread / kWarpSize} * batch.slots_per_task + index) * kSlotChunks<L> + thread % kWarpSize;
  };

  const u32* record = at_address(task().record);
  Arithmetic arithmetic(team, record);
  const int r_squared_slot = batch.slots_per_task - 1;
  const int unit_slot = batch.slots_per_task - kSpareSlots;
  const Record layout{L * team.size()};
  const int low = L * team.rank();
  ROLLED for (int c = 0; c < L / 4; ++c) {
    slot(kBaseSlot)[c * kWarpSize] = chunks(batch.bases + work.item * layout.limbs + low)[c];
    slot(kOneSlot)[c * kWarpSize] = chunks(record + layout.one() + low)[c];
    slot(r_squared_slot)[c * kWarpSize] = chunks(record + layout.r_squared() + low)[c];
    slot(unit_slot)[c * kWarpSize] = {low + c == 0, 0, 0, 0};
  }

  // Step -1 enters Montgomery form, and the one after the plan's last leaves it.
  const int steps = plan().steps;
  u32 no_inverse = 0;
  ROLLED for (int next = work.stores ? -1 : steps + 1; team.any_in_warp(next <= steps);) {
    int target = kBaseSlot;
    int left = next == steps ? plan().result_slot : kBaseSlot;
    int right = next < 0 ? r_squared_slot : unit_slot;
    bool inverts = false;
    if (next >= 0 && next < steps) {
      const Step step = load_public(at_address<Step>(task().operand + sizeof(PlanHeader)) + next);
      target = step.target;
      left = step.left;
      right = step.right;
      inverts = step.operation == Operation::invert;
    }
    const bool multiplies = next <= steps && !inverts;
    if (team.any_in_warp(multiplies)) {
      next += multiplies;
      arithmetic.multiply(multiplies, [&] { return slot(target); }, slot(left), slot(right));
    } else {
      next += inverts;
      no_inverse |= !arithmetic.invert(inverts, slot(target), slot(left), at_address(task().record)) && inverts;
    }
  }

  u32 x[L];
  load(x, slot(kBaseSlot), kWarpSize);
  arithmetic.finish(x);
  if (const Assignment again = assignment(); again.stores) {
    store(chunks(batch.results + again.item * layout.limbs + low), x);
    if (team.rank() == 0) batch.no_inverse[again.item] = no_inverse;
  }
}

}  // namespace gpucrypt::cuda
