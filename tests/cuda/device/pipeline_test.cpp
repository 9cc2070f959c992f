// How batches go through the devices: memory, threads, wiping and the choice of kernels.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <latch>
#include <map>
#include <mutex>
#include <new>
#include <set>
#include <string>
#include <thread>

#include "backend/cuda/cuda_backend.hpp"
#include "backend/cuda/resident.hpp"
#include "cuda/device/fixture.hpp"
#include "engine/run.hpp"
#include "engine/slices.hpp"
#include "gpucrypt/gpucrypt.hpp"
#include "plan/planners.hpp"
#include "primitives/modexp/cuda/default_kernels.hpp"
#include "primitives/modexp/cuda/launcher.hpp"
#include "primitives/modexp/cuda/modexp_job.hpp"
#include "support/errors.hpp"
#include "support/own_process.hpp"
#include "support/seeded_rsa.hpp"

namespace {
thread_local std::size_t heap_allocations = 0;
}

void* operator new(std::size_t bytes) {
  ++heap_allocations;
  if (void* memory = std::malloc(std::max<std::size_t>(bytes, 1))) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace gpucrypt::test {
namespace {

using namespace cuda;

class CudaPipeline : public DeviceTest {
 protected:
  Powers small_powers(std::size_t count, std::size_t bits = 500) {
    Powers powers;
    const mpz_class modulus = random_.odd_number(bits);
    while (powers.items().size() < count) powers.add(random_.below(modulus), 0xb7, modulus);
    return powers;
  }
};

// Notes the memory of each piece, and that there was something in it.
class WatchedJob : public PowerJob {
 public:
  explicit WatchedJob(const Powers& powers) : PowerJob(powers.items(), rows_power_kernel(16), 16) {}

  // Pieces of one size, so that no buffer that was noted is replaced by a larger one.
  [[nodiscard]] std::size_t piece_size(const Device& /*device*/, std::size_t /*begin*/) const override { return 32; }

  void launch(const Piece& piece) override {
    PowerJob::launch(piece);
    const Footprint needs = footprint(*piece.device, piece.items);
    pieces.push_back(piece);
    device_bytes.push_back(static_cast<std::size_t>(piece.device_scratch - piece.device_input) + needs.scratch);
    if (pieces.size() == fail_at_piece) throw Error(ErrorCode::device_failure, "planted");
  }
  void unpack(const Piece& piece) override {
    EXPECT_NE(to_mpz(piece.input), 0);
    EXPECT_NE(to_mpz(piece.output), 0);
    PowerJob::unpack(piece);
  }

  void expect_wiped() const {
    ASSERT_FALSE(pieces.empty());
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      EXPECT_EQ(to_mpz(pieces[i].input) + to_mpz(pieces[i].output), 0);
      EXPECT_TRUE(to_mpz(read_device(pieces[i].device_input, device_bytes[i])) == 0);
    }
  }

  std::vector<Piece> pieces;
  std::vector<std::size_t> device_bytes;
  std::size_t fail_at_piece = 0;
};

constexpr std::size_t kSmallLimit = 200000;  // a workspace then holds the tables of one warp

TEST_F(CudaPipeline, KeepsToTheMemoryLimitOnAllDevicesAndWipes) {
  devices_ = std::make_unique<DeviceSet>(EngineOptions{.device_memory_limit = kSmallLimit}, pool_);
  const Powers powers = small_powers(150 * devices_->devices().size() + 150);
  WatchedJob job(powers);
  run(job);
  powers.expect_right();
  job.expect_wiped();

  std::set<const Device*> used;
  for (const Piece& piece : job.pieces) used.insert(piece.device);
  EXPECT_EQ(used.size(), devices_->devices().size());
  EXPECT_GT(job.pieces.size(), used.size() * Device::kWorkspaces);
  EXPECT_LE(std::ranges::max(job.device_bytes) * Device::kWorkspaces, kSmallLimit);
  EXPECT_GT(devices_->counters().front().kernel_seconds, 0);
}

// Each size of block has slabs of its own. The device says what they take.
TEST_F(CudaPipeline, BuffersOfManySizesKeepToTheLimitAndUseMostOfIt) {
  if (!cuda_is_emulated()) GTEST_SKIP() << "a card rounds its allocations, and other programs use it";
  const auto free_memory = [] {
    std::size_t free = 0;
    std::size_t total = 0;
    EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
    return free;
  };
  for (const std::size_t limit : {kSmallLimit, std::size_t{20} << 20}) {
    DeviceSet devices({.devices = {0}, .device_memory_limit = limit}, pool_);
    const std::size_t before = free_memory();
    for (int round = 0; round < 2; ++round) {
      std::vector<std::shared_ptr<const ResidentCopy>> copies;
      std::size_t held = 0;
      for (std::size_t i = 0; i < 1000; ++i) {
        const std::size_t bytes = limit / 1000 * (1 + i % 20);
        copies.push_back(ResidentCopy::reserve(Engine(), devices, *devices.devices().front(), bytes));
        held += copies.back() ? bytes : 0;
      }
      EXPECT_LE(before - free_memory(), limit);
      EXPECT_GT(held, limit * 3 / 4);
    }
    EXPECT_EQ(free_memory(), before);
  }
}

TEST_F(CudaPipeline, WipesAndRecoversAfterAFailure) {
  devices_ = std::make_unique<DeviceSet>(EngineOptions{.device_memory_limit = kSmallLimit}, pool_);
  const Powers powers = small_powers(100);
  WatchedJob job(powers);
  job.fail_at_piece = 3;
  if (devices_->devices().size() == 1) {
    EXPECT_THROW(run(job), Error);
  } else {
    run(job);
    powers.expect_right();
    const std::vector<DeviceCounters> counters = devices_->counters();
    const auto failed = std::ranges::find(counters, 1, &DeviceCounters::failures);
    ASSERT_NE(failed, counters.end());
    EXPECT_EQ(failed->index, job.pieces[2].device->info().index);
    EXPECT_NE(job.pieces.back().device, job.pieces[2].device);
  }
  job.expect_wiped();
  EXPECT_EQ(device().workspaces_taken(), 0);
  run(job);
  powers.expect_right();
}

TEST_F(CudaPipeline, ReusesItsMemory) {
  const Powers powers = small_powers(5);
  WatchedJob job(powers);
  run(job);
  run(job);
  EXPECT_EQ(job.pieces.at(0).device_input, job.pieces.at(1).device_input);
  EXPECT_EQ(job.pieces.at(0).input.data(), job.pieces.at(1).input.data());
}

TEST_F(CudaPipeline, LeavesTheHeapAloneOnceWarm) {
  const Engine engine({.backend = Backend::cuda, .threads = 1, .self_tuning = false});
  const std::array keys = {SeededKey(512, 0).key(), SeededKey(512, 1).key()};
  const std::array<std::reference_wrapper<const rsa::PrivateKey>, 3> key_of_item = {keys[0], keys[1], keys[0]};
  const rsa::PrivateKeys mixed_keys(key_of_item);
  const Bytes bytes(3 * 32, 1);
  const Batch digests = Batch::flat(bytes, 32);
  const modexp::Modulus modulus(to_bytes(random_.odd_number(500)));
  const modexp::Exponent exponent(Bytes{0xb7});
  const modexp::Options by_plan{modexp::Method("cmm-sdr")};

  // A busy modulus among others, which goes to a kernel of its own.
  Powers powers = small_powers(1, 1000);
  const mpz_class busy = random_.odd_number(1000);
  for (std::size_t i = 0; i < std::max(kBusyRun, 80 * multiprocessors()); ++i) powers.add(i, 3, busy);
  std::vector<PowerItem> items(powers.items().begin(), powers.items().end());

  Results results;
  const std::vector<std::function<void()>> calls = {
      [&] { rsa::sign_digests(engine, keys[0], rsa::Pkcs1Signature{}, digests, results); },
      [&] { rsa::sign_digests(engine, keys[0], rsa::Pss{}, digests, results); },
      [&] { rsa::sign_digests(engine, mixed_keys, rsa::Pss{}, digests, results); },
      [&] { modexp::power(engine, digests, exponent, modulus, results); },
      [&] { modexp::power(engine, digests, ByteView(bytes).first(2), modulus, results); },
      [&] { modexp::power(engine, digests, exponent, modulus, results, by_plan); },
      [&] { gpucrypt::run<FixedWindow>(EngineCore::enter(engine), items); }};
  const auto allocations_of = [](const std::function<void()>& call) {
    const std::size_t before = heap_allocations;
    call();
    return heap_allocations - before;
  };
  EXPECT_GT(allocations_of(calls.front()), 0);
  for (const std::function<void()>& call : calls) {
    call();
    EXPECT_EQ(allocations_of(call), 0) << "call " << &call - calls.data();
    EXPECT_TRUE(results.all_ok());
  }
}

// What the launcher makes of owners with these numbers of items, on a card like an H100.
TEST_F(CudaPipeline, NoPieceOfBusyKeysOverflowsAWave) {
  DeviceInfo h100 = device().info();
  h100.multiprocessors = 132;
  h100.shared_bytes_per_block = 227 << 10;
  const Launcher launcher(Device(h100, {}), tensor_power_kernel(32), 32);
  const std::size_t tile = launcher.max_warps() * kWarpSize;
  for (const std::size_t longest : {300, 1000, 5000, 100000}) {
    std::deque<CrtKey> keys;
    std::vector<CrtItem> items;
    while (items.size() < 200000) {
      items.insert(items.end(), kBusyRun + random_.index(longest), {.input = {}, .key = &keys.emplace_back()});
    }
    const Selection<CrtItem> selection{std::span(items)};
    for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
      end = std::min(launcher.end_of_tiled_wave(selection, begin, 2), items.size());
      const LaunchShape shape = launcher.tiled_shape(selection, {begin, end}, 2);
      std::map<const CrtKey*, std::size_t> counts;
      for (std::size_t i = begin; i < end; ++i) ++counts[items[i].key];
      std::size_t tiles = 0;
      std::size_t largest_tiles = 0;
      for (const auto& [key, count] : counts) {
        tiles += 2 * ceil_div(count, shape.threads);
        largest_tiles += 2 * ceil_div(count, tile);
      }
      ASSERT_EQ(shape.blocks, tiles);
      ASSERT_LE(tiles, 132);
      ASSERT_TRUE(largest_tiles == 132 || end == items.size());
    }
  }
}

// Every item has its own base, so a slice that is skipped, repeated or misplaced shows.
TEST_F(CudaPipeline, OverlapsTheSlicesOfALargeCall) {
  const Engine engine({.backend = Backend::cuda, .threads = 3, .self_tuning = false});
  const PowerShape shape{.modulus_bytes = 8, .exponent_bits = 8, .shared_modulus = true};
  const std::size_t wave = FixedWindow::workload(shape, 1 << 20).load.wave(EngineCore::enter(engine).required_gpu());
  const mpz_class modulus = random_.odd_number(64);
  const Bytes bases = random_.bytes(8 * (3 * wave + 7));
  const Batch batch = Batch::flat(bases, 8);
  const Results results = modexp::power(engine, batch, Bytes{3}, to_bytes(modulus));
  ASSERT_EQ(results.size(), batch.size());
  for (std::size_t i = 0; i < batch.size(); ++i) ASSERT_EQ(to_mpz(results[i]), gmp_power(to_mpz(batch[i]), 3, modulus));
  EXPECT_EQ(engine.counters().cuda_items, batch.size());

  // The first slice cannot end before the second has begun.
  std::mutex mutex;
  std::map<std::size_t, std::size_t> slices;
  std::latch two_at_once(2);
  const std::size_t items = 9 * wave + 1;
  for_each_slice(EngineCore::enter(engine), FixedWindow::workload(shape, items),
                 [&](std::size_t first, std::size_t count) {
                   if (first < 2 * wave) two_at_once.arrive_and_wait();
                   const std::scoped_lock lock(mutex);
                   slices[first] = count;
                 });
  std::size_t next = 0;
  for (const auto& [first, count] : slices) {
    EXPECT_EQ(first, std::exchange(next, first + count));
    EXPECT_TRUE(count % wave == 0 || next == items);
  }
  EXPECT_EQ(next, items);
}

TEST_F(CudaPipeline, AWorkspaceGoesToWhoeverWaitsForIt) {
  std::array<Device::Lease, Device::kWorkspaces> leases;
  for (Device::Lease& lease : leases) lease = device().take_workspace(/*wait=*/false);
  Device::Lease theirs;
  std::jthread other([&] { theirs = device().take_workspace(/*wait=*/true); });
  while (device().callers_waiting() == 0) std::this_thread::yield();
  leases[0].reset();
  EXPECT_EQ(device().take_workspace(/*wait=*/false), nullptr);
  other.join();
  EXPECT_NE(theirs, nullptr);
}

TEST_F(CudaPipeline, AForkedChildKeepsOffItsParentsGpu) {
  Engine demanding({.backend = Backend::cuda});
  Engine automatic({.threads = 1});
  const Bytes bases(1000 * 64, 3);
  const auto compute = [&](const Engine& engine, std::size_t count) {
    const Batch batch = Batch::flat(ByteView(bases).first(64 * count), 64);
    return modexp::power(engine, batch, Bytes(8, 0xff), Bytes(64, 0xff)).all_ok();
  };
  ASSERT_TRUE(compute(demanding, 1));
  ASSERT_EQ(automatic.info().cuda_problem, "");
  const pid_t child = fork();
  if (child == 0) {
    const auto refuses = [&](const Engine& engine) -> bool {
      return throws([&] { return compute(engine, 1); }, ErrorCode::backend_unavailable, "forked");
    };
    const bool right = refuses(demanding) && refuses(Engine({.backend = Backend::cuda})) && compute(automatic, 1000) &&
                       automatic.counters().cpu_items == 1000;
    demanding = automatic = Engine();
    _exit(right ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(compute(demanding, 1));
}

TEST_F(CudaPipeline, CutsPiecesDownToTheLimit) {
  const Powers powers = small_powers(400);
  CudaBackend({.device_memory_limit = kSmallLimit}, pool_).run<FixedWindow>(powers.items());
  powers.expect_right();
}

TEST_F(CudaPipeline, SaysWhenTheLimitIsTooSmallAndBlamesNoDevice) {
  int lines = 0;
  CudaBackend backend({.device_memory_limit = 100, .log = [&](std::string_view) { ++lines; }}, pool_);
  for (int batch = 0; batch < 4; ++batch) {
    try {
      backend.run<FixedWindow>(small_powers(1).items());
      FAIL() << "it ran in 100 bytes";
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find("device_memory_limit of at least"), std::string::npos) << error.what();
    }
  }
  for (const DeviceCounters& device : backend.device_counters()) EXPECT_EQ(device.failures, 0);
  EXPECT_EQ(lines, 1);
}

TEST_F(CudaPipeline, ServesMoreCallersThanItHasWorkspaces) {
  CudaBackend backend({.device_memory_limit = kSmallLimit}, pool_);
  const TestKey key = rsa_key(64, 64, random_);
  std::vector<std::jthread> callers;
  callers.reserve(2 * Device::kWorkspaces);
  for (unsigned long caller = 0; caller < 2 * Device::kWorkspaces; ++caller) {
    callers.emplace_back([&, caller, powers = small_powers(9)]() mutable {
      Random random(caller);
      Signatures signatures;
      signatures.add_random(key, 3, random);
      backend.run<Crt>(signatures.items());
      EXPECT_EQ(signatures.withheld(), 0);
      backend.run<FixedWindow>(powers.items());
      powers.expect_right();
      backend.run<PlannedPower>(powers.planned(plan_binary_rtl));
      powers.expect_planned_right(false);
    });
  }
}

TEST_F(CudaPipeline, RefusesADeviceThatIsNotThere) {
  const EngineInfo info = Engine({.backend = Backend::cuda, .devices = {0, 99}}).info();
  EXPECT_NE(info.cuda_problem.find("there is no device 99"), std::string::npos) << info.cuda_problem;
}

TEST_F(CudaPipeline, DoesNotTryADeviceThatItWasNotGiven) {
  for (const DeviceInfo& info : Engine({.devices = {device().info().index}}).info().devices) {
    EXPECT_EQ(info.problem, info.index == device().info().index ? "" : "it is not among the engine's devices");
  }
}

TEST_F(CudaPipeline, SortsBusyModuliFromTheRest) {
  Powers powers;
  for (const std::size_t count : {std::size_t{2}, std::max(kBusyRun, 80 * multiprocessors()), std::size_t{1}}) {
    const mpz_class modulus = random_.odd_number(1000);
    for (std::size_t i = 0; i < count; ++i) powers.add(random_.below(modulus), random_.number(8), modulus);
  }
  CudaBackend({}, pool_).run<FixedWindow>(powers.items());
  powers.expect_right();
}

// Made before the runtime starts, these go after it has shut down.
ThreadPool lasting_pool(1);
std::optional<CudaBackend> lasting_backend;
TestKey lasting_key;

TEST_F(CudaPipeline, MayBeInUseAtExit) {
  if (!in_own_process()) return;
  lasting_key = identity_key(100, 100, random_);
  Signatures signatures;
  signatures.add_random(lasting_key, 1, random_);
  lasting_backend.emplace(EngineOptions{}, lasting_pool).run<Crt>(signatures.items());
  EXPECT_EQ(signatures.withheld(), 0);
}

}  // namespace
}  // namespace gpucrypt::test
