#pragma once

#include "backend/backend.hpp"
#include "primitives/modexp/host_powers.hpp"

namespace gpucrypt {

/// One item after the other, on the caller's thread, written to be read.
class ReferenceBackend final : public ArithmeticBackend {
 public:
  void fixed_window(std::span<const PowerItem> items) override;
  void run_plans(std::span<PlanItem> items) override;
  void crt(std::span<CrtItem> items) override;
  void convolve(const Convolution& shape, std::span<const ConvolutionItem> items) override;
  void encapsulate(const KemSet& set, std::span<const KemItem> items) override;
  void decapsulate(const KemSet& set, std::span<const KemItem> items) override;
};

HostPowers reference_powers();

}  // namespace gpucrypt
