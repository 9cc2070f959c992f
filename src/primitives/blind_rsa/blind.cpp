// Prepare and Blind (RFC 9474, sections 4.1 and 4.2).
//
// For the encoded message m and the blind r, the RFC wants z = m r^e and 1/r, and that m and r are coprime to n. With
// w = m r^(e - 1), z = w r and 1/r = w / z. So only z is inverted, and its inverse exists just if both conditions hold.
#include "primitives/blind_rsa/blind.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/failed_input.hpp"
#include "base/random.hpp"
#include "engine/run.hpp"
#include "plan/planners.hpp"
#include "primitives/blind_rsa/arithmetic.hpp"
#include "primitives/blind_rsa/scheme.hpp"
#include "primitives/rsa/pipeline.hpp"
#include "primitives/rsa/primitives.hpp"

namespace gpucrypt::blind_rsa {
namespace {

using rsa::ByteSpan;

// Raises to e - 1. A GPU's items share work only if they share a plan object, and nearly all keys have one exponent.
const Plan& plan_below_e(const PublicState& key) {
  struct BelowE {
    Plan plan;
  };
  const auto make = [&] {
    Bytes exponent = key.e;
    exponent.back() ^= 1;  // e is odd
    return BelowE{plan_binary_rtl(exponent)};
  };
  constexpr std::array<std::uint8_t, 3> kUsual = {1, 0, 1};
  if (!std::ranges::equal(key.e, kUsual)) return key.modulus->memo().get<BelowE>(0, make).plan;
  static const auto& usual = *new BelowE(make());  // never destroyed, since a thread may outlive main()
  return usual.plan;
}

// Uniform below n. Only a candidate that is thrown away steers a branch.
void draw_blind(ByteSpan r, const PublicState& key, RandomBytes& random) {
  do {
    random.fill(r);
    r.front() &= static_cast<std::uint8_t>(0xff >> std::countl_zero(key.n.front()));
  } while (declassify(rsa::mask_if_below(r, key.n)) == 0);
}

// One call. Until an item is finished, m lies in the place of its blinded message, and r in that of its inverse.
class Blinder {
 public:
  Blinder(EngineCore& engine, const rsa::PublicKeys& keys, const Scheme& scheme, const Batch& messages,
          const Randomness* given, Blindings& blindings)
      : engine_(engine),
        keys_(keys),
        scheme_(scheme),
        messages_(messages),
        given_(given),
        arithmetic_(host_arithmetic(engine)),
        blinded_(blindings.blinded_messages, messages.size(), modulus_bytes(), engine.pool()),
        inverses_(blindings.inverses, messages.size(), modulus_bytes(), engine.pool()),
        prepared_(
            blindings.prepared_messages, messages.size(),
            [&](std::size_t item) { return scheme.prefix_bytes + messages[item].size(); }, engine.pool()) {}

  void run_slice(std::size_t first, std::size_t count) {
    // Even an n made of all the small primes needs under 20 draws on average. Past these, arithmetic is at fault.
    constexpr unsigned kMostDraws = 1000;
    engine_.pool().for_pieces(count, kPieceItems, [&](std::size_t begin, std::size_t end) {
      RandomBytes random(2 * (end - begin));
      for (std::size_t item = first + begin; item < first + end; ++item) encode(item, random);
    });
    std::vector<Pending> pending;
    for (std::size_t item = first; item < first + count; ++item) {
      if (blinded_.ok(item)) pending.push_back({.item = item, .key = &state_of(keys_[item])});
    }
    if (!keys_.shared()) std::ranges::sort(pending, {}, &Pending::key);
    for (unsigned draw = 0; draw < kMostDraws && !pending.empty(); ++draw) try_blinds(pending, draw == 0);
    for (const Pending& left : pending) fail(left.item, Status::fault, "no blind with an inverse was found");
  }

 private:
  struct Pending {
    std::size_t item;
    const PublicState* key;
    ByteSpan power{};  // r^(e - 1)
    bool done = false;
  };

  [[nodiscard]] ResultsWriter::Room modulus_bytes() const {
    return [this](std::size_t item) { return keys_[item].bytes(); };
  }

  void fail(std::size_t item, Status status, const std::string& detail) {
    for (ResultsWriter* writer : {&blinded_, &inverses_, &prepared_}) writer->fail(item, status, detail);
  }

  void encode(std::size_t item, RandomBytes& random) {
    const PublicState& key = state_of(keys_[item]);
    if (const std::string problem = scheme_.key_problem(key); !problem.empty())
      return fail(item, Status::unsuitable_key, problem);
    if (const Status status = messages_.status(item); status != Status::ok)
      return fail(item, status, failed_input_message(status));

    const rsa::PssPadding padding = scheme_.padding(key);
    const ByteSpan prefix = prepared_[item].first(scheme_.prefix_bytes);
    const ByteSpan salt = padding.salt_place(blinded_[item], scheme_.salt_bytes);
    if (given_ != nullptr) {
      std::ranges::copy(given_->prefixes[item], prefix.begin());
      std::ranges::copy(given_->salts[item], salt.begin());
      std::ranges::copy(given_->blinds[item], inverses_[item].begin());
    } else {
      draw_blind(inverses_[item], key, random);  // first, since the longest request sets how much is drawn at once
      random.fill(prefix);
      random.fill(salt);
    }
    std::ranges::copy(messages_[item], prepared_[item].subspan(prefix.size()).begin());
    padding.encode(blinded_[item], rsa::Digest(scheme_.hash, {prepared_[item]}), salt.size());
  }

  // Leaves the items whose blinds had no inverse, with new ones. Items with the same key are neighbours.
  void try_blinds(std::vector<Pending>& pending, bool is_first_try) {
    std::size_t bytes = 0;
    for (const Pending& each : pending) bytes += each.key->n.size();
    SecretBytes powers(bytes);
    std::vector<PlanItem> raisings;
    raisings.reserve(pending.size());
    std::uint8_t* next = powers.data();
    for (Pending& each : pending) {
      each.power = {next, each.key->n.size()};
      raisings.push_back({.base = inverses_[each.item],
                          .plan = &plan_below_e(*each.key),
                          .modulus = each.key->modulus.get(),
                          .result = next});
      next += each.power.size();
    }
    run<PlannedPower>(engine_, raisings);

    engine_.pool().for_pieces(pending.size(), kPieceItems, [&](std::size_t begin, std::size_t end) {
      for (std::size_t stop = begin; begin < end; begin = stop) {
        while (stop < end && pending[stop].key == pending[begin].key) ++stop;
        finish(std::span(pending).subspan(begin, stop - begin), is_first_try);
      }
    });
    std::erase_if(pending, std::mem_fn(&Pending::done));
  }

  // For items with one key.
  void finish(std::span<Pending> items, bool is_first_try) {
    const OddModulus& n = *items.front().key->modulus;
    const std::size_t size = n.limbs().size();
    const auto at = [size](std::span<Limb> all, std::size_t i) { return all.subspan(i * size, size); };
    Limbs r_cubed(size);
    const LimbView r_squared = n.r_squared(kLimbBits * size);
    arithmetic_.product(r_cubed, r_squared, r_squared, n);

    Limbs w(items.size() * size);  // in Montgomery form
    Limbs z(w.size());
    Limbs factor(size);
    for (std::size_t i = 0; i < items.size(); ++i) {
      load_limbs(at(w, i), blinded_[items[i].item]);
      load_limbs(factor, items[i].power);
      arithmetic_.product(at(w, i), at(w, i), factor, n);
      arithmetic_.product(at(w, i), at(w, i), r_cubed, n);
      load_limbs(factor, inverses_[items[i].item]);
      arithmetic_.product(at(z, i), at(w, i), factor, n);
    }

    Limbs z_inverse = z;
    const std::vector<bool> exists = invert_all(z_inverse, n, arithmetic_);
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (exists[i]) {
        arithmetic_.product(factor, at(w, i), at(z_inverse, i), n);
        store_limbs(inverses_[items[i].item], factor);
        store_limbs(blinded_[items[i].item], at(z, i));
        declassify_bytes(blinded_[items[i].item]);
        items[i].done = true;
      } else {
        redraw_or_fail(items[i], is_first_try);
      }
    }
  }

  // Either m or r shares a factor with n. No blind could hide such an m, as z would share it too.
  void redraw_or_fail(Pending& pending, bool is_first_try) {
    if (is_first_try && !is_coprime(to_limbs(blinded_[pending.item]), *pending.key->modulus)) {
      fail(pending.item, Status::unsuitable_key,
           "the encoded message shares a factor with the modulus, so this is not an honest RSA key");
      pending.done = true;
    } else {
      RandomBytes random(1);
      draw_blind(inverses_[pending.item], *pending.key, random);
    }
  }

  EngineCore& engine_;
  const rsa::PublicKeys& keys_;
  Scheme scheme_;
  const Batch& messages_;
  const Randomness* given_;
  HostPowers arithmetic_;
  ResultsWriter blinded_;
  ResultsWriter inverses_;
  ResultsWriter prepared_;
};

}  // namespace

void blind_from(const Engine& engine, const rsa::PublicKeys& keys, Variant variant, const Batch& messages,
                const Randomness* given, Blindings& blindings) {
  EngineCore& core = EngineCore::enter(engine);
  const Scheme scheme = Scheme::of(variant);
  scheme.check_keys(keys, messages.size());
  for (const Results* results : {&blindings.blinded_messages, &blindings.prepared_messages, &blindings.inverses})
    ResultsWriter::reject_overlap(*results, messages);
  Blinder blinder(core, keys, scheme, messages, given, blindings);
  if (messages.empty()) return;
  for_each_slice(core, rsa::workload_of(messages.size(), rsa::power_by(keys[0]), keys.shared(), {}),
                 [&](std::size_t first, std::size_t count) { blinder.run_slice(first, count); });
}

void blind(const Engine& engine, const rsa::PublicKeys& keys, Variant variant, const Batch& messages,
           Blindings& blindings) {
  blind_from(engine, keys, variant, messages, nullptr, blindings);
}

}  // namespace gpucrypt::blind_rsa
