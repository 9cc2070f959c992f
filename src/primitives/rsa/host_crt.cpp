#include "primitives/rsa/host_crt.hpp"

#include <gmp.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "bignum/scalar_montgomery.hpp"
#include "primitives/modexp/cpu.hpp"
#include "primitives/modexp/cpu_path.hpp"
#include "primitives/rsa/blinding.hpp"

namespace gpucrypt {
namespace {

// Hands out pieces of one wiped buffer.
class Arena {
 public:
  explicit Arena(std::size_t bytes) : buffer_(bytes) {}
  std::span<std::uint8_t> take(std::size_t bytes) {
    return std::span(buffer_).subspan(std::exchange(used_, used_ + bytes), bytes);
  }

 private:
  SecretBytes buffer_;
  std::size_t used_ = 0;
};

// The steps before and after the two powers, with the scratch space that one key's items share.
class CrtSteps {
 public:
  CrtSteps(const CrtKey& key, const LimbRoutines& routines)
      : key_(key),
        mod_p_(*key.p, routines),
        mod_q_(*key.q, routines),
        q_inverse_(to_limbs(key.q_inverse)),
        whole_(mod_p_.size() + mod_q_.size()),
        low_(whole_.size()),
        xp_(mod_p_.size()),
        residue_(std::max(mod_p_.size(), mod_q_.size())),
        scratch_(static_cast<std::size_t>(mpn_sec_mul_itch(std::ssize(residue_), std::ssize(residue_)))) {
    mod_p_.enter(q_inverse_);
    mod_p_.subtract_modulus_if_it_fits(q_inverse_);
  }

  [[nodiscard]] bool serves(const CrtItem& item) const { return item.key == &key_; }

  void split(ByteView input, PowerItem& mod_p, PowerItem& mod_q, Arena& arena) {
    load_limbs(whole_, input);
    const auto half = [&](ScalarMontgomery& arithmetic, const OddModulus& prime, ByteView exponent) {
      const std::span<Limb> residue = std::span(residue_).first(arithmetic.size());
      arithmetic.remainder(residue, whole_);
      const std::span<std::uint8_t> base = arena.take(prime.bytes());
      store_limbs(base, residue);
      return PowerItem{.base = base, .exponent = exponent, .modulus = &prime, .result = arena.take(base.size()).data()};
    };
    mod_p = half(mod_p_, *key_.p, key_.dp);
    mod_q = half(mod_q_, *key_.q, key_.dq);
  }

  // Garner's formula: x = xq + q * ((xp - xq) / q mod p).
  void recombine(std::span<std::uint8_t> x, ByteView xp, ByteView xq) {
    const LimbView p = key_.p->limbs();
    const std::span<Limb> h = std::span(residue_).first(p.size());
    load_limbs(xp_, xp);
    load_limbs(low_, xq);
    std::ranges::copy(LimbView(low_).first(p.size()), h.begin());
    if (mod_q_.size() > p.size()) mod_p_.remainder(h, LimbView(low_).first(mod_q_.size()));
    // A borrow adds R to the difference, and so R / q to the product.
    const Limb borrow = mpn_cnd_sub_n(1, h.data(), xp_.data(), h.data(), std::ssize(p));
    mod_p_.multiply(h, h, q_inverse_);  // below 2p, since q_inverse_ is below p
    mod_p_.subtract_modulus_if_it_fits(h);
    const Limb negative = mpn_cnd_sub_n(borrow, h.data(), h.data(), q_inverse_.data(), std::ssize(p));
    mpn_cnd_add_n(negative, h.data(), h.data(), p.data(), std::ssize(p));

    LimbView longer = key_.q->limbs();
    LimbView shorter = h;
    if (longer.size() < shorter.size()) std::swap(longer, shorter);
    mpn_sec_mul(whole_.data(), longer.data(), std::ssize(longer), shorter.data(), std::ssize(shorter), scratch_.data());
    mpn_add_n(whole_.data(), whole_.data(), low_.data(), std::ssize(whole_));
    store_limbs(x, whole_);
  }

 private:
  const CrtKey& key_;
  ScalarMontgomery mod_p_;
  ScalarMontgomery mod_q_;
  Limbs q_inverse_;  // R / q mod p
  Limbs whole_;
  Limbs low_;
  Limbs xp_;
  Limbs residue_;
  Limbs scratch_;
};

PlanItem public_power(const CrtKey& key, ByteView base, std::uint8_t* result) {
  return {.base = base, .plan = key.public_plan.get(), .modulus = key.n.get(), .result = result};
}

// Blinds the items that ask for it, and calls take(index, input) with what is to be raised for every item.
template <class Take>
Blinding blind(const HostPowers& powers, std::span<const CrtItem> items, const Take& take) {
  std::vector<PlanItem> wanted;
  for (const CrtItem& item : items) {
    if (item.blinded) wanted.push_back(public_power(*item.key, item.input, item.result));
  }
  Blinding blinding(std::move(wanted), powers);
  for (std::size_t i = 0, blinded = 0; i < items.size(); ++i)
    take(i, items[i].blinded ? blinding.input(blinded++) : items[i].input);
  return blinding;
}

// It reads the very bytes that the caller will get.
void check_results(const HostPowers& powers, std::span<CrtItem> items) {
  std::size_t bytes = 0;
  for (const CrtItem& item : items) bytes += item.input.size();
  Arena arena(bytes);
  std::vector<PlanItem> checks(items.size());
  for (std::size_t i = 0; i < items.size(); ++i)
    checks[i] = public_power(*items[i].key, items[i].output(), arena.take(items[i].input.size()).data());
  powers.run_plans(checks);

  for (std::size_t i = 0; i < items.size(); ++i) {
    CrtItem& item = items[i];
    item.faulty = declassify(mask_if_same(checks[i].output(), item.input)) == 0;
    if (item.faulty) std::ranges::fill(item.output(), 0);
    if (item.faulty && item.blinded) discard_blinding_pairs(*item.key->n);
  }
}

}  // namespace

void crt_on_host(const HostPowers& powers, std::span<CrtItem> items) {
  std::size_t bytes = 0;
  for (const CrtItem& item : items) bytes += 2 * (item.key->p->bytes() + item.key->q->bytes());
  Arena arena(bytes);
  std::optional<CrtSteps> steps;
  const auto steps_for = [&](const CrtItem& item) -> CrtSteps& {
    return steps && steps->serves(item) ? *steps : steps.emplace(*item.key, powers.routines);
  };

  // All the halves mod p, then all those mod q.
  const std::size_t count = items.size();
  std::vector<PowerItem> halves(2 * count);
  const Blinding blinding = blind(powers, items, [&](std::size_t i, ByteView input) {
    steps_for(items[i]).split(input, halves[i], halves[count + i], arena);
  });
  powers.fixed_window(halves);
  for (std::size_t i = 0; i < count; ++i)
    steps_for(items[i]).recombine(items[i].output(), halves[i].output(), halves[count + i].output());
  blinding.unblind();
  check_results(powers, items);
}

// A piece goes through all its steps on one thread, while it is in the cache.
void crt_on_cpu(const Cpu& cpu, const CrtShape& /*shape*/, std::span<CrtItem> items) {
  const LaneKernel* kernel = cpu_path(cpu.level).kernel;
  const HostPowers powers = powers_on_one_thread(kernel);
  cpu.pool.for_pieces(
      items.size(), piece_length(kernel, items.size(), cpu.pool.threads()),
      [&](std::size_t begin, std::size_t end) { crt_on_host(powers, items.subspan(begin, end - begin)); });
}

void crt_blinded_on_host(const PrivateOperation& operation, const HostPowers& powers, ThreadPool& pool,
                         std::span<CrtItem> items) {
  constexpr std::size_t kPiece = 256;  // enough to repay a new pair, if other threads hold all that the key keeps
  std::vector<CrtItem> blinded(items.size());
  std::vector<std::optional<Blinding>> pieces(ceil_div(items.size(), kPiece));
  pool.for_pieces(items.size(), kPiece, [&](std::size_t begin, std::size_t end) {
    pieces[begin / kPiece].emplace(blind(powers, items.subspan(begin, end - begin), [&](std::size_t i, ByteView input) {
      blinded[begin + i] = {.input = input, .key = items[begin + i].key, .result = items[begin + i].result};
    }));
  });
  operation(blinded);  // a result that fails there is zero, and fails here too
  pool.for_pieces(items.size(), kPiece, [&](std::size_t begin, std::size_t end) {
    pieces[begin / kPiece]->unblind();
    pieces[begin / kPiece].reset();
    check_results(powers, items.subspan(begin, end - begin));
  });
}

}  // namespace gpucrypt
