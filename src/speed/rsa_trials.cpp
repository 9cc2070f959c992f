#include "speed/trials.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>

#include "gpucrypt/rsa.hpp"
#include "speed/rsa_peers.hpp"

namespace gpucrypt::speed {
namespace {

constexpr std::size_t kMessageBytes = 32;

class RsaTrial : public Trial {
 public:
  RsaTrial(const Engine& engine, std::size_t items, std::size_t bits)
      : engine_(engine),
        key_(rsa::PrivateKey::parse(rsa_trial_pem(bits))),
        peer_key_(openssl_private_key(rsa_trial_pem(bits))),
        message_bytes_(items * kMessageBytes) {
    for (std::size_t item = 0; item < items; ++item) {
      std::memcpy(&message_bytes_[item * kMessageBytes], &item, sizeof item);
    }
    messages_ = Batch::flat(message_bytes_, kMessageBytes);
  }

 protected:
  /// work(peer, item), on a Peer object of each thread's own.
  template <class Openssl, class Scheme, class Work>
  [[nodiscard]] std::vector<Peer> openssl_peer(const Scheme& scheme, const Work& work) const {
    return {{"OpenSSL", [this, scheme, work] {
               return
                   [work, peer = std::make_shared<Openssl>(peer_key_, scheme)](std::size_t item) { work(*peer, item); };
             }}};
  }

  Engine engine_;
  rsa::PrivateKey key_;
  OpensslKey peer_key_;
  Bytes message_bytes_;
  Batch messages_;
  Results results_;
};

class SignTrial : public RsaTrial {
 public:
  SignTrial(const Engine& engine, std::size_t items, std::size_t bits, const rsa::SignatureScheme& scheme,
            const rsa::Options& options)
      : RsaTrial(engine, items, bits), scheme_(scheme), options_(options), openssl_(peer_key_, scheme) {}

  void run() override { rsa::sign(engine_, key_, scheme_, messages_, results_, options_); }

  [[nodiscard]] bool is_right(std::size_t item) const override {
    return results_.ok(item) && openssl_.verify(messages_[item], results_[item]);
  }

  // OpenSSL always uses the CRT, and would be no fair peer without.
  [[nodiscard]] std::vector<Peer> peers() const override {
    if (!options_.crt) return {};
    return openssl_peer<OpensslSignatures>(scheme_, [this](auto& peer, std::size_t i) { peer.sign(messages_[i]); });
  }

 private:
  rsa::SignatureScheme scheme_;
  rsa::Options options_;
  mutable OpensslSignatures openssl_;
};

// The keys are loaded apart, so the library cannot know that they are equal.
class KeyPerItemTrial final : public SignTrial {
 public:
  KeyPerItemTrial(const Engine& engine, std::size_t items, std::size_t bits)
      : SignTrial(engine, items, bits, rsa::Pkcs1Signature{}, {}) {
    constexpr std::size_t kMostKeys = 20000;
    keys_.reserve(items);
    for (std::size_t item = 0; item < items; ++item)
      keys_.push_back(item < kMostKeys ? rsa::PrivateKey::parse(rsa_trial_pem(bits)) : keys_[item - kMostKeys]);
  }

  void run() override { rsa::sign(engine_, keys_, rsa::Pkcs1Signature{}, messages_, results_); }

 private:
  std::vector<rsa::PrivateKey> keys_;
};

// Signing a full batch would take far longer than verifying it, so a few signatures repeat. Every eighth item is
// given another's signature, and a verifier that always agreed would be found out.
class VerifyTrial final : public RsaTrial {
 public:
  VerifyTrial(const Engine& engine, std::size_t items, std::size_t bits) : RsaTrial(engine, items, bits) {
    constexpr std::size_t kDistinct = 48;
    const std::size_t distinct = std::min(items, kDistinct);
    signed_ =
        rsa::sign(engine, key_, kScheme, Batch::flat({message_bytes_.data(), distinct * kMessageBytes}, kMessageBytes));
    std::vector<ByteView> messages;
    std::vector<ByteView> signatures;
    for (std::size_t item = 0; item < items; ++item) {
      messages.push_back(messages_[item % distinct]);
      signatures.push_back(signed_[item % 8 == 7 ? 0 : item % distinct]);
    }
    messages_ = messages;
    signatures_ = signatures;
  }

  void run() override { rsa::verify(engine_, key_.public_key(), kScheme, messages_, signatures_, results_); }

  [[nodiscard]] bool is_right(std::size_t item) const override {
    const bool valid = openssl_.verify(messages_[item], signatures_[item]);
    return results_.ok(item) == valid && valid == (item % 8 != 7);
  }

  [[nodiscard]] std::vector<Peer> peers() const override {
    return openssl_peer<OpensslSignatures>(
        kScheme, [this](auto& peer, std::size_t i) { peer.verify(messages_[i], signatures_[i]); });
  }

 private:
  static constexpr rsa::Pkcs1Signature kScheme{};
  mutable OpensslSignatures openssl_{peer_key_, kScheme};
  Results signed_;
  Batch signatures_;
};

class EncryptTrial final : public RsaTrial {
 public:
  using RsaTrial::RsaTrial;

  void run() override { rsa::encrypt(engine_, key_.public_key(), rsa::Oaep{}, messages_, results_); }

  [[nodiscard]] bool is_right(std::size_t item) const override {
    return std::ranges::equal(openssl_.decrypt(results_[item]).value_or(Bytes()), messages_[item]);
  }

  [[nodiscard]] std::vector<Peer> peers() const override {
    return openssl_peer<OpensslEncryption>(rsa::Oaep{},
                                           [this](auto& peer, std::size_t i) { peer.encrypt(messages_[i]); });
  }

 private:
  mutable OpensslEncryption openssl_{peer_key_, rsa::Oaep{}};
};

class DecryptTrial final : public RsaTrial {
 public:
  using RsaTrial::RsaTrial;

  void run() override { rsa::decrypt(engine_, key_, rsa::Oaep{}, ciphertexts_, results_); }

  [[nodiscard]] bool is_right(std::size_t item) const override {
    return std::ranges::equal(results_[item], messages_[item]);
  }

  [[nodiscard]] std::vector<Peer> peers() const override {
    return openssl_peer<OpensslEncryption>(rsa::Oaep{},
                                           [this](auto& peer, std::size_t i) { peer.decrypt(ciphertexts_[i]); });
  }

 private:
  Results encrypted_ = rsa::encrypt(engine_, key_.public_key(), rsa::Oaep{}, messages_);
  Batch ciphertexts_ = encrypted_;
};

template <class Kind, class... Settings>
MakeTrial maker(std::size_t bits, Settings... settings) {
  return
      [=](const Engine& engine, std::size_t items) { return std::make_unique<Kind>(engine, items, bits, settings...); };
}

}  // namespace

std::vector<RsaTrialKind> rsa_trials(std::size_t bits) {
  return {{"sign", maker<SignTrial>(bits, rsa::Pkcs1Signature{}, rsa::Options{})},
          {"sign-pss", maker<SignTrial>(bits, rsa::Pss{}, rsa::Options{})},
          {"sign-no-crt", maker<SignTrial>(bits, rsa::Pkcs1Signature{}, rsa::Options{.crt = false})},
          {"sign-key-per-item", maker<KeyPerItemTrial>(bits)},
          {"verify", maker<VerifyTrial>(bits)},
          {"encrypt", maker<EncryptTrial>(bits)},
          {"decrypt", maker<DecryptTrial>(bits)}};
}

ByteView rsa_trial_pem(std::size_t bits) {
  static std::map<std::size_t, SecretBytes> by_size;
  SecretBytes& pem = by_size[bits];
  if (pem.empty()) pem = rsa::generate_private_pem(bits);
  return pem;
}

}  // namespace gpucrypt::speed
