// Memory in which the CPU's kernels may leave secrets.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpucrypt {

/// Wipes, when it goes, the stack that kernels called from its scope have used.
struct StackWiper {
  StackWiper() = default;
  StackWiper(const StackWiper&) = delete;
  StackWiper& operator=(const StackWiper&) = delete;
  [[gnu::noinline]] ~StackWiper();
};

/// For one thread, aligned for any vector. It is wiped when it goes, and so is the stack.
class KernelScratch {
 public:
  explicit KernelScratch(std::size_t bytes);
  KernelScratch(const KernelScratch&) = delete;
  KernelScratch& operator=(const KernelScratch&) = delete;
  ~KernelScratch();

  [[nodiscard]] std::uint8_t* memory() const { return memory_; }

 private:
  std::size_t bytes_;
  std::uint8_t* memory_;
  StackWiper stack_;
};

}  // namespace gpucrypt
