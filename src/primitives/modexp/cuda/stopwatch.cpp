#include "primitives/modexp/cuda/stopwatch.hpp"

#include <algorithm>

#include "base/clock.hpp"
#include "primitives/modexp/cuda/launcher.hpp"
#include "primitives/modexp/cuda/records.hpp"

namespace gpucrypt::cuda {
namespace {

// Offsets in a workspace. The tasks come first, and all that lies before the numbers is uploaded.
struct WaveLayout {
  WaveLayout(const Device& device, const PowerKernel& kernel, int limbs) {
    const Launcher launcher(device, kernel, limbs);
    count = launcher.wave();
    shape = launcher.shape(count);
    PieceLayout parts;
    parts.add(count * sizeof(Task));
    tiles = parts.add(static_cast<std::size_t>(shape.blocks) * sizeof(Tile));
    record = parts.add(bytes_of(uses_tiles(kernel) ? Record{limbs}.size_with_matrix() : Record{limbs}.size()));
    numbers = parts.add(count * bytes_of(limbs));
    tables = parts.add(launcher.scratch_bytes(shape));
    size = parts.size();
  }

  std::size_t count;
  LaunchShape shape;
  std::size_t tiles;
  std::size_t record;  // which also serves as the exponent
  std::size_t numbers;
  std::size_t tables;
  std::size_t size;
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
  return WaveLayout(device, kernel, limbs).size <= device.workspace_bytes();
}

double Stopwatch::time_wave(const PowerKernel& kernel, int limbs, int exponent_bits) {
  const WaveLayout layout(device_, kernel, limbs);
  Workspace& workspace = *leases_.front();
  const ByteSpan input = workspace.pinned.use(layout.numbers, device_.workspace_bytes());
  std::uint8_t* memory = workspace.device.use(layout.size, device_.workspace_bytes()).data();

  const u64 record = address_of(memory + layout.record);
  std::ranges::fill(input, 0);
  std::fill_n(at<Task>(input.data(), 0), layout.count, Task{record, record});
  if (uses_tiles(kernel)) {
    Tile* next = at<Tile>(input.data(), layout.tiles);
    cut_into_tiles({0, layout.count}, record, layout.shape, [&](const Tile& tile) { *next++ = tile; });
  }
  check(cudaMemcpyAsync(memory, input.data(), input.size(), cudaMemcpyHostToDevice, workspace.stream.get()),
        "copy to the device");
  check(cudaMemsetAsync(memory + layout.numbers, 0, layout.tables - layout.numbers, workspace.stream.get()),
        "clear device memory");

  return time([&](const Piece& piece) {
    piece.launch<PowerArguments>(kernel, layout.shape,
                                 {.tasks = at<Task>(memory, 0),
                                  .tiles = at<Tile>(memory, layout.tiles),
                                  .bases = at(memory, layout.numbers),
                                  .results = at(memory, layout.numbers),
                                  .tables = memory + layout.tables,
                                  .count = static_cast<int>(layout.count),
                                  .limbs = limbs,
                                  .exponent_bits = exponent_bits});
  });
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
