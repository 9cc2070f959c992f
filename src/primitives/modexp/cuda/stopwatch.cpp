#include "primitives/modexp/cuda/stopwatch.hpp"

#include <algorithm>

#include "base/clock.hpp"
#include "primitives/modexp/cuda/power_launch.hpp"
#include "primitives/modexp/cuda/records.hpp"

namespace gpucrypt::cuda {
namespace {

// In the workspace, the scratch memory follows the input.
struct WaveLayout : PieceLayout {
  WaveLayout(const Device& device, const PowerKernel& kernel, int limbs)
      : launcher(device, kernel, limbs),
        power(*this, device, kernel, limbs, launcher.shape(launcher.wave()), launcher.wave()),
        record(add(PiecePart::input, 1, uses_tiles(kernel) ? Record{limbs}.size_with_matrix() : Record{limbs}.size())),
        numbers(add(PiecePart::scratch, power.count, limbs)) {}

  [[nodiscard]] std::size_t size() const { return footprint().input + footprint().scratch; }

  Launcher launcher;
  PowerLaunch power;
  PieceColumn<> record;  // which also serves as the exponent
  PieceColumn<> numbers;
};

}  // namespace

Stopwatch::Stopwatch(Device& device) : device_(device), current_(device.context()) {
  for (Device::Lease& lease : leases_) lease = device.take_workspace(/*wait=*/true);
}

Stopwatch::~Stopwatch() { leases_.front()->abandon(); }

bool Stopwatch::keeps_time() {
  const double start = steady_seconds();
  const double seconds = time([](const Piece& piece) { piece.launch(probe_kernel(), {1, kWarpSize}, 0); });
  return seconds <= 2 * (steady_seconds() - start);
}

bool Stopwatch::fits(const Device& device, const PowerKernel& kernel, int limbs) {
  return WaveLayout(device, kernel, limbs).size() <= device.workspace_bytes();
}

double Stopwatch::time_wave(const PowerKernel& kernel, int limbs, int exponent_bits) {
  const WaveLayout layout(device_, kernel, limbs);
  Workspace& workspace = *leases_.front();
  const ByteSpan input = workspace.pinned.use(layout.footprint().input, device_.workspace_bytes());
  std::uint8_t* memory = workspace.device.use(layout.size(), device_.workspace_bytes()).data();
  const Piece piece{.device = &device_,
                    .input = input,
                    .device_input = memory,
                    .device_scratch = memory + input.size(),
                    .stream = workspace.stream.get()};
  const PowerLaunch& power = layout.power;

  const u64 record = address_of(layout.record.on_device(piece));
  std::ranges::fill(input, 0);
  std::fill_n(power.tasks.on_host(piece), power.count, Task{record, record});
  if (uses_tiles(kernel)) {
    Tile* next = power.tiles.on_host(piece);
    cut_into_tiles({0, power.count}, record, power.shape, [&](const Tile& tile) { *next++ = tile; });
  }
  check(cudaMemcpyAsync(memory, input.data(), input.size(), cudaMemcpyHostToDevice, piece.stream),
        "copy to the device");
  check(cudaMemsetAsync(layout.numbers.on_device(piece), 0, power.count * layout.numbers.record_bytes, piece.stream),
        "clear device memory");
  return time([&](const Piece& /*bare*/) { power.launch(piece, layout.numbers, layout.numbers, exponent_bits); });
}

double Stopwatch::time(const std::function<void(const Piece&)>& launch) {
  Workspace& workspace = *leases_.front();
  record(workspace.kernels_started, workspace.stream);
  launch({.device = &device_, .stream = workspace.stream.get()});
  record(workspace.kernels_ended, workspace.stream);
  workspace.wait("finish a timed kernel");
  return seconds_between(workspace.kernels_started, workspace.kernels_ended);
}

}  // namespace gpucrypt::cuda
