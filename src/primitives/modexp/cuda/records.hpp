// Moduli, exponents and plans in the forms that kernels read (kernels/cuda/modular.hpp).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/limbs.hpp"
#include "bignum/odd_modulus.hpp"
#include "kernels/cuda/modular.hpp"
#include "plan/plan.hpp"

namespace gpucrypt::cuda {

using ByteSpan = std::span<std::uint8_t>;

/// The size of the kernels that serve a number of this many bytes, in 32-bit limbs.
int kernel_limbs(std::size_t bytes);
constexpr std::size_t bytes_of(int limbs) { return sizeof(u32) * static_cast<std::size_t>(limbs); }

/// Memory that is aligned to 16 bytes, as an array.
template <class T>
std::span<T> as_array(ByteSpan memory) {
  return {reinterpret_cast<T*>(memory.data()), memory.size() / sizeof(T)};
}

inline u64 address_of(const void* device_memory) { return reinterpret_cast<std::uintptr_t>(device_memory); }

// Each function below fills all of `out`, and takes its numbers as secret.

void write_number(ByteSpan out, LimbView number);
void write_number(ByteSpan out, ByteView big_endian);

/// The other way.
inline void read_number(ByteSpan out, ByteSpan number) { store_limbs(out, as_array<Limb>(number)); }

/// Record{limbs}.size() limbs.
void write_record(ByteSpan out, const OddModulus& modulus, int limbs);
/// Record{limbs}.size_with_matrix() limbs, for the tensor kernels.
void write_record_with_matrix(ByteSpan out, const OddModulus& modulus, int limbs);

/// The room for an exponent of this many bytes, which write_number() fills.
constexpr std::size_t exponent_room(std::size_t bytes) { return 16 * ceil_div(bytes + 2 * sizeof(u32), 16); }

inline std::size_t plan_room(const Plan& plan) {
  return 16 * ceil_div(sizeof(PlanHeader) + sizeof(Step) * plan.steps.size(), 16);
}
void write_plan(ByteSpan out, const Plan& plan);

}  // namespace gpucrypt::cuda
