#include "primitives/mlkem/cpu.hpp"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "base/limbs.hpp"
#include "gpucrypt/error.hpp"
#include "primitives/mlkem/lane_kem.hpp"

namespace gpucrypt::mlkem {
namespace {

template <class Item>
void run_on_threads(const Cpu& cpu, const Set& set, std::span<Item> items) {
  // Wiping a thread's memory costs about a tenth of what a group does, so it takes many groups at once.
  constexpr std::size_t kMostGroupsInAPiece = 32;
  const Kernels& kernels = kernels_for(cpu.level, set);
  const auto lanes = static_cast<std::size_t>(kernels.side_by_side.lanes);
  const std::size_t groups = ceil_div(items.size(), lanes);
  const std::size_t pieces = cpu.pool.threads() * ceil_div(groups, cpu.pool.threads() * kMostGroupsInAPiece);
  const auto run_piece = [&](std::size_t begin, std::size_t end) {
    LaneKem(kernels, set, end - begin).run(items.subspan(begin, end - begin));
  };
  cpu.pool.for_pieces(items.size(), lanes * ceil_div(groups, pieces), std::cref(run_piece));
}

// A full group, and each of the two samples alone.
template <class Op>
bool matches_reference(const Kernels& kernels, const Set& set) {
  return passes_self_test<Op>(set, kernels.side_by_side.lanes + 2,
                              [&](const Set& same, auto items) { LaneKem(kernels, same, items.size()).run(items); });
}

// Threads that come at once each run the test, which takes no lock that a fork could leave shut.
template <const Kernels& kKernels>
bool has_passed(const Set& set) {
  enum class Verdict : std::uint8_t { untested, passed, failed };
  static std::array<std::atomic<Verdict>, kMaxK + 1> verdicts;
  std::atomic<Verdict>& verdict = verdicts[set.k];
  if (verdict == Verdict::untested) verdict = gives_known_answers(kKernels, set) ? Verdict::passed : Verdict::failed;
  return verdict == Verdict::passed;
}

}  // namespace

bool gives_known_answers(const Kernels& kernels, const Set& set) {
  return matches_reference<Generate>(kernels, set) && matches_reference<Encapsulate>(kernels, set) &&
         matches_reference<Decapsulate>(kernels, set);
}

const Kernels& kernels_for([[maybe_unused]] SimdLevel level, const Set& set) {
#ifdef __x86_64__
  if (level >= SimdLevel::avx512 && has_passed<kAvx512Kernels>(set)) return kAvx512Kernels;
  if (level >= SimdLevel::avx2 && has_passed<kAvx2Kernels>(set)) return kAvx2Kernels;
#endif
  if (has_passed<kPortableKernels>(set)) return kPortableKernels;
  throw Error(ErrorCode::backend_unavailable, "ML-KEM's CPU kernels failed their known-answer test");
}

void generate_on_cpu(const Cpu& cpu, const Set& set, std::span<GenerateItem> items) { run_on_threads(cpu, set, items); }

void encapsulate_on_cpu(const Cpu& cpu, const Set& set, std::span<EncapsulateItem> items) {
  run_on_threads(cpu, set, items);
}

void decapsulate_on_cpu(const Cpu& cpu, const Set& set, std::span<DecapsulateItem> items) {
  run_on_threads(cpu, set, items);
}

}  // namespace gpucrypt::mlkem
