// The library beside a program's own use of CUDA, and before any: contexts, stream capture, and the cost of opening.
#include <cudaTypedefs.h>

#include <thread>

#include "cuda/device/driver.hpp"
#include "cuda/device/fixture.hpp"
#include "engine/gpu_backend.hpp"
#include "engine/run.hpp"
#include "gpucrypt/gpucrypt.hpp"
#include "support/own_process.hpp"

namespace gpucrypt::test {
namespace {

class CudaGuest : public DeviceTest {
 protected:
  void sign(const Engine& engine, const TestKey& key) {
    Signatures signatures;
    signatures.add_random(key, 2, random_);
    gpucrypt::run<Crt>(EngineCore::enter(engine), signatures.items());
    EXPECT_EQ(signatures.withheld(), 0);
    EXPECT_EQ(engine.counters().faults + engine.counters().cuda_failures, 0);
  }

  // It opens, loads, allocates, computes, waits, wipes and frees.
  void use_the_library() { sign(Engine({.backend = Backend::cuda}), identity_key(100, 100, random_)); }
};

TEST_F(CudaGuest, LeavesAThreadWithoutAContextSo) {
  std::jthread([&] {
    use_the_library();
    EXPECT_EQ(current_context(), nullptr);
  });
}

TEST_F(CudaGuest, LeavesTheCurrentDeviceAlone) {
  std::jthread([&] {
    const int last = devices_->devices().back()->info().index;
    ASSERT_EQ(cudaSetDevice(last), cudaSuccess);
    sign(Engine({.backend = Backend::cuda, .devices = {device().info().index}}), identity_key(100, 100, random_));
    int current = -1;
    EXPECT_EQ(cudaGetDevice(&current), cudaSuccess);
    EXPECT_EQ(current, last);
  });
}

#if CUDART_VERSION >= 12050  // before that, the form of cuCtxCreate cannot be chosen
TEST_F(CudaGuest, NeitherUsesNorLosesTheCallersOwnContext) {
  std::jthread([&] {
    CUcontext own = nullptr;
    const auto create = driver_function<CUresult (*)(CUcontext*, unsigned, CUdevice)>("cuCtxCreate");
    ASSERT_EQ(create(&own, 0, device().info().index), CUDA_SUCCESS);
    const Engine engine({.backend = Backend::cuda});
    const TestKey key = identity_key(100, 100, random_);
    sign(engine, key);
    use_the_library();
    EXPECT_EQ(current_context(), own);
    ASSERT_EQ(driver_function<PFN_cuCtxDestroy_v4000>("cuCtxDestroy")(own), CUDA_SUCCESS);
    sign(engine, key);
  });
}
#endif

TEST_F(CudaGuest, StaysOutOfAStreamCapture) {
  void* memory = nullptr;
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, 4), cudaSuccess);
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  for (const cudaStreamCaptureMode mode : {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal}) {
    ASSERT_EQ(cudaStreamBeginCapture(stream, mode), cudaSuccess);
    EXPECT_EQ(cudaMemsetAsync(memory, 1, 4, stream), cudaSuccess);
    use_the_library();
    std::jthread([&] { use_the_library(); }).join();
    cudaGraph_t graph = nullptr;
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    std::size_t nodes = 0;
    EXPECT_EQ(cudaGraphGetNodes(graph, nullptr, &nodes), cudaSuccess);
    EXPECT_EQ(nodes, 1);
    EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  }
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  EXPECT_EQ(cudaThreadExchangeStreamCaptureMode(&mode), cudaSuccess);
  EXPECT_EQ(mode, cudaStreamCaptureModeGlobal);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  EXPECT_EQ(cudaFree(memory), cudaSuccess);
}

// The work is only declared, so that the estimates alone count.
TEST(CudaOpening, WaitsUntilTheTimeLostWouldHavePaidForIt) {
  if (std::getenv("GPUCRYPT_TEST_OWN_PROCESS") == nullptr && !cuda_problem().empty()) GTEST_SKIP() << cuda_problem();
  if (!in_own_process({"GPUCRYPT_CPU=portable"})) return;
  const Engine engine({.threads = 1, .self_tuning = false});
  const auto goes_to_the_gpu = [](const Engine& chosen, std::size_t items) {
    const std::uint64_t before = chosen.counters().cuda_items;
    EngineCore::enter(chosen).dispatch(
        FixedWindow::workload({128, 1024}, items), [](const GpuBackend& /*gpu*/) { return true; },
        [](const HostRunners& /*cpu*/) {});
    return chosen.counters().cuda_items != before;
  };
  for (int call = 0; call < 10000; ++call) ASSERT_FALSE(goes_to_the_gpu(engine, 1));
  // Each takes this CPU 36 ms and a GPU 1.4, and opening takes 330.
  for (int call = 0; call < 9; ++call) ASSERT_FALSE(goes_to_the_gpu(engine, 100));
  EXPECT_FALSE(has_cuda_context());
  EXPECT_TRUE(goes_to_the_gpu(engine, 100));
  EXPECT_FALSE(goes_to_the_gpu(engine, 1));
  EXPECT_TRUE(goes_to_the_gpu(Engine({.threads = 1}), 100)) << "the cards are open by now";
}

}  // namespace
}  // namespace gpucrypt::test
