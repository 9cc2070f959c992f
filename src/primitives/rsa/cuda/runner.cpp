#include "primitives/rsa/cuda/runner.hpp"

#include "engine/scan.hpp"
#include "primitives/modexp/cpu.hpp"
#include "primitives/modexp/cpu_path.hpp"
#include "primitives/modexp/cuda/runners.hpp"
#include "primitives/rsa/cuda/crt_job.hpp"
#include "primitives/rsa/host_crt.hpp"

namespace gpucrypt::cuda {
namespace {

// A CrtJob reports a damaged copy as a faulty item. In a self-test, that would be blamed on the kernels for good.
struct ChecksummedCrtJob final : CrtJob {
  using CrtJob::CrtJob;
  [[nodiscard]] bool checks_its_copies() const override { return false; }
};

// Both kernels, and the small ones around them, which must also refuse a wrong result.
void require_crt_self_test(const CrtKernels& kernels, const KeyLayout& layout, Device& device, ThreadPool& pool) {
  require_self_test(kernels.power, layout.prime_limbs, device, pool);
  require_self_test(kernels.check, layout.limbs, device, pool);
  const auto compute = [&](const CrtShape& /*shape*/, std::span<CrtItem> items) {
    ChecksummedCrtJob job(items, kernels);
    run_job(job, device, pool);
  };
  const CrtShape shape{.modulus_bytes = bytes_of(layout.limbs), .prime_bytes = bytes_of(layout.prime_limbs)};
  const auto test = [&] { return gpucrypt::passes_self_test<Crt>(shape, Crt::kSampleCases, compute); };
  const Kernel<VerifyArguments> small_kernels{verify_results_kernel().entry,
                                              "combine, checksum_results or verify_results"};
  device.require(small_kernels, test, layout.limbs << 16 | layout.prime_limbs);
}

// A key whose numbers do not agree fails on any hardware, and must not count against a device.
bool is_right_on_the_host(CrtItem item) {
  SecretBytes result(item.output().size());
  item.result = result.data();
  Crt::reference({}, {&item, 1});
  return !item.faulty;
}

class CrtRunner final : public GpuRunner<Crt> {
 public:
  explicit CrtRunner(CudaBackend& backend)
      : devices_(backend.devices()), kernels_(backend.shared<PowerKernels>()), level_(simd_level()) {}

  void run(const Shape& /*shape*/, std::span<CrtItem> items) override {
    const auto is_blinded = [items](std::size_t i) { return items[i].blinded; };
    if (!holds_for_any(devices_.pool(), items.size(), is_blinded)) return run_unblinded(items);
    crt_blinded_on_host([this](std::span<CrtItem> blinded) { run_unblinded(blinded); },
                        powers_on_one_thread(cpu_path(level_).kernel), devices_.pool(), items);
  }

  [[nodiscard]] std::size_t wave(const Shape& shape, std::size_t items) const override {
    return kernels_.wave({shape.prime_bytes, 8 * shape.prime_bytes, shape.shared_key}, 2 * items) / 2;
  }

 private:
  void run_unblinded(std::span<CrtItem> items) {
    const KeyLayout layout(*items.front().key);
    kernels_.sort_to_kernels(
        items, layout.prime_limbs, 2, [&](const Selection<CrtItem>& selection, const PowerKernel& kernel) {
          const CrtKernels kernels{kernel, choose_team_plan_kernel(typical(devices_), layout.limbs, selection.size())};
          const auto test = [&](Device& device, ThreadPool& pool) {
            require_crt_self_test(kernels, layout, device, pool);
          };
          Tested<CrtJob, decltype(test)> job(test, selection, kernels);
          devices_.run(job);
          for (const auto& [device, item] : job.faults()) {
            if (is_right_on_the_host(*item)) devices_.count_wrong_result(*device);
          }
        });
  }

  DeviceSet& devices_;
  PowerKernels& kernels_;
  SimdLevel level_;
};

}  // namespace

std::shared_ptr<GpuRunner<Crt>> crt_runner(CudaBackend& backend) { return std::make_shared<CrtRunner>(backend); }

}  // namespace gpucrypt::cuda
