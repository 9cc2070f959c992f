#include "backend/cuda/cuda_backend.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt::cuda {
namespace {

[[noreturn]] void refuse() { throw Error(ErrorCode::device_failure, "this build has no kernels for modular powers"); }

}  // namespace

void CudaBackend::fixed_window(std::span<const PowerItem> /*items*/) { refuse(); }
void CudaBackend::run_plans(std::span<PlanItem> /*items*/) { refuse(); }
void CudaBackend::crt(std::span<CrtItem> /*items*/) { refuse(); }

}  // namespace gpucrypt::cuda
