// Plans, one item a thread.
#include "kernels/cuda/warp/executor.cuh"

namespace gpucrypt::cuda {

template <int N>
class ThreadArithmetic {
 public:
  DEVICE static int team_size(const PlanArguments& /*batch*/) { return 1; }

  DEVICE ThreadArithmetic(const WarpTeam& /*team*/, const u32* record) : modulus_(column(), record) {}

  template <class Target>
  DEVICE void multiply(bool wanted, const Target& target, const Chunk* left, const Chunk* right) const {
    if (!wanted) return;
    u32 x[N];
    load(x, left, kWarpSize);
    cios_multiply(x, right, modulus_);
    store(target(), x, kWarpSize);
  }

  // An inversion keeps five numbers, too many for one thread's registers. So the warp forms teams, which take its 32
  // items in turns.
  DEVICE bool invert(bool wanted, Chunk* target, const Chunk* source, const u32* record) const {
    constexpr int kTeam = N > 16 ? 4 : 1;
    constexpr int kItemsPerTurn = kWarpSize / kTeam;
    const WarpTeam team(kTeam);
    const int part = team.rank() * kSlotChunks<N / kTeam>;
    bool exists = false;
    __syncwarp();
    ROLLED for (int first = 0; first < kWarpSize; first += kItemsPerTurn) {
      const int owner = first + lane() / kTeam;
      const bool found =
          invert_slot<N / kTeam>(team, __shfl_sync(kWholeWarp, wanted, owner), of_lane(owner, target) + part,
                                 of_lane(owner, source) + part, of_lane(owner, record));
      const bool mine = __shfl_sync(kWholeWarp, found, lane() % kItemsPerTurn * kTeam);
      if (lane() - lane() % kItemsPerTurn == first) exists = mine;
    }
    __syncwarp();
    return exists;
  }

  DEVICE void finish(u32 (&x)[N]) {
    u32 m[N];
    modulus_.read(m);
    reduce_once(SingleLane{}, x, m);
    store<N>(column(), {}, kWarpSize);
  }

 private:
  DEVICE static Chunk* column() { return shared_memory() + warp_in_block() * kSlotChunks<N> + lane(); }

  template <class T>
  DEVICE static T* of_lane(int owner, T* pointer) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a shuffle carries only integers
    return reinterpret_cast<T*>(__shfl_sync(kWholeWarp, reinterpret_cast<u64>(pointer), owner));
  }

  StreamedModulus<N> modulus_;
};

template <int N, int Warps>
__global__ void __launch_bounds__(Warps* kWarpSize, 1) plan_by_thread(const PlanArguments batch) {
  execute_plans<N, ThreadArithmetic<N>>(batch);
}

template <int N, int Warps>
static PlanKernel describe() {
  constexpr std::size_t kSlotBytes = sizeof(Chunk) * kSlotChunks<N>;
  return {make_kernel(plan_by_thread<N, Warps>, "plan_by_thread"), N, Warps, kSlotBytes, kSlotBytes};
}

PlanKernel thread_plan_kernel(int limbs) {
  return with_lane_limbs(limbs, {describe<16, 12>(), describe<32, 12>(), describe<48, 8>(), describe<64, 8>()});
}

}  // namespace gpucrypt::cuda
