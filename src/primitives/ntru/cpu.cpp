#include "primitives/ntru/cpu.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/limbs.hpp"
#include "base/random.hpp"
#include "primitives/ntru/cpu_path.hpp"

namespace gpucrypt::ntru {
namespace {

// Wiping the scratch memory costs about a fifth of what a group's product does, so a thread takes many groups at once.
constexpr std::size_t kMostGroupsInAPiece = 32;

// Calls run(first item, count, scratch memory) for each group of items that share the lanes.
template <class Item, class Run>
void for_each_group(ThreadPool& pool, const NtruKernels& kernels, int n, std::span<Item> items, const Run& run) {
  const auto lanes = static_cast<std::size_t>(kernels.lanes);
  const std::size_t groups = ceil_div(items.size(), lanes);
  const std::size_t pieces = pool.threads() * ceil_div(groups, pool.threads() * kMostGroupsInAPiece);
  pool.for_pieces(items.size(), lanes * ceil_div(groups, pieces), [&](std::size_t begin, std::size_t end) {
    const NtruScratch scratch(kernels, n);
    for (; begin < end; begin += lanes) {
      run(&items[begin], static_cast<int>(std::min(lanes, end - begin)), scratch.memory());
    }
  });
}

// Empty lanes cost as much as full ones, so a batch that fits AVX2's is done sooner there.
const NtruKernels& kem_kernels(SimdLevel level, std::size_t items) {
  constexpr std::size_t kAvx2Lanes = 16;
  return ntru_kernels(items <= kAvx2Lanes ? std::min(level, SimdLevel::avx2) : level);
}

}  // namespace

void convolve_on_cpu(const Cpu& cpu, const Convolution& shape, std::span<ConvolutionItem> items) {
  const NtruKernels& kernels = ntru_kernels(cpu.level);
  for_each_group(cpu.pool, kernels, shape.n, items, [&](const ConvolutionItem* group, int count, void* scratch) {
    kernels.convolve(shape, group, count, scratch);
  });
}

void encapsulate_on_cpu(const Cpu& cpu, const KemSet& set, std::span<KemItem> items) {
  const NtruKernels& kernels = kem_kernels(cpu.level, items.size());
  for_each_group(cpu.pool, kernels, set.n, items, [&](const KemItem* group, int count, void* scratch) {
    if (group->input != nullptr) return kernels.encapsulate(set, group, count, scratch);
    SecretBytes drawn(static_cast<std::size_t>(count) * set.sample_bytes);
    draw_secret_bytes(drawn);
    std::vector<KemItem> supplied(group, group + count);
    for (int i = 0; i < count; ++i) supplied[i].input = drawn.data() + i * set.sample_bytes;
    kernels.encapsulate(set, supplied.data(), count, scratch);
  });
}

void decapsulate_on_cpu(const Cpu& cpu, const KemSet& set, std::span<KemItem> items) {
  const NtruKernels& kernels = kem_kernels(cpu.level, items.size());
  for_each_group(cpu.pool, kernels, set.n, items, [&](const KemItem* group, int count, void* scratch) {
    kernels.decapsulate(set, group, count, scratch);
  });
}

}  // namespace gpucrypt::ntru
