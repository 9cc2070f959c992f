// Classic NTRU, as in section 2.1 of O'Rourke and Sunar (2003). Unless the method does, nothing here branches on a
// secret.
#include <cstddef>
#include <string>
#include <vector>

#include "base/limbs.hpp"
#include "base/one_or_each.hpp"
#include "base/random.hpp"
#include "base/results_writer.hpp"
#include "engine/engine_core.hpp"
#include "gpucrypt/study.hpp"
#include "kernels/common/ntru/trits.hpp"
#include "primitives/ntru/cpu_path.hpp"
#include "primitives/ntru/ring.hpp"
#include "study/products.hpp"

namespace gpucrypt::study {
namespace {

using ring::Polynomial;

struct Weight {
  int ones;
  int minus_ones;
};

// In both sets f(1) = 1, and the other factors of x^n - 1 mod 2 and mod 3 have degree 200 or more. So f has no
// inverse with a chance below 2^-190, which is ignored.
struct ClassicSet {
  int n;
  int log_q;
  bool f_is_1_plus_3f;
  Weight f;
  Weight g;
  Weight r;
};

const ClassicSet& set_of(ClassicParams params) {
  // No coefficient of 3 r g + (1 + 3F) m passes 3 * 101 + 1 + 3 * 202 = 910, which is less than q/2.
  static constexpr ClassicSet k401{
      .n = 401, .log_q = 11, .f_is_1_plus_3f = true, .f = {101, 101}, .g = {134, 133}, .r = {51, 50}};
  static constexpr ClassicSet k503{
      .n = 503, .log_q = 8, .f_is_1_plus_3f = false, .f = {216, 215}, .g = {72, 72}, .r = {55, 55}};
  if (params == ClassicParams::n401) return k401;
  if (params == ClassicParams::n503) return k503;
  throw Error(ErrorCode::invalid_argument, "there is no such set of classic NTRU");
}

Polynomial draw_trits(int n, Weight weight) {
  SecretBytes random(ceil_div(static_cast<std::size_t>(n) * kSortKeyBits, 8));
  draw_secret_bytes(random);
  return ring::sample_fixed_weight(random.data(), n, weight.ones, weight.minus_ones);
}

// `count` ternary polynomials, end to end.
SecretBytes draw_ternary(ThreadPool& pool, std::size_t count, int n, Weight weight) {
  SecretBytes drawn(count * n);
  pool.for_each(count, 16, [&](std::size_t i) { ring::write_ternary(&drawn[i * n], draw_trits(n, weight)); });
  return drawn;
}

// Fills in the private half, and writes 3/f mod q.
void create_private_half(ClassicPrivateKey& key, std::uint8_t* three_over_f, ring::Multiply multiply) {
  const StackWiper stack;
  const ClassicSet& set = set_of(key.public_key.params);
  const auto times_3 = [](unsigned coefficient) { return 3 * coefficient; };
  const Polynomial drawn = draw_trits(set.n, set.f);
  key.f.resize(drawn.size());
  ring::write_ternary(key.f.data(), drawn);
  Polynomial f = ring::to_signed(drawn);
  if (set.f_is_1_plus_3f) {
    f = ring::map(f, times_3);
    ++f[0];
  } else {
    key.f_inverse.resize(2 * drawn.size());
    ring::write_wide(key.f_inverse.data(), ring::inverse_mod_3(drawn, multiply), set.log_q);
  }
  ring::write_wide(three_over_f, ring::map(ring::inverse_mod_q(f, multiply), times_3), set.log_q);
}

ClassicParams params_of(const ClassicPublicKey& key) { return key.params; }
ClassicParams params_of(const ClassicPrivateKey& key) { return key.public_key.params; }

template <class Key>
ClassicParams common_params(const OneOrEach<Key>& keys, std::size_t items) {
  require_a_key_for_each(keys, items);
  for (std::size_t i = 1; i < keys.size(); ++i) {
    if (params_of(keys[i]) == params_of(keys[0])) continue;
    throw Error(ErrorCode::invalid_argument, "the keys of one call must have one parameter set");
  }
  return keys.size() == 0 ? ClassicParams::n401 : params_of(keys[0]);
}

template <class Key, class Field>
std::vector<ByteView> field_of_each(const OneOrEach<Key>& keys, std::size_t count, Field Key::* field) {
  std::vector<ByteView> views(count);
  for (std::size_t i = 0; i < count; ++i) views[i] = keys[i].*field;
  return views;
}

// Turns each good product into a ternary polynomial, whose trits are `to_trits(product, item)`. An item that had
// already failed in the `earlier` products keeps that cause.
template <class ToTrits>
void make_ternary(ThreadPool& pool, const Results& products, int n, Results& results, const ToTrits& to_trits,
                  const Results* earlier = nullptr) {
  ResultsWriter writer(results, products.size(), [&](std::size_t /*item*/) { return static_cast<std::size_t>(n); });
  pool.for_each(products.size(), 256, [&](std::size_t i) {
    const Results& cause = earlier != nullptr && !earlier->ok(i) ? *earlier : products;
    if (!cause.ok(i)) return writer.fail(i, cause.status(i), cause.message(i));
    ring::write_ternary(writer[i].data(), to_trits(ring::read_wide(products[i].data(), n), i));
  });
}

}  // namespace

ntru::Ring ring_of(ClassicParams params) {
  const ClassicSet& set = set_of(params);
  return {.n = static_cast<std::size_t>(set.n), .q = std::size_t{1} << set.log_q};
}

std::vector<ClassicPrivateKey> create_keys(const Engine& engine, ClassicParams params, std::size_t count,
                                           const ClassicOptions& options) {
  ThreadPool& pool = EngineCore::enter(engine).pool();
  const ClassicSet& set = set_of(params);
  const ntru::Ring ring = ring_of(params);
  ring::Multiply on_host;
  if (engine.options().backend != Backend::reference) on_host.kernel = ntru_kernels(simd_level()).multiply;

  std::vector<ClassicPrivateKey> keys(count, {.public_key = {.params = params}});
  SecretBytes inverses(count * 2 * ring.n);
  pool.for_each(count, 1, [&](std::size_t i) { create_private_half(keys[i], &inverses[i * 2 * ring.n], on_host); });
  const SecretBytes g = draw_ternary(pool, count, set.n, set.g);
  const Results h =
      convolve_ternary(engine, ring, Batch::flat(g, ring.n), Batch::flat(inverses, 2 * ring.n), options.method);
  for (std::size_t i = 0; i < count; ++i) {
    keys[i].public_key.h.assign(h[i].begin(), h[i].end());
    declassify_bytes(keys[i].public_key.h);
  }
  return keys;
}

void encrypt(const Engine& engine, const OneOrEach<ClassicPublicKey>& keys, const Batch& messages, Results& ciphertexts,
             const ClassicOptions& options) {
  ThreadPool& pool = EngineCore::enter(engine).pool();
  const ClassicParams params = common_params(keys, messages.size());
  const ClassicSet& set = set_of(params);
  const bool draws = options.blinding.empty();
  const SecretBytes drawn = draw_ternary(pool, draws ? messages.size() : 0, set.n, set.r);
  const Batch r = draws ? Batch::flat(drawn, set.n) : options.blinding;
  const Batch h = field_of_each(keys, keys.size(), &ClassicPublicKey::h);
  multiply(engine,
           {.ring = ring_of(params), .r = {&r, "r"}, .h = {&h, "the key's h"}, .addend = {&messages, "the message"}},
           options.method, ciphertexts);
}

void decrypt(const Engine& engine, const OneOrEach<ClassicPrivateKey>& keys, const Batch& ciphertexts,
             Results& messages, const ClassicOptions& options) {
  ThreadPool& pool = EngineCore::enter(engine).pool();
  const ClassicParams params = common_params(keys, ciphertexts.size());
  const ClassicSet& set = set_of(params);
  ResultsWriter::reject_overlap(messages, ciphertexts);

  const Batch f = field_of_each(keys, ciphertexts.size(), &ClassicPrivateKey::f);
  Results products;
  multiply(engine, {.ring = ring_of(params), .r = {&f, "the key's f"}, .h = {&ciphertexts, "the ciphertext"}},
           options.method, products);
  const auto centred = [&](const Polynomial& a, std::size_t /*item*/) {
    return ring::map(a, [&](unsigned coefficient) { return trits::centred_mod3(coefficient, set.log_q); });
  };
  if (set.f_is_1_plus_3f) {
    return make_ternary(pool, products, set.n, messages, [&](const Polynomial& product, std::size_t item) {
      const Polynomial e = ring::read_wide(ciphertexts[item].data(), set.n);
      return centred(ring::add(e, ring::map(product, [](unsigned coefficient) { return 3 * coefficient; })), item);
    });
  }

  Results message_times_f;
  make_ternary(pool, products, set.n, message_times_f, centred);
  const Batch b = message_times_f;
  const Batch f_inverse = field_of_each(keys, keys.size(), &ClassicPrivateKey::f_inverse);
  Results sums;
  multiply_mod_3(engine, {.ring = ring_of(params), .r = {&b, "b"}, .h = {&f_inverse, "the key's f_inverse"}},
                 options.method, sums);
  make_ternary(
      pool, sums, set.n, messages,
      [&](const Polynomial& sum, std::size_t /*item*/) {
        return ring::map(sum, [&](unsigned coefficient) { return trits::mod3((coefficient + 3 * set.n) & 0xffff); });
      },
      &products);
}

}  // namespace gpucrypt::study
