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
  for (CrtItem& item : items) crt_on_host(*this, {&item, 1});
}

}  // namespace gpucrypt
