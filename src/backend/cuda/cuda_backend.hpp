#pragma once

#include <span>
#include <vector>

#include "backend/cuda/device_set.hpp"
#include "primitives/modexp/cuda/tuner.hpp"
#include "engine/gpu_backend.hpp"
#include "base/spares.hpp"

namespace gpucrypt::cuda {

/// Each operation is a Job (job.hpp), in a file of its own.
class CudaBackend final : public GpuBackend {
 public:
  CudaBackend(const EngineOptions& options, ThreadPool& pool)
      : devices_(options, pool), plan_block_threads_(options.plan_block_threads) {}

  void fixed_window(std::span<const PowerItem> items) override;
  void run_plans(std::span<PlanItem> items) override;
  void crt(std::span<CrtItem> items) override;
  void convolve(const Convolution& shape, std::span<const ConvolutionItem> items) override;
  void encapsulate(const KemSet& set, std::span<const KemItem> items) override;
  void decapsulate(const KemSet& set, std::span<const KemItem> items) override;

  [[nodiscard]] std::vector<DeviceCounters> device_counters() const override { return devices_.counters(); }
  [[nodiscard]] std::size_t wave(const PowerLoad& powers) const override;
  void time_kernels(std::size_t modulus_bytes) override;
  [[nodiscard]] double expected_seconds(const PowerLoad& powers) const override;
  [[nodiscard]] std::vector<KernelChoice> kernel_choices(std::size_t modulus_bytes) const override;

  DeviceSet& devices() { return devices_; }
  Tuner& tuner() { return tuner_; }

 private:
  template <class Item, class Run>
  void sort_to_kernels(std::span<Item> items, int limbs, std::size_t powers_per_item, const Run& run);

  DeviceSet devices_;
  std::size_t plan_block_threads_;
  Tuner tuner_{devices_.devices()};
  Spares<std::vector<std::size_t>> spare_positions_;
};

}  // namespace gpucrypt::cuda
