// ML-KEM's operations, put together from the CPU's kernels.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/kernel_scratch.hpp"
#include "kernels/cpu/mlkem/kernels.hpp"
#include "primitives/mlkem/operations.hpp"

namespace gpucrypt::mlkem {

/// One thread's work on any number of items. It hashes for a group of them at once, and then computes the group side by
/// side, or one by one if it would leave most lanes empty. When it goes, it wipes its memory and the stack.
class LaneKem {
 public:
  /// No call may have more items than `most_items`.
  LaneKem(const Kernels& kernels, const Set& set, std::size_t most_items);

  template <class Item>
  void run(std::span<Item> items) {
    for (std::size_t done = 0; done < items.size(); done += group_size_)
      run_group(std::span<const Item>(items).subspan(done, std::min(group_size_, items.size() - done)));
  }

 private:
  static constexpr std::size_t kMostLanes = 32;
  /// What an item keeps between the steps.
  struct Secrets;

  void run_group(std::span<const GenerateItem> items);
  void run_group(std::span<const EncapsulateItem> items);
  void run_group(std::span<const DecapsulateItem> items);

  [[nodiscard]] const Pke& pke_for(std::size_t items) const;
  [[nodiscard]] Secrets& secrets(std::size_t item) const;
  template <class JobOf>
  void hash(const HashShape& shape, std::size_t items, const JobOf& job_of);
  void sample_noise(std::size_t items, int first_nonce, int nonces, int eta);
  std::uint8_t* passing_expansion(std::size_t item);
  void add_matrix_jobs(const std::uint8_t* rho, std::uint8_t* matrix);
  void sample_matrices();
  template <class Item>
  void expand_keys(std::span<const Item> items);
  void compute(Pke::Function Pke::* function, std::size_t items);
  void encrypt(std::size_t items);

  const Kernels& kernels_;
  const Set& set_;
  std::size_t group_size_;
  /// The secrets of a group, and then the kernels' own.
  KernelScratch scratch_;
  /// Those of a group that no key keeps.
  Expansions passing_;
  /// Those that wait for the next call of a kernel.
  std::array<HashJob, kMostLanes * kMaxK * kMaxK> jobs_;
  int job_count_ = 0;
  std::array<PkeItem, kMostLanes> pke_items_{};
};

}  // namespace gpucrypt::mlkem
