// All the host's work for one RSA-2048 signature from a digest, through the public API on one core, with a device that
// does nothing. Known-answer tests and the key's upload run as usual, so it needs a GPU or an emulator.
// An emulator should have an H100's 132 multiprocessors, which set the size of a piece.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <exception>
#include <functional>
#include <iomanip>
#include <iostream>
#include <vector>

#include "backend/cuda/checksum.hpp"
#include "base/limbs.hpp"
#include "gpucrypt/gpucrypt.hpp"

namespace {

using namespace gpucrypt;

constexpr std::size_t kBytes = 256;
constexpr std::size_t kSmallestIdleUpload = 100000;  // above any known-answer test or key

const Limb* idle_inputs = nullptr;  // of the piece being enqueued, if it is one of the batch
double seconds_as_device = 0;
double seconds_in_loops = 0;  // those that an engine with more threads would spread

double now() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// Every result stays zero, with the seal that lets it pass.
void seal_idle_piece(void* output, std::size_t bytes) {
  const double start = now();
  const std::size_t count = bytes / (kBytes + sizeof(cuda::Seal));
  auto* seals = reinterpret_cast<cuda::Seal*>(static_cast<std::uint8_t*>(output) + count * kBytes);
  std::fill_n(static_cast<std::uint8_t*>(output), bytes, 0);
  for (std::size_t i = 0; i < count; ++i) {
    std::array<std::uint8_t, kBytes> input{};
    store_limbs(input, {idle_inputs + i * limbs_for_bytes(kBytes), limbs_for_bytes(kBytes)});
    seals[i] = {.input = cuda::checksum(input), .result = cuda::checksum({})};
  }
  seconds_as_device += now() - start;
}

void measure(const char* name, const Engine& engine, const rsa::PrivateKey& key, const rsa::SignatureScheme& scheme) {
  constexpr std::size_t kItems = 202752;  // eight pieces on an H100
  constexpr std::size_t kRounds = 11;
  const Bytes digests(32 * kItems, 0x5a);
  Results signatures;
  std::vector<double> microseconds;
  std::vector<double> unspread;
  for (std::size_t round = 0; round < kRounds; ++round) {
    const double start = now() - seconds_as_device;
    seconds_in_loops = 0;
    rsa::sign_digests(engine, key, scheme, Batch::flat(digests, 32), signatures);
    microseconds.push_back(1e6 * (now() - seconds_as_device - start) / kItems);
    unspread.push_back(microseconds.back() - 1e6 * seconds_in_loops / kItems);
    if (!signatures.all_ok() || engine.counters().faults != 0) throw std::runtime_error("the idle device was refused");
  }
  std::ranges::sort(microseconds);
  std::ranges::sort(unspread);
  std::cout << std::fixed << std::setprecision(2) << name << ": " << microseconds[kRounds / 2]
            << " microseconds a signature (best round " << microseconds.front() << "), of which "
            << unspread[kRounds / 2] << " cannot spread over threads\n";
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
extern "C" {
decltype(cudaMemcpyAsync) __real_cudaMemcpyAsync;
decltype(cudaMemsetAsync) __real_cudaMemsetAsync;
decltype(cudaLaunchKernel) __real_cudaLaunchKernel;

// ThreadPool::for_pieces
using LoopBody = std::function<void(size_t, size_t)>;
void __real__ZN8gpucrypt10ThreadPool10for_piecesEmmRKSt8functionIFvmmEE(void*, size_t, size_t, const LoopBody&);
void __wrap__ZN8gpucrypt10ThreadPool10for_piecesEmmRKSt8functionIFvmmEE(void* pool, size_t count, size_t grain,
                                                                        const LoopBody& body) {
  const double start = now();
  __real__ZN8gpucrypt10ThreadPool10for_piecesEmmRKSt8functionIFvmmEE(pool, count, grain, body);
  if (count > grain) seconds_in_loops += now() - start;
}

cudaError_t __wrap_cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  if (kind == cudaMemcpyHostToDevice)
    idle_inputs = bytes >= kSmallestIdleUpload ? static_cast<const Limb*>(from) : nullptr;
  if (idle_inputs == nullptr) return __real_cudaMemcpyAsync(to, from, bytes, kind, stream);
  if (kind == cudaMemcpyDeviceToHost) seal_idle_piece(to, bytes);
  return cudaSuccess;
}

cudaError_t __wrap_cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t stream) {
  return idle_inputs != nullptr ? cudaSuccess : __real_cudaMemsetAsync(memory, value, bytes, stream);
}

cudaError_t __wrap_cudaLaunchKernel(const void* entry, dim3 grid, dim3 block, void** arguments, size_t shared,
                                    cudaStream_t stream) {
  return idle_inputs != nullptr ? cudaSuccess : __real_cudaLaunchKernel(entry, grid, block, arguments, shared, stream);
}
}
// NOLINTEND(bugprone-reserved-identifier)

int main() {
  try {
    const Engine engine({.backend = Backend::cuda, .threads = 1, .self_tuning = false});
    const auto key = rsa::PrivateKey::parse(rsa::generate_private_pem(8 * kBytes));
    measure("PKCS#1 v1.5", engine, key, rsa::Pkcs1Signature{});
    measure("PSS", engine, key, rsa::Pss{});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
