// Every kernel for powers, at every size that it serves, held to GMP.
#include <bit>
#include <string>

#include "cuda/device/fixture.hpp"
#include "gpucrypt/error.hpp"
#include "plan/planners.hpp"
#include "primitives/modexp/cuda/default_kernels.hpp"
#include "primitives/modexp/cuda/launcher.hpp"
#include "primitives/modexp/cuda/modexp_job.hpp"
#include "primitives/modexp/cuda/self_tests.hpp"

namespace gpucrypt::test {
namespace {

using namespace cuda;

constexpr std::array kSizes = {16, 32, 48, 64, 96, 128, 192, 256};

class CudaKernels : public DeviceTest {
 protected:
  // Hard moduli and a short one, each with hard bases. No two neighbours have the same exponent, whose lowest signed
  // digit is -1, so that CMM-SDR has to invert the base.
  Powers hard_powers(int limbs, std::size_t per_modulus) {
    const std::size_t bits = 32 * limbs;
    std::vector<mpz_class> moduli = hard_moduli(bits, random_);
    moduli.push_back(random_.odd_number(bits / 3));
    const std::size_t exponent_bits = device_is_slow() ? (limbs <= 64 ? 14 : 6) : limbs <= 64 ? bits : 128;
    Powers powers;
    for (const mpz_class& m : moduli) {
      const std::vector<mpz_class> bases = {power_of_two(bits) - 1, m - 1, 0, m, power_of_two(bits - 1) + 1, 1};
      for (std::size_t i = 0; i < per_modulus; ++i) {
        const mpz_class exponent = random_.number(exponent_bits + powers.items().size() % 3) | 3;
        powers.add(i < bases.size() ? bases[i] : random_.runs(bits), exponent, m, bits / 8);
      }
    }
    return powers;
  }

  void check(const PowerKernel& kernel, int limbs, std::size_t per_modulus) {
    SCOPED_TRACE(std::to_string(kernel.lane_limbs) + " of " + std::to_string(limbs) + " limbs a lane");
    const Powers powers = hard_powers(limbs, device_is_slow() ? per_modulus : 67);
    PowerJob job(powers.items(), kernel, limbs);
    run(job);
    powers.expect_right();
  }

  void check(const PlanKernel& kernel, int limbs, std::size_t per_modulus) {
    SCOPED_TRACE(std::to_string(kernel.lane_limbs) + " of " + std::to_string(limbs) + " limbs a lane");
    Powers powers = hard_powers(limbs, device_is_slow() ? per_modulus : 67);
    for (const Powers::Planner planner : {plan_binary_rtl, plan_cmm_sdr}) {
      PlanJob job(powers.planned(planner), kernel, limbs);
      run(job);
      powers.expect_planned_right(planner == plan_cmm_sdr);
    }
  }

  template <class Find>
  void check_teams(const Find& find, std::initializer_list<int> lane_limbs) {
    for (const int lane : lane_limbs) {
      for (const int limbs : kSizes) {
        const auto team = static_cast<unsigned>(limbs / lane);
        if (limbs % lane == 0 && std::has_single_bit(team) && team >= 2 && team <= kWarpSize) {
          check(find(lane), limbs, limbs <= 64 ? 3 : 2);
        }
      }
    }
  }

  // Also where too few warps fit for it to be chosen.
  bool can_run_tensor_kernel(int limbs) {
    return device().load(probe_kernel()) >= 80 && Launcher(device(), tensor_power_kernel(limbs), limbs).max_warps() > 0;
  }
};

TEST_F(CudaKernels, RowsAreRight) {
  for (const int limbs : {16, 32, 48, 64}) check(rows_power_kernel(limbs), limbs, 7);
}

TEST_F(CudaKernels, TensorCoresAreRight) {
  if (!can_run_tensor_kernel(32)) GTEST_SKIP() << "this needs sm_80";
  for (const int limbs : {32, 48, 64}) {
    if (can_run_tensor_kernel(limbs)) check(tensor_power_kernel(limbs), limbs, limbs == 32 ? 35 : 18);
  }
}

TEST_F(CudaKernels, KaratsubaProductsAreRight) {
  if (!can_run_tensor_kernel(48)) GTEST_SKIP() << "this needs sm_80";
  for (const int limbs : {48, 64}) {
    if (!can_run_tensor_kernel(limbs)) continue;
    const PowerKernel kernel = power_kernels_with_tiles(limbs).at(1);
    EXPECT_STREQ(kernel.name, "power_by_karatsuba");
    EXPECT_TRUE(passes_self_test(kernel, limbs, device(), pool_));
    check(kernel, limbs, 18);
  }
}

// An L4, an L40S and an RTX 4090 give a block 99 KB. Four warps and the matrix for 2048 bits leave 240 bytes of that.
TEST_F(CudaKernels, TheLargestTensorKernelsFitIn99Kilobytes) {
  if (!can_run_tensor_kernel(32) || device().info().shared_bytes_per_block < 99 << 10) {
    GTEST_SKIP() << "this needs sm_80 and 99 KB";
  }
  const std::size_t count = 4 * kWarpSize * multiprocessors();
  ASSERT_TRUE(tensor_kernel_gains(device(), 64, count));
  for (const PowerKernel& kernel : power_kernels_with_tiles(64)) {
    SCOPED_TRACE(kernel.name);
    EXPECT_EQ(Launcher(device(), kernel, 64).shape(count).threads, 4 * kWarpSize);
    Powers powers;
    const mpz_class modulus = random_.odd_number(2048);
    while (powers.items().size() < count) powers.add(random_.runs(2048), 0x5b, modulus, 256);
    PowerJob job(powers.items(), kernel, 64);
    run(job);
    powers.expect_right();
  }
}

TEST_F(CudaKernels, TeamsAreRight) { check_teams(team_power_kernel, {2, 4, 6, 8, 12, 16}); }

TEST_F(CudaKernels, ThreadPlansAreRight) {
  for (const int limbs : {16, 32, 48, 64}) check(thread_plan_kernel(limbs), limbs, 7);
}

TEST_F(CudaKernels, TeamPlansAreRight) { check_teams(team_plan_kernel, {4, 12, 16}); }

// With PTXRUN_SHARED_KB this meets the shared memory of every kind of card.
TEST_F(CudaKernels, LargestBlocksFitTheDevice) {
  const auto fill = [&](const auto& kernel, int limbs) {
    const Launcher launcher(device(), kernel, limbs);
    const LaunchShape shape = launcher.shape(launcher.wave());
    EXPECT_GE(launcher.max_warps(), 1) << kernel.name << " " << kernel.lane_limbs;
    EXPECT_LE(shape.dynamic_shared_bytes, device().info().shared_bytes_per_block);
    return launcher.wave() + 1;
  };
  const auto run_full = [&](const PowerKernel& kernel, int limbs) {
    Powers powers;
    const mpz_class modulus = random_.odd_number(32 * limbs);
    for (std::size_t i = fill(kernel, limbs); i > 0; --i) powers.add(random_.below(modulus), 0x5b, modulus);
    PowerJob job(powers.items(), kernel, limbs);
    run(job);
    powers.expect_right();
  };
  for (const int limbs : {16, 32, 48, 64}) {
    fill(rows_power_kernel(limbs), limbs);
    fill(thread_plan_kernel(limbs), limbs);
  }
  for (const int lane : {2, 4, 6, 8, 12, 16}) fill(team_power_kernel(lane), 8 * lane);
  run_full(rows_power_kernel(32), 32);
  run_full(team_power_kernel(8), 16);
  if (can_run_tensor_kernel(32)) run_full(tensor_power_kernel(32), 32);
}

// As an m-ary method with m = 3125 does, it keeps thousands of powers at once. It also inverts twice.
Plan plan_with_many_slots(ByteView exponent) {
  Draft draft;
  std::vector<Draft::Value> powers = {Draft::kBase};
  while (powers.size() < 3200) powers.push_back(draft.multiply(powers.back(), Draft::kBase));
  Draft::Value product = draft.invert(draft.invert(Draft::kBase));
  for (const Draft::Value power : powers) product = draft.multiply(product, power);
  EXPECT_EQ(to_mpz(exponent), 1 + 3200 * 3201 / 2);
  draft.set_result(product);
  return assign_slots(draft);
}

TEST_F(CudaKernels, PlansMayKeepThousandsOfSlots) {
  Powers powers;
  for (int i = 0; i < 2; ++i) powers.add(random_.number(500), 1 + 3200 * 3201 / 2, power_of_two(512) - 569);
  const std::span<PlanItem> items = powers.planned(plan_with_many_slots);
  ASSERT_GE(items[0].plan->slots, 3200);
  PlanJob job(items, thread_plan_kernel(16), 16);
  run(job);
  powers.expect_planned_right(true);
}

TEST_F(CudaKernels, AKernelWithWrongAnswersIsKeptOut) {
  PowerKernel broken = rows_power_kernel(32);
  broken.entry = rows_power_kernel(16).entry;  // takes the numbers for half their length
  EXPECT_FALSE(passes_self_test(broken, 32, device(), pool_));
  EXPECT_TRUE(passes_self_test(rows_power_kernel(16), 16, device(), pool_));
  try {
    require_self_test(broken, 32, device(), pool_);
    FAIL() << "it was let through";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::device_failure);
    EXPECT_NE(std::string(error.what()).find("power_by_rows failed its known-answer test"), std::string::npos);
  }

  PlanKernel broken_plans = thread_plan_kernel(32);
  broken_plans.entry = thread_plan_kernel(16).entry;
  EXPECT_THROW(require_self_test(broken_plans, 32, device(), pool_), Error);
}

TEST_F(CudaKernels, ATestRunsOnceUnlessItThrows) {
  int runs = 0;
  const auto test = [&] { return ++runs == 1 ? throw Error(ErrorCode::device_failure, "no memory") : true; };
  EXPECT_THROW(device().passes(probe_kernel(), test), Error);
  EXPECT_TRUE(device().passes(probe_kernel(), test));
  EXPECT_TRUE(device().passes(probe_kernel(), test));
  EXPECT_EQ(runs, 2);
}

}  // namespace
}  // namespace gpucrypt::test
