// The choice of kernel and block: by default, by made-up timings, and the launches that real timings come from.
#include <algorithm>
#include <string>

#include "backend/cuda/cuda_backend.hpp"
#include "cuda/device/fixture.hpp"
#include "gpucrypt/gpucrypt.hpp"
#include "primitives/modexp/cuda/default_kernels.hpp"
#include "primitives/modexp/cuda/launcher.hpp"
#include "primitives/modexp/cuda/runners.hpp"
#include "primitives/modexp/cuda/stopwatch.hpp"
#include "support/errors.hpp"

namespace gpucrypt::cuda {
namespace {

using test::throws;

TEST(CudaDefaults, FollowTheBatchOnAnH100) {
  const DeviceInfo h100{.multiprocessors = 132};
  const auto team = [&](int limbs, std::size_t tasks) {
    return limbs / choose_power_kernel(h100, limbs, tasks).lane_limbs;
  };
  EXPECT_EQ(team(32, 1024), 16);
  EXPECT_EQ(team(32, 4096), 8);
  EXPECT_EQ(team(32, 16896), 4);
  EXPECT_EQ(team(32, 100000), 1);
  EXPECT_EQ(team(64, 1024), 16);
  EXPECT_EQ(team(64, 4096), 8);
  EXPECT_EQ(team(128, 100000), 8);
  EXPECT_EQ(choose_plan_kernel(h100, 64, 32000).lane_limbs, 64);
  for (const int limbs : {16, 32, 48, 64, 96, 128, 192, 256}) {
    for (std::size_t tasks = 1; tasks < 1000000; tasks *= 2) {
      EXPECT_NE(choose_power_kernel(h100, limbs, tasks).entry, nullptr);
      EXPECT_NE(choose_plan_kernel(h100, limbs, tasks).entry, nullptr);
    }
  }
}

Candidate made_up(PowerKernel kernel, int warps, std::size_t wave, double seconds_per_bit = 0) {
  kernel.max_warps = warps;
  return {kernel, wave, seconds_per_bit};
}

// The kernel by rows is at its best with 8 warps, and not with the 16 that fit.
Timings made_up_timings(std::size_t devices = 1) {
  return {{made_up(team_power_kernel(2), 4, 1000, 1.5), made_up(team_power_kernel(2), 8, 2000, 2.5),
           made_up(rows_power_kernel(32), 4, 16000, 8), made_up(rows_power_kernel(32), 8, 32000, 10),
           made_up(rows_power_kernel(32), 16, 64000, 24), made_up(tensor_power_kernel(32), 4, 16000, 4.5)},
          devices};
}

TEST(CudaTimings, ChooseWhatFinishesFirst) {
  const Timings timings = made_up_timings();
  const auto best = [&](std::size_t tasks, bool shared) {
    return &timings.best(tasks, shared) - timings.candidates.data();
  };
  EXPECT_EQ(best(1, true), 0);
  EXPECT_EQ(best(2000, true), 1);
  EXPECT_EQ(best(5000, false), 1);
  EXPECT_EQ(best(5000, true), 5);
  EXPECT_EQ(best(10000, false), 2);
  EXPECT_EQ(best(640000, false), 3);
  EXPECT_EQ(timings.seconds_per_bit(timings.candidates[3], 64001), 10 + 10 + 8);
  EXPECT_EQ(made_up_timings(4).best(4000, false).wave, 1000);
}

TEST(CudaTimings, LeaveOutFixedCostsAndAColdStartAndKeepTheSlowestDevice) {
  std::vector<Candidate> candidates = {made_up({}, 4, 1), made_up({}, 8, 1, /*on another device*/ 100)};
  int calls = 0;
  const auto time_wave = [&](const PowerKernel& kernel, int bits) {
    return (++calls <= 2 ? 1000.0 : 0) + 20 + kernel.max_warps * bits;
  };
  time_candidates(candidates, time_wave, [] { return 0.0; });
  EXPECT_EQ(candidates[0].seconds_per_bit, 4);
  EXPECT_EQ(candidates[1].seconds_per_bit, 100);
}

TEST(CudaTimings, StopInTimeAndAreRefusedIfTheyMakeNoSense) {
  double now = 0;
  const auto time_all = [&](const TimeWave& time_wave) {
    std::vector<Candidate> candidates(10);
    now = 0;
    time_candidates(candidates, time_wave, [&] { return now; });
    return candidates.back().seconds_per_bit;
  };
  const auto paced = [&](double seconds_per_bit) {
    return [&now, seconds_per_bit](const PowerKernel&, int bits) {
      now += seconds_per_bit * bits;
      return seconds_per_bit * bits;
    };
  };
  EXPECT_DOUBLE_EQ(time_all(paced(6e-4)), 6e-4);  // one round is enough
  EXPECT_LT(now, 0.6);
  EXPECT_TRUE(throws([&] { return time_all(paced(2e-3)); }, ErrorCode::device_failure, "too long"));
  EXPECT_LT(now, 0.6);
  EXPECT_TRUE(throws([&] { return time_all([](const PowerKernel&, int) { return 1.0; }); }, ErrorCode::device_failure,
                     "disturbed"));
}

class CudaTuner : public test::DeviceTest {};

TEST_F(CudaTuner, OffersOnlyWhatEveryDeviceCanRun) {
  const auto card = [&](int multiprocessors, std::size_t shared_kb) {
    return DeviceInfo{.index = device().info().index,
                      .multiprocessors = multiprocessors,
                      .memory_bytes = std::size_t{1} << 34,
                      .shared_bytes_per_block = shared_kb << 10};
  };
  Device large(card(132, 227), {});
  Device small(card(40, 64), {.device_memory_limit = std::size_t{1} << 27});
  const std::array<Device*, 2> both = {&large, &small};
  for (const int limbs : {16, 32, 48, 64, 96, 128, 192, 256}) {
    const std::vector<Candidate> candidates = candidates_for(both, limbs);
    EXPECT_FALSE(candidates.empty());
    EXPECT_LT(candidates.size(), candidates_for(std::span(both).first(1), limbs).size());
    for (const auto& [kernel, wave, seconds] : candidates) {
      const auto warps = static_cast<std::size_t>(kernel.max_warps);
      EXPECT_EQ(wave, 40 * warps * kWarpSize * kernel.lane_limbs / limbs);
      EXPECT_LE(kernel.shared_per_block + warps * kernel.shared_per_warp, 64 << 10);
      EXPECT_LE(40 * warps * kernel.scratch_per_warp, small.workspace_bytes());
    }
  }
}

// An emulator checks every access of these launches, though it cannot time them.
TEST_F(CudaTuner, TimesAWaveOfEachKindWithTheDeviceToItself) {
  {
    Stopwatch stopwatch(device());
    EXPECT_EQ(device().take_workspace(/*wait=*/false), nullptr);
    EXPECT_EQ(stopwatch.keeps_time(), !test::cuda_is_emulated());
    for (const Candidate& candidate : candidates_for(devices_->devices(), 32)) {
      if (candidate.kernel.max_warps != 4 || (candidate.kernel.lane_limbs != 8 && candidate.kernel.lane_limbs != 32))
        continue;
      EXPECT_GT(stopwatch.time_wave(candidate.kernel, 32, 1), 0);
    }
  }
  EXPECT_EQ(device().workspaces_taken(), 0);
}

TEST_F(CudaTuner, OnlyTimingsChooseKaratsuba) {
  if (!has_tensor_kernel(device(), 48)) GTEST_SKIP() << "this needs sm_80 and 99 KB";
  const std::size_t tasks = 1 << 20;
  CudaBackend backend({}, pool_);
  EXPECT_STREQ(backend.shared<PowerKernels>().tuner().choose(48, tasks, true).name, "power_by_matrix");

  std::vector<Candidate> candidates = candidates_for(devices_->devices(), 48);
  for (Candidate& candidate : candidates) {
    candidate.seconds_per_bit = candidate.kernel.entry == karatsuba_power_kernel(48).entry ? 0.9 : 1;
  }
  backend.shared<PowerKernels>().tuner().adopt(48, {candidates});
  EXPECT_STREQ(backend.shared<PowerKernels>().tuner().choose(48, tasks, true).name, "power_by_karatsuba");
  EXPECT_FALSE(uses_tiles(backend.shared<PowerKernels>().tuner().choose(48, tasks, false)));
}

TEST_F(CudaTuner, LaunchesWhatTheTimingsChoose) {
  if (!has_tensor_kernel(device(), 32)) GTEST_SKIP() << "this needs sm_80";
  CudaBackend backend({}, pool_);
  backend.shared<PowerKernels>().tuner().adopt(
      32, {{made_up(rows_power_kernel(32), 4, 100, 2), made_up(tensor_power_kernel(32), 4, 100, 1)}});
  const std::vector<KernelChoice> choices = backend.find<FixedWindow>()->kernel_choices({.modulus_bytes = 128});
  ASSERT_EQ(choices.size(), 2);
  EXPECT_EQ(choices[0].kernel, "power_by_rows");
  EXPECT_EQ(choices[1].kernel, "power_by_matrix");
  EXPECT_TRUE(choices[1].shared_modulus);
  EXPECT_EQ(choices[1].threads_per_block, 128);
  EXPECT_EQ(choices[1].items_per_launch, 128 * multiprocessors());
  const auto seconds = backend.find<FixedWindow>()->measure({.modulus_bytes = 128}, [] { return 0.0; });
  EXPECT_EQ(seconds({128, 10, true}, 1000), 100);
  EXPECT_EQ(seconds({128, 10, false}, 1000), 200);

  const test::TestKey key = test::identity_key(1000, 20, random_);
  test::Signatures signatures;
  signatures.add_random(key, kBusyRun, random_);
  backend.run<Crt>(signatures.items());
  EXPECT_EQ(signatures.withheld(), 0);
  EXPECT_TRUE(DeviceKey::of(*key.crt, device(), KeyPart::matrices).is_uploaded());
}

TEST_F(CudaTuner, MeasuresARealCardAndSaysWhyNotOtherwise) {
  const test::ScopedVariable on("GPUCRYPT_TUNING", "on");
  const Tuning tuning = Engine({.threads = 1}).tune(1024);
  const std::string& why = tuning.why_not_measured;
  if (test::cuda_is_emulated()) {
    EXPECT_EQ(why, "the device's clock does not keep time");
  } else {  // other tests may be using the card
    EXPECT_TRUE(why.empty() || why == "the timings were disturbed" || why == "timing the kernels took too long") << why;
  }
  EXPECT_GT(tuning.cuda_from_items, 0);
  ASSERT_GE(tuning.kernels.size(), 2);
  EXPECT_EQ(tuning.kernels.front().kernel, "power_by_team");
  EXPECT_EQ(Engine({.device_memory_limit = 100}).tune(1024).why_not_measured,
            "device_memory_limit leaves no room to time the kernels");
}

}  // namespace
}  // namespace gpucrypt::cuda
