#include "backend/cpu/cpu_backend.hpp"

#include "backend/host_crt.hpp"
#include "backend/reference/scalar_power.hpp"

namespace gpucrypt {

const CpuPath& CpuBackend::path() { return path_; }

void CpuBackend::fixed_window(std::span<const PowerItem> items) {
  pool_.for_each(items.size(), 1, [&](std::size_t i) { scalar_fixed_window(items[i]); });
}

void CpuBackend::run_plans(std::span<PlanItem> items) {
  pool_.for_each(items.size(), 1, [&](std::size_t i) { scalar_run_plan(items[i]); });
}

void CpuBackend::crt(std::span<CrtItem> items) {
  pool_.for_each(items.size(), 1, [&](std::size_t i) { crt_on_host(*this, items.subspan(i, 1)); });
}

}  // namespace gpucrypt
