#pragma once

#include <mutex>
#include <string>

#include "backend/backend.hpp"
#include "primitives/modexp/host_powers.hpp"
#include "base/processor.hpp"
#include "base/thread_pool.hpp"

namespace gpucrypt {

struct LaneKernel;

/// The arithmetic that the CPU back end uses.
struct CpuPath {
  const LaneKernel* kernel = nullptr;  ///< null for the portable path
  std::string name = "portable";
  std::string note{};  ///< why no faster path is in use
};

/// Threads, and one item in each SIMD lane.
class CpuBackend final : public ArithmeticBackend {
 public:
  CpuBackend(ThreadPool& pool, SimdLevel level) : pool_(pool), level_(level) {}

  void fixed_window(std::span<const PowerItem> items) override;
  void run_plans(std::span<PlanItem> items) override;
  void crt(std::span<CrtItem> items) override;
  void convolve(const Convolution& shape, std::span<const ConvolutionItem> items) override;
  void encapsulate(const KemSet& set, std::span<const KemItem> items) override;
  void decapsulate(const KemSet& set, std::span<const KemItem> items) override;

  /// crt_blinded_on_host(), with this back end's threads and arithmetic.
  void crt_blinded_for(const PrivateOperation& operation, std::span<CrtItem> items);

  /// The fastest path that the level allows and that passes its known-answer test, which the first call runs.
  const CpuPath& path();

 private:
  ThreadPool& pool_;
  SimdLevel level_;
  std::once_flag path_chosen_;
  CpuPath path_;
};

}  // namespace gpucrypt
