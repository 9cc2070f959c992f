#include "primitives/rsa/cuda/crt_job.hpp"

#include <endian.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <functional>
#include <vector>

#include "primitives/modexp/cuda/power_launch.hpp"

namespace gpucrypt::cuda {
namespace {

// Numbers are converted from their far end, which the processor's own prefetcher does not foresee.
constexpr std::size_t kItemsFetchedAhead = 4;
void prefetch(ByteView bytes) {
  constexpr std::size_t kCacheLine = 64;
  for (std::size_t i = 0; i < bytes.size(); i += kCacheLine) __builtin_prefetch(&bytes[i]);
}

// With the powers at hand no multiplication waits for another.
constexpr auto kPowers = [] {
  std::array<u64, kLargestCudaBits / 32> powers{};
  u64 power = 1;
  for (u64& entry : powers) entry = power *= kChecksumBase;
  return powers;
}();

}  // namespace

u64 checksum(ByteView big_endian) {
  u64 sum = kChecksumBase;
  const u64* power = kPowers.data();
  std::size_t left = big_endian.size();
  for (; left >= sizeof(u64); power += 2) {
    left -= sizeof(u64);
    u64 two_limbs = 0;
    std::memcpy(&two_limbs, big_endian.data() + left, sizeof two_limbs);
    two_limbs = be64toh(two_limbs);
    sum += static_cast<u32>(two_limbs) * power[0] + (two_limbs >> 32) * power[1];
  }
  for (std::size_t byte = 0; byte < left; ++byte) {
    sum += (u64{big_endian[left - 1 - byte]} << byte % 4 * 8) * power[byte / 4];
  }
  return sum;
}

struct CrtJob::Layout : PieceLayout {
  Layout(const CrtJob& job, const Device& device, Range items)
      : count(items.size()),
        check(device, job.kernels_.check, job.key_.limbs),
        inputs(add(PiecePart::input, count, job.key_.limbs)),
        power(*this, device, job.kernels_.power, job.key_.prime_limbs,
              Launcher(device, job.kernels_.power, job.key_.prime_limbs).shape(job.items_, items, 2), 2 * count,
              job.slots_ * check.scratch_bytes(check.shape(count))),
        mod_n(add<Task>(PiecePart::input, count)),
        input_sums(add<u64>(PiecePart::input, count)),
        results(add(PiecePart::output, count, job.key_.limbs)),
        device_sums(add<CrtChecksums>(PiecePart::output, count)),
        halves(add(PiecePart::scratch, 2 * count, job.key_.prime_limbs)),
        lifts(add(PiecePart::scratch, count, job.key_.prime_limbs)),
        recovered(add(PiecePart::scratch, count, job.key_.limbs)),
        flags(add(PiecePart::scratch, count)) {}

  std::size_t count;
  Launcher check;
  PieceColumn<> inputs;
  PowerLaunch power;  // The tasks mod p, and then those mod q. Its tables later hold the check's slots.
  PieceColumn<Task> mod_n;
  PieceColumn<u64> input_sums;  // which only the host reads
  PieceColumn<> results;
  PieceColumn<CrtChecksums> device_sums;
  PieceColumn<> halves;
  PieceColumn<> lifts;
  PieceColumn<> recovered;
  PieceColumn<> flags;
};

CrtJob::CrtJob(Selection<CrtItem> items, const CrtKernels& kernels)
    : items_(items), kernels_(kernels), key_(*items[0].key) {
  items_.for_each_run(items_.all(), [&](Range run) {
    const CrtKey& key = *items_[run.begin].key;
    exponent_bytes_ = std::max({exponent_bytes_, key.dp.size(), key.dq.size()});
    slots_ = std::max(slots_, key.public_plan->slots + kSpareSlots);
    check_steps_ = std::max(check_steps_, key.public_plan->steps.size());
  });
}

void CrtJob::prepare(Device& device, ThreadPool& pool) {
  for (const KeyPart part : {KeyPart::numbers, KeyPart::matrices}) {
    if (part == KeyPart::matrices && !uses_tiles(kernels_.power)) break;
    std::vector<const CrtKey*> missing;
    items_.for_each_run(items_.all(), [&](Range run) {
      const CrtKey* key = items_[run.begin].key;
      if (!DeviceKey::of(*key, device, part).is_uploaded()) missing.push_back(key);
    });
    if (!missing.empty()) upload_keys(missing, part, device, pool);
  }
}

std::size_t CrtJob::piece_size(const Device& device, std::size_t begin) const {
  return Launcher(device, kernels_.power, key_.prime_limbs).piece_size(items_, begin, 2);
}

double CrtJob::longest_seconds(const Device& device, Range items) const {
  const Launcher power(device, kernels_.power, key_.prime_limbs);
  return power.longest_seconds(2 * items.size(), most_multiplications(exponent_bytes_)) +
         Launcher(device, kernels_.check, key_.limbs).longest_seconds(items.size(), check_steps_);
}

Footprint CrtJob::footprint(const Device& device, Range items) const {
  return Layout(*this, device, items).footprint();
}

void CrtJob::pack(const Piece& piece) {
  const Layout layout(*this, *piece.device, piece.items);
  const std::size_t count = piece.items.size();
  const std::size_t first = piece.items.begin;
  Task* tasks = layout.power.tasks.on_host(piece);
  Task* mod_n = layout.mod_n.on_host(piece);
  u64* checksums = layout.input_sums.on_host(piece);
  const auto pack_items = [&](std::size_t begin, std::size_t end) {
    items_.for_each_run({first + begin, first + end}, [&](Range run) {
      const u64 key = address_of(DeviceKey::of(*items_[run.begin].key, *piece.device, KeyPart::numbers).data());
      for (std::size_t i = run.begin - first; i < run.end - first; ++i) {
        prefetch(items_[first + std::min(i + kItemsFetchedAhead, count - 1)].input);
        write_number(layout.inputs.bytes_on_host(piece, i), items_[first + i].input);
        checksums[i] = checksum(items_[first + i].input);
        tasks[i] = {key, key + key_.dp};
        tasks[count + i] = {key + key_.q, key + key_.dq};
        mod_n[i] = {key + key_.n, key + key_.plan};
      }
    });
  };
  piece.pool->for_pieces(count, kHostGrain, std::cref(pack_items));

  if (!uses_tiles(kernels_.power)) return;
  Tile* next = layout.power.tiles.on_host(piece);
  items_.for_each_run(piece.items, [&](Range run) {
    const u64 matrices = address_of(DeviceKey::of(*items_[run.begin].key, *piece.device, KeyPart::matrices).data());
    cut_into_tiles({run.begin - first, run.end - first}, matrices, layout.power.shape, [&](Tile tile) {
      *next++ = tile;
      *next++ = {tile.record + key_.matrix_bytes(), tile.first + static_cast<int>(count), tile.count};
    });
  });
}

void CrtJob::combine(const Piece& piece, const CombineArguments& arguments) const {
  const CombineKernel kernel = combine_kernel_for(arguments.limbs);
  piece.launch<CombineArguments>(kernel, Launcher(*piece.device, kernel, arguments.limbs).shape(piece.items.size()),
                                 arguments);
}

void CrtJob::launch(const Piece& piece) {
  const Layout layout(*this, *piece.device, piece.items);
  const int count = static_cast<int>(piece.items.size());
  const int half = key_.prime_limbs;
  const int full = key_.limbs;
  const Task* mod_p = layout.power.tasks.on_device(piece);
  const Task* mod_q = mod_p + count;
  const Task* mod_n = layout.mod_n.on_device(piece);
  const u32* inputs = layout.inputs.on_device(piece);
  u32* results = layout.results.on_device(piece);
  u32* xp = layout.halves.on_device(piece);
  u32* xq = layout.halves.on_device(piece, layout.count);
  u32* lifts = layout.lifts.on_device(piece);
  u32* recovered = layout.recovered.on_device(piece);

  // An input is below p q, and so is low + high R for the primes' R.
  const Term low{inputs, full, std::min(half, full), Record{half}.one()};
  const Term high{inputs + low.limbs, full, std::min(half, full - low.limbs), Record{half}.r_squared()};
  combine(piece, {mod_p, low, high, xp, count, half});
  combine(piece, {mod_q, low, high, xq, count, half});

  layout.power.launch(piece, layout.halves, layout.halves, 8 * exponent_bytes_);

  // lift = (xp - xq) / q mod p, and result = lift q + xq.
  const auto term = [&](const u32* numbers, int factor) { return Term{numbers, half, half, factor}; };
  combine(piece,
          {mod_p, term(xp, key_.q_inverse_factor()), term(xq, key_.negated_q_inverse_factor()), lifts, count, half});
  combine(piece, {mod_n, term(lifts, key_.q_factor()), term(xq, Record{full}.one()), results, count, full});

  constexpr int kVerifyThreads = 128;
  const LaunchShape verify_shape{.blocks = (count + kVerifyThreads - 1) / kVerifyThreads, .threads = kVerifyThreads};
  const VerifyArguments ends{inputs, recovered, results, layout.device_sums.on_device(piece), count, full};
  piece.launch(checksum_results_kernel(), verify_shape, ends);
  piece.launch<PlanArguments>(kernels_.check, layout.check.shape(layout.count),
                              {.tasks = mod_n,
                               .bases = results,
                               .results = recovered,
                               .no_inverse = layout.flags.on_device(piece),
                               .slots = layout.power.tables.on_device(piece),
                               .count = count,
                               .limbs = full,
                               .slots_per_task = static_cast<int>(slots_)});
  piece.launch(verify_results_kernel(), verify_shape, ends);
}

void CrtJob::unpack(const Piece& piece) {
  const Layout layout(*this, *piece.device, piece.items);
  const CrtChecksums* sums = layout.device_sums.on_host(piece);
  const u64* checksums = layout.input_sums.on_host(piece);
  std::atomic<const CrtItem*> withheld = nullptr;
  piece.pool->for_each(piece.items.size(), kHostGrain, [&](std::size_t i) {
    prefetch(items_[std::min(piece.items.begin + i + kItemsFetchedAhead, piece.items.end - 1)].output());
    CrtItem& item = items_[piece.items.begin + i];
    read_number(item.output(), layout.results.bytes_on_host(piece, i));
    const u64 difference = (checksums[i] ^ sums[i].input) | (checksum(item.output()) ^ sums[i].result);
    item.faulty = declassify(mask_if_zero(difference)) == 0;
    if (!item.faulty) return;
    reject(item, *piece.device);
    withheld = &item;
  });
  if (withheld != nullptr) faults_.try_emplace(piece.device, withheld);
}

// The fault may lie in the key's copy, so the next attempt uploads that again.
void CrtJob::reject(CrtItem& item, const Device& device) const {
  std::ranges::fill(item.output(), 0);
  DeviceKey::of(*item.key, device, KeyPart::numbers).set_uploaded(false);
  if (uses_tiles(kernels_.power)) DeviceKey::of(*item.key, device, KeyPart::matrices).set_uploaded(false);
}

}  // namespace gpucrypt::cuda
