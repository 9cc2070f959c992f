#include "speed/trials.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <random>
#include <utility>

#include "gpucrypt/study.hpp"

namespace gpucrypt::speed {
namespace {

const Engine& oracle_engine() {
  static const Engine reference({.backend = Backend::reference});
  return reference;
}

Bytes seeded_bytes(std::size_t count) {
  std::mt19937_64 generator(count);
  Bytes bytes(count);
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < count; ++i, word >>= 8) {
    if (i % 8 == 0) word = generator();
    bytes[i] = static_cast<std::uint8_t>(word);
  }
  return bytes;
}

// Polynomials with `weight` non-zeros each, end to end. Shuffling all of a GPU's batch would take seconds, so later
// ones are rotations of earlier ones.
Bytes seeded_ternary(std::size_t items, std::size_t n, std::size_t weight) {
  constexpr std::size_t kShuffled = 1024;
  std::minstd_rand generator(weight);
  Bytes bytes(items * n);
  for (std::size_t item = 0; item < items; ++item) {
    std::uint8_t* first = &bytes[item * n];
    if (item >= kShuffled) {
      const std::uint8_t* earlier = first - kShuffled * n;
      std::rotate_copy(earlier, earlier + 1, earlier + n, first);
      continue;
    }
    for (std::size_t i = 0; i < weight; ++i) first[i] = i % 2 == 0 ? 1 : 0xff;
    std::shuffle(first, first + n, generator);
  }
  return bytes;
}

bool same(const Results& results, std::size_t item, ByteArgument expected) {
  return results.ok(item) && std::ranges::equal(results[item], expected);
}

enum class KemWork : std::uint8_t { encaps, encaps_from, decaps };

class KemTrial final : public Trial {
 public:
  KemTrial(const Engine& engine, std::size_t items, ntru::Params params, KemWork work)
      : engine_(engine), items_(items), work_(work), key_(ntru::PrivateKey::generate(params)) {
    if (work == KemWork::encaps_from) randomness_ = seeded_bytes(items * ntru::info(params).encapsulation_randomness);
    if (work == KemWork::decaps) ntru::encapsulate(engine_, key_.public_key(), items, made_);
  }

  void run() override {
    if (work_ == KemWork::decaps) return ntru::decapsulate(engine_, key_, made_.ciphertexts, secrets_);
    if (work_ == KemWork::encaps) return ntru::encapsulate(engine_, key_.public_key(), items_, made_);
    ntru::encapsulate_from(engine_, key_.public_key(), Batch::flat(randomness_, randomness_.size() / items_), made_);
  }

  [[nodiscard]] bool is_right(std::size_t item) const override {
    const Results expected = ntru::decapsulate(oracle_engine(), key_, {made_.ciphertexts[item]});
    return same(made_.secrets, item, expected[0]) && (work_ != KemWork::decaps || same(secrets_, item, expected[0]));
  }

 private:
  Engine engine_;
  std::size_t items_;
  KemWork work_;
  ntru::PrivateKey key_;
  Bytes randomness_;
  ntru::Encapsulations made_;
  Results secrets_;
};

enum class ClassicWork : std::uint8_t { convolve, keygen, encrypt, decrypt };

// One key. As in Wong, Goi, Lee and Phan (2017), r is drawn beforehand.
class ClassicTrial final : public Trial {
 public:
  ClassicTrial(const Engine& engine, std::size_t items, study::ClassicParams params, ClassicWork work,
               study::Method method)
      : engine_(engine),
        work_(work),
        ring_(study::ring_of(params)),
        keys_(study::create_keys(oracle_engine(), params, 1)),
        r_(seeded_ternary(items, ring_.n, params == study::ClassicParams::n401 ? 101 : 110)),
        m_(seeded_ternary(items, ring_.n, 2 * ring_.n / 3)),
        options_{.method = method, .blinding = Batch::flat(r_, ring_.n)} {
    if (work == ClassicWork::decrypt) study::encrypt(engine_, public_key(), messages(), ciphertexts_, options_);
  }

  void run() override {
    switch (work_) {
      case ClassicWork::convolve:
        return study::convolve_ternary(engine_, ring_, options_.blinding, {public_key().h}, options_.method, results_);
      case ClassicWork::keygen:
        keys_ = study::create_keys(engine_, public_key().params, options_.blinding.size(), options_);
        return;
      case ClassicWork::encrypt:
        return study::encrypt(engine_, public_key(), messages(), results_, options_);
      case ClassicWork::decrypt:
        return study::decrypt(engine_, keys_[0], ciphertexts_, results_, options_);
    }
  }

  [[nodiscard]] bool is_right(std::size_t item) const override {
    const ByteView r = options_.blinding[item];
    switch (work_) {
      case ClassicWork::convolve:
        return same(results_, item, ntru::convolve_ternary(oracle_engine(), ring_, {r}, {public_key().h})[0]);
      case ClassicWork::keygen:
        return decrypts_a_short_message(keys_[item]);
      case ClassicWork::encrypt:
        return same(results_, item,
                    study::encrypt(oracle_engine(), public_key(), {messages()[item]}, {.blinding = {r}})[0]);
      case ClassicWork::decrypt:  // not against the message, which n503 may lose
        return same(results_, item, study::decrypt(oracle_engine(), keys_[0], {ciphertexts_[item]})[0]);
    }
    return false;
  }

 private:
  [[nodiscard]] const study::ClassicPublicKey& public_key() const { return keys_[0].public_key; }
  [[nodiscard]] Batch messages() const { return Batch::flat(m_, ring_.n); }

  // With so few non-zeros, no decryption can fail.
  [[nodiscard]] bool decrypts_a_short_message(const study::ClassicPrivateKey& key) const {
    const Bytes sparse = seeded_ternary(1, ring_.n, 20);
    const Results ciphertext = study::encrypt(oracle_engine(), key.public_key, {sparse}, {.blinding = {sparse}});
    return same(study::decrypt(oracle_engine(), key, ciphertext), 0, sparse);
  }

  Engine engine_;
  ClassicWork work_;
  ntru::Ring ring_;
  std::vector<study::ClassicPrivateKey> keys_;
  Bytes r_;
  Bytes m_;
  study::ClassicOptions options_;
  Results ciphertexts_;
  Results results_;
};

template <class Kind, class... Arguments>
MakeTrial maker(Arguments... arguments) {
  return [=](const Engine& engine, std::size_t items) { return std::make_unique<Kind>(engine, items, arguments...); };
}

}  // namespace

std::vector<NtruTrialKind> ntru_trials() {
  using enum ntru::Params;
  using enum study::Method;
  std::vector<NtruTrialKind> kinds;
  for (const ntru::Params params : {hps2048509, hps2048677, hps4096821, hrss701}) {
    const std::string name(ntru::info(params).name);
    kinds.push_back({name + "-encaps", maker<KemTrial>(params, KemWork::encaps), true});
    kinds.push_back({name + "-encaps-from", maker<KemTrial>(params, KemWork::encaps_from)});
    kinds.push_back({name + "-decaps", maker<KemTrial>(params, KemWork::decaps), true});
  }
  for (const study::ClassicParams params : {study::ClassicParams::n401, study::ClassicParams::n503}) {
    const std::string name = "ntru" + std::to_string(study::ring_of(params).n);
    kinds.push_back({name + "-keygen", maker<ClassicTrial>(params, ClassicWork::keygen, constant_time)});
    kinds.push_back({name + "-decrypt", maker<ClassicTrial>(params, ClassicWork::decrypt, constant_time)});
    for (const auto& [method, suffix] : {std::pair(constant_time, ""), {naive, "-naive"}, {sparse, "-sparse"}}) {
      kinds.push_back({name + "-convolve" + suffix, maker<ClassicTrial>(params, ClassicWork::convolve, method)});
      kinds.push_back({name + "-encrypt" + suffix, maker<ClassicTrial>(params, ClassicWork::encrypt, method),
                       params == study::ClassicParams::n401});
    }
  }
  return kinds;
}

}  // namespace gpucrypt::speed
