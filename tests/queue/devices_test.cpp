// The queue on GPUs. .ci/steps/queue.sh repeats these under the PTX emulator, with two devices and with failures.
#ifdef GPUCRYPT_HAS_CUDA
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <vector>

#include "gpucrypt/rsa.hpp"
#include "plan/planners.hpp"
#include "primitives/rsa/key_state.hpp"
#include "queue/fixture.hpp"
#include "support/backends.hpp"
#include "support/numbers.hpp"
#include "support/own_process.hpp"
#include "support/seeded_rsa.hpp"

namespace gpucrypt::test {
namespace {

class CudaQueue : public testing::Test {
 protected:
  // Asks in a child first, so that a test in its own process has made no CUDA call but its own.
  void SetUp() override {
    if (holds_in_child([] { return cuda_problem().empty(); })) return;
    if (!cuda_problem().empty()) GTEST_SKIP() << cuda_problem();
  }

  // One thread without SIMD soon falls behind, on any machine.
  Engine with_slow_cpu() {
    const ScopedVariable path("GPUCRYPT_CPU", "portable");
    return Engine({.threads = 1, .self_tuning = false, .log = log_.hook()});
  }

  // Offers more than the CPU can take until `enough`, and holds each result to GMP's.
  bool load_until(Queue& queue, const std::function<bool()>& enough) {
    bool right = true;
    const bool ended = eventually([&] {
      std::vector<Future> futures(200);
      for (std::size_t i = 0; i < futures.size(); ++i) futures[i] = queue.submit(requests_[i % requests_.size()]);
      for (std::size_t i = 0; i < futures.size(); ++i) {
        right = right && futures[i].get().ok() && to_mpz(futures[i].get().bytes()) == powers_[i % powers_.size()];
      }
      return enough();
    });
    return ended && right;
  }

  CudaQueue() {
    Random random(1);
    const mpz_class modulus = random.odd_number(512);
    const modexp::Modulus prepared(to_bytes(modulus));
    for (int i = 0; i < 97; ++i) {
      const mpz_class base = random.below(modulus);
      const mpz_class exponent = random.number(64);
      requests_.push_back(modexp::power_request(to_bytes(base), to_bytes(exponent), prepared));
      powers_.push_back(gmp_power(base, exponent, modulus));
    }
  }

  Log log_;

 private:
  std::vector<Request> requests_;
  std::vector<mpz_class> powers_;
};

bool works_or_is_given_up(const DeviceCounters& device) { return device.kernel_seconds > 0 || device.given_up; }

TEST_F(CudaQueue, UnderLoadTheCpuAndEveryGpuWork) {
  const Engine engine = with_slow_cpu();
  Queue queue(engine);
  EXPECT_TRUE(load_until(queue, [&] {
    const Counters counters = engine.counters();
    return counters.cpu_items != 0 && counters.cuda_items != 0 &&
           std::ranges::all_of(counters.devices, works_or_is_given_up);
  }));
  EXPECT_EQ(engine.counters().devices.size(), engine.info().devices.size());
  EXPECT_EQ(engine.counters().cpu_items + engine.counters().cuda_items, queue.counters().accepted);
  EXPECT_EQ(log_.text(), "");

  const std::uint64_t on_cpu = engine.counters().cpu_items;
  const Bytes large(512, 0xb5);
  EXPECT_TRUE(queue.submit(modexp::power_request(Bytes{2}, large, large)).get().ok());
  EXPECT_EQ(engine.counters().cpu_items, on_cpu + 1) << "a lone request belongs on the CPU";
}

// With GPUCRYPT_TEST_DEVICES_LOST set, it goes on until so many devices are given up. With GPUCRYPT_TEST_AWAITED_WORDS,
// it goes on until the log has those, since it is chance which thread meets a failure first.
TEST_F(CudaQueue, IsRightWhateverFails) {
  const char* setting = std::getenv("GPUCRYPT_TEST_DEVICES_LOST");
  const std::ptrdiff_t to_lose = setting != nullptr ? std::stoi(setting) : 0;
  const Engine engine = with_slow_cpu();
  Queue queue(engine, {.max_batch = 64});
  const auto lost = [&] { return std::ranges::count_if(engine.counters().devices, &DeviceCounters::given_up); };
  EXPECT_TRUE(load_until(queue, [&] {
    const Counters counters = engine.counters();
    return to_lose != 0 ? lost() == to_lose : counters.cuda_items != 0;
  }));
  if (const char* words = std::getenv("GPUCRYPT_TEST_AWAITED_WORDS")) {
    EXPECT_TRUE(load_until(queue, [&] { return log_.text().find(words) != std::string::npos; }));
  }
  const Counters before = engine.counters();
  const bool any_left = lost() < std::ssize(before.devices);
  EXPECT_TRUE(load_until(queue, [&] { return !any_left || engine.counters().cuda_items > before.cuda_items; }));

  const Counters after = engine.counters();
  const std::string log = log_.text();
  std::uint64_t failures = 0;
  for (auto at = log.find(" failed: "); at != std::string::npos; at = log.find(" failed: ", at + 1)) ++failures;
  EXPECT_EQ(after.cuda_failures, failures);
  EXPECT_EQ(after.cpu_items + after.cuda_items, queue.counters().accepted);
  EXPECT_EQ(queue.counters().completed, queue.counters().accepted);
  std::cout << log << "outcome: " << lost() << " lost after " << failures << " failures\n";
}

TEST_F(CudaQueue, ChildrenUseTheGpuIfTheirParentHasNot) {
  if (!in_own_process()) return;
  const SeededKey seeded(512);
  const rsa::PrivateKey key = seeded.key();
  const Engine engine = with_slow_cpu();
  Queue queue(engine);
  const Engine on_gpu({.backend = Backend::cuda});
  Queue gpu_queue(on_gpu);
  const auto uses_the_gpu = [&] {
    const Bytes block(seeded.bytes(), 5);
    return load_until(queue, [&] { return engine.counters().cuda_items != 0; }) &&
           seeded.raise_to_e(gpu_queue.submit(rsa::sign_raw_request(key, block)).get().bytes()) == block &&
           on_gpu.counters().cuda_items == 1;
  };
  EXPECT_TRUE(holds_in_child(uses_the_gpu));
  EXPECT_TRUE(queue.submit(rsa::sign_request(key, rsa::Pss{.salt_length = 0}, "light use")).get().ok());
  EXPECT_TRUE(holds_in_child(uses_the_gpu));

  // Now the parent has, and it forks while the GPU is busy.
  ASSERT_TRUE(uses_the_gpu());
  const Future under_way = gpu_queue.submit(rsa::sign_raw_request(key, Bytes(seeded.bytes(), 6)));
  EXPECT_TRUE(holds_in_child(
      [&] { return load_until(queue, [&] { return log_.text().find("forked") != std::string::npos; }); }));
  EXPECT_TRUE(under_way.get().ok());
}

TEST_F(CudaQueue, NothingHangsAtExitWhileTheGpuWorks) {
  if (!in_own_process()) return;
  EXPECT_TRUE(holds_in_child([] {
    static Queue& queue = *new Queue(Engine({.backend = Backend::cuda}), {.max_batch = 16});
    for (std::uint32_t n = 0; n < 200; ++n) queue.submit(cube_request(n), [](const Result&) {});
    return eventually([] { return queue.counters().completed != 0; });
  }));
}

TEST_F(CudaQueue, AHungCardHoldsUpNeitherForkNorExit) {
  if (!can_plant_faults()) GTEST_SKIP() << "only the emulator can plant faults";
  if (!in_own_process()) return;
  ASSERT_TRUE(Queue(Engine({.backend = Backend::cuda})).submit(cube_request(2)).get().ok());
  static Queue queue(Engine({.backend = Backend::cuda, .devices = {0}, .device_timeout = std::chrono::seconds(1)}));
  plant("PTXRUN_HANG", "1");
  const Future stuck = queue.submit(cube_request(3));
  ASSERT_TRUE(eventually([] { return queue.counters().batches != 0; }));
  EXPECT_TRUE(holds_in_child([] { return true; }));
  EXPECT_EQ(stuck.get().status(), Status::engine_failure);
  EXPECT_NE(stuck.get().message().find("hung"), std::string::npos) << stuck.get().message();
}

std::size_t free_device_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  return free;
}

// A new key object with these primes and with e = d = 1, which even an emulator uses in a millisecond.
rsa::PrivateKey quick_key(const SeededKey& seeded) {
  const Bytes n = to_bytes(seeded.n);
  const Bytes e = to_bytes(seeded.e);
  const Bytes d = to_bytes(seeded.d);
  const Bytes p = to_bytes(seeded.primes[0]);
  const Bytes q = to_bytes(seeded.primes[1]);
  const auto state = rsa::detail::make_private_state({.n = n, .e = e, .d = d, .p = p, .q = q});
  state->crt->dp = state->crt->dq = {1};
  state->crt->public_plan = std::make_shared<const Plan>(plan_binary_rtl(Bytes{1}));
  return rsa::detail::Access::key(state);
}

// Only its request keeps each key alive. A key takes about 1 KB of the device, which comes in slabs of 2 MB.
TEST_F(CudaQueue, AloneTenThousandKeyRotationsLeaveNoDeviceMemoryBehind) {
  constexpr std::size_t kRotations = 10000;
  constexpr std::size_t kInFlight = 256;
  const bool quick = cuda_is_emulated();
  const std::vector<SeededKey> seeds = {SeededKey(512, 0), SeededKey(512, 1), SeededKey(512, 2)};
  const Bytes block(seeds[0].bytes(), 9);
  const Engine engine({.backend = Backend::cuda, .devices = {0}, .device_memory_limit = 1 << 20, .self_tuning = false});
  std::size_t least_free = free_device_memory();
  const auto rotate = [&](std::size_t count) {
    Queue queue(engine, {.max_batch = kInFlight / 2, .capacity = kInFlight});
    std::atomic<std::size_t> right = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const SeededKey& seeded = seeds[i % seeds.size()];
      queue.submit(rsa::sign_raw_request(quick ? quick_key(seeded) : seeded.key(), block), [&](const Result& result) {
        right += gmp_power(to_mpz(result.bytes()), quick ? 1 : seeded.e, seeded.n) == to_mpz(block) ? 1 : 0;
      });
      if (i % kInFlight == 0) least_free = std::min(least_free, free_device_memory());
    }
    queue.close();
    EXPECT_EQ(right, count);
  };
  rotate(kInFlight);
  const std::size_t before = least_free = free_device_memory();
  {
    // This key holds one slab throughout, so its blocks must be used again, and none is made while another is freed.
    const rsa::PrivateKey lasting = quick ? quick_key(seeds[0]) : seeds[0].key();
    ASSERT_TRUE(rsa::sign_raw(engine, lasting, {block}).all_ok());
    rotate(kRotations);
  }
  EXPECT_EQ(engine.counters().cuda_items, kInFlight + 1 + kRotations);
  EXPECT_EQ(engine.counters().faults, 0);
  EXPECT_GE(least_free + (std::size_t{7} << 19), before) << "more than a slab and the workspaces were in use";

  // The last handle counts, and nothing else.
  const std::size_t without_keys = free_device_memory();
  EXPECT_GE(without_keys + (std::size_t{1} << 20), before);
  Queue queue(engine);
  Future future;
  {
    const rsa::PrivateKey key = seeds[0].key();
    future = queue.submit(rsa::sign_raw_request(key, block));
    EXPECT_TRUE(future.get().ok());
    EXPECT_LT(free_device_memory() + (std::size_t{1} << 20), without_keys);
  }
  EXPECT_GE(free_device_memory() + (std::size_t{1} << 20), without_keys);
}

}  // namespace
}  // namespace gpucrypt::test
#endif
