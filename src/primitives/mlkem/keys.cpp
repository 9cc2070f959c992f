#include "primitives/mlkem/keys.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/random.hpp"
#include "base/secret.hpp"
#include "engine/run.hpp"
#include "gpucrypt/error.hpp"
#include "primitives/mlkem/cpu.hpp"
#include "primitives/mlkem/params.hpp"
#include "primitives/mlkem/plain.hpp"

namespace gpucrypt::mlkem {
namespace {

using detail::PrivateKeyState;
using detail::PublicKeyState;

// Whether all coefficients of t are below q. It takes four at a time, and reads two bytes of rho.
bool is_reduced(const Set& set, const std::uint8_t* public_key) {
  constexpr std::uint64_t kEveryOther = 1 | 1 << 24;
  constexpr std::uint64_t kFields = 0xfff * kEveryOther;
  constexpr std::uint64_t kLift = (0x1000 - kQ) * kEveryOther;
  std::uint64_t carries = 0;
  for (int at = 0; at < set.vector_bytes; at += 6) {
    std::uint64_t word = 0;
    std::memcpy(&word, public_key + at, sizeof word);
    carries |= ((word & kFields) + kLift) | ((word >> 12 & kFields) + kLift);
  }
  return (carries & ~kFields) == 0;
}

// s is as long as t.
std::size_t expanded_bytes(const PrivateKeyState& key) { return 2 * key.public_half->bytes.size() + kSeedBytes; }

void require_seed_length(Params params, std::size_t length) {
  if (length == kKeySeedBytes) return;
  throw Error(ErrorCode::invalid_argument, "the seed of an " + std::string(info(params).name) + " key has " +
                                               std::to_string(kKeySeedBytes) + " bytes, not " + std::to_string(length));
}

// A key on its way from its seed.
class NewKey {
 public:
  // Until the item has been computed, `d` and `z` are all that the key has.
  GenerateItem start(Params params, ByteView seed) {
    const Set& set = set_of(params);
    state_ = std::make_shared<PrivateKeyState>(
        PrivateKeyState{std::make_shared<PublicKeyState>(params, Bytes(set.public_key_bytes)),
                        SecretBytes(set.private_key_bytes + kKeySeedBytes)});
    std::uint8_t* d = &state_->bytes[set.private_key_bytes];
    std::ranges::copy(seed, d);
    std::ranges::copy(seed.last(kSeedBytes), d - kSeedBytes);
    return {.d = d,
            .s = state_->bytes.data(),
            .public_key = state_->public_half->bytes.data(),
            .key_hash = d - 2 * kSeedBytes,
            .shape = &set};
  }

  void copy_public_key(const Set& set) {
    std::ranges::copy(state_->public_half->bytes, &state_->bytes[set.vector_bytes]);
  }

  std::shared_ptr<const PrivateKeyState> take() { return std::move(state_); }

 private:
  std::shared_ptr<PrivateKeyState> state_;
};

std::shared_ptr<const PrivateKeyState> key_from_seed(Params params, ByteView seed) {
  const Set& set = set_of(params);
  NewKey key;
  GenerateItem item = key.start(params, seed);
  ThreadPool this_thread(1);
  generate_on_cpu({this_thread, simd_level()}, set, {&item, 1});
  declassify_results<Generate>(set, {&item, 1});
  key.copy_public_key(set);
  return key.take();
}

// With a damaged s, every ciphertext would be rejected implicitly, and so silently. Any change to s, which is stored
// transformed, spreads over a whole message. So one trial shows it, and the trial's message may be public.
bool opens_its_own_ciphertext(const Set& set, const PrivateKeyState& key) {
  const Bytes message(kSeedBytes);
  Bytes ciphertext(set.ciphertext_bytes);
  SecretBytes sent(kSeedBytes);
  SecretBytes received(kSeedBytes);
  EncapsulateItem there{.public_key = key.public_half->bytes.data(),
                        .randomness = message.data(),
                        .secret = sent.data(),
                        .ciphertext = ciphertext.data(),
                        .expansion = &key.public_half->expansion};
  DecapsulateItem back = decapsulation(key, ciphertext.data(), received.data());
  ThreadPool this_thread(1);
  const Cpu cpu{this_thread, simd_level()};
  encapsulate_on_cpu(cpu, set, {&there, 1});
  decapsulate_on_cpu(cpu, set, {&back, 1});
  return declassify(mask_if_same(sent, received)) != 0;
}

std::shared_ptr<const PrivateKeyState> key_from_expanded_form(Params params, ByteView encoded) {
  const Set& set = set_of(params);
  if (encoded.size() != info(params).private_key)
    throw Error(ErrorCode::bad_key, wrong_length(params, Encoding::private_key, encoded.size()));
  const auto refuse = [&](const std::string& reason) {
    return Error(ErrorCode::bad_key,
                 "this is no " + std::string(info(params).name) + " private key, or a damaged one: " + reason);
  };
  SecretBytes bytes(encoded.begin(), encoded.end());
  const ByteView public_part = ByteView(bytes).subspan(set.vector_bytes, set.public_key_bytes + kSeedBytes);
  declassify_bytes(public_part);
  const ByteView public_key = public_part.first(set.public_key_bytes);
  if (!std::ranges::equal(plain::hash_of_key(public_key), public_part.last(kSeedBytes)))
    throw refuse("the public key in it does not match its hash");
  if (!is_reduced(set, public_key.data())) throw refuse("the public key in it has a coefficient of 3329 or more");
  auto public_half = std::make_shared<PublicKeyState>(params, Bytes(public_key.begin(), public_key.end()));
  auto key = std::make_shared<const PrivateKeyState>(PrivateKeyState{std::move(public_half), std::move(bytes)});
  if (!opens_its_own_ciphertext(set, *key)) throw refuse("its secret and public halves do not agree");
  return key;
}

}  // namespace

Fault check_public_key(Params params, ByteView encoded) {
  const Set& set = set_of(params);
  if (std::ssize(encoded) != set.public_key_bytes)
    return {Status::wrong_length, wrong_length(params, Encoding::public_key, encoded.size())};
  if (is_reduced(set, encoded.data())) return {};
  return {Status::unsuitable_key,
          "this is no " + std::string(info(params).name) + " public key: it has a coefficient of 3329 or more"};
}

DecapsulateItem decapsulation(const PrivateKeyState& key, const std::uint8_t* ciphertext, std::uint8_t* secret) {
  const Set& set = set_of(key.public_half->params);
  return {.s = key.bytes.data(),
          .public_key = key.public_half->bytes.data(),
          .hash_and_z = &key.bytes[set.private_key_bytes - 2 * kSeedBytes],
          .ciphertext = ciphertext,
          .secret = secret,
          .expansion = &key.public_half->expansion,
          .shape = &set};
}

PublicKey::PublicKey(Params params, ByteArgument encoded) {
  if (const Fault fault = check_public_key(params, encoded); fault.status != Status::ok)
    throw Error(ErrorCode::bad_key, fault.message);
  state_ = std::make_shared<PublicKeyState>(params, Bytes(encoded.begin(), encoded.end()));
}

Params PublicKey::params() const noexcept { return state_->params; }
ByteView PublicKey::encoded() const& noexcept { return state_->bytes; }

PrivateKey::PrivateKey(Params params, ByteArgument encoded)
    : state_(encoded.size() == kKeySeedBytes ? key_from_seed(params, encoded)
                                             : key_from_expanded_form(params, encoded)) {}

Params PrivateKey::params() const noexcept { return state_->public_half->params; }
PublicKey PrivateKey::public_key() const { return detail::Access::handle(state_->public_half); }
ByteView PrivateKey::encoded() const& noexcept { return ByteView(state_->bytes).first(expanded_bytes(*state_)); }
ByteView PrivateKey::seed() const& noexcept { return ByteView(state_->bytes).subspan(expanded_bytes(*state_)); }

PrivateKey PrivateKey::generate(Params params) {
  SecretBytes seed(kKeySeedBytes);
  draw_secret_bytes(seed);
  return generate_from(params, seed);
}

PrivateKey PrivateKey::generate_from(Params params, ByteArgument seed) {
  require_seed_length(params, seed.size());
  return PrivateKey(key_from_seed(params, seed));
}

std::vector<PrivateKey> generate_keys(const Engine& engine, Params params, std::size_t count) {
  constexpr std::size_t kGrain = 1024;
  if (count > SecretBytes().max_size() / kKeySeedBytes)
    throw Error(ErrorCode::invalid_argument, "no memory holds that many keys");
  SecretBytes seeds(count * kKeySeedBytes);
  EngineCore::enter(engine).pool().for_pieces(count, kGrain, [&](std::size_t begin, std::size_t end) {
    draw_secret_bytes(std::span(seeds).subspan(begin * kKeySeedBytes, (end - begin) * kKeySeedBytes));
  });
  return generate_keys_from(engine, params, Batch::flat(seeds, kKeySeedBytes));
}

std::vector<PrivateKey> generate_keys_from(const Engine& engine, Params params, const Batch& seeds) {
  constexpr std::size_t kGrain = 2048;
  EngineCore& core = EngineCore::enter(engine);
  const Set& set = set_of(params);
  for (std::size_t item = 0; item < seeds.size(); ++item) require_seed_length(params, seeds[item].size());
  if (seeds.empty()) return {};

  std::vector<NewKey> made(seeds.size());
  run_in_slices<Generate>(core, set, made.size(), [&](std::size_t i) { return made[i].start(params, seeds[i]); });
  core.pool().for_each(made.size(), kGrain, [&](std::size_t i) { made[i].copy_public_key(set); });
  std::vector<PrivateKey> keys;
  keys.reserve(made.size());
  for (NewKey& key : made) keys.push_back(detail::Access::handle(key.take()));
  return keys;
}

}  // namespace gpucrypt::mlkem
