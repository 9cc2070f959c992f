// Every operation, with small shapes of it. One that is listed here is tested on every back end, and under valgrind.
#pragma once

#include "primitives/mlkem/operations.hpp"
#include "primitives/modexp/operations.hpp"
#include "primitives/ntru/operations.hpp"
#include "primitives/residues/operations.hpp"
#include "primitives/rsa/crt.hpp"

namespace gpucrypt::test {

/// Calls visit(Op{}, shape, name) for each.
template <class Visit>
void for_each_operation(const Visit& visit) {
  visit(FixedWindow{}, PowerShape{.modulus_bytes = 64, .exponent_bits = 24}, "fixed window");
  visit(PlannedPower{}, PlanShape{.modulus_bytes = 64}, "plan");
  visit(Crt{}, CrtShape{.modulus_bytes = 128, .prime_bytes = 64}, "CRT");
  visit(ntru::Convolve{}, Convolution{.n = 67, .log_q = 11, .has_addend = true}, "convolution");
  visit(ntru::Encapsulate{}, kHps2048509, "NTRU encapsulation");
  visit(ntru::Decapsulate{}, kHrss701, "NTRU decapsulation");
  visit(mlkem::Generate{}, mlkem::kSet512, "ML-KEM key generation");
  visit(mlkem::Encapsulate{}, mlkem::kSet768, "ML-KEM encapsulation");
  visit(mlkem::Decapsulate{}, mlkem::kSet512, "ML-KEM decapsulation");
  const OddModulus* modulus = &residues::sample_modulus(64);
  for (const bool two_digits : {false, true}) {
    const residues::ResidueShape like{.modulus = modulus, .two_digits = two_digits};
    for (const auto& shape : residues::Elementwise::test_shapes(like))
      visit(residues::Elementwise{}, shape, "product, sum or difference of residues");
    visit(residues::Power{}, residues::Power::test_shapes(like)[0], "power of residues");
    visit(residues::ListProduct{}, residues::ListProduct::test_shapes(like)[0], "product of a list");
    visit(residues::TableProduct{}, residues::TableProduct::test_shapes(like)[0], "product from a table");
  }
  visit(residues::Power{},
        residues::ResidueShape{.modulus = modulus, .exponent_bits = 16, .two_digits = true, .public_exponent = true},
        "power by a public exponent");
  visit(residues::TableProduct{},
        residues::TableProduct::test_shapes({.modulus = modulus, .two_digits = true, .split_table = true})[0],
        "product from a split table");
}

}  // namespace gpucrypt::test
