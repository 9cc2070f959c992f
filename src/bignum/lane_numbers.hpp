#pragma once

#include <array>
#include <cfenv>
#include <cstddef>
#include <functional>
#include <span>

#include "base/limbs.hpp"
#include "bignum/odd_modulus.hpp"
#include "kernels/cpu/lane_kernel.hpp"

namespace gpucrypt {

/// Numbered slots, each with a number in a kernel's form for every lane. Moduli and numbers are secret,
/// and are wiped at the end. While it lives, its thread has the floating-point environment that the kernel needs.
class LaneNumbers {
 public:
  /// Lane i works modulo moduli[i]. There are at most kernel.lanes * kernel.max_groups.
  LaneNumbers(const LaneKernel& kernel, std::span<const OddModulus* const> moduli, std::size_t slots);
  LaneNumbers(const LaneNumbers&) = delete;
  LaneNumbers& operator=(const LaneNumbers&) = delete;
  ~LaneNumbers();

  /// `fill` writes a lane's number, which has no more bytes than its modulus, into all of `limbs`.
  void load(std::size_t slot, const std::function<void(std::size_t lane, std::span<Limb> limbs)>& fill);
  void load_one(std::size_t slot);
  /// `take` gets each lane's number, now below its modulus and in as many limbs. The slot is kept.
  void read(std::size_t slot, const std::function<void(std::size_t lane, LimbView limbs)>& take);

  void multiply(std::size_t target, std::size_t a, std::size_t b) {
    kernel_.multiply(context_, at(target), at(a), at(b));
  }
  void square(std::size_t target, std::size_t a) { kernel_.square(context_, at(target), at(a)); }

  /// Each lane's secret digit for select().
  [[nodiscard]] std::span<LaneWord> digits() const { return {digits_, moduli_.size()}; }
  /// Part of a scan that starts at slot 0. After the last, each lane of `target` has the slot that its digit names.
  void select(std::size_t target, std::size_t first, std::size_t end) {
    kernel_.select(context_.shape, at(target), at(0), first, end, digits_);
  }

  /// For a caller that fills and reads slots itself.
  [[nodiscard]] const LaneContext& context() const { return context_; }
  [[nodiscard]] LaneWord* at(std::size_t slot) const { return slots_ + slot * number_words_; }

 private:
  struct alignas(64) CacheLine {
    std::array<LaneWord, 8> words;
  };

  [[nodiscard]] std::size_t lane_offset(std::size_t lane) const;
  void copy_previous_lane(LaneWord* number, std::size_t lane) const;
  void scatter(LaneWord* number, std::size_t lane, LimbView limbs) const;

  const LaneKernel& kernel_;
  std::span<const OddModulus* const> moduli_;
  std::fenv_t callers_environment_{};
  LaneContext context_{};
  std::size_t number_words_;
  SecretVector<CacheLine> memory_;
  Limbs plain_;  // one lane's number, in 64-bit limbs
  LaneWord* digits_;
  const LaneWord* into_form_;  // the factor that gives a number the kernel's form
  LaneWord* unit_;             // 1 modulo m, not in that form
  LaneWord* spare_;
  LaneWord* slots_;
};

bool serves_lone_products(const LaneKernel& kernel, const OddModulus& modulus);
/// HostPowers::product, by a kernel that serves it. All numbers are secret.
void lone_product(const LaneKernel& kernel, std::span<Limb> out, LimbView a, LimbView b, const OddModulus& modulus);

}  // namespace gpucrypt
