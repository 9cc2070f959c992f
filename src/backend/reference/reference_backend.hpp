#pragma once

#include "backend/backend.hpp"

namespace gpucrypt {

/// One item after the other, on the caller's thread, written to be read.
class ReferenceBackend final : public ArithmeticBackend {
 public:
  void fixed_window(std::span<const PowerItem> items) override;
  void run_plans(std::span<PlanItem> items) override;
  void crt(std::span<CrtItem> items) override;
};

}  // namespace gpucrypt
