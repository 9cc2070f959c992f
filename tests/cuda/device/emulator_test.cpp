// Cases that .ci/steps/cuda.sh repeats under the PTX emulator, with faults planted or with traces recorded. Each also
// passes as it stands.
#include <iostream>

#include "cuda/device/fixture.hpp"
#include "engine/run.hpp"
#include "gpucrypt/gpucrypt.hpp"
#include "plan/planners.hpp"
#include "primitives/modexp/cuda/default_kernels.hpp"
#include "primitives/modexp/cuda/modexp_job.hpp"

namespace gpucrypt::test {
namespace {

using namespace cuda;

// These make no CUDA call but through the engine, and print an outcome for the script to check.
TEST(CudaFaults, SigningIsRightOrFails) {
  Random random(1);
  const TestKey key = rsa_key(64, 64, random);
  Signatures signatures;
  signatures.add_random(key, 2, random);
  std::string log;
  const Engine engine({.backend = Backend::cuda, .log = [&](std::string_view line) { log.append("; ") += line; }});
  try {
    gpucrypt::run<Crt>(EngineCore::enter(engine), signatures.items());
    EXPECT_EQ(signatures.withheld(), 0);
    std::cout << "outcome: right after " << engine.counters().faults << " faults and "
              << engine.counters().cuda_failures << " failures" << log << '\n';
  } catch (const Error& error) {
    const bool unavailable = error.code() == ErrorCode::backend_unavailable;
    EXPECT_TRUE(unavailable || error.code() == ErrorCode::device_failure);
    std::cout << "outcome: " << (unavailable ? "unavailable: " : "failed: ") << error.what() << '\n';
  }
}

// Only a batch that is large enough goes to the GPU.
Counters run_automatically(std::size_t count) {
  Random random(count);
  Powers powers;
  const mpz_class modulus = random.odd_number(512);
  while (powers.items().size() < count) powers.add(random.below(modulus), 0xfedcba9876543210, modulus);
  std::vector<PowerItem> items(powers.items().begin(), powers.items().end());
  const Engine engine({.threads = 1});
  static_cast<void>(engine.info());  // opens the GPUs, which this little work would not
  gpucrypt::run<FixedWindow>(EngineCore::enter(engine), items);
  powers.expect_right();
  return engine.counters();
}

TEST(CudaFaults, AutomaticIsAlwaysRight) {
  const Counters counters = run_automatically(400);
  EXPECT_EQ(counters.cuda_items + counters.cpu_items, 400);
  std::cout << "outcome: " << (counters.cuda_items != 0 ? "gpu" : "cpu") << " after " << counters.cuda_failures
            << " failures\n";
}

TEST(CudaFaults, TuningIsNeverFatal) {
  const Engine engine({.backend = Backend::cuda});
  if (const std::string problem = engine.info().cuda_problem; !problem.empty()) GTEST_SKIP() << problem;
  const Tuning tuning = engine.tune(512);
  EXPECT_FALSE(tuning.kernels.empty());
  std::cout << "outcome: " << (tuning.why_not_measured.empty() ? "measured" : "defaults: ") << tuning.why_not_measured
            << '\n';
}

class CudaAutomatic : public DeviceTest {};

TEST_F(CudaAutomatic, TakesTheGpuForALargeBatchOnly) {
  EXPECT_EQ(run_automatically(400).cuda_items, 400);
  EXPECT_EQ(run_automatically(2).cpu_items, 2);
}

// All secrets follow GPUCRYPT_TEST_SEED, and no length does.
class CudaTrace : public DeviceTest {
 protected:
  Powers secret_powers(int limbs, const mpz_class& exponent = 0) {
    Powers powers;
    const mpz_class modulus = random_.runs(32 * limbs - random_.index(200)) | 1;
    for (int i = 0; i < 3; ++i) {
      powers.add(random_.runs(32 * limbs), exponent != 0 ? exponent : random_.number(16), modulus, 4 * limbs);
    }
    return powers;
  }

  void run_plans(Powers powers, Powers::Planner planner, const PlanKernel& kernel) {
    PlanJob job(powers.planned(planner), kernel, 16);
    run(job);
    powers.expect_planned_right(planner == plan_cmm_sdr);
  }
};

TEST_F(CudaTrace, ConstantTime) {
  const auto run_powers = [&](const PowerKernel& kernel, int limbs) {
    const Powers powers = secret_powers(limbs);
    PowerJob job(powers.items(), kernel, limbs);
    run(job);
    powers.expect_right();
  };
  for (const int limbs : {16, 32, 48, 64}) {
    run_powers(rows_power_kernel(limbs), limbs);
    if (!has_tensor_kernel(device(), limbs)) continue;
    for (const PowerKernel& kernel : power_kernels_with_tiles(limbs)) run_powers(kernel, limbs);
  }
  for (const int lane : {2, 4, 6, 8, 12, 16}) run_powers(team_power_kernel(lane), 8 * lane);
  run_plans(secret_powers(16, 65537), plan_binary_rtl, thread_plan_kernel(16));

  // Whether a result is withheld must not show either.
  const TestKey key = rsa_key(256, 256, random_);
  const TestKey wide = identity_key(1536, 1536, random_);
  const bool damaged = std::getenv("GPUCRYPT_TEST_DAMAGE_KEY") != nullptr;
  key.crt->dp[5] ^= damaged ? 1 : 0;
  for (const TestKey* used : {&wide, &key}) {
    Signatures signatures;
    signatures.add_random(*used, 2, random_);
    CrtJob job(signatures.items(), kernels_for_one(device(), *used));
    run(job);
    EXPECT_EQ(signatures.withheld(), damaged && used == &key ? 2 : 0);
  }
}

TEST_F(CudaTrace, APlanShowsItsExponent) { run_plans(secret_powers(16), plan_binary_rtl, thread_plan_kernel(16)); }

TEST_F(CudaTrace, AnInverseShowsItsBase) { run_plans(secret_powers(16, 0xef), plan_cmm_sdr, team_plan_kernel(4)); }

}  // namespace
}  // namespace gpucrypt::test
