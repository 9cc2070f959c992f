// How batches go through the devices: memory, threads, wiping and the choice of kernels.
#include <algorithm>
#include <set>
#include <string>
#include <thread>

#include "backend/cuda/cuda_backend.hpp"
#include "backend/cuda/modexp_job.hpp"
#include "backend/cuda/tuning.hpp"
#include "cuda/device/fixture.hpp"
#include "gpucrypt/gpucrypt.hpp"
#include "plan/planners.hpp"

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
  devices_.emplace(EngineOptions{.device_memory_limit = kSmallLimit}, pool_);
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
  EXPECT_GT(devices_->kernel_seconds(), 0);
}

TEST_F(CudaPipeline, WipesAndRecoversAfterAFailure) {
  devices_.emplace(EngineOptions{.device_memory_limit = kSmallLimit}, pool_);
  const Powers powers = small_powers(100);
  WatchedJob job(powers);
  job.fail_at_piece = 3;
  EXPECT_THROW(run(job), Error);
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

TEST_F(CudaPipeline, CutsPiecesDownToTheLimit) {
  const Powers powers = small_powers(400);
  CudaBackend({.device_memory_limit = kSmallLimit}, pool_).fixed_window(powers.items());
  powers.expect_right();
}

TEST_F(CudaPipeline, SaysWhenTheLimitIsTooSmall) {
  try {
    CudaBackend({.device_memory_limit = 100}, pool_).fixed_window(small_powers(1).items());
    FAIL() << "it ran in 100 bytes";
  } catch (const Error& error) {
    EXPECT_NE(std::string(error.what()).find("device_memory_limit of at least"), std::string::npos) << error.what();
  }
}

TEST_F(CudaPipeline, ServesMoreCallersThanItHasWorkspaces) {
  CudaBackend backend({.device_memory_limit = kSmallLimit}, pool_);
  const TestKey key = rsa_key(64, 64, random_);
  std::vector<std::jthread> callers;
  for (unsigned long caller = 0; caller < 2 * Device::kWorkspaces; ++caller) {
    callers.emplace_back([&, caller, powers = small_powers(9)]() mutable {
      Random random(caller);
      Signatures signatures;
      signatures.add_random(key, 3, random);
      backend.crt(signatures.items());
      EXPECT_EQ(signatures.withheld(), 0);
      backend.fixed_window(powers.items());
      powers.expect_right();
      backend.run_plans(powers.planned(plan_binary_rtl));
      powers.expect_planned_right(false);
    });
  }
}

TEST_F(CudaPipeline, LeavesTheCurrentDeviceAlone) {
  const int last = devices_->devices().back()->info().index;
  const CurrentDevice mine(last);
  {
    const TestKey key = identity_key(100, 100, random_);
    Signatures signatures;
    signatures.add_random(key, 1, random_);
    CudaBackend({.devices = {device().info().index}}, pool_).crt(signatures.items());
    EXPECT_EQ(signatures.withheld(), 0);
  }
  int current = -1;
  EXPECT_EQ(cudaGetDevice(&current), cudaSuccess);
  EXPECT_EQ(current, last);
}

TEST_F(CudaPipeline, RefusesADeviceThatIsNotThere) {
  const EngineInfo info = Engine({.backend = Backend::cuda, .devices = {0, 99}}).info();
  EXPECT_NE(info.cuda_problem.find("there is no device 99"), std::string::npos) << info.cuda_problem;
}

TEST_F(CudaPipeline, SortsBusyModuliFromTheRest) {
  Powers powers;
  for (const std::size_t count : {std::size_t{2}, std::max(kBusyRun, 80 * multiprocessors()), std::size_t{1}}) {
    const mpz_class modulus = random_.odd_number(1000);
    for (std::size_t i = 0; i < count; ++i) powers.add(random_.below(modulus), random_.number(8), modulus);
  }
  CudaBackend({}, pool_).fixed_window(powers.items());
  powers.expect_right();
}

// Made before the runtime starts, these go after it has shut down.
ThreadPool lasting_pool(1);
std::optional<CudaBackend> lasting_backend;
TestKey lasting_key;

TEST_F(CudaPipeline, MayBeInUseAtExit) {
  lasting_key = identity_key(100, 100, random_);
  Signatures signatures;
  signatures.add_random(lasting_key, 1, random_);
  lasting_backend.emplace(EngineOptions{}, lasting_pool).crt(signatures.items());
  EXPECT_EQ(signatures.withheld(), 0);
}

}  // namespace
}  // namespace gpucrypt::test
