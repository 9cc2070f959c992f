// The choice between CPU and GPU, with back ends that only move a clock.
#include "engine/router.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <memory>
#include <vector>

#include "gpucrypt/gpucrypt.hpp"
#include "primitives/ntru/operations.hpp"
#include "primitives/rsa/crt.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"

namespace gpucrypt::test {
namespace {

// As a CPU it takes its seconds for each bit of each exponent. As a GPU it takes them for each wave of 1,000.
class PacedPowers final : public GpuRunner<FixedWindow> {
 public:
  explicit PacedPowers(double& now) : now_(now) {}

  void run(const Shape& shape, std::span<PowerItem> items) override {
    const double cold = calls++ == 0 ? 0.03 : 0;
    now_ += cold + call_seconds + seconds_per_bit * static_cast<double>(items.size() * shape.exponent_bits);
  }
  [[nodiscard]] std::size_t wave(const Shape& /*shape*/, std::size_t /*items*/) const override { return 1000; }
  CostCurve measure(const Shape& shape, const Clock& clock) override {
    timed_sizes.push_back(shape.modulus_bytes);
    if (fails) throw Error(ErrorCode::device_failure, "planted");
    return [this, call = time_call(shape, 1, clock)](const Shape& any, std::size_t items) {
      return call + wave_seconds_per_bit * static_cast<double>(ceil_div(items, 1000) * any.exponent_bits);
    };
  }

  double seconds_per_bit = 0;
  double call_seconds = 0;
  double wave_seconds_per_bit = 0;
  bool fails = false;
  int calls = 0;
  std::vector<std::size_t> timed_sizes;

 private:
  double& now_;
};

// It is timed as any runner is that has no model of its own.
class PacedKem final : public GpuRunner<ntru::Decapsulate> {
 public:
  PacedKem(double& now, double call, double item) : now_(now), call_(call), item_(item) {}

  void run(const Shape& /*set*/, std::span<KemItem> items) override {
    now_ += call_ + item_ * static_cast<double>(items.size());
  }
  [[nodiscard]] std::size_t wave(const Shape& /*set*/, std::size_t /*items*/) const override { return 100; }

 private:
  double& now_;
  double call_;
  double item_;
};

class NoDevices final : public GpuBackend {
  [[nodiscard]] std::vector<DeviceCounters> device_counters() const override { return {}; }
};

class Routing : public testing::Test {
 protected:
  // A 1024-bit power takes this CPU 10 microseconds, and this GPU 2 ms and 105 microseconds for the call.
  Routing() {
    cpu_->seconds_per_bit = 10e-6 / 1024;
    gpu_->wave_seconds_per_bit = 2e-3 / 1024;
    gpu_->call_seconds = 105e-6;
    host_.add<FixedWindow>(cpu_);
    devices_.add<FixedWindow>(gpu_);
    restart();
  }

  void restart(const EngineOptions& options = {}, unsigned threads = 1, SimdLevel level = SimdLevel::ifma) {
    router_ = std::make_unique<Router>(options, host_, threads, level, [this] { return now_; });
  }
  static Workload powers(std::size_t count, std::size_t bits = 1024, std::size_t exponent_bits = 1024) {
    return FixedWindow::workload({.modulus_bytes = bits / 8, .exponent_bits = exponent_bits}, count);
  }
  Tuning tune() {
    return router_->tune([](std::size_t items) { return powers(items); }, devices_);
  }

  ScopedVariable unset_{"GPUCRYPT_TUNING", ""};
  double now_ = 0;
  std::shared_ptr<PacedPowers> cpu_ = std::make_shared<PacedPowers>(now_);
  std::shared_ptr<PacedPowers> gpu_ = std::make_shared<PacedPowers>(now_);
  HostRunners host_;
  NoDevices devices_;
  std::unique_ptr<Router> router_;
};

TEST_F(Routing, ByDefaultOneIfmaCoreWinsUnderAFewDozenPowers) {
  EXPECT_FALSE(router_->gpu_gains(powers(31)));
  EXPECT_TRUE(router_->gpu_gains(powers(32)));
  EXPECT_FALSE(router_->gpu_gains(powers(100, 1024, 16)));
  restart({}, 16);
  EXPECT_FALSE(router_->gpu_gains(powers(500)));
  restart({}, 1, SimdLevel::avx2);
  EXPECT_TRUE(router_->gpu_gains(powers(8)));
}

TEST_F(Routing, FollowsTheTimingsOfThatSizeAlone) {
  const Tuning tuning = tune();
  EXPECT_EQ(tuning.why_not_measured, "");
  EXPECT_EQ(tuning.cuda_from_items, 211);
  EXPECT_FALSE(router_->gpu_gains(powers(210)));
  EXPECT_TRUE(router_->gpu_gains(powers(211)));
  EXPECT_FALSE(router_->gpu_gains(powers(300, 800, 1024)));  // the GPU pads these, and the CPU does not
  EXPECT_FALSE(router_->gpu_gains(powers(500, 1024, 16)));   // the call would take longer than the powers
  EXPECT_TRUE(router_->gpu_gains(powers(32, 2048)));
}

TEST_F(Routing, CostsRsaAndPlansAsThePowersThatTheyTake) {
  tune();
  EXPECT_FALSE(router_->gpu_gains(Crt::workload({256, 128}, 105)));
  EXPECT_TRUE(router_->gpu_gains(Crt::workload({256, 128}, 106)));
  EXPECT_FALSE(router_->gpu_gains(PlannedPower::workload({128, 1280}, 210)));
  EXPECT_TRUE(router_->gpu_gains(PlannedPower::workload({128, 1280}, 211)));
}

TEST_F(Routing, TimesAnyOperation) {
  host_.add<ntru::Decapsulate>(std::make_shared<PacedKem>(now_, 0, 5e-6));
  devices_.add<ntru::Decapsulate>(std::make_shared<PacedKem>(now_, 3999.5e-6, 1e-6));
  const auto work = [](std::size_t items) { return ntru::Decapsulate::workload(kHps2048509, items); };
  ASSERT_TRUE(router_->gpu_gains(work(500)));
  router_->count_for_gpu(work(100000000), devices_);
  EXPECT_FALSE(router_->gpu_gains(work(990)));  // 4 ms + 1 microsecond each meets 5 microseconds each at 1,000
  EXPECT_TRUE(router_->gpu_gains(work(1010)));
  EXPECT_TRUE(router_->gpu_gains(ntru::Decapsulate::workload(kHrss701, 500))) << "another set has its own timings";
}

TEST_F(Routing, TimesEnoughCheapItemsToHideTheWakingOfThreads) {
  host_.add<ntru::Decapsulate>(std::make_shared<PacedKem>(now_, 100e-6, 5e-6));
  devices_.add<ntru::Decapsulate>(std::make_shared<PacedKem>(now_, 0, 7e-6));
  const auto work = [](std::size_t items) { return ntru::Decapsulate::workload(kHps2048509, items); };
  router_->count_for_gpu(work(100000000), devices_);
  EXPECT_FALSE(router_->gpu_gains(work(100000)));
}

TEST_F(Routing, TheChildOfAForkNeverAsksItsParentsGpu) {
  tune();
  ASSERT_FALSE(router_->gpu_gains(powers(32)));  // by the timings, and against the estimates
  EXPECT_EXIT(_exit(router_->gpu_gains(powers(32)) ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST_F(Routing, LeavesASlowGpuIdle) {
  gpu_->wave_seconds_per_bit *= 6;
  EXPECT_EQ(tune().cuda_from_items, 0);
  EXPECT_FALSE(router_->gpu_gains(powers(100000)));
}

TEST_F(Routing, TimesASizeOnceItsWorkRepaysThat) {
  router_->count_for_gpu(powers(100000), devices_);
  router_->count_for_gpu({.items = 1000000, .item_seconds = 1}, devices_);
  for (int call = 0; call < 100; ++call) router_->count_for_gpu(powers(40), devices_);
  EXPECT_TRUE(gpu_->timed_sizes.empty());
  EXPECT_EQ(cpu_->calls, 0);

  for (int call = 0; call < 1000; ++call) router_->count_for_gpu(powers(40), devices_);
  tune();
  router_->count_for_gpu(powers(1000000, 2000), devices_);
  EXPECT_EQ(gpu_->timed_sizes, (std::vector<std::size_t>{128, 256}));
}

TEST_F(Routing, TimesASlowCpuOnlyTwice) {
  cpu_->call_seconds = 1;
  tune();
  EXPECT_EQ(cpu_->calls, 2);
}

TEST_F(Routing, KeepsTheDefaultsIfTimingFails) {
  gpu_->fails = true;
  router_->count_for_gpu(powers(10000000), devices_);
  EXPECT_EQ(tune().why_not_measured, "planted");
  EXPECT_EQ(tune().cuda_from_items, 32);
  EXPECT_EQ(gpu_->timed_sizes.size(), 1);
}

TEST_F(Routing, TimesNothingWhenSwitchedOff) {
  restart({.self_tuning = false});
  router_->count_for_gpu(powers(10000000), devices_);
  EXPECT_EQ(tune().why_not_measured, "self_tuning is off");
  const ScopedVariable off("GPUCRYPT_TUNING", "off");
  restart();
  EXPECT_EQ(tune().why_not_measured, "GPUCRYPT_TUNING is off");
  EXPECT_EQ(tune().cuda_from_items, 32);
  EXPECT_EQ(gpu_->timed_sizes.size() + gpu_->calls + cpu_->calls, 0);
}

TEST(Tuning, RefusesWhatCannotBeTuned) {
  EXPECT_TRUE(throws([] { return Engine().tune(8193); }, ErrorCode::invalid_argument, "8192"));
  EXPECT_TRUE(throws([] { return Engine({.backend = Backend::cpu}).tune(1024); }, ErrorCode::backend_unavailable,
                     "asked not to use it"));
  const ScopedVariable wrong("GPUCRYPT_TUNING", "never");
  EXPECT_TRUE(throws([] { return Engine(); }, ErrorCode::invalid_argument, "GPUCRYPT_TUNING is 'never'"));
}

}  // namespace
}  // namespace gpucrypt::test
