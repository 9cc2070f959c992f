// Where batches run.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gpucrypt/export.hpp"

namespace gpucrypt {

/// Later releases may add values.
enum class Backend : std::uint8_t {
  automatic,  ///< The GPUs for work that gains from them, else the CPU. The CPU also takes over from a failed GPU.
  cuda,       ///< The GPUs, or an Error that says why not. Only what no kernel serves runs on the host.
  cpu,        ///< Threads and SIMD.
  reference,  ///< Plain and sequential.
};

struct EngineOptions {
  Backend backend = Backend::automatic;
  /// CUDA device numbers. Empty means all.
  std::vector<int> devices{};
  /// Host threads for a batch, the caller's included. 0 means what the affinity mask and the cgroup's quota allow.
  unsigned threads = 0;
  /// The most working memory to take on each device, in bytes. No more than half of what is free is taken either.
  /// Larger batches go through in pieces.
  std::size_t device_memory_limit = std::size_t{1} << 30;
  /// For repeating a paper's launch. If not 0, a GPU runs plans of up to 2048 bits one item to a thread, in blocks of
  /// this many threads, and in one launch if memory allows. A batch throws if the device cannot launch such blocks.
  unsigned plan_block_threads = 0;
  /// Whether the engine may time its GPUs and the CPU, and choose by those timings (see Engine::tune).
  /// GPUCRYPT_TUNING=off in the environment also forbids it.
  bool self_tuning = true;
  /// Gets a line for each trouble that no call reports: a GPU that fails or cannot be used, a result that fails its
  /// check, a queue's callback that throws. Copies of it are called from any threads at once, in the middle of a
  /// batch, so it must not compute, fork or wait for a queue. What it throws is ignored.
  std::function<void(std::string_view line)> log{};
  /// How long a GPU may be late, beyond the time that its work can need, before it counts as hung. 0 means the seconds
  /// in the environment's GPUCRYPT_DEVICE_TIMEOUT, or else 30.
  std::chrono::milliseconds device_timeout{0};
};

struct DeviceCounters {
  int index = 0;
  /// This device's part of Counters::cuda_kernel_seconds and of Counters::cuda_failures.
  double kernel_seconds = 0;
  std::uint64_t failures = 0;
  /// If so, it gets no more work from this engine, and `problem` says why. A lack of memory is never a reason.
  bool given_up = false;
  std::string problem{};
};

/// Totals since the engine was made. An item that is refused for its input counts nowhere.
struct Counters {
  std::uint64_t cuda_items = 0;
  std::uint64_t cpu_items = 0;
  std::uint64_t reference_items = 0;
  /// Items that went to GMP's variable-time routine: powers with an even modulus.
  std::uint64_t gmp_items = 0;
  /// How often a GPU failed. Its work then moves to another one or, under Backend::automatic, to the CPU.
  std::uint64_t cuda_failures = 0;
  /// Private results that failed their check and were withheld.
  std::uint64_t faults = 0;
  /// Time in kernels by the devices' own clocks, summed over the devices: no copies, no host work.
  double cuda_kernel_seconds = 0;
  /// Empty until the engine has opened its GPUs.
  std::vector<DeviceCounters> devices{};
};

struct DeviceInfo {
  int index = 0;
  std::string name{};
  int compute_capability = 0;  ///< 90 for sm_90
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
  std::size_t shared_bytes_per_block = 0;
  /// Why the device cannot be used. Empty if it can.
  std::string problem{};
};

struct EngineInfo {
  unsigned threads = 0;
  /// "avx512-ifma", "avx512", "avx2" or "portable". Later releases may add others.
  std::string cpu_path{};
  /// Why no faster CPU path is in use. Empty for the fastest.
  std::string cpu_note{};
  std::vector<DeviceInfo> devices{};
  /// Why the `cuda` back end cannot run. Empty if it can.
  std::string cuda_problem{};
};

/// How the GPUs compute a batch of powers, from some number of items on.
struct KernelChoice {
  std::size_t from_items = 0;
  /// If set, the choice is only for items that share their modulus with hundreds of others, and for those it comes
  /// first.
  bool shared_modulus = false;
  std::string kernel{};
  int threads_per_item = 0;
  /// These two are limits. A smaller batch gets smaller blocks, and a larger one several launches.
  int threads_per_block = 0;
  std::size_t items_per_launch = 0;
};

/// What an engine chooses for powers of one size whose exponent is as long as the modulus.
struct Tuning {
  /// Empty if the choices rest on timings. Otherwise they are the defaults.
  std::string why_not_measured{};
  /// The smallest batch that Backend::automatic gives to the GPUs, or 0 if the CPU always wins.
  std::size_t cuda_from_items = 0;
  /// Sampled at batches of 1, 2, 4 and so on.
  std::vector<KernelChoice> kernels{};
};

namespace detail {
class EngineCore;
}  // namespace detail

/// Runs batches. Copies are handles to the same engine, and any number of threads may use it at once.
///
/// Making one starts no thread and makes no CUDA call, so a server may fork afterwards. For that reason a missing GPU
/// is reported by the first batch, even an empty one, and not by the constructor.
///
/// A child has no GPU if its parent has opened one, as info(), tune() and any batch for the GPU do. A fork while
/// another thread is in one of those calls, or in any batch call, is safe only if that thread is a Queue's.
class GPUCRYPT_API Engine {
 public:
  Engine();
  explicit Engine(const EngineOptions& options);
  // No moves are declared, so no handle is ever empty.
  Engine(const Engine&) = default;
  Engine& operator=(const Engine&) = default;
  ~Engine() = default;

  [[nodiscard]] const EngineOptions& options() const noexcept;
  [[nodiscard]] Counters counters() const;
  /// Looks at the hardware. This opens the GPUs, unless the back end is `cpu` or `reference`.
  [[nodiscard]] EngineInfo info() const;
  /// Times the GPUs and the CPU for moduli of this size, once, and says what is chosen. An RSA key's size here is that
  /// of its primes. An engine does so by itself when a size has had enough work; call this to have it done beforehand.
  /// It opens the GPUs. Throws if the engine has no GPU, or if no kernel serves the size.
  Tuning tune(std::size_t modulus_bits) const;

 private:
  friend class detail::EngineCore;
  std::shared_ptr<detail::EngineCore> core_;
};

/// The library's version, such as "0.1.0".
GPUCRYPT_API const char* version() noexcept;

}  // namespace gpucrypt
