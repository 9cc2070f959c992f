#include <openssl/bn.h>

#include <memory>
#include <optional>
#include <utility>

#include "gpucrypt/gmp.hpp"
#include "gpucrypt/residues.hpp"
#include "speed/trials.hpp"

namespace gpucrypt::speed {
namespace {

constexpr std::size_t kGroupBits = 4096;
constexpr std::size_t kGroupExponentBits = 256;

Bytes group_prime() {
  const std::unique_ptr<BIGNUM, decltype(&BN_free)> prime(BN_get_rfc3526_prime_4096(nullptr), BN_free);
  if (!prime) throw std::bad_alloc();
  Bytes bytes(kGroupBits / 8);
  BN_bn2bin(prime.get(), bytes.data());
  return bytes;
}

// Bases repeat, which neither side can use, so that checking a multi-power takes few powers.
struct ResidueInputs {
  static constexpr std::size_t kDistinctBases = 61;

  ResidueInputs(const Engine& engine, std::size_t items)
      : ring(engine, to_bytes(p)), x(repeated(0, items)), y(repeated(1, items)) {
    for (std::size_t i = 0; i < items; ++i)
      exponents.push_back(to_bytes(random.get_z_bits(kGroupExponentBits), kGroupExponentBits / 8));
  }

  std::vector<mpz_class> draw_bases() {
    std::vector<mpz_class> drawn(kDistinctBases);
    for (mpz_class& number : drawn) number = random.get_z_range(p);
    return drawn;
  }
  [[nodiscard]] residues::Residues repeated(std::size_t first, std::size_t items) const {
    std::vector<Bytes> values(items);
    for (std::size_t i = 0; i < items; ++i) values[i] = to_bytes(base(first + i));
    return ring.residues(values);
  }

  [[nodiscard]] const mpz_class& base(std::size_t item) const { return bases[item % kDistinctBases]; }
  void power(mpz_class& out, const mpz_class& number, const mpz_class& exponent) const {
    mpz_powm(out.get_mpz_t(), number.get_mpz_t(), exponent.get_mpz_t(), p.get_mpz_t());
  }

  [[nodiscard]] mpz_class multi_power() const {
    std::vector<mpz_class> sums(kDistinctBases);
    for (std::size_t i = 0; i < exponents.size(); ++i) sums[i % kDistinctBases] += to_mpz(exponents[i]);
    mpz_class product = 1;
    mpz_class factor;
    for (std::size_t i = 0; i < kDistinctBases; ++i) {
      power(factor, bases[i], sums[i]);
      product = product * factor % p;
    }
    return product;
  }

  gmp_randclass random{gmp_randinit_default};
  mpz_class p = to_mpz(group_prime());
  std::vector<mpz_class> bases = draw_bases();
  residues::Modulus ring;
  residues::Residues x;
  residues::Residues y;
  std::vector<Bytes> exponents;
  std::optional<residues::FixedBase> table;
};

struct ResidueWork {
  residues::Residues (*ours)(ResidueInputs&);
  void (*by_gmp)(mpz_class& out, const ResidueInputs&, std::size_t item);
};

class ResidueTrial final : public Trial {
 public:
  ResidueTrial(const Engine& engine, std::size_t items, ResidueWork work) : inputs_(engine, items), work_(work) {}

  void run() override {
    results_ = work_.ours(inputs_);
    values_.clear();
  }

  [[nodiscard]] bool is_right(std::size_t item) const override {
    if (!results_) return false;
    if (values_.empty()) values_ = results_->values();
    if (values_.size() != inputs_.exponents.size()) return item != 0 || to_mpz(values_[0]) == inputs_.multi_power();
    mpz_class expected;
    work_.by_gmp(expected, inputs_, item);
    return values_.ok(item) && to_mpz(values_[item]) == expected;
  }

  [[nodiscard]] std::vector<Peer> peers() const override {
    return {{"GMP", [this] {
               return [this, out = mpz_class()](std::size_t item) mutable { work_.by_gmp(out, inputs_, item); };
             }}};
  }

 private:
  ResidueInputs inputs_;
  ResidueWork work_;
  std::optional<residues::Residues> results_;
  mutable Results values_;
};

}  // namespace

std::vector<ResidueTrialKind> residue_trials() {
  using Inputs = ResidueInputs;
  const auto kind = [](const std::string& name, ResidueWork work) -> ResidueTrialKind {
    return {"residues-" + name, [work](const Engine& engine, std::size_t items) {
              return std::make_unique<ResidueTrial>(engine, items, work);
            }};
  };
  const auto power = [](mpz_class& out, const Inputs& in, std::size_t i) {
    in.power(out, in.base(i), to_mpz(in.exponents[i]));
  };
  return {
      kind("product", {[](Inputs& in) { return in.x * in.y; },
                       [](mpz_class& out, const Inputs& in, std::size_t i) {
                         mpz_mul(out.get_mpz_t(), in.base(i).get_mpz_t(), in.base(i + 1).get_mpz_t());
                         mpz_mod(out.get_mpz_t(), out.get_mpz_t(), in.p.get_mpz_t());
                       }}),
      kind("inverse", {[](Inputs& in) { return in.x.inverse(); },
                       [](mpz_class& out, const Inputs& in, std::size_t i) {
                         mpz_invert(out.get_mpz_t(), in.base(i).get_mpz_t(), in.p.get_mpz_t());
                       }}),
      kind("pow", {[](Inputs& in) { return in.x.pow(in.exponents, kGroupExponentBits); }, power}),
      kind("fixed-base", {[](Inputs& in) {
                            if (!in.table) in.table = in.ring.fixed_base(to_bytes(in.base(0)), kGroupExponentBits);
                            return in.table->pow(in.exponents);
                          },
                          [](mpz_class& out, const Inputs& in, std::size_t i) {
                            in.power(out, in.base(0), to_mpz(in.exponents[i]));
                          }}),
      kind("multi-pow", {[](Inputs& in) { return in.x.multi_pow(in.exponents, kGroupExponentBits); }, power}),
      kind("multi-pow-vartime", {[](Inputs& in) { return in.x.multi_pow_vartime(in.exponents); }, power}),
  };
}

}  // namespace gpucrypt::speed
