// The x86-64 assembly of limbs_adx_avx2.cpp: carry chains over a strip of Width limbs, where Width is at most 8.
// Every operand is secret.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cpu/lane_kernel.hpp"

namespace gpucrypt::adx {

using Limb = std::uint64_t;
inline constexpr std::size_t kWidest = 8;

// clang-format off
// Step k of a row adds the low half of x[k] * y to the limb below, on the carry flag, and makes limb k of the high
// half and the old limb k + 1, on the overflow flag. So the sum moves down a limb without a copy.
#define GPUCRYPT_ROW_STEP(k, below, here, above)    \
  ".if " #k " < %c[width]\n"                        \
  "  mulx 8 * " #k "(%[x]), %[low], %[" #here "]\n" \
  "  adcx %[low], %[" #below "]\n"                  \
  "  .if " #k " + 1 < %c[width]\n"                  \
  "    adox %[" #above "], %[" #here "]\n"          \
  "  .else\n"                                       \
  "    mov $0, %k[low]\n"                           \
  "    adox %[low], %[" #here "]\n"                 \
  "    adcx %[low], %[" #here "]\n"                 \
  "  .endif\n"                                      \
  ".endif\n"

// What stands between these two is repeated for each k below the width.
#define GPUCRYPT_FOR_EACH_K ".irp k, 0, 1, 2, 3, 4, 5, 6, 7\n.if \\k < %c[width]\n"
#define GPUCRYPT_END_FOR ".endif\n.endr\n"
// clang-format on

// The part of a running sum that is not yet final.
class Window {
 public:
  [[nodiscard]] Limb lowest() const { return sum_[0]; }

  // Adds x[0..Width) * y + addend, which cannot overflow Width + 1 limbs, and shifts the lowest one out.
  template <std::size_t Width>
  Limb add_row(const Limb* x, Limb y, Limb addend) {
    Limb low;
    // clang-format off
    asm("xor %k[low], %k[low]\n"
        "adox %[s0], %[out]\n"
        GPUCRYPT_ROW_STEP(0, out, s0, s1)
        GPUCRYPT_ROW_STEP(1, s0, s1, s2)
        GPUCRYPT_ROW_STEP(2, s1, s2, s3)
        GPUCRYPT_ROW_STEP(3, s2, s3, s4)
        GPUCRYPT_ROW_STEP(4, s3, s4, s5)
        GPUCRYPT_ROW_STEP(5, s4, s5, s6)
        GPUCRYPT_ROW_STEP(6, s5, s6, s7)
        GPUCRYPT_ROW_STEP(7, s6, s7, s7)
        : [out] "+&r"(addend), [low] "=&r"(low), [s0] "+&r"(sum_[0]), [s1] "+&r"(sum_[1]), [s2] "+&r"(sum_[2]),
          [s3] "+&r"(sum_[3]), [s4] "+&r"(sum_[4]), [s5] "+&r"(sum_[5]), [s6] "+&r"(sum_[6]), [s7] "+&r"(sum_[7])
        : [x] "r"(x), "d"(y), [width] "i"(Width)
        : "cc", "memory");
    // clang-format on
    return addend;
  }

  // Adds x[0..Width) * y[0..count) to t[0..count).
  template <std::size_t Width>
  void add_rows(Limb* t, const Limb* x, const Limb* y, std::size_t count) {
    for (const Limb* end = y + count; y != end; ++y, ++t) *t = add_row<Width>(x, *y, *t);
  }

  // Adds the products x[i] * x[j] with i < j < Width to t[0..Width).
  template <std::size_t Width>
  void add_cross_products(Limb* t, const Limb* x) {
    if constexpr (Width > 1) {
      add_cross_products<Width - 1>(t, x);
      t[Width - 1] = add_row<Width - 1>(x, x[Width - 1], t[Width - 1]);
    }
  }

  // Volatile, or g++ gathers the limbs into a vector, which is slower to build and to read back.
  template <std::size_t Width>
  void store(volatile Limb* t) const {
    GPUCRYPT_UNROLL
    for (std::size_t k = 0; k < Width; ++k) t[k] = sum_[k];
  }

 private:
  Limb sum_[kWidest] = {};
};

// clang-format off
// t = 2t + the sum of a[k]^2 * 2^(128k), over 2 * Width limbs. The two carries, 0 or 1, go in and come out.
template <std::size_t Width>
void double_and_add_squares(Limb* t, const Limb* a, Limb& doubling_carry, Limb& adding_carry) {
  Limb low, high, limb;
  asm volatile("or $-1, %[low]\n"
               "adcx %[low], %[doubling]\n"
               "adox %[low], %[adding]\n"
               GPUCRYPT_FOR_EACH_K
               "  mov 8 * \\k(%[a]), %%rdx\n"
               "  mulx %%rdx, %[low], %[high]\n"
               "  mov 16 * \\k(%[t]), %[limb]\n"
               "  adcx %[limb], %[limb]\n"
               "  adox %[limb], %[low]\n"
               "  mov %[low], 16 * \\k(%[t])\n"
               "  mov 16 * \\k + 8(%[t]), %[limb]\n"
               "  adcx %[limb], %[limb]\n"
               "  adox %[limb], %[high]\n"
               "  mov %[high], 16 * \\k + 8(%[t])\n"
               GPUCRYPT_END_FOR
               "mov $0, %k[doubling]\n"
               "mov $0, %k[adding]\n"
               "adcx %[doubling], %[doubling]\n"
               "adox %[adding], %[adding]"
               : [low] "=&r"(low), [high] "=&r"(high), [limb] "=&r"(limb), [doubling] "+&r"(doubling_carry),
                 [adding] "+&r"(adding_carry)
               : [t] "r"(t), [a] "r"(a), [width] "i"(Width)
               : "rdx", "cc", "memory");
}

// out = a + b. The carry, 0 or all ones, goes in and comes out.
template <std::size_t Width>
void add(Limb* out, const Limb* a, const Limb* b, Limb& carry) {
  Limb limb;
  asm volatile("neg %[carry]\n"
               GPUCRYPT_FOR_EACH_K
               "  mov 8 * \\k(%[a]), %[limb]\n"
               "  adc 8 * \\k(%[b]), %[limb]\n"
               "  mov %[limb], 8 * \\k(%[out])\n"
               GPUCRYPT_END_FOR
               "sbb %[carry], %[carry]"
               : [limb] "=&r"(limb), [carry] "+&r"(carry)
               : [a] "r"(a), [b] "r"(b), [out] "r"(out), [width] "i"(Width)
               : "cc", "memory");
}

// x -= m * bit, with a borrow like add()'s carry. It multiplies, since masking with `and` would lose the flag.
template <std::size_t Width>
void subtract_if(Limb bit, Limb* x, const Limb* m, Limb& borrow) {
  Limb limb, masked;
  asm volatile("neg %[borrow]\n"
               GPUCRYPT_FOR_EACH_K
               "  mulx 8 * \\k(%[m]), %[masked], %[limb]\n"
               "  mov 8 * \\k(%[x]), %[limb]\n"
               "  sbb %[masked], %[limb]\n"
               "  mov %[limb], 8 * \\k(%[x])\n"
               GPUCRYPT_END_FOR
               "sbb %[borrow], %[borrow]"
               : [limb] "=&r"(limb), [masked] "=&r"(masked), [borrow] "+&r"(borrow)
               : "d"(bit), [m] "r"(m), [x] "r"(x), [width] "i"(Width)
               : "cc", "memory");
}
// clang-format on

}  // namespace gpucrypt::adx
