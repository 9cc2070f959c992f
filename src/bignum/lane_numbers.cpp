#include "bignum/lane_numbers.hpp"

#include <gmp.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>

namespace gpucrypt {
namespace {

// The kernels spill registers into their frames, which lay where this one does and are under 3 KB when optimised.
[[gnu::noinline]] void wipe_stack() {
  std::array<std::uint8_t, 4096> frames;
  wipe(frames.data(), frames.size());
}

// A digit and its offset in a byte fit in 8 bytes, so each takes one load. Every SIMD processor here is little-endian.
void to_digits(LaneWord* digits, std::size_t stride, const LaneShape& shape, LimbView limbs) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(limbs.data());
  const std::size_t step = shape.limb_bits;
  const Limb mask = (Limb{1} << step) - 1;
  const std::size_t end = shape.limbs * step;
  const std::size_t last_limb = (limbs.size() - 1) * kLimbBits;
  std::size_t position = 0;
  for (const std::size_t stop = std::min(end, last_limb); position < stop; position += step, digits += stride) {
    Limb word = 0;
    std::memcpy(&word, bytes + position / 8, sizeof word);
    *digits = word >> position % 8 & mask;
  }
  for (; position < end; position += step, digits += stride)
    *digits = position - last_limb < kLimbBits ? limbs.back() >> (position - last_limb) & mask : 0;
}

// Likewise one store for each digit, which repeats the bits of the one before that share its first byte. The limbs end
// at least 64 bits after the last digit begins.
void from_digits(std::span<Limb> limbs, const LaneWord* digits, std::size_t stride, const LaneShape& shape) {
  std::ranges::fill(limbs.last(3), 0);
  auto* bytes = reinterpret_cast<std::uint8_t*>(limbs.data());
  const std::size_t step = shape.limb_bits;
  Limb before = 0;
  for (std::size_t position = 0, end = shape.limbs * step; position < end; position += step, digits += stride) {
    const Limb word = *digits << position % 8 | before >> (step - position % 8);
    before = *digits;
    std::memcpy(bytes + position / 8, &word, sizeof word);
  }
}

// x has one limb more than m.
void subtract_if_it_fits(std::span<Limb> x, LimbView m) {
  const Limb borrow = mpn_cnd_sub_n(1, x.data(), x.data(), m.data(), std::ssize(m));
  const Mask below_m = mask_if_less(x[m.size()], borrow);
  mpn_cnd_add_n(below_m, x.data(), x.data(), m.data(), std::ssize(m));
  x[m.size()] -= borrow & ~below_m;
}

constexpr std::size_t kMostLoneWords = 80;

std::size_t words_in(const LaneShape& shape) { return shape.limbs + shape.padding; }

// What a lone product needs of its modulus. It is kept with the modulus.
struct alignas(64) LoneConstants {
  LoneConstants(const LaneKernel& kernel, const OddModulus& m) {
    const LaneShape shape = kernel.shape_for(kLimbBits * m.limbs().size());
    inverse = m.negated_inverse() & ((Limb{1} << shape.limb_bits) - 1);
    to_digits(modulus.data(), 1, shape, m.limbs());
    context = {.shape = shape,
               .modulus = modulus.data(),
               .inverse = &inverse,
               .r_squared = nullptr,
               .scratch = prepared.data()};
    kernel.prepare(context);
  }
  LoneConstants(const LoneConstants&) = delete;
  LoneConstants& operator=(const LoneConstants&) = delete;
  ~LoneConstants() {
    for (auto* number : {&modulus, &prepared}) wipe(number->data(), sizeof *number);
    wipe(&inverse, sizeof inverse);
  }

  std::array<LaneWord, kMostLoneWords> modulus{};
  std::array<LaneWord, kMostLoneWords> prepared{};  // A lone kernel's products only read it, so threads may share it.
  LaneWord inverse;
  LaneContext context{};
};

}  // namespace

LaneNumbers::LaneNumbers(const LaneKernel& kernel, std::span<const OddModulus* const> moduli, std::size_t slots)
    : kernel_(kernel), moduli_(moduli) {
  LaneShape& shape = context_.shape;
  shape = kernel.shape_for(8 * std::ranges::max(moduli, {}, &OddModulus::bytes)->bytes());
  shape.groups = ceil_div(moduli.size(), kernel.lanes);
  const std::size_t r_bits = shape.limbs * shape.limb_bits;
  const std::size_t limb_words = shape.groups * kernel.lanes;
  number_words_ = words_in(shape) * limb_words;
  plain_.resize(r_bits / kLimbBits + 2);

  constexpr std::size_t kOwnNumbers = 4;
  constexpr std::size_t kLineWords = sizeof(CacheLine) / sizeof(LaneWord);
  memory_.resize(ceil_div((kOwnNumbers + shape.scratch + slots) * number_words_ + 2 * limb_words, kLineWords));
  auto* next = reinterpret_cast<LaneWord*>(memory_.data());
  const auto take = [&](std::size_t words) { return std::exchange(next, next + words); };
  context_.scratch = take(shape.scratch * number_words_);
  LaneWord* const modulus = take(number_words_);
  LaneWord* const r_squared = take(number_words_);
  unit_ = take(number_words_);
  spare_ = take(number_words_);
  slots_ = take(slots * number_words_);
  LaneWord* const inverse = take(limb_words);
  digits_ = take(limb_words);
  context_.modulus = modulus;
  context_.inverse = inverse;
  context_.r_squared = r_squared;
  into_form_ = kernel.montgomery ? r_squared : unit_;

  // Lanes without an item keep zeros throughout.
  for (std::size_t lane = 0; lane < moduli.size(); ++lane) {
    if (lane > 0 && moduli[lane] == moduli[lane - 1]) {
      for (LaneWord* number : {modulus, r_squared}) copy_previous_lane(number, lane);
    } else {
      scatter(modulus, lane, moduli[lane]->limbs());
      scatter(r_squared, lane, moduli[lane]->r_squared(r_bits));
    }
    inverse[lane] = moduli[lane]->negated_inverse() & ((Limb{1} << shape.limb_bits) - 1);
    // Without Montgomery's factor a small number would stay mostly zeros. Those draw less power, which can show in the
    // processor's clock. A product with m + 1 fills its limbs.
    if (!kernel.montgomery) scatter(unit_, lane, moduli[lane]->limbs());
    unit_[lane_offset(lane)] += 1;
  }

  if (kernel.uses_doubles) {
    std::fegetenv(&callers_environment_);
    std::fesetenv(FE_DFL_ENV);
  }
  kernel.encode({.limbs = 1, .limb_bits = shape.limb_bits, .groups = shape.groups}, inverse);
  for (LaneWord* number : {modulus, r_squared, unit_}) kernel.encode(shape, number);
  if (kernel.prepare != nullptr) kernel.prepare(context_);
}

LaneNumbers::~LaneNumbers() {
  if (kernel_.uses_doubles) std::fesetenv(&callers_environment_);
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
  kernel_.multiply(context_, at(slot), spare_, into_form_);
}

void LaneNumbers::load_one(std::size_t slot) { kernel_.multiply(context_, at(slot), unit_, into_form_); }

void LaneNumbers::read(std::size_t slot, const std::function<void(std::size_t, LimbView)>& take) {
  kernel_.multiply(context_, spare_, at(slot), unit_);
  kernel_.decode(context_, spare_);
  for (std::size_t lane = 0; lane < moduli_.size(); ++lane) {
    from_digits(plain_, spare_ + lane_offset(lane), kernel_.lanes, context_.shape);
    const LimbView m = moduli_[lane]->limbs();
    subtract_if_it_fits(plain_, m);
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

void LaneNumbers::scatter(LaneWord* number, std::size_t lane, LimbView limbs) const {
  to_digits(number + lane_offset(lane), kernel_.lanes, context_.shape, limbs);
}

bool serves_lone_products(const LaneKernel& kernel, const OddModulus& modulus) {
  const std::size_t bits = kLimbBits * modulus.limbs().size();
  return kernel.lanes == 1 && kernel.fewest_items(bits) == 1 && words_in(kernel.shape_for(bits)) <= kMostLoneWords;
}

// The kernel's R is larger than ours by less than a limb, so one factor is shifted by the difference.
void lone_product(const LaneKernel& kernel, std::span<Limb> out, LimbView a, LimbView b, const OddModulus& modulus) {
  const std::size_t size = out.size();
  const auto prepare = [&] { return std::make_unique<const LoneConstants>(kernel, modulus); };
  const LaneContext& context =
      modulus.memo().get<decltype(prepare())>(reinterpret_cast<std::uintptr_t>(&kernel), prepare)->context;
  const LaneShape& shape = context.shape;
  const std::size_t words = words_in(shape);
  alignas(64) std::array<LaneWord, 3 * kMostLoneWords> memory;
  const std::span<LaneWord> used = std::span(memory).first(3 * words);
  std::ranges::fill(used, 0);
  const auto number = [&](std::size_t index) { return used.data() + index * words; };
  const std::span<Limb> plain(number(2), size + 2);

  const auto shift = static_cast<unsigned>(shape.limbs * shape.limb_bits - kLimbBits * size);
  plain[size] = mpn_lshift(plain.data(), b.data(), std::ssize(b), shift);
  to_digits(number(0), 1, shape, a);
  to_digits(number(1), 1, shape, plain);
  kernel.multiply(context, number(0), number(0), number(1));
  from_digits(plain, number(0), 1, shape);
  // The shift uses up the headroom, so the result may pass 2m by m / 2^52 (radix52_rows.hpp).
  for (int twice = 0; twice < 2; ++twice) subtract_if_it_fits(plain, modulus.limbs());
  std::ranges::copy(plain.first(size), out.begin());
  wipe(used.data(), used.size_bytes());
  wipe_stack();
}

}  // namespace gpucrypt
