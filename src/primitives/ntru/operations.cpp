#include "backend/ntru_randomness.hpp"
#include "primitives/ntru/plain_kem.hpp"
#include "primitives/ntru/ring.hpp"
#include "backend/reference/reference_backend.hpp"

namespace gpucrypt {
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

}  // namespace

void ReferenceBackend::convolve(const Convolution& shape, std::span<const ConvolutionItem> items) {
  for (const ConvolutionItem& item : items) {
    const ring::Polynomial r = (shape.ternary ? ring::read_ternary : ring::read_wide)(item.r, shape.n);
    const ring::Polynomial h = ring::read_wide(item.h, shape.n);
    ring::Polynomial result =
        shape.method == ConvolutionMethod::sparse ? multiply_sparse(r, h) : ring::Multiply{}(r, h);
    if (shape.has_addend) result = ring::add(result, ring::read_ternary(item.addend, shape.n));
    ring::write_wide(item.result, result, shape.log_q);
  }
}

void ReferenceBackend::encapsulate(const KemSet& set, std::span<const KemItem> items) {
  SecretBytes drawn(set.sample_bytes);
  for (KemItem item : items) {
    if (item.input == nullptr) {
      draw_secret_bytes(drawn);
      item.input = drawn.data();
    }
    plain_kem::encapsulate(set, item);
  }
}

void ReferenceBackend::decapsulate(const KemSet& set, std::span<const KemItem> items) {
  for (const KemItem& item : items) plain_kem::decapsulate(set, item);
}

}  // namespace gpucrypt
