// The few instructions that all the arithmetic is made of. Without nvcc they are modelled in C++, so that tests can
// hold the same source to GMP on any machine.
#pragma once

#include <cassert>

#include "kernels/cuda/modular.hpp"

// ASSERT_BOUND is checked only on the host, and there only without NDEBUG, since it branches on secrets.
#ifdef __CUDACC__
#define DEVICE __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define ASSERT_BOUND(condition) static_cast<void>(0)
#else
#define DEVICE inline
#define UNROLL
#define ROLLED
#define ASSERT_BOUND(condition) assert(condition)
#endif

namespace gpucrypt::cuda {

#ifdef __CUDACC__

/// Four limbs, which one instruction loads or stores.
using Chunk = uint4;

/// A chain opens with a *_first, goes on with *_next and may close with a *_last. A thread has one carry flag, so
/// chains must not overlap. A multiply-add's two halves fuse into one IMAD.WIDE.
struct Carry {
  DEVICE void mad_first(u32& lo, u32& hi, u32 a, u32 b) {
    asm volatile("mad.lo.cc.u32 %0,%2,%3,%0; madc.hi.cc.u32 %1,%2,%3,%1;" : "+r"(lo), "+r"(hi) : "r"(a), "r"(b));
  }
  DEVICE void mad_next(u32& lo, u32& hi, u32 a, u32 b) {
    asm volatile("madc.lo.cc.u32 %0,%2,%3,%0; madc.hi.cc.u32 %1,%2,%3,%1;" : "+r"(lo), "+r"(hi) : "r"(a), "r"(b));
  }
#define GPUCRYPT_LINK(name, instruction)                                 \
  DEVICE u32 name(u32 a, u32 b) {                                        \
    u32 sum;                                                             \
    asm volatile(instruction " %0,%1,%2;" : "=r"(sum) : "r"(a), "r"(b)); \
    return sum;                                                          \
  }
  GPUCRYPT_LINK(add_first, "add.cc.u32")
  GPUCRYPT_LINK(add_next, "addc.cc.u32")
  GPUCRYPT_LINK(add_last, "addc.u32")
  GPUCRYPT_LINK(sub_first, "sub.cc.u32")
  GPUCRYPT_LINK(sub_next, "subc.cc.u32")
#undef GPUCRYPT_LINK
};

/// mask ? a : b, bit by bit. Given a plain conditional, ptxas predicates the loads of its operands on the secret.
DEVICE u32 choose(u32 mask, u32 a, u32 b) {
  asm("lop3.b32 %0,%1,%2,%0,0xCA;" : "+r"(b) : "r"(mask), "r"(a));
  return b;
}

/// The high limb of (high : low) << bits, and the low limb of (high : low) >> bits. bits < 32.
DEVICE u32 funnel_left(u32 low, u32 high, u32 bits) { return __funnelshift_l(low, high, bits); }
DEVICE u32 funnel_right(u32 low, u32 high, u32 bits) { return __funnelshift_r(low, high, bits); }
DEVICE u32 trailing_zeros(u32 not_zero) { return __ffs(not_zero) - 1; }

// Loads that happen where they stand: the compiler may neither drop them nor keep an earlier one's value.
DEVICE Chunk load_global_volatile(const Chunk* chunk) {
  Chunk v;
  asm volatile("ld.volatile.global.v4.u32 {%0,%1,%2,%3},[%4];"
               : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
               : "l"(__cvta_generic_to_global(chunk))
               : "memory");
  return v;
}
DEVICE Chunk load_shared_volatile(const Chunk* chunk) {
  Chunk v;
  asm volatile("ld.volatile.shared.v4.u32 {%0,%1,%2,%3},[%4];"
               : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
               : "r"(static_cast<u32>(__cvta_generic_to_shared(chunk)))
               : "memory");
  return v;
}

#else

struct Chunk {
  u32 x, y, z, w;
};

class Carry {
 public:
  void mad_first(u32& lo, u32& hi, u32 a, u32 b) { opened().mad_next(lo, hi, a, b); }
  void mad_next(u32& lo, u32& hi, u32 a, u32 b) {
    lo = add_next(lo, a * b);
    hi = add_next(hi, static_cast<u32>(u64{a} * b >> 32));
  }
  u32 add_first(u32 a, u32 b) { return opened().add_next(a, b); }
  u32 add_next(u32 a, u32 b) { return split(u64{a} + b + flag_); }
  [[nodiscard]] u32 add_last(u32 a, u32 b) const { return a + b + flag_; }
  u32 sub_first(u32 a, u32 b) { return opened().sub_next(a, b); }
  u32 sub_next(u32 a, u32 b) { return split(u64{a} - b - flag_); }

  /// The pending carry or borrow, for ASSERT_BOUND.
  [[nodiscard]] u32 flag() const { return flag_; }

 private:
  Carry& opened() {
    flag_ = 0;
    return *this;
  }
  u32 split(u64 wide) {
    flag_ = wide >> 32 & 1;
    return static_cast<u32>(wide);
  }

  u32 flag_ = 0;
};

inline u32 choose(u32 mask, u32 a, u32 b) { return (a & mask) | (b & ~mask); }
inline u32 funnel_left(u32 low, u32 high, u32 bits) {
  ASSERT_BOUND(bits < 32);
  return static_cast<u32>((u64{high} << 32 | low) << bits >> 32);
}
inline u32 funnel_right(u32 low, u32 high, u32 bits) {
  ASSERT_BOUND(bits < 32);
  return static_cast<u32>((u64{high} << 32 | low) >> bits);
}
inline u32 trailing_zeros(u32 not_zero) {
  ASSERT_BOUND(not_zero != 0);
  return __builtin_ctz(not_zero);
}
inline Chunk load_global_volatile(const Chunk* chunk) { return *chunk; }
inline Chunk load_shared_volatile(const Chunk* chunk) { return *chunk; }

#endif

/// Makes the compiler read memory again, instead of holding in registers what it last saw there.
DEVICE void compiler_barrier() { asm volatile("" ::: "memory"); }

DEVICE Chunk pack(const u32* limbs) { return {limbs[0], limbs[1], limbs[2], limbs[3]}; }
DEVICE void unpack(u32* limbs, Chunk chunk) {
  limbs[0] = chunk.x;
  limbs[1] = chunk.y;
  limbs[2] = chunk.z;
  limbs[3] = chunk.w;
}

DEVICE const Chunk* chunks(const u32* limbs) { return reinterpret_cast<const Chunk*>(limbs); }
DEVICE Chunk* chunks(u32* limbs) { return reinterpret_cast<Chunk*>(limbs); }

/// A number whose chunks lie `pitch` apart.
template <int N>
DEVICE void load(u32 (&x)[N], const Chunk* from, int pitch = 1) {
  UNROLL for (int c = 0; c < N / 4; ++c) unpack(x + 4 * c, from[c * pitch]);
}
template <int N>
DEVICE void store(Chunk* to, const u32 (&x)[N], int pitch = 1) {
  UNROLL for (int c = 0; c < N / 4; ++c) to[c * pitch] = pack(x + 4 * c);
}

/// The same for any N, from an address that need not be aligned to a chunk.
template <int N>
DEVICE void copy(u32 (&x)[N], const u32* from) {
  UNROLL for (int k = 0; k < N; ++k) x[k] = from[k];
}

/// x += y, and returns the carry.
template <int N>
DEVICE u32 add_limbs(u32 (&x)[N], const u32* y) {
  Carry carry;
  x[0] = carry.add_first(x[0], y[0]);
  UNROLL for (int k = 1; k < N; ++k) x[k] = carry.add_next(x[k], y[k]);
  return carry.add_last(0, 0);
}

/// x += limb, and returns the carry.
template <int L>
DEVICE u32 add_limb(u32 (&x)[L], u32 limb) {
  const u32 y[L] = {limb};
  return add_limbs(x, y);
}

/// x -= m if `overflow` is 1, which takes a value below 2^(32N) + m back below 2^(32N).
template <int N>
DEVICE void subtract_if(u32 overflow, u32 (&x)[N], const u32 (&m)[N]) {
  const u32 mask = 0U - overflow;
  Carry borrow;
  x[0] = borrow.sub_first(x[0], m[0] & mask);
  UNROLL for (int k = 1; k < N; ++k) x[k] = borrow.sub_next(x[k], m[k] & mask);
  ASSERT_BOUND(borrow.flag() == overflow);
}

}  // namespace gpucrypt::cuda
