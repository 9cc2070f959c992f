#include "primitives/ntru/operations.hpp"

#include "base/memo.hpp"
#include "base/random.hpp"
#include "primitives/ntru/plain_kem.hpp"
#include "primitives/ntru/ring.hpp"

namespace gpucrypt::ntru {
namespace {

// Its branches show r.
ring::Polynomial multiply_sparse(const ring::Polynomial& r, const ring::Polynomial& h) {
  const std::size_t n = r.size();
  ring::Polynomial product(n);
  for (std::size_t i = 0; i < n; ++i) {
    if (r[i] == 0) continue;
    for (std::size_t j = 0; j < n; ++j) product[i + j < n ? i + j : i + j - n] += r[i] == 1 ? h[j] : -h[j];
  }
  return product;
}

// For items that each cost about as much as `products` products of n coefficients.
template <class Op>
Workload workload_of_products(const typename Op::Shape& shape, std::size_t items, double products, int variant = 0) {
  constexpr double kSecondsPerCoefficientSquared = 6e-12;  // 3 microseconds at n = 701
  return {.items = items,
          .item_seconds = kSecondsPerCoefficientSquared * shape.n * shape.n * products,
          .gpu_latency_in_items = 32,
          .useful_level = SimdLevel::avx2,
          .cpu_lanes = 16,
          .timing_class = static_cast<std::size_t>(shape.n << 4 | variant),
          .load = Load::of<Op>(shape, items)};
}

// Making a key takes as long as dozens of samples. Never destroyed, since a thread may outlive main().
const plain_kem::KeyPair& sample_keys(const KemSet& set) {
  static const Memo& keys = *new Memo;
  return keys.get<plain_kem::KeyPair>(set.n, [&] {
    return plain_kem::generate(set, SampleArena().arbitrary_bytes(set.sample_bytes + kKemSecretBytes));
  });
}

}  // namespace

void Convolve::reference(const Shape& shape, std::span<Item> items) {
  for (const ConvolutionItem& item : items) {
    const ring::Polynomial r = (shape.ternary ? ring::read_ternary : ring::read_wide)(item.r, shape.n);
    const ring::Polynomial h = ring::read_wide(item.h, shape.n);
    ring::Polynomial result =
        shape.method == ConvolutionMethod::sparse ? multiply_sparse(r, h) : ring::Multiply{}(r, h);
    if (shape.has_addend) result = ring::add(result, ring::read_ternary(item.addend, shape.n));
    ring::write_wide(item.result, result, shape.log_q);
  }
}

ConvolutionItem Convolve::sample(const Shape& shape, std::size_t /*which*/, SampleArena& arena) {
  const auto n = static_cast<std::size_t>(shape.n);
  const auto wide = [&] { return arena.arbitrary_bytes(2 * n).data(); };
  const auto ternary = [&] {
    Bytes& bytes = arena.arbitrary_bytes(n);
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(byte % 3 - 1);
    return bytes.data();
  };
  return {.r = shape.ternary ? ternary() : wide(),
          .h = shape.shared_h ? arena.shared<std::uint8_t*>(wide) : wide(),
          .addend = ternary(),
          .shape = &shape};
}

Workload Convolve::workload(const Shape& shape, std::size_t items) {
  const int variant = static_cast<int>(shape.method) << 2 | (shape.ternary ? 2 : 0) | (shape.shared_h ? 1 : 0);
  return workload_of_products<Convolve>(shape, items, 1, variant);
}

std::array<Convolution, 2> Convolve::test_shapes(const Shape& shape) {
  return {
      {{.n = 401, .log_q = 11, .ternary = shape.ternary, .shared_h = true, .has_addend = true, .method = shape.method},
       {.n = 101, .log_q = 16, .ternary = shape.ternary, .method = shape.method}}};
}

void Encapsulate::reference(const Shape& set, std::span<Item> items) {
  SecretBytes drawn(set.sample_bytes);
  for (KemItem item : items) {
    if (item.input == nullptr) {
      draw_secret_bytes(drawn);
      item.input = drawn.data();
    }
    plain_kem::encapsulate(set, item);
  }
}

KemItem Encapsulate::sample(const Shape& set, std::size_t /*which*/, SampleArena& arena) {
  return {.key = sample_keys(set).public_key.data(),
          .input = arena.arbitrary_bytes(set.sample_bytes).data(),
          .shape = &set};
}

Workload Encapsulate::workload(const Shape& set, std::size_t items) {
  return workload_of_products<Encapsulate>(set, items, 2);
}

void Decapsulate::reference(const Shape& set, std::span<Item> items) {
  for (const KemItem& item : items) plain_kem::decapsulate(set, item);
}

KemItem Decapsulate::sample(const Shape& set, std::size_t which, SampleArena& arena) {
  KemItem sent = Encapsulate::sample(set, which, arena);
  sent.ciphertext = arena.make<Bytes>(set.packed_bytes).data();
  sent.secret = arena.make<Bytes>(kKemSecretBytes).data();
  plain_kem::encapsulate(set, sent);
  sent.ciphertext[0] ^= which;
  return {.key = sample_keys(set).private_key.data(), .input = sent.ciphertext, .shape = &set};
}

Workload Decapsulate::workload(const Shape& set, std::size_t items) {
  return workload_of_products<Decapsulate>(set, items, 4);
}

}  // namespace gpucrypt::ntru
