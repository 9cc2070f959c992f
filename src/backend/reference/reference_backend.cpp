#include "backend/reference/reference_backend.hpp"

#include "backend/host_crt.hpp"
#include "backend/reference/scalar_power.hpp"

namespace gpucrypt {

void ReferenceBackend::fixed_window(std::span<const PowerItem> items) {
  for (const PowerItem& item : items) scalar_fixed_window(item);
}

void ReferenceBackend::run_plans(std::span<PlanItem> items) {
  for (PlanItem& item : items) scalar_run_plan(item);
}

void ReferenceBackend::crt(std::span<CrtItem> items) {
  const HostPowers powers{.fixed_window = [this](std::span<const PowerItem> halves) { fixed_window(halves); },
                          .run_plans = [this](std::span<PlanItem> checks) { run_plans(checks); },
                          .routines = kGmpRoutines};
  for (CrtItem& item : items) crt_on_host(powers, {&item, 1});
}

}  // namespace gpucrypt
