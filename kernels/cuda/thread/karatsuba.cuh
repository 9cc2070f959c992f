// Full products by one level of Karatsuba's method, one item a thread. All operands are secret.
//
// With halves of H limbs and B = 2^(32H), three products of halves take the place of four:
//   x y = (1 + B) (x0 y0 + B x1 y1) - B (x0 - x1) (y0 - y1).
// As in product.cuh, a product's high half is in registers, and its low half in the thread's column.
#pragma once

#include "kernels/cuda/thread/product.cuh"

namespace gpucrypt::cuda {

/// difference = |a - b|. Returns all ones if a < b, else zero.
template <int H>
DEVICE u32 absolute_difference(u32 (&difference)[H], const u32* a, const u32* b) {
  Carry borrow;
  difference[0] = borrow.sub_first(a[0], b[0]);
  UNROLL for (int k = 1; k < H; ++k) difference[k] = borrow.sub_next(a[k], b[k]);
  const u32 negative = borrow.sub_next(0, 0);
  difference[0] = borrow.sub_first(difference[0] ^ negative, negative);
  UNROLL for (int k = 1; k < H; ++k) difference[k] = borrow.sub_next(difference[k] ^ negative, negative);
  return negative;
}

/// x0 y0 + B x1 y1, but for its lowest H limbs. Those are the whole product's too, and stay in the column.
template <int H>
struct OuterProducts {
  u32 middle[H];
  u32 high[H];
};

/// (x : column) = (1 + B) outer + B inner, or - B inner if `minus` is all ones. `inner` is (inner_high : the column's
/// upper half).
template <int H>
DEVICE void join_products(u32 (&x)[2 * H], Chunk* column, const OuterProducts<H>& outer, const u32 (&inner_high)[H],
                          u32 minus) {
  Chunk* upper = column + H / 4 * kPitch;
  u32 second[H];
  u32 inner_low[H];
  load(second, column, kPitch);
  load(inner_low, upper, kPitch);

  Carry carry;
  second[0] = carry.add_first(second[0], outer.middle[0]);
  UNROLL for (int k = 1; k < H; ++k) second[k] = carry.add_next(second[k], outer.middle[k]);
  UNROLL for (int k = 0; k < H; ++k) x[k] = carry.add_next(outer.middle[k], outer.high[k]);
  u32 pending = carry.add_last(minus, 0);

  carry.add_first(minus, minus);  // -inner = ~inner + 1
  UNROLL for (int k = 0; k < H; ++k) second[k] = carry.add_next(second[k], inner_low[k] ^ minus);
  UNROLL for (int k = 0; k < H; ++k) x[k] = carry.add_next(x[k], inner_high[k] ^ minus);
  pending = carry.add_last(pending, 0);
  store(upper, second, kPitch);

  ASSERT_BOUND(pending + 1 <= 3);  // it is -1, 0, 1 or 2
  const u32 sign = static_cast<int>(pending) >> 31;
  x[H] = carry.add_first(outer.high[0], pending);
  UNROLL for (int k = 1; k < H; ++k) x[H + k] = carry.add_next(outer.high[k], sign);
  ASSERT_BOUND(carry.flag() == (sign & 1));  // the product has 4H limbs
}

/// The products for fixed_window_power(). Their order keeps at most five halves in registers.
struct Karatsuba {
  template <int N>
  DEVICE static void multiply(u32 (&x)[N], Chunk* column) {
    constexpr int H = N / 2;
    Chunk* upper = column + H / 4 * kPitch;
    u32 y[N];
    u32 y_difference[H];
    load(y, column, kPitch);
    u32 minus = ~absolute_difference(y_difference, y, y + H);

    u32 lower_high[H];
    copy(lower_high, x);
    cuda::multiply(lower_high, column);
    u32 inner[H];
    minus ^= absolute_difference(inner, x, x + H);

    OuterProducts<H> outer;
    copy(outer.high, x + H);
    cuda::multiply(outer.high, upper, lower_high);
    load(outer.middle, upper, kPitch);

    store(upper, y_difference, kPitch);
    cuda::multiply(inner, upper);
    join_products(x, column, outer, inner, minus);
  }

  template <int N>
  DEVICE static void square(u32 (&x)[N], Chunk* column) {
    constexpr int H = N / 2;
    Chunk* upper = column + H / 4 * kPitch;
    u32 inner[H];
    absolute_difference(inner, x, x + H);

    u32 lower_high[H];
    copy(lower_high, x);
    cuda::square(lower_high, column);

    OuterProducts<H> outer;
    copy(outer.high, x + H);
    cuda::square(outer.high, upper);
    load(outer.middle, upper, kPitch);
    [[maybe_unused]] const u32 overflow = add_limb(outer.high, add_limbs(outer.middle, lower_high));
    ASSERT_BOUND(overflow == 0);

    cuda::square(inner, upper);
    join_products(x, column, outer, inner, ~0U);
  }
};

}  // namespace gpucrypt::cuda
