// Makes the library in this program believe that a processor with AVX-512 also has IFMA.
#include <gtest/gtest.h>

#include "base/processor.hpp"
#include "gpucrypt/engine.hpp"

/// The record that __builtin_cpu_supports() reads. Each program has its own, and its layout is part of libgcc's ABI.
extern struct CpuModel {
  unsigned vendor;
  unsigned type;
  unsigned subtype;
  unsigned features;
} cpu_model asm("__cpu_model");

namespace gpucrypt::test {
namespace {

// Before the tests' static constructors, and after libgcc's.
[[gnu::constructor(102)]] void claim_ifma() {
  constexpr unsigned kIfmaFeature = 27;
  if (supported_simd_level() == SimdLevel::avx512) cpu_model.features |= 1U << kIfmaFeature;
}

// A kernel that failed its known-answer test would be left out, and the other tests would pass without it.
TEST(EmulatedIfma, IsTheEnginesPath) { EXPECT_EQ(Engine({.backend = Backend::cpu}).info().cpu_path, "avx512-ifma"); }

}  // namespace
}  // namespace gpucrypt::test
