#include <immintrin.h>

#include "kernels/cpu/sieve_sums.hpp"

namespace gpucrypt {
namespace {

struct Avx512SieveLanes {
  using Doubles [[gnu::vector_size(64)]] = double;
  using Words [[gnu::vector_size(64)]] = std::uint64_t;
  using Digits [[gnu::vector_size(32)]] = std::uint32_t;

  static Doubles multiply_add(Doubles a, Doubles b, Doubles c) { return _mm512_fmadd_pd(a, b, c); }
};

}  // namespace

std::uint64_t sieve_avx512(const SieveTask& task) { return SieveSums<Avx512SieveLanes>::run(task); }

}  // namespace gpucrypt
