// The IFMA kernels as the compiler makes them for the library, with macros in place of the two IFMA instructions.
asm(".include \"" GPUCRYPT_IFMA_MACROS "\"");

#include "kernels/cpu/radix52_ifma.cpp"  // NOLINT(bugprone-suspicious-include)
