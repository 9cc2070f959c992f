#include "backend/cpu/lane_numbers.hpp"

#include <gmp.h>

#include <algorithm>
#include <utility>

namespace gpucrypt {
namespace {

// The kernels spill registers into their frames, which lay where this one does and are under 3 KB when optimised.
[[gnu::noinline]] void wipe_stack() {
  std::array<std::uint8_t, 4096> frames;
  wipe(frames.data(), frames.size());
}

}  // namespace

LaneNumbers::LaneNumbers(const LaneKernel& kernel, std::span<const OddModulus* const> moduli, std::size_t slots)
    : kernel_(kernel), moduli_(moduli) {
  LaneShape& shape = context_.shape;
  shape = kernel.shape_for(8 * std::ranges::max(moduli, {}, &OddModulus::bytes)->bytes());
  shape.groups = ceil_div(moduli.size(), kernel.lanes);
  const std::size_t r_bits = shape.limbs * shape.limb_bits;
  const std::size_t limb_words = shape.groups * kernel.lanes;
  number_words_ = (shape.limbs + shape.padding) * limb_words;
  plain_.resize(r_bits / kLimbBits + 2);

  constexpr std::size_t kOwnNumbers = 4;
  constexpr std::size_t kLineWords = sizeof(CacheLine) / sizeof(LaneWord);
  memory_.resize(ceil_div((kOwnNumbers + kernel.scratch_numbers + slots) * number_words_ + 2 * limb_words, kLineWords));
  auto* next = reinterpret_cast<LaneWord*>(memory_.data());
  const auto take = [&](std::size_t words) { return std::exchange(next, next + words); };
  context_.scratch = take(kernel.scratch_numbers * number_words_);
  LaneWord* const modulus = take(number_words_);
  r_squared_ = take(number_words_);
  unit_ = take(number_words_);
  spare_ = take(number_words_);
  slots_ = take(slots * number_words_);
  LaneWord* const inverse = take(limb_words);
  digits_ = take(limb_words);
  context_.modulus = modulus;
  context_.inverse = inverse;

  // Lanes without an item keep zeros throughout.
  for (std::size_t lane = 0; lane < moduli.size(); ++lane) {
    if (lane > 0 && moduli[lane] == moduli[lane - 1]) {
      for (LaneWord* number : {modulus, r_squared_}) copy_previous_lane(number, lane);
    } else {
      scatter(modulus, lane, moduli[lane]->limbs());
      scatter(r_squared_, lane, moduli[lane]->r_squared(r_bits));
    }
    inverse[lane] = moduli[lane]->negated_inverse() & ((Limb{1} << shape.limb_bits) - 1);
    unit_[lane_offset(lane)] = 1;
  }

  std::fegetenv(&callers_environment_);
  std::fesetenv(FE_DFL_ENV);
  kernel.encode({.limbs = 1, .limb_bits = shape.limb_bits, .groups = shape.groups}, inverse);
  for (LaneWord* number : {modulus, r_squared_, unit_}) kernel.encode(shape, number);
  if (kernel.prepare != nullptr) kernel.prepare(context_);
}

LaneNumbers::~LaneNumbers() {
  std::fesetenv(&callers_environment_);
  wipe_stack();
}

void LaneNumbers::load(std::size_t slot, const std::function<void(std::size_t, std::span<Limb>)>& fill) {
  std::fill_n(spare_, number_words_, 0);
  for (std::size_t lane = 0; lane < moduli_.size(); ++lane) {
    const std::span<Limb> limbs = std::span(plain_).first(moduli_[lane]->limbs().size());
    fill(lane, limbs);
    scatter(spare_, lane, limbs);
  }
  kernel_.encode(context_.shape, spare_);
  kernel_.multiply(context_, at(slot), spare_, r_squared_);
}

void LaneNumbers::load_one(std::size_t slot) { kernel_.multiply(context_, at(slot), unit_, r_squared_); }

void LaneNumbers::read(std::size_t slot, const std::function<void(std::size_t, LimbView)>& take) {
  kernel_.multiply(context_, spare_, at(slot), unit_);
  kernel_.decode(context_, spare_);
  for (std::size_t lane = 0; lane < moduli_.size(); ++lane) {
    gather(plain_, spare_, lane);
    // The number is below 2m, so it has at most one bit above the limbs of m.
    const LimbView m = moduli_[lane]->limbs();
    const Limb below_m = mpn_cnd_sub_n(1, plain_.data(), plain_.data(), m.data(), std::ssize(m)) - plain_[m.size()];
    mpn_cnd_add_n(below_m, plain_.data(), plain_.data(), m.data(), std::ssize(m));
    take(lane, LimbView(plain_).first(m.size()));
  }
}

std::size_t LaneNumbers::lane_offset(std::size_t lane) const {
  return lane / kernel_.lanes * context_.shape.limbs * kernel_.lanes + lane % kernel_.lanes;
}

void LaneNumbers::copy_previous_lane(LaneWord* number, std::size_t lane) const {
  const LaneWord* from = number + lane_offset(lane - 1);
  LaneWord* to = number + lane_offset(lane);
  const std::size_t stride = kernel_.lanes;
  for (std::size_t k = 0, end = context_.shape.limbs * stride; k < end; k += stride) to[k] = from[k];
}

// The shifts by 1 and then by 63 - shift stay defined when `shift` is 0.
void LaneNumbers::scatter(LaneWord* number, std::size_t lane, LimbView limbs) const {
  const auto [digits, digit_bits, groups, padding] = context_.shape;
  const std::size_t stride = kernel_.lanes;
  const auto limb = [&](std::size_t i) { return i < limbs.size() ? limbs[i] : 0; };
  number += lane_offset(lane);
  for (std::size_t k = 0, position = 0; k < digits; ++k, position += digit_bits) {
    const std::size_t i = position / kLimbBits;
    const std::size_t shift = position % kLimbBits;
    number[k * stride] = (limb(i) >> shift | limb(i + 1) << 1 << (63 - shift)) & ((Limb{1} << digit_bits) - 1);
  }
}

void LaneNumbers::gather(std::span<Limb> limbs, const LaneWord* number, std::size_t lane) const {
  const auto [digits, digit_bits, groups, padding] = context_.shape;
  const std::size_t stride = kernel_.lanes;
  std::ranges::fill(limbs, 0);
  number += lane_offset(lane);
  for (std::size_t k = 0, position = 0; k < digits; ++k, position += digit_bits) {
    const std::size_t i = position / kLimbBits;
    const std::size_t shift = position % kLimbBits;
    const Limb digit = number[k * stride];
    limbs[i] |= digit << shift;
    limbs[i + 1] |= digit >> 1 >> (63 - shift);
  }
}

}  // namespace gpucrypt
