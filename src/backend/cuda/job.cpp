#include "backend/cuda/job.hpp"

#include <algorithm>
#include <array>
#include <memory_resource>
#include <optional>
#include <utility>
#include <vector>

#include "backend/cuda/checksum.hpp"
#include "base/limbs.hpp"
#include "base/watcher.hpp"

namespace gpucrypt::cuda {
namespace {

// A workspace holds a piece's input, its output, the checksums of both, and on the device its scratch memory.
struct Offsets {
  Offsets(const Job& job, const Footprint& footprint)
      : output(round_up(footprint.input, kAlignment)),
        sums(output + round_up(footprint.output, kAlignment)),
        chunks(job.checks_its_copies() ? 0 : ceil_div(sums, kChunkBytes)),
        scratch(sums + round_up(chunks * sizeof(u64), kAlignment)),
        end(scratch + footprint.scratch) {}

  std::size_t output;
  std::size_t sums;
  std::size_t chunks;
  std::size_t scratch;
  std::size_t end;
};

struct Cut {
  Range items;
  Footprint footprint;
  bool fills_device;
};

Cut next_piece(const Job& job, const Device& device, std::size_t begin) {
  const std::size_t wanted = std::max<std::size_t>(job.piece_size(device, begin), 1);
  const std::size_t budget = device.workspace_bytes();
  for (std::size_t count = std::min(wanted, job.size() - begin);; count /= 2) {
    const Range items{begin, begin + count};
    const Footprint footprint = job.footprint(device, items);
    const std::size_t bytes = Offsets(job, footprint).end;
    if (bytes <= budget) return {items, footprint, 2 * count > wanted};
    if (count > 1) continue;
    if (bytes <= device.largest_workspace_bytes()) throw OverMemoryBudget();
    throw OverMemoryLimit(bytes * Device::kWorkspaces);
  }
}

// A piece from the taking of its workspace to the giving back.
class PieceInFlight {
 public:
  PieceInFlight(Device& device, Device::Lease lease) : device_(device), lease_(std::move(lease)), workspace_(*lease_) {}
  PieceInFlight(const PieceInFlight&) = delete;
  PieceInFlight& operator=(const PieceInFlight&) = delete;

  ~PieceInFlight() {
    if (!wiped_) workspace_.abandon();
    device_.context().extend_deadlines(-longest_seconds_);
  }

  // Returns where the next piece begins.
  std::size_t start(Job& job, std::size_t begin, ThreadPool& pool) {
    const CurrentContext current(device_.context());
    const auto [items, footprint, fills_device] = next_piece(job, device_, begin);
    const Offsets offsets(job, footprint);
    const std::span<std::uint8_t> host = workspace_.pinned.use(offsets.scratch, device_.workspace_bytes());
    std::uint8_t* memory = workspace_.device.use(offsets.end, device_.workspace_bytes()).data();
    piece_ = {.device = &device_,
              .pool = &pool,
              .items = items,
              .input = host.first(footprint.input),
              .output = host.subspan(offsets.output, footprint.output),
              .device_input = memory,
              .device_output = memory + offsets.output,
              .device_scratch = memory + offsets.scratch,
              .stream = workspace_.stream.get()};
    summed_ = host.first(offsets.sums);
    sums_ = {reinterpret_cast<const u64*>(host.data() + offsets.sums), offsets.chunks};
    longest_seconds_ = job.longest_seconds(device_, items);
    device_.context().extend_deadlines(longest_seconds_);

    job.pack(piece_);
    copy(memory, host.data(), offsets.output, cudaMemcpyHostToDevice);
    const Event* turn = fills_device ? &device_.take_turn(workspace_) : nullptr;
    record(workspace_.kernels_started, workspace_.stream);
    job.launch(piece_);
    record(workspace_.kernels_ended, workspace_.stream);
    if (turn != nullptr) record(*turn, workspace_.stream);
    launch_checksums();
    copy(piece_.output.data(), piece_.device_output, offsets.sums - offsets.output + sums_.size_bytes(),
         cudaMemcpyDeviceToHost);
    workspace_.device.wipe(workspace_.stream);
    return items.end;
  }

  void finish(Job& job) {
    const CurrentContext current(device_.context());
    workspace_.wait("finish a batch");
    device_.count_kernel_time(workspace_);
    if (!has_checksums(summed_, sums_, *piece_.pool)) throw DamagedCopy();
    job.unpack(piece_);
    workspace_.pinned.wipe(*piece_.pool);
    wiped_ = true;
  }

 private:
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
    if (bytes != 0) check(cudaMemcpyAsync(to, from, bytes, kind, piece_.stream), "copy to or from the device");
  }

  // After the kernels, so that damage to the input while they ran shows too.
  void launch_checksums() const {
    constexpr std::size_t kWarps = 4;
    if (sums_.empty()) return;
    std::uint8_t* memory = piece_.device_input;
    piece_.launch(checksum_kernel(), {static_cast<int>(ceil_div(sums_.size(), kWarps)), kWarps * kWarpSize},
                  {memory, summed_.size(), reinterpret_cast<u64*>(memory + summed_.size())});
  }

  Device& device_;
  Device::Lease lease_;
  Workspace& workspace_;
  Piece piece_;
  ByteView summed_;
  std::span<const u64> sums_;
  double longest_seconds_ = 0;
  bool wiped_ = false;
};

// A device is left out if those before it can take the whole job in one piece each.
std::pmr::vector<Device*> choose_devices(const Job& job, std::span<Device* const> devices,
                                         const std::function<void(Device&)>& turning_to,
                                         std::pmr::memory_resource* memory) {
  std::pmr::vector<std::pair<std::size_t, std::size_t>> by_load(memory);
  by_load.reserve(devices.size());
  for (std::size_t i = 0; i < devices.size(); ++i)
    by_load.emplace_back(devices[i]->workspaces_taken() + devices[i]->callers_waiting(), i);
  std::ranges::sort(by_load);
  std::pmr::vector<Device*> chosen(memory);
  for (std::size_t begin = 0; chosen.size() < devices.size() && begin < job.size();) {
    Device& device = *chosen.emplace_back(devices[by_load[chosen.size()].second]);
    if (chosen.size() == devices.size()) break;
    turning_to(device);
    const CurrentContext current(device.context());
    begin = next_piece(job, device, begin).items.end;
  }
  return chosen;
}

}  // namespace

void run_job(Job& job, std::span<Device* const> devices, ThreadPool& pool,
             const std::function<void(Device&)>& turning_to) {
  std::array<std::byte, 12288> room;  // spares the heap, up to eight devices
  std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
  const std::pmr::vector<Device*> chosen = choose_devices(job, devices, turning_to, &memory);
  for (Device* device : chosen) {
    turning_to(*device);
    const CurrentContext current(device->context());
    job.prepare(*device, pool);
  }

  // A ring. A caller waits for a workspace only while it holds none, so callers cannot block each other for good.
  std::pmr::vector<std::optional<PieceInFlight>> in_flight(chosen.size() * Device::kWorkspaces, &memory);
  std::size_t started = 0;
  std::size_t finished = 0;
  for (std::size_t begin = 0; begin < job.size() || finished < started;) {
    poll_watcher();
    Device& device = *chosen[started % chosen.size()];
    turning_to(device);
    const bool may_start = begin < job.size() && started - finished < in_flight.size();
    if (Device::Lease lease = may_start ? device.take_workspace(/*wait=*/finished == started) : nullptr) {
      begin = in_flight[started++ % in_flight.size()].emplace(device, std::move(lease)).start(job, begin, pool);
    } else {
      turning_to(*chosen[finished % chosen.size()]);
      std::optional<PieceInFlight>& oldest = in_flight[finished++ % in_flight.size()];
      if (oldest) oldest->finish(job);
      oldest.reset();
    }
  }
}

}  // namespace gpucrypt::cuda
