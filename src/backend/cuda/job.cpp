#include "backend/cuda/job.hpp"

#include <algorithm>
#include <array>
#include <memory_resource>
#include <optional>
#include <utility>
#include <vector>

namespace gpucrypt::cuda {
namespace {

std::size_t pinned_bytes(const Footprint& footprint) {
  return round_up(footprint.input, kAlignment) + round_up(footprint.output, kAlignment);
}

std::size_t device_bytes(const Footprint& footprint) { return pinned_bytes(footprint) + footprint.scratch; }

std::pair<Range, Footprint> next_piece(const Job& job, const Device& device, std::size_t begin) {
  for (std::size_t count = std::clamp<std::size_t>(job.piece_size(device, begin), 1, job.size() - begin);; count /= 2) {
    const Range items{begin, begin + count};
    const Footprint footprint = job.footprint(device, items);
    if (device_bytes(footprint) <= device.workspace_bytes()) return {items, footprint};
    if (count > 1) continue;
    throw OverMemoryLimit(device_bytes(footprint) * Device::kWorkspaces);
  }
}

// A piece from the taking of its workspace to the giving back.
class Flight {
 public:
  Flight(Device& device, Device::Lease lease) : device_(device), lease_(std::move(lease)), workspace_(*lease_) {}
  Flight(const Flight&) = delete;
  Flight& operator=(const Flight&) = delete;

  ~Flight() {
    if (wiped_) return;
    const CurrentDevice current(device_.info().index, std::nothrow);
    workspace_.abandon();
  }

  // Its kernels follow those of `ahead`, if that is still under way. Returns where the next piece begins.
  std::size_t start(Job& job, std::size_t begin, ThreadPool& pool, const std::optional<Flight>& ahead) {
    const CurrentDevice current(device_.info().index);
    const auto [items, footprint] = next_piece(job, device_, begin);
    const std::span<std::uint8_t> host = workspace_.pinned.use(pinned_bytes(footprint), device_.workspace_bytes());
    std::uint8_t* memory = workspace_.device.use(device_bytes(footprint), device_.workspace_bytes()).data();
    const std::size_t output_offset = round_up(footprint.input, kAlignment);
    piece_ = {.device = &device_,
              .pool = &pool,
              .items = items,
              .input = host.first(footprint.input),
              .output = host.subspan(output_offset, footprint.output),
              .device_input = memory,
              .device_output = memory + output_offset,
              .device_scratch = memory + host.size(),
              .stream = stream()};

    job.pack(piece_);
    copy(piece_.device_input, piece_.input.data(), footprint.input, cudaMemcpyHostToDevice);
    if (ahead) check(cudaStreamWaitEvent(stream(), ahead->workspace_.kernels_ended.get()), "order two streams");
    record(workspace_.kernels_started, workspace_.stream);
    job.launch(piece_);
    record(workspace_.kernels_ended, workspace_.stream);
    copy(piece_.output.data(), piece_.device_output, footprint.output, cudaMemcpyDeviceToHost);
    check(workspace_.device.wipe(stream()), "wipe device memory");
    record(workspace_.finished, workspace_.stream);
    return items.end;
  }

  void finish(Job& job) {
    const CurrentDevice current(device_.info().index);
    check(cudaEventSynchronize(workspace_.finished.get()), "finish a batch");
    device_.count_kernel_time(workspace_);
    job.unpack(piece_);
    workspace_.pinned.wipe(*piece_.pool);
    wiped_ = true;
  }

 private:
  [[nodiscard]] cudaStream_t stream() const { return workspace_.stream.get(); }
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
    if (bytes != 0) check(cudaMemcpyAsync(to, from, bytes, kind, stream()), "copy to or from the device");
  }

  Device& device_;
  Device::Lease lease_;
  Workspace& workspace_;
  Piece piece_;
  bool wiped_ = false;
};

// A device is left out if those before it can take the whole job in one piece each.
std::pmr::vector<Device*> choose_devices(const Job& job, std::span<Device* const> devices,
                                         const std::function<void(const Device&)>& turning_to,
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
    const CurrentDevice current(device.info().index);
    begin = next_piece(job, device, begin).first.end;
  }
  return chosen;
}

}  // namespace

void run_job(Job& job, std::span<Device* const> devices, ThreadPool& pool,
             const std::function<void(const Device&)>& turning_to) {
  std::array<std::byte, 8192> room;  // spares the heap, up to eight devices
  std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
  const std::pmr::vector<Device*> chosen = choose_devices(job, devices, turning_to, &memory);
  for (Device* device : chosen) {
    turning_to(*device);
    const CurrentDevice current(device->info().index);
    job.prepare(*device, pool);
  }

  // A ring. A caller waits for a workspace only while it holds none, so callers cannot block each other for good.
  std::pmr::vector<std::optional<Flight>> flights(chosen.size() * Device::kWorkspaces, &memory);
  std::size_t started = 0;
  std::size_t finished = 0;
  for (std::size_t begin = 0; begin < job.size() || finished < started;) {
    Device& device = *chosen[started % chosen.size()];
    turning_to(device);
    const bool may_start = begin < job.size() && started - finished < flights.size();
    if (Device::Lease lease = may_start ? device.take_workspace(/*wait=*/finished == started) : nullptr) {
      // Two pieces compute at once on a device, so that one fills the other's gaps. With more, all would end together
      // and leave the device idle while the host packs the next.
      const std::optional<Flight>& ahead = flights[(started + flights.size() - 2 * chosen.size()) % flights.size()];
      begin = flights[started++ % flights.size()].emplace(device, std::move(lease)).start(job, begin, pool, ahead);
    } else {
      turning_to(*chosen[finished % chosen.size()]);
      std::optional<Flight>& oldest = flights[finished++ % flights.size()];
      if (oldest) oldest->finish(job);
      oldest.reset();
    }
  }
}

}  // namespace gpucrypt::cuda
