#include "primitives/paillier/blocks.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>

#include "base/watcher.hpp"

namespace gpucrypt::paillier {
namespace {

// A card needs several waves. Backend::automatic may open one between two blocks.
std::size_t block_length(const Engine& engine) {
  constexpr std::size_t kForAThread = 1024;
  constexpr std::size_t kLongest = std::size_t{1} << 16;
  const bool has_gpu = engine.options().backend == Backend::cuda || !engine.counters().devices.empty();
  return has_gpu ? kLongest : std::min(kLongest, kForAThread * EngineCore::of(engine).pool().threads());
}

std::size_t bytes_of_records(const Ring& ring, std::size_t count) {
  if (count > SecretBytes().max_size() / ring.record_bytes()) throw std::bad_alloc();
  return count * ring.record_bytes();
}

}  // namespace

void for_blocks(const Engine& engine, std::size_t total, const std::function<void(std::size_t, std::size_t)>& work) {
  for (std::size_t done = 0; done < total;) {
    const std::size_t count = std::min(block_length(engine), total - done);
    work(done, count);
    report_progress(done += count, total);
  }
}

void append_records(SecretBytes& records, ByteView more) {
  constexpr std::size_t kStep = std::size_t{1} << 18;
  for (std::size_t done = 0; done < more.size(); done += kStep) {
    poll_watcher();
    const std::size_t step = std::min(kStep, more.size() - done);
    records.resize(records.size() + step);
    std::memcpy(&records[records.size() - step], &more[done], step);
  }
}

Vector in_blocks(const RingPointer& ring, std::size_t total,
                 const std::function<Vector(std::size_t, std::size_t)>& make) {
  Vector all{ring, total};
  SecretBytes records;
  for_blocks(ring->engine, total, [&](std::size_t first, std::size_t count) {
    if (count != total) records.reserve(bytes_of_records(*ring, total));
    const Vector block = make(first, count);
    assert(block.size == count);
    for (std::size_t i = 0; i < block.statuses.size(); ++i) all.fail(first + i, block.status(i));
    if (count == total) {
      all.records = block.records;
      return;
    }
    append_records(records, block.records->read());
  });
  if (!records.empty()) all.records = std::make_shared<Buffer>(std::move(records));
  return all;
}

// Records on the host are copied there, since a card would first need all of them.
Vector pick(const Vector& x, std::size_t count, const std::function<std::size_t(std::size_t)>& index_of) {
  if (count == 0) return {x.ring};
  const std::size_t total = bytes_of_records(*x.ring, count);
  if (!x.records->is_on_host()) return residues::gather(x, count, index_of);
  const std::size_t bytes = x.ring->record_bytes();
  const ByteView from = x.records->read();
  const auto buffer = std::make_shared<Buffer>(total);
  const std::span records = buffer->room_on_host();
  EngineCore::of(x.ring->engine).pool().for_each(count, 4096, [&](std::size_t i) {
    std::memcpy(&records[i * bytes], &from[index_of(i) * bytes], bytes);
  });
  buffer->written();
  return {x.ring, count, buffer};
}

Vector part_of(const Vector& x, std::size_t first, std::size_t count) {
  return count == x.size ? x : pick(x, count, [&](std::size_t i) { return first + i; });
}

}  // namespace gpucrypt::paillier
