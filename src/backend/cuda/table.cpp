// The operations that the GPUs serve. Any other runs on the CPU.
#include "backend/cuda/cuda_backend.hpp"
#include "primitives/mlkem/cuda/runners.hpp"
#include "primitives/modexp/cuda/runners.hpp"
#include "primitives/ntru/cuda/runners.hpp"
#include "primitives/residues/cuda/runners.hpp"
#include "primitives/rsa/cuda/runner.hpp"

namespace gpucrypt::cuda {

CudaBackend::CudaBackend(const EngineOptions& options, ThreadPool& pool) : options_(options), devices_(options, pool) {
  add(fixed_window_runner(*this));
  add(plan_runner(*this));
  add(crt_runner(*this));
  add(ntru::convolution_runner(*this));
  add(ntru::encapsulation_runner(*this));
  add(ntru::decapsulation_runner(*this));
  add(mlkem::generation_runner(*this));
  add(mlkem::encapsulation_runner(*this));
  add(mlkem::decapsulation_runner(*this));
  add(residues::elementwise_runner(*this));
  add(residues::power_runner(*this));
  add(residues::list_product_runner(*this));
  add(residues::table_product_runner(*this));
}

}  // namespace gpucrypt::cuda
