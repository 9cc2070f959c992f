// How busy the host keeps a card, and what that costs it. The library runs as it is, through its public calls, but its
// card is a model (stand_in.hpp), so no figure here is a measurement of a GPU.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <new>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "backend/cuda/cuda_backend.hpp"
#include "engine/engine_core.hpp"
#include "gpucrypt/gpucrypt.hpp"
#include "primitives/modexp/cuda/default_kernels.hpp"
#include "stand_in.hpp"

namespace {

using namespace gpucrypt;

constexpr unsigned kHostThreads = 16;  // the cores beside the H100 on which the prototypes were timed

std::atomic<std::size_t> allocations = 0;
thread_local double seconds_in_loops = 0;  // those that an engine with more threads would spread

// A card that computes nothing would fail the known-answer tests, so each is given its verdict beforehand.
Engine modelled_engine(unsigned threads) {
  const Engine engine({.backend = Backend::cuda, .threads = threads, .self_tuning = false});
  auto& backend = static_cast<cuda::CudaBackend&>(*EngineCore::enter(engine).gpu_for({}));
  const auto pass = [] { return true; };
  for (cuda::Device* device : backend.devices().devices()) {
    for (const cuda::PowerKernel& kernel : cuda::power_kernels_without_tiles(32)) device->require(kernel, pass, 32);
    for (const int lane_limbs : {4, 16}) device->require(cuda::team_plan_kernel(lane_limbs), pass, 64);
    device->require(cuda::tensor_power_kernel(32), pass, 32);
    device->require(cuda::verify_results_kernel(), pass, 64 << 16 | 32);
  }
  return engine;
}

struct Case {
  const char* name;
  int powers_per_item;
  std::function<void(const Engine&, Results&)> call;
};

struct Usage {
  double modelled;     // seconds
  double host;         // the calling thread's CPU time
  double serial;       // the part of it that more threads could not share
  double allocations;  // by any thread
};

Usage read_usage() {
  stand_in::keep_pace();
  const double host = stand_in::host_seconds();
  return {stand_in::model_seconds(), host, host - seconds_in_loops, static_cast<double>(allocations)};
}

// The medians of warm calls.
Usage time_calls(const Case& work, unsigned threads, bool card_takes_time, int rounds) {
  static Results results;
  const Engine engine = modelled_engine(threads);
  work.call(engine, results);
  std::vector<Usage> calls;
  while (std::ssize(calls) < rounds) {
    stand_in::take_time(card_takes_time);
    const Usage start = read_usage();
    work.call(engine, results);
    const Usage end = read_usage();
    stand_in::take_time(false);
    calls.push_back({end.modelled - start.modelled, end.host - start.host, end.serial - start.serial,
                     end.allocations - start.allocations});
    const Counters counters = engine.counters();
    if (!results.all_ok() || counters.faults + counters.cuda_failures != 0) {
      throw std::runtime_error("the library refused the model's results");
    }
  }
  const auto median = [&](double Usage::* part) {
    std::ranges::sort(calls, {}, part);
    return calls[calls.size() / 2].*part;
  };
  return {median(&Usage::modelled), median(&Usage::host), median(&Usage::serial), median(&Usage::allocations)};
}

void report(const Case& work, std::size_t items, int rounds) {
  const auto count = static_cast<double>(items);
  const Usage together = time_calls(work, kHostThreads, true, rounds);
  const double rate = count / together.modelled;
  const Usage alone = time_calls(work, 1, false, 2 * rounds + 1);
  std::printf("| %s | %.2f | %.0f%% | %.2f | %.3f | %.0f |\n", work.name, rate / 1e6,
              100 * rate * work.powers_per_item / stand_in::kPowersPerSecond, 1e6 * alone.host / count,
              1e6 * alone.serial / count, together.allocations);
  std::fflush(stdout);
}

void report_all(std::size_t items, int rounds) {
  constexpr std::size_t kKeys = 5;
  std::vector<rsa::PrivateKey> keys;
  keys.reserve(kKeys);
  while (keys.size() < kKeys) keys.push_back(rsa::PrivateKey::parse(rsa::generate_private_pem(2048)));
  std::vector<std::reference_wrapper<const rsa::PrivateKey>> key_of_item;
  key_of_item.reserve(items);
  while (key_of_item.size() < items) key_of_item.emplace_back(keys[key_of_item.size() % kKeys]);
  const rsa::PrivateKeys one_key(keys.front());
  const rsa::PrivateKeys keys_in_turn(key_of_item);
  const Bytes bytes(128 * items, 0x5a);
  const Batch digests = Batch::flat(ByteView(bytes).first(32 * items), 32);
  const Bytes number(128, 0xb5);
  const modexp::Modulus modulus(number);
  const auto signing = [&](const rsa::PrivateKeys& with, const rsa::SignatureScheme& scheme) {
    return [&, scheme](const Engine& engine, Results& results) {
      rsa::sign_digests(engine, with, scheme, digests, results);
    };
  };
  const auto powers = [&](const Engine& engine, Results& results) {
    modexp::power(engine, Batch::flat(bytes, 128), number, modulus, results);
  };

  std::printf("MODELLED: no GPU ran. Calls of %zu items, one card, %u host threads.\n\n", items, kHostThreads);
  std::puts("| Call | Millions a second | Card busy | Host, µs an item | Of that, serial | Allocations |");
  std::puts("| --- | ---: | ---: | ---: | ---: | ---: |");
  for (const Case& work : {Case{"RSA-2048, PKCS#1 v1.5", 2, signing(one_key, rsa::Pkcs1Signature{})},
                           Case{"RSA-2048, PSS", 2, signing(one_key, rsa::Pss{})},
                           Case{"RSA-2048, five keys in turn", 2, signing(keys_in_turn, rsa::Pkcs1Signature{})},
                           Case{"1024-bit powers", 1, powers}}) {
    report(work, items, rounds);
  }
}

}  // namespace

void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(std::max<std::size_t>(bytes, 1))) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

// ThreadPool::for_pieces
// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
extern "C" {
using LoopBody = std::function<void(size_t, size_t)>;
void __real__ZN8gpucrypt10ThreadPool10for_piecesEmmRKSt8functionIFvmmEE(void*, size_t, size_t, const LoopBody&);
void __wrap__ZN8gpucrypt10ThreadPool10for_piecesEmmRKSt8functionIFvmmEE(void* pool, size_t count, size_t grain,
                                                                        const LoopBody& body) {
  if (stand_in::takes_time()) {
    stand_in::keep_pace();
    __real__ZN8gpucrypt10ThreadPool10for_piecesEmmRKSt8functionIFvmmEE(pool, count, grain,
                                                                       [&](size_t begin, size_t end) {
                                                                         stand_in::keep_pace();
                                                                         body(begin, end);
                                                                         stand_in::keep_pace();
                                                                       });
    return stand_in::keep_pace();
  }
  const double start = stand_in::host_seconds();
  __real__ZN8gpucrypt10ThreadPool10for_piecesEmmRKSt8functionIFvmmEE(pool, count, grain, body);
  if (count > grain) seconds_in_loops += stand_in::host_seconds() - start;
}
}
// NOLINTEND(bugprone-reserved-identifier)

int main(int count, char** arguments) {
  const std::string_view option = count == 2 ? arguments[1] : "";
  const bool quick = option == "--quick";
  const bool slow = option == "--slow";  // for a machine that has less than a core to spare
  try {
    if (count > 1 && !quick && !slow) throw std::runtime_error("usage: cuda_busy_model [--quick | --slow]");
    stand_in::slow_down(slow ? 4 * kHostThreads : kHostThreads);
    report_all(quick ? 1 << 16 : 1 << 20, quick ? 1 : 3);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
