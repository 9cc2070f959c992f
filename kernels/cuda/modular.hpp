// What the host and the kernels for modular arithmetic agree on. Plain C++17.
//
// A number is an array of 32-bit limbs, least significant first and aligned to 16 bytes, and a batch of them lies end
// to end. Moduli, exponents and bases are secret. Sizes, addresses and plans are not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "kernels/cuda/kernel.hpp"
#include "plan/step.hpp"

#ifdef __CUDACC__
#define GPUCRYPT_HOST_DEVICE __host__ __device__
#else
#define GPUCRYPT_HOST_DEVICE
#endif

namespace gpucrypt::cuda {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// Where a modulus m of `limbs` limbs keeps its constants, counted in limbs from m itself. R is 2^(32 limbs), and
/// 2^32 times that for the tensor kernels, which alone have a matrix.
struct Record {
  int limbs;

  [[nodiscard]] GPUCRYPT_HOST_DEVICE constexpr int one() const { return limbs; }            ///< R mod m
  [[nodiscard]] GPUCRYPT_HOST_DEVICE constexpr int r_squared() const { return 2 * limbs; }  ///< R^2 mod m
  [[nodiscard]] GPUCRYPT_HOST_DEVICE constexpr int inverse() const { return 3 * limbs; }    ///< -1/m mod 2^32
  [[nodiscard]] GPUCRYPT_HOST_DEVICE constexpr int size() const { return 3 * limbs + 4; }
  [[nodiscard]] GPUCRYPT_HOST_DEVICE constexpr int size_with_matrix() const { return size() + 4 * limbs * limbs; }
};

/// The device addresses of what one item does not hold itself.
struct alignas(16) Task {
  u64 record;
  /// An exponent, with at least one limb of zeros above it, or a PlanHeader.
  u64 operand;
};

/// Its steps follow it.
struct alignas(8) PlanHeader {
  int steps;
  int result_slot;
};

/// The tasks of one block of a tensor kernel, which all have the same modulus.
struct alignas(16) Tile {
  u64 record;  ///< with its matrix; it takes the place of the tasks' own
  int first;
  int count;
};

struct PowerArguments {
  const Task* tasks;
  const Tile* tiles;  ///< tensor kernels only
  const u32* bases;
  u32* results;  ///< may be `bases`
  void* tables;
  int count;
  int limbs;
  int exponent_bits;
};

struct PlanArguments {
  const Task* tasks;
  const u32* bases;
  u32* results;
  u32* no_inverse;  ///< 0 or 1 for each task
  void* slots;
  int count;
  int limbs;
  int slots_per_task;  ///< the most that a plan names, and kSpareSlots
};
inline constexpr int kSpareSlots = 2;

/// A number of each task, times a constant that lies with the task's record and is below its modulus.
struct Term {
  const u32* numbers;
  int stride;
  int limbs;   ///< those above count as zero
  int factor;  ///< counted in limbs from the record
};

/// result = (first + second) / R mod m, below m.
struct CombineArguments {
  const Task* tasks;
  Term first;
  Term second;
  u32* results;
  int count;
  int limbs;
};

/// The checksum of a number is kChecksumBase + the sum of limb[i] * kChecksumBase^(i + 1), mod 2^64. The base is odd,
/// so any change within one limb shows. It guards against faults, and not against an adversary.
inline constexpr u64 kChecksumBase = 0x9e3779b97f4a7c15;  // 2^64 / the golden ratio

/// Checksums of a private operation's two ends, as the device saw them.
struct alignas(16) CrtChecksums {
  u64 input;  ///< complemented if the result failed its check
  u64 result;
};

struct VerifyArguments {
  const u32* inputs;
  const u32* recovered;  ///< the results raised to e
  u32* results;
  CrtChecksums* sums;
  int count;
  int limbs;
};

/// A kernel and what its launches need. An item takes limbs / lane_limbs neighbouring threads: a power of two, up
/// to 32.
template <class Arguments>
struct ModularKernel : Kernel<Arguments> {
  int lane_limbs = 0;
  int max_warps = 0;  ///< in a block, of which one fills a multiprocessor
  std::size_t shared_per_warp = 0;
  std::size_t scratch_per_warp = 0;  ///< for its tables, or for one slot
  std::size_t shared_per_block = 0;  ///< only the tensor kernels have any
};
using PowerKernel = ModularKernel<PowerArguments>;
using PlanKernel = ModularKernel<PlanArguments>;
using CombineKernel = ModularKernel<CombineArguments>;

template <class Described>
Described with_lane_limbs(int lane_limbs, std::initializer_list<Described> kernels) {
  for (const Described& kernel : kernels) {
    if (kernel.lane_limbs == lane_limbs) return kernel;
  }
  return {};
}

// Each returns a null entry for a size that it does not have.
PowerKernel rows_power_kernel(int limbs);       // 16, 32, 48, 64
PowerKernel tensor_power_kernel(int limbs);     // 32, 48, 64; does nothing if compiled for less than sm_80
PowerKernel karatsuba_power_kernel(int limbs);  // 48, 64; the same, with Karatsuba's products
PowerKernel team_power_kernel(int lane_limbs);  // 2, 4, 6, 8, 12, 16; teams of 2 or more, and 4 or more for 2
PlanKernel thread_plan_kernel(int limbs);       // 16, 32, 48, 64
PlanKernel team_plan_kernel(int lane_limbs);    // 4, 12, 16; teams of 2 or more
CombineKernel combine_kernel(int lane_limbs);   // 6, 8; teams of 2 or more

/// Sets CrtChecksums::result. It runs before the check, so that no change to a result escapes both. One thread an item.
Kernel<VerifyArguments> checksum_results_kernel();
/// Sets CrtChecksums::input, and clears each result whose e-th power is not its input. One thread an item.
Kernel<VerifyArguments> verify_results_kernel();

}  // namespace gpucrypt::cuda
