# Macros that take the place of the two IFMA instructions, for processors that have only AVX-512F and DQ. Like those,
# they change no other register, no flag and nothing on the stack.

.pushsection .tbss, "awT", @nobits
.balign 64
ifma_saved0: .zero 64
ifma_saved1: .zero 64
ifma_word: .zero 64
.popsection

.pushsection .rodata
.balign 8
ifma_low_bits: .quad 0xfffffffffffff
ifma_one_over_radix: .quad 0x3cb0000000000000  # 2^-52
.popsection

.macro vpmadd52luq x, y, sum, mask
  vmovdqa64 %zmm0, %fs:ifma_saved0@tpoff
  vpmullq \x, \y, %zmm0
  vpandq ifma_low_bits(%rip){1to8}, %zmm0, %zmm0
  vmovdqa64 %zmm0, %fs:ifma_word@tpoff
  vmovdqa64 %fs:ifma_saved0@tpoff, %zmm0
  vpaddq %fs:ifma_word@tpoff, \sum, \sum\mask
.endm

# Rounding towards zero keeps a product's upper 53 bits, which include those wanted.
.macro vpmadd52huq x, y, sum, mask
  vmovdqa64 %zmm0, %fs:ifma_saved0@tpoff
  vmovdqa64 %zmm1, %fs:ifma_saved1@tpoff
  vmovdqa64 \y, %fs:ifma_word@tpoff
  vpandq ifma_low_bits(%rip){1to8}, \x, %zmm0
  vpbroadcastq ifma_low_bits(%rip), %zmm1
  vpandq %fs:ifma_word@tpoff, %zmm1, %zmm1
  vcvtuqq2pd %zmm0, %zmm0
  vcvtuqq2pd %zmm1, %zmm1
  vmulpd {rz-sae}, %zmm1, %zmm0, %zmm0
  vmulpd ifma_one_over_radix(%rip){1to8}, %zmm0, %zmm0
  vcvttpd2uqq {sae}, %zmm0, %zmm0
  vmovdqa64 %zmm0, %fs:ifma_word@tpoff
  vmovdqa64 %fs:ifma_saved0@tpoff, %zmm0
  vmovdqa64 %fs:ifma_saved1@tpoff, %zmm1
  vpaddq %fs:ifma_word@tpoff, \sum, \sum\mask
.endm
