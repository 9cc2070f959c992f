#include <immintrin.h>

#include "kernels/cpu/sieve_sums.hpp"

namespace gpucrypt {
namespace {

struct Avx2SieveLanes {
  using Doubles [[gnu::vector_size(32)]] = double;
  using Words [[gnu::vector_size(32)]] = std::uint64_t;
  using Digits [[gnu::vector_size(16)]] = std::uint32_t;

  static Doubles multiply_add(Doubles a, Doubles b, Doubles c) { return _mm256_fmadd_pd(a, b, c); }
};

}  // namespace

std::uint64_t sieve_avx2(const SieveTask& task) { return SieveSums<Avx2SieveLanes>::run(task); }

}  // namespace gpucrypt
