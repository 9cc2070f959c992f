// What an engine does when a card fails, with the faults that the emulator plants. Each test has its own process, with
// two devices.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <thread>

#include "backend/cuda/cuda_backend.hpp"
#include "cuda/device/driver.hpp"
#include "cuda/device/fixture.hpp"
#include "engine/run.hpp"
#include "gpucrypt/gpucrypt.hpp"
#include "primitives/modexp/cuda/default_kernels.hpp"
#include "primitives/modexp/cuda/modexp_job.hpp"
#include "primitives/modexp/cuda/tuner.hpp"
#include "support/errors.hpp"
#include "support/own_process.hpp"

namespace gpucrypt::test {
namespace {

using namespace cuda;
using namespace std::chrono_literals;

// Enough for Backend::automatic to choose a GPU on any processor.
constexpr std::size_t kLargeBatch = 400;
// For what must come in the end. Only a test that fails waits so long.
constexpr auto kPatience = 8min;

// What `body` returns. Meanwhile no deadline on the two devices can pass, so only a planted hang meets a short one.
auto without_deadlines(const auto& body) {
  struct Extension {
    static void add(double seconds) {
      for (const int device : {0, 1}) Context(device, 1).extend_deadlines(seconds);
    }
    Extension() { add(3600); }
    ~Extension() { add(-3600); }
  };
  const Extension extension;
  return body();
}

class CudaFailure : public testing::Test {
 protected:
  void SetUp() override {
    if (!can_plant_faults()) GTEST_SKIP() << "only the emulator can plant faults";
  }
  static bool starts() { return in_own_process({"PTXRUN_DEVICES=2", "GPUCRYPT_TUNING=off"}); }

  // Its GPUs are open.
  Engine engine(Backend backend, std::vector<int> devices = {0}, std::chrono::milliseconds timeout = 1h) {
    const Engine made({.backend = backend,
                       .devices = std::move(devices),
                       .threads = 1,
                       .log = [this](std::string_view line) { log_.append(line) += '\n'; },
                       .device_timeout = timeout});
    EXPECT_EQ(without_deadlines([&] { return made.info().cuda_problem; }), "");
    return made;
  }

  Powers powers(std::size_t count) {
    Powers made;
    const mpz_class modulus = random_.odd_number(512);
    while (made.items().size() < count) made.add(random_.below(modulus), 0xfedcba9876543210, modulus);
    return made;
  }

  // Holds each result to GMP's, and returns whether a GPU made them.
  bool computes_on_gpu(const Engine& engine, std::size_t count = kLargeBatch) {
    const Powers work = powers(count);
    std::vector<PowerItem> items(work.items().begin(), work.items().end());
    const std::uint64_t before = engine.counters().cuda_items;
    gpucrypt::run<FixedWindow>(EngineCore::enter(engine), items);
    work.expect_right();
    return engine.counters().cuda_items == before + count;
  }

  testing::AssertionResult fails(const Engine& engine, std::string_view words) {
    return throws([&] { computes_on_gpu(engine, 2); }, ErrorCode::device_failure, words);
  }

  [[nodiscard]] std::size_t logged(std::string_view words) const {
    std::size_t count = 0;
    for (auto at = log_.find(words); at != std::string::npos; at = log_.find(words, at + 1)) ++count;
    return count;
  }

  Random random_{1};
  ThreadPool pool_{1};
  std::string log_;
};

// Leaves this much of device 0 free.
void* take_all_memory_but(std::size_t bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  void* taken = nullptr;
  EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  EXPECT_EQ(cudaMalloc(&taken, free - bytes), cudaSuccess);
  return taken;
}

TEST_F(CudaFailure, BudgetsFromTheMemoryThatIsFree) {
  if (!starts()) return;
  plant("PTXRUN_MEMORY_MB", "64");
  take_all_memory_but(400000);  // the batch in one piece needs more
  const Engine demanding = engine(Backend::cuda);
  EXPECT_TRUE(computes_on_gpu(demanding));
  EXPECT_EQ(log_, "");
}

TEST_F(CudaFailure, ShrinksItsPiecesWhenMemoryRunsShortAndGrowsThemAgain) {
  if (!starts()) return;
  plant("PTXRUN_MEMORY_MB", "64");
  CudaBackend backend({.devices = {0}}, pool_);
  const Device& device = *backend.devices().devices().front();
  const auto compute = [&](std::size_t count) {
    const Powers work = powers(count);
    backend.run<FixedWindow>(work.items());
    work.expect_right();
  };
  compute(1);
  const std::size_t at_first = device.workspace_bytes();
  void* taken = take_all_memory_but(400000);
  compute(kLargeBatch);
  EXPECT_LT(device.workspace_bytes(), 400000);
  EXPECT_EQ(backend.device_counters().front().failures, 0);

  ASSERT_EQ(cudaFree(taken), cudaSuccess);
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (device.workspace_bytes() < at_first / 2 && std::chrono::steady_clock::now() < deadline) compute(1);
  EXPECT_GE(device.workspace_bytes(), at_first / 2);
}

TEST_F(CudaFailure, NeverGivesUpACardForWantOfMemory) {
  if (!starts()) return;
  for (const std::string call : {"cudaMalloc", "cudaHostAlloc", "cudaStreamCreateWithFlags"}) {
    SCOPED_TRACE(call);
    const Engine automatic = engine(Backend::automatic);
    plant("PTXRUN_FAIL", call + ":1+");
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (automatic.counters().cuda_failures < 5 && std::chrono::steady_clock::now() < deadline) {
      ASSERT_FALSE(computes_on_gpu(automatic));
    }
    EXPECT_EQ(automatic.counters().cuda_failures, 5);
    plant("PTXRUN_FAIL", "");
    while (!computes_on_gpu(automatic) && std::chrono::steady_clock::now() < deadline) {
    }
    EXPECT_EQ(automatic.counters().cuda_items, kLargeBatch);
    EXPECT_FALSE(automatic.counters().devices.front().given_up);
  }
  EXPECT_EQ(logged("out of memory; its work moves to the CPU"), 15);
}

TEST_F(CudaFailure, WaitsForMemoryIfItMustUseTheGpu) {
  if (!starts()) return;
  const Engine demanding = engine(Backend::cuda);
  plant("PTXRUN_FAIL", "cudaMalloc:1+");
  EXPECT_TRUE(fails(demanding, "out of memory"));
  plant("PTXRUN_FAIL", "cudaMalloc:1-3");
  EXPECT_TRUE(computes_on_gpu(demanding, 2));
}

TEST_F(CudaFailure, UsesACardThatHadNoMemoryForAContextAtFirst) {
  if (!starts()) return;
  plant("PTXRUN_FAIL", "cudaSetDevice:1+:2");
  const Engine demanding({.backend = Backend::cuda, .devices = {0}});
  EXPECT_TRUE(fails(demanding, "out of memory"));
  plant("PTXRUN_FAIL", "");
  EXPECT_TRUE(computes_on_gpu(demanding, 2));
}

TEST_F(CudaFailure, SaysAtOnceThatAStickyErrorHasEndedCuda) {
  if (!starts()) return;
  const std::string ended = "only a new process can use a GPU";
  const Engine automatic = engine(Backend::automatic, {0, 1});
  const Engine demanding = engine(Backend::cuda, {1});
  plant("PTXRUN_FAIL", "cudaLaunchKernel:1:700");
  EXPECT_FALSE(computes_on_gpu(automatic));
  EXPECT_EQ(automatic.counters().cuda_failures, 1);
  EXPECT_EQ(std::ranges::count(automatic.counters().devices, true, &DeviceCounters::given_up), 2);
  EXPECT_EQ(logged("cudaErrorIllegalAddress"), 3) << log_;
  EXPECT_EQ(logged(ended), 3);
  EXPECT_FALSE(computes_on_gpu(automatic));
  EXPECT_EQ(logged(ended), 3);

  EXPECT_TRUE(fails(demanding, ended));
  EXPECT_NE(demanding.info().cuda_problem.find(ended), std::string::npos);
  EXPECT_TRUE(
      throws([&] { computes_on_gpu(Engine({.backend = Backend::cuda})); }, ErrorCode::backend_unavailable, ended));
}

TEST_F(CudaFailure, GivesUpACardAfterThreeFailuresInARow) {
  if (!starts()) return;
  const Engine automatic = engine(Backend::automatic);
  for (const bool fail : {true, true, false, true, true, true}) {
    EXPECT_EQ(logged("given up"), 0);
    plant("PTXRUN_FAIL", fail ? "cudaLaunchKernel:1:999" : "");
    EXPECT_EQ(computes_on_gpu(automatic), !fail);
  }
  EXPECT_EQ(logged("device 0 is given up: it failed three times in a row"), 1);
  EXPECT_TRUE(computes_on_gpu(engine(Backend::automatic)));
}

// Each operation, on two items, as bytes to compare.
std::vector<std::function<Bytes(const Engine&)>> every_operation() {
  const auto joined = [](const Results& results) {
    Bytes bytes;
    EXPECT_TRUE(results.all_ok());
    for (const ByteView item : results) bytes.insert(bytes.end(), item.begin(), item.end());
    return bytes;
  };
  const auto power = [=](const char* method) {
    return [=](const Engine& engine) {
      return joined(
          modexp::power(engine, {Bytes{4}, Bytes{5}}, Bytes{13}, Bytes{0x01, 0xf1}, {modexp::Method(method)}));
    };
  };
  const auto key = std::make_shared<ntru::PrivateKey>(ntru::PrivateKey::generate(ntru::Params::hps2048509));
  const ntru::PublicKey public_key = key->public_key();
  const Bytes randomness(ntru::info(key->params()).encapsulation_randomness, 7);
  const auto encapsulate = [=](const Engine& engine) {
    ntru::Encapsulations results;
    ntru::encapsulate_from(engine, public_key, {randomness}, results);
    return results;
  };
  const Bytes ciphertext = joined(encapsulate(Engine({.backend = Backend::reference})).ciphertexts);
  return {power("fixed-window"), power("cmm-sdr"),
          [=](const Engine& engine) {
            const ntru::Encapsulations results = encapsulate(engine);
            Bytes bytes = joined(results.secrets);
            std::ranges::copy(results.ciphertexts[0], std::back_inserter(bytes));
            return bytes;
          },
          [=](const Engine& engine) { return joined(ntru::decapsulate(engine, *key, {ciphertext})); },
          [=](const Engine& engine) {
            return joined(ntru::convolve(engine, {.n = 2, .q = 64}, {Bytes{3, 0, 5, 0}}, {Bytes{7, 0, 1, 0}}));
          }};
}

TEST_F(CudaFailure, CatchesAFlippedBitInEitherCopyOfEveryOperation) {
  if (!starts()) return;
  for (const auto& operation : every_operation()) {
    const Bytes right = operation(Engine({.backend = Backend::reference}));
    for (const std::string variable : {"PTXRUN_FLIP", "PTXRUN_FLIP_UPLOAD"}) {
      const Engine demanding = engine(Backend::cuda);
      ASSERT_EQ(operation(demanding), right);
      for (const std::string bit : {"0", "9"}) {
        plant(variable, "1:" + bit);
        EXPECT_EQ(operation(demanding), right) << variable << " of bit " << bit;
      }
      EXPECT_EQ(demanding.counters().cuda_failures, 2) << variable;
    }
  }
}

TEST_F(CudaFailure, CatchesAFlippedBitInAKeyOnItsWay) {
  if (!starts()) return;
  const Engine demanding = engine(Backend::cuda);
  for (const bool flip : {false, true}) {
    const TestKey key = rsa_key(64, 64, random_);
    Signatures signatures;
    signatures.add_random(key, 1, random_);
    plant("PTXRUN_FLIP_UPLOAD", flip ? "1:5" : "");
    EXPECT_TRUE(gpucrypt::run<Crt>(EngineCore::enter(demanding), signatures.items()));
    EXPECT_EQ(signatures.withheld(), 0);
  }
  EXPECT_EQ(logged("failed its checksum"), 1);
  EXPECT_EQ(demanding.counters().faults, 0);
}

TEST_F(CudaFailure, GivesUpACardWhoseCopiesKeepFailing) {
  if (!starts()) return;
  const Engine both = engine(Backend::cuda, {0, 1});
  const Engine alone = engine(Backend::cuda);
  plant("PTXRUN_FAULTY_DEVICE", "0");
  plant("PTXRUN_FLIP", "1+");
  EXPECT_TRUE(computes_on_gpu(both, 2));
  EXPECT_EQ(both.counters().devices[0].problem, "it gave wrong results three times within an hour");
  EXPECT_FALSE(both.counters().devices[1].given_up);
  EXPECT_TRUE(fails(alone, "wrong results"));
  plant("PTXRUN_FLIP", "");
  EXPECT_TRUE(fails(alone, "wrong results"));
}

TEST_F(CudaFailure, GivesUpACardForWrongSignaturesButNotForAWrongKey) {
  if (!starts()) return;
  const Engine demanding = engine(Backend::cuda);
  const auto signs = [&](const TestKey& key) {
    Signatures signatures;
    signatures.add_random(key, 1, random_);
    gpucrypt::run<Crt>(EngineCore::enter(demanding), signatures.items());
    return signatures.withheld() == 0;
  };
  const TestKey good = rsa_key(64, 64, random_);
  const TestKey bad = rsa_key(64, 64, random_);
  bad.crt->dp[3] ^= 1;
  for (int call = 0; call < 3; ++call) EXPECT_FALSE(signs(bad));
  EXPECT_TRUE(signs(good));
  for (int call = 0; call < 2; ++call) {
    plant("PTXRUN_FLIP", "1");
    EXPECT_TRUE(signs(good));
  }
  EXPECT_EQ(logged("given up"), 0);
  plant("PTXRUN_FLIP", "1");
  EXPECT_TRUE(throws([&] { signs(good); }, ErrorCode::device_failure, "wrong results"));
  EXPECT_EQ(logged("device 0 is given up: it gave wrong results"), 1);
}

TEST_F(CudaFailure, AHungCardHoldsUpNobodyPastTheDeadline) {
  if (!starts()) return;
  const Engine patient = engine(Backend::cuda);
  // The emulator translates each kernel on its first use, which can outlast the short deadlines below.
  for (const std::size_t count : {std::size_t{2}, kLargeBatch}) ASSERT_TRUE(computes_on_gpu(patient, count));
  std::optional<TestKey> key = identity_key(100, 100, random_);
  Signatures signatures;
  signatures.add_random(*key, 1, random_);
  gpucrypt::run<Crt>(EngineCore::enter(patient), signatures.items());

  std::optional<Engine> automatic = engine(Backend::automatic, {0}, 1s);
  const Engine demanding = engine(Backend::cuda, {0}, 1s);
  const Engine both = engine(Backend::cuda, {0, 1});
  plant("PTXRUN_FAULTY_DEVICE", "0");
  plant("PTXRUN_HANG", "1");
  EXPECT_FALSE(computes_on_gpu(*automatic));
  EXPECT_EQ(logged("device 0 is given up: the device is hung"), 1) << log_;
  EXPECT_TRUE(fails(demanding, "hung"));
  EXPECT_TRUE(fails(patient, "hung"));
  EXPECT_TRUE(computes_on_gpu(both, 2));
  EXPECT_NE(Engine({.devices = {0}}).info().cuda_problem.find("hung"), std::string::npos);
  automatic.reset();  // freeing would wait for the card
  key.reset();

  plant("PTXRUN_HANG", "");
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (fails(patient, "hung") && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(1ms);
  EXPECT_TRUE(computes_on_gpu(patient, 2));
}

// The card hangs in the program's own work, and the library meets that as it allocates or loads.
TEST_F(CudaFailure, ACallThatBlocksHasADeadlineToo) {
  if (!starts()) return;
  engine(Backend::cuda);  // the first opening takes longest
  const Engine demanding = engine(Backend::cuda, {0}, 500ms);
  plant("PTXRUN_HANG", "1");
  int unused = 0;
  void* parameter = &unused;
  ASSERT_EQ(cudaLaunchKernel(probe_kernel().entry, 1, 1, &parameter, 0, nullptr), cudaSuccess);
  EXPECT_TRUE(fails(demanding, "hung"));
}

class NotedJob : public PowerJob {
 public:
  explicit NotedJob(const Powers& powers) : PowerJob(powers.items(), team_power_kernel(2), 16) {}
  void launch(const Piece& piece) override {
    EXPECT_EQ(cudaStreamSynchronize(piece.stream), cudaSuccess);  // so a kernel that hangs has its input for sure
    PowerJob::launch(piece);
    pieces.push_back(piece);
  }
  std::vector<Piece> pieces;
};

TEST_F(CudaFailure, NeverReusesAWorkspaceWhoseWaitFailed) {
  if (!starts()) return;
  DeviceSet devices({.backend = Backend::cuda, .devices = {0}}, pool_);
  const Powers work = powers(2);
  NotedJob job(work);
  devices.run(job);
  plant("PTXRUN_FAIL", "cudaStreamQuery:1:999");
  EXPECT_THROW(devices.run(job), Error);
  devices.run(job);
  work.expect_right();
  ASSERT_EQ(job.pieces.size(), 3);
  EXPECT_EQ(job.pieces[1].stream, job.pieces[0].stream);
  EXPECT_NE(job.pieces[2].stream, job.pieces[1].stream);
}

TEST_F(CudaFailure, KeepsAHungWorkspaceUntilTheCardIsDoneWithIt) {
  if (!starts()) return;
  const Powers work = powers(2);
  NotedJob job(work);
  DeviceSet({.devices = {0}}, pool_).run(job);  // the first opening takes longest
  DeviceSet devices = without_deadlines(
      [&] { return DeviceSet({.backend = Backend::cuda, .devices = {0}, .device_timeout = 2s}, pool_); });
  const Context& context = devices.devices().front()->context();
  without_deadlines([&] { devices.run(job); });
  plant("PTXRUN_HANG", "1");
  EXPECT_THROW(devices.run(job), Error);
  const Piece& hung = job.pieces.back();
  const auto is_allocated = [&] {
    cudaPointerAttributes attributes{};
    return tolerate(cudaPointerGetAttributes(&attributes, hung.device_input)) &&
           attributes.type == cudaMemoryTypeDevice;
  };
  EXPECT_TRUE(is_allocated());
  EXPECT_EQ(to_mpz(hung.input), 0) << "its secrets had reached the card, and need not stay on the host";

  plant("PTXRUN_HANG", "");
  for (const auto deadline = std::chrono::steady_clock::now() + kPatience;
       context.is_hung() && std::chrono::steady_clock::now() < deadline; context.notice_recovery()) {
    std::this_thread::sleep_for(1ms);
  }
  EXPECT_FALSE(is_allocated());
}

TEST_F(CudaFailure, CleansUpAfterAHangWithoutGivingTheCallerAContext) {
  if (!starts()) return;
  const Powers work = powers(2);
  NotedJob job(work);
  DeviceSet({.devices = {1}}, pool_).run(job);
  DeviceSet devices = without_deadlines(
      [&] { return DeviceSet({.backend = Backend::cuda, .devices = {1}, .device_timeout = 1s}, pool_); });
  const Context& context = devices.devices().front()->context();
  without_deadlines([&] { devices.run(job); });
  plant("PTXRUN_HANG", "1");
  EXPECT_THROW(devices.run(job), Error);
  plant("PTXRUN_HANG", "");
  for (; context.is_hung(); context.notice_recovery()) std::this_thread::sleep_for(1ms);
  EXPECT_EQ(current_context(), nullptr);
}

// As by a debugger, or by Ctrl-Z. The call needs less than its deadline, but none of that before the stop has ended.
TEST_F(CudaFailure, AStoppedProcessDoesNotBlameTheCard) {
  if (!starts()) return;
  const Context context(0, 10);
  without_deadlines([&] { context.open(); });
  const std::string self = std::to_string(getpid());
  EXPECT_NO_THROW(context.call([command = "kill -STOP " + self + "; sleep 10.2; kill -CONT " + self + "; sleep 0.1"] {
    return std::system(command.c_str());  // NOLINT(bugprone-command-processor): the words are the test's own
  }));
}

TEST_F(CudaFailure, LoadingAKernelHoldsUpNoOtherCaller) {
  if (!starts()) return;
  DeviceSet devices({.devices = {0}}, pool_);
  const Powers work = powers(2);
  NotedJob job(work);
  devices.run(job);
  plant("PTXRUN_DELAY", "cudaFuncGetAttributes:3600000");
  std::thread([device = devices.devices().front()] { device->load(rows_power_kernel(16)); }).detach();
  for (int call = 0; call < 20; ++call) devices.run(job);
  work.expect_right();
  std::fputs(HasFailure() ? "" : "[  PASSED  ] 1 test\n", stdout);
  std::fflush(stdout);
  _exit(0);  // the load is still under way
}

TEST_F(CudaFailure, TuningLoadsItsKernelsBeforeItTakesTheDevice) {
  if (!starts()) return;
  CudaBackend backend({.devices = {0}}, pool_);
  EXPECT_TRUE(throws([&] { backend.find<FixedWindow>()->measure({.modulus_bytes = 64}, steady_seconds); },
                     ErrorCode::device_failure, "clock"));
  plant("PTXRUN_FAIL", "cudaFuncGetAttributes:1+:999");
  for (const Candidate& candidate : candidates_for(backend.devices().devices(), 16)) {
    EXPECT_NO_THROW(backend.devices().devices().front()->load(candidate.kernel));
  }
}

}  // namespace
}  // namespace gpucrypt::test
