// Powers by the fixed window and by plans. A piece carries its own moduli and exponents, once for each run of items
// that share them.
#pragma once

#include <cstddef>

#include "backend/cuda/job.hpp"
#include "kernels/cuda/modular.hpp"
#include "primitives/modexp/cuda/selection.hpp"
#include "primitives/modexp/operations.hpp"

namespace gpucrypt::cuda {

/// Bases, exponents and moduli are secret. The moduli fit `limbs`, which the kernel must serve.
class PowerJob : public Job {
 public:
  PowerJob(Selection<const PowerItem> items, const PowerKernel& kernel, int limbs);

  [[nodiscard]] std::size_t size() const override { return items_.size(); }
  [[nodiscard]] std::size_t piece_size(const Device& device, std::size_t begin) const override;
  [[nodiscard]] Footprint footprint(const Device& device, Range items) const override;
  [[nodiscard]] double longest_seconds(const Device& device, Range items) const override;
  void pack(const Piece& piece) override;
  void launch(const Piece& piece) override;
  void unpack(const Piece& piece) override;

 private:
  struct Layout;

  Selection<const PowerItem> items_;
  PowerKernel kernel_;
  int limbs_;
  std::size_t exponent_bytes_ = 0;
};

/// Bases and moduli are secret where no plan inverts.
class PlanJob : public Job {
 public:
  /// `block_threads` is EngineOptions::plan_block_threads.
  PlanJob(Selection<PlanItem> items, const PlanKernel& kernel, int limbs, std::size_t block_threads = 0)
      : items_(items), kernel_(kernel), limbs_(limbs), block_threads_(block_threads) {}

  [[nodiscard]] std::size_t size() const override { return items_.size(); }
  [[nodiscard]] std::size_t piece_size(const Device& device, std::size_t begin) const override;
  [[nodiscard]] Footprint footprint(const Device& device, Range items) const override;
  [[nodiscard]] double longest_seconds(const Device& device, Range items) const override;
  void pack(const Piece& piece) override;
  void launch(const Piece& piece) override;
  void unpack(const Piece& piece) override;

 private:
  struct Layout;
  struct LaunchLayout;

  Selection<PlanItem> items_;
  PlanKernel kernel_;
  int limbs_;
  std::size_t block_threads_;
};

}  // namespace gpucrypt::cuda
