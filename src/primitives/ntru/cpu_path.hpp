// Choosing NTRU's kernels for this processor, and giving them memory.
#pragma once

#include <cstddef>

#include "base/processor.hpp"
#include "kernels/cpu/ntru/kernels.hpp"

namespace gpucrypt {

/// Wipes, when it goes, the stack that kernels called from its scope have used.
struct StackWiper {
  StackWiper() = default;
  StackWiper(const StackWiper&) = delete;
  StackWiper& operator=(const StackWiper&) = delete;
  [[gnu::noinline]] ~StackWiper();
};

/// Scratch memory for one thread's calls on a ring of n coefficients. It is wiped when it goes, and so is the stack.
class NtruScratch {
 public:
  NtruScratch(const NtruKernels& kernels, int n);
  NtruScratch(const NtruScratch&) = delete;
  NtruScratch& operator=(const NtruScratch&) = delete;
  ~NtruScratch();

  [[nodiscard]] void* memory() const { return memory_; }

 private:
  std::size_t bytes_;
  void* memory_;
  StackWiper stack_;
};

/// The known-answer test of all of a path's kernels.
bool gives_known_answers(const NtruKernels& kernels);

/// The widest kernels that the level allows and that pass their test, which runs once in a process.
/// Throws ErrorCode::backend_unavailable if not even the portable ones do.
const NtruKernels& ntru_kernels(SimdLevel level);

}  // namespace gpucrypt
