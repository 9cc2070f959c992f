#include "kernels/cpu/sieve_sums.hpp"

namespace gpucrypt {
namespace {

struct PortableSieveLanes {
  using Doubles [[gnu::vector_size(16)]] = double;
  using Words [[gnu::vector_size(16)]] = std::uint64_t;
  using Digits [[gnu::vector_size(8)]] = std::uint32_t;

  static Doubles multiply_add(Doubles a, Doubles b, Doubles c) { return a * b + c; }
};

}  // namespace

std::uint64_t sieve_portable(const SieveTask& task) { return SieveSums<PortableSieveLanes>::run(task); }

}  // namespace gpucrypt
