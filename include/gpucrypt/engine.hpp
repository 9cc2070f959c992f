// Where batches run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "gpucrypt/export.hpp"

namespace gpucrypt {

enum class Backend : std::uint8_t {
  automatic,  ///< The GPUs for batches large enough to gain, else the CPU. The CPU also takes over from a failed GPU.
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
  /// The most working memory to take on each device, in bytes. Larger batches go through in pieces.
  std::size_t device_memory_limit = std::size_t{1} << 30;
  /// For repeating a paper's launch. If not 0, a GPU runs plans of up to 2048 bits one item to a thread, in blocks of
  /// this many threads, and in one launch if memory allows. A batch throws if the device cannot launch such blocks.
  unsigned plan_block_threads = 0;
};

/// Totals since the engine was made. An item that is refused for its input counts nowhere.
struct Counters {
  std::uint64_t cuda_items = 0;
  std::uint64_t cpu_items = 0;
  std::uint64_t reference_items = 0;
  /// Items that went to GMP's variable-time routine: powers with an even modulus.
  std::uint64_t gmp_items = 0;
  /// Groups of items that Backend::automatic moved to the CPU because a GPU failed.
  std::uint64_t cuda_failures = 0;
  /// Private results that failed their check and were withheld.
  std::uint64_t faults = 0;
  /// Time in kernels by the devices' own clocks, summed over the devices: no copies, no host work.
  double cuda_kernel_seconds = 0;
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
  /// "avx512-ifma", "avx2" or "portable".
  std::string cpu_path{};
  /// Why no faster CPU path is in use. Empty for the fastest.
  std::string cpu_note{};
  std::vector<DeviceInfo> devices{};
  /// Why the `cuda` back end cannot run. Empty if it can.
  std::string cuda_problem{};
};

class EngineCore;

/// Runs batches. Copies are handles to the same engine, and any number of threads may use it at once.
///
/// Making one starts no thread and makes no CUDA call, so a server may fork afterwards. For that reason a missing GPU
/// is reported by the first batch, even an empty one, and not by the constructor.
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
  /// Looks at the hardware. This calls CUDA, unless the back end is `cpu` or `reference`.
  [[nodiscard]] EngineInfo info() const;

 private:
  friend class EngineCore;
  std::shared_ptr<EngineCore> core_;
};

/// The library's version, such as "0.1.0".
GPUCRYPT_API const char* version() noexcept;

}  // namespace gpucrypt
