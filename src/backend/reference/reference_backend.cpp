#include "backend/reference/reference_backend.hpp"

#include "primitives/rsa/host_crt.hpp"
#include "bignum/scalar_montgomery.hpp"
#include "primitives/modexp/scalar_power.hpp"

namespace gpucrypt {

void ReferenceBackend::fixed_window(std::span<const PowerItem> items) {
  for (const PowerItem& item : items) scalar_fixed_window(item);
}

void ReferenceBackend::run_plans(std::span<PlanItem> items) {
  for (PlanItem& item : items) scalar_run_plan(item);
}

void ReferenceBackend::crt(std::span<CrtItem> items) {
  const HostPowers powers = reference_powers();
  for (CrtItem& item : items) crt_on_host(powers, {&item, 1});
}

HostPowers reference_powers() {
  return {.fixed_window = [](std::span<const PowerItem> items) { ReferenceBackend().fixed_window(items); },
          .run_plans = [](std::span<PlanItem> items) { ReferenceBackend().run_plans(items); },
          .product = [](std::span<Limb> out, LimbView a, LimbView b,
                        const OddModulus& modulus) { scalar_product(kGmpRoutines, out, a, b, modulus); },
          .routines = kGmpRoutines};
}

}  // namespace gpucrypt
