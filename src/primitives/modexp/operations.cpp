#include "primitives/modexp/operations.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "engine/engine_core.hpp"
#include "plan/planners.hpp"
#include "primitives/modexp/scalar_power.hpp"

namespace gpucrypt {
namespace {

// A 1024-bit power takes 180 microseconds on an AVX2 core, and an H100 takes 1.5 ms for a few.
constexpr double kSecondsPerExponentBitAt1024Bits = 175e-9;
constexpr std::size_t kGpuLatencyInPowers = 8;

// Its windows reach both ends of a table, and its signed digits make CMM-SDR invert something.
constexpr std::array<std::uint8_t, 2> kSampleExponent = {0x0f, 0x1b};

// The first is just below R, so that sums overflow and carries run far.
const OddModulus& sample_modulus(std::size_t bytes, bool is_first, SampleArena& arena) {
  const auto make = [&] {
    Bytes& modulus = arena.arbitrary_bytes(bytes);
    if (is_first) std::fill_n(modulus.begin(), bytes / 4, 0xff);
    modulus.back() |= 1;
    return &arena.make<OddModulus>(modulus);
  };
  return is_first ? *arena.shared<OddModulus*>(make) : *make();
}

// The second is the largest. None is zero, whose power a faulty lane would get right too.
Bytes& sample_base(const OddModulus& modulus, std::size_t which, SampleArena& arena) {
  return which == 1 ? arena.make<Bytes>(modulus.bytes(), 0xff) : arena.arbitrary_bytes(modulus.bytes());
}

bool has_inverse(ByteView number, const OddModulus& modulus) {
  Limbs limbs = to_limbs(number);
  return invert_public(limbs, modulus);
}

}  // namespace

void FixedWindow::reference(const Shape& /*shape*/, std::span<Item> items) {
  for (const Item& item : items) scalar_fixed_window(item);
}

PowerItem FixedWindow::sample(const Shape& shape, std::size_t which, SampleArena& arena) {
  const OddModulus& modulus = sample_modulus(shape.modulus_bytes, shape.shared_modulus || which == 0, arena);
  Bytes& exponent = arena.arbitrary_bytes(shape.exponent_bits / 8);
  if (which == 0)
    std::copy_n(kSampleExponent.begin(), std::min(exponent.size(), kSampleExponent.size()), exponent.begin());
  return {.base = sample_base(modulus, which, arena), .exponent = exponent, .modulus = &modulus};
}

Workload FixedWindow::workload(const Shape& shape, std::size_t items) {
  const double size = static_cast<double>(shape.modulus_bytes) / 128;
  return {.items = items,
          .item_seconds = kSecondsPerExponentBitAt1024Bits * size * size * static_cast<double>(shape.exponent_bits),
          .gpu_latency_in_items = kGpuLatencyInPowers,
          .has_cuda_kernel = 8 * shape.modulus_bytes <= kLargestCudaBits,
          .gains_from_long_slices = !shape.shared_modulus,
          .timing_class = size_class(shape.modulus_bytes),
          .load = Load::of<FixedWindow>(shape, items)};
}

// Exponents shrink as the numbers grow.
PowerShape FixedWindow::timing_shape(const Shape& shape) {
  const std::size_t bytes = size_class(shape.modulus_bytes) / 8;
  return {.modulus_bytes = bytes, .exponent_bits = 8 * std::min(bytes, 16384 / bytes), .shared_modulus = true};
}

void PlannedPower::reference(const Shape& /*shape*/, std::span<Item> items) {
  for (Item& item : items) scalar_run_plan(item);
}

PlanItem PlannedPower::sample(const Shape& shape, std::size_t which, SampleArena& arena) {
  const OddModulus& modulus = sample_modulus(shape.modulus_bytes, true, arena);
  // An item without an inverse has no power to compare, so only the third is one.
  Bytes& base = sample_base(modulus, which, arena);
  while (!has_inverse(base, modulus)) base = arena.arbitrary_bytes(base.size());
  if (which == 2) std::ranges::fill(base, 0);
  const auto plan = [&] { return shape.steps != 0 ? plan_cmm_sdr(kSampleExponent) : plan_binary_rtl(kSampleExponent); };
  return {.base = base, .plan = &arena.shared<Plan>(plan), .modulus = &modulus};
}

// A plan counts as the fixed-window power with as many steps: five for four bits.
Workload PlannedPower::workload(const Shape& shape, std::size_t items) {
  return FixedWindow::workload({shape.modulus_bytes, shape.steps * 4 / 5}, items).as<PlannedPower>(shape, items);
}

Tuning Engine::tune(std::size_t modulus_bits) const {
  if (modulus_bits == 0 || modulus_bits > kLargestCudaBits) {
    throw Error(ErrorCode::invalid_argument, "the GPU serves moduli of 1 to " + std::to_string(kLargestCudaBits) +
                                                 " bits, not " + std::to_string(modulus_bits));
  }
  const std::size_t bytes = ceil_div(modulus_bits, 8);
  const PowerShape shape{.modulus_bytes = bytes, .exponent_bits = 8 * bytes, .shared_modulus = true};
  const GpuBackend& gpu = core_->required_gpu();
  Tuning tuning = core_->router().tune([&](std::size_t items) { return FixedWindow::workload(shape, items); }, gpu);
  tuning.kernels = gpu.find<FixedWindow>()->kernel_choices(shape);
  return tuning;
}

}  // namespace gpucrypt
