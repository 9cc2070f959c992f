// The operations that the CPU serves with threads and vector units. Any other runs by its plain version.
#include "backend/cpu/cpu_backend.hpp"
#include "primitives/mlkem/cpu.hpp"
#include "primitives/modexp/cpu.hpp"
#include "primitives/modexp/cpu_path.hpp"
#include "primitives/ntru/cpu.hpp"
#include "primitives/residues/cpu.hpp"
#include "primitives/rsa/host_crt.hpp"

namespace gpucrypt {

CpuBackend::CpuBackend(ThreadPool& pool, SimdLevel level) : cpu_{pool, level} {
  serve<FixedWindow>(fixed_window_on_cpu);
  serve<PlannedPower>(plans_on_cpu);
  serve<Crt>(crt_on_cpu);
  serve<ntru::Convolve>(ntru::convolve_on_cpu);
  serve<ntru::Encapsulate>(ntru::encapsulate_on_cpu);
  serve<ntru::Decapsulate>(ntru::decapsulate_on_cpu);
  serve<mlkem::Generate>(mlkem::generate_on_cpu);
  serve<mlkem::Encapsulate>(mlkem::encapsulate_on_cpu);
  serve<mlkem::Decapsulate>(mlkem::decapsulate_on_cpu);
  serve<residues::Elementwise>(residues::elementwise_on_cpu);
  serve<residues::Power>(residues::power_on_cpu);
  serve<residues::ListProduct>(residues::list_product_on_cpu);
  serve<residues::TableProduct>(residues::table_product_on_cpu);
}

void CpuBackend::describe(EngineInfo& info) const {
  info.cpu_path = cpu_path(cpu_.level).name;
  info.cpu_note = cpu_path(cpu_.level).note;
}

}  // namespace gpucrypt
