#pragma once

#include <cstddef>
#include <map>

#include "backend/cuda/job.hpp"
#include "primitives/modexp/cuda/selection.hpp"
#include "primitives/rsa/cuda/device_key.hpp"

namespace gpucrypt::cuda {

struct CrtKernels {
  PowerKernel power;  ///< at the size of the primes
  PlanKernel check;   ///< at the size of n
};

/// The kernel that combines numbers of this size.
inline CombineKernel combine_kernel_for(int limbs) { return combine_kernel(limbs % 3 == 0 ? 6 : 8); }

/// What the device computes (kChecksumBase) for a number of up to kLargestCudaBits, here from the caller's own bytes.
/// The number and its checksum are secret.
u64 checksum(ByteView big_endian);

/// Private operations, wholly on the device: reduction mod p and q, both powers, Garner's recombination, and the check
/// with the public key. Checksums then tie what the device checked to the caller's own input and result.
/// Inputs and keys are secret. All keys have the same KeyLayout.
class CrtJob : public Job {
 public:
  CrtJob(Selection<CrtItem> items, const CrtKernels& kernels);

  [[nodiscard]] std::size_t size() const override { return items_.size(); }
  /// Uploads the keys that the device lacks.
  void prepare(Device& device, ThreadPool& pool) override;
  [[nodiscard]] std::size_t piece_size(const Device& device, std::size_t begin) const override;
  [[nodiscard]] Footprint footprint(const Device& device, Range items) const override;
  [[nodiscard]] double longest_seconds(const Device& device, Range items) const override;
  [[nodiscard]] bool checks_its_copies() const override { return true; }
  /// A piece's input starts with its numbers, and so does its output.
  void pack(const Piece& piece) override;
  void launch(const Piece& piece) override;
  void unpack(const Piece& piece) override;

  /// For each device on which results failed their check, one of those items.
  [[nodiscard]] const std::map<const Device*, const CrtItem*>& faults() const { return faults_; }

 private:
  struct Layout;
  void combine(const Piece& piece, const CombineArguments& arguments) const;
  void reject(CrtItem& item, const Device& device) const;

  Selection<CrtItem> items_;
  CrtKernels kernels_;
  KeyLayout key_;
  std::size_t exponent_bytes_ = 0;
  std::size_t slots_ = 0;
  std::size_t check_steps_ = 0;
  std::map<const Device*, const CrtItem*> faults_;
};

}  // namespace gpucrypt::cuda
