#include "crypto_mb.hpp"

#include "harness.hpp"

#ifdef GPUCRYPT_HAS_CRYPTO_MB
#include <crypto_mb/cpu_features.h>
#include <crypto_mb/exp.h>
#include <crypto_mb/rsa.h>
#include <openssl/core_names.h>

#include <array>
#include <deque>
#include <memory>
#include <stdexcept>
#include <vector>

#include "gpucrypt/gmp.hpp"
#include "speed/rsa_peers.hpp"
#include "speed/trials.hpp"
#endif

namespace gpucrypt::bench {

#ifdef GPUCRYPT_HAS_CRYPTO_MB
namespace {

using LittleEndian = std::vector<int64u>;
template <class T>
using PerLane = std::array<T*, kCryptoMbLanes>;

class CryptoMbPower {
 public:
  explicit CryptoMbPower(const speed::PowerInputs& inputs)
      : bits_(8 * static_cast<int>(inputs.modulus().size())),
        scratch_(static_cast<std::size_t>(mbx_exp_BufferSize(bits_))) {
    for (std::size_t i = 0; i < kCryptoMbLanes; ++i) {
      bases_[i] = keep(inputs.bases()[i]);
      exponents_[i] = keep(inputs.exponents()[i]);
      moduli_[i] = keep(inputs.modulus());
      results_[i] = keep({});
    }
    (*this)();
    for (std::size_t i = 0; i < kCryptoMbLanes; ++i) {
      const int64u* expected = keep(to_bytes(speed::gmp_power(inputs, i)));
      if (!std::equal(expected, expected + bits_ / 64, results_[i])) throw std::runtime_error("crypto_mb is wrong");
    }
  }

  void operator()() {
    mbx_exp_mb8(results_.data(), bases_.data(), exponents_.data(), bits_, moduli_.data(), bits_, scratch_.data(),
                static_cast<int>(scratch_.size()));
  }

 private:
  int64u* keep(ByteView number) {
    LittleEndian& limbs = kept_.emplace_back(bits_ / 64);
    mpz_export(limbs.data(), nullptr, -1, sizeof(int64u), 0, 0, to_mpz(number).get_mpz_t());
    return limbs.data();
  }

  int bits_;
  std::vector<int8u> scratch_;
  std::deque<LittleEndian> kept_;
  PerLane<const int64u> bases_{};
  PerLane<const int64u> exponents_{};
  PerLane<const int64u> moduli_{};
  PerLane<int64u> results_{};
};

class CryptoMbRsa {
 public:
  CryptoMbRsa(std::size_t bits, bool is_private)
      : bits_(static_cast<int>(bits)),
        is_private_(is_private),
        method_(is_private ? mbx_RSA_private_crt_Method(bits_) : mbx_RSA_pub65537_Method(bits_)),
        scratch_(static_cast<std::size_t>(mbx_RSA_Method_BufSize(method_))),
        key_(speed::openssl_private_key(speed::rsa_trial_pem(bits))),
        block_(bits / 8, 0x55),
        results_(kCryptoMbLanes, block_) {
    inputs_.fill(block_.data());
    for (std::size_t i = 0; i < kCryptoMbLanes; ++i) outputs_[i] = results_[i].data();
    (*this)();
    speed::OpensslEncryption judge(key_, rsa::Raw{});
    for (const Bytes& result : results_) {
      if (is_private ? judge.encrypt(result) != block_ : judge.encrypt(block_) != result)
        throw std::runtime_error("crypto_mb is wrong");
    }
  }

  void operator()() {
    if (is_private_) {
      mbx_rsa_private_crt_mb8(inputs_.data(), outputs_.data(), p_.data(), q_.data(), dp_.data(), dq_.data(),
                              q_inverse_.data(), bits_, method_, scratch_.data());
    } else {
      mbx_rsa_public_mb8(inputs_.data(), outputs_.data(), n_.data(), bits_, method_, scratch_.data());
    }
  }

 private:
  PerLane<const int64u> in_every_lane(const char* name) {
    LittleEndian& limbs = kept_.emplace_back(bits_ / 64);
    BIGNUM* number = nullptr;
    EVP_PKEY_get_bn_param(key_.get(), name, &number);
    BN_bn2lebinpad(number, reinterpret_cast<unsigned char*>(limbs.data()), bits_ / 8);
    BN_free(number);
    PerLane<const int64u> lanes{};
    lanes.fill(limbs.data());
    return lanes;
  }

  int bits_;
  bool is_private_;
  const mbx_RSA_Method* method_;
  std::vector<int8u> scratch_;
  speed::OpensslKey key_;
  std::deque<LittleEndian> kept_;
  PerLane<const int64u> n_ = in_every_lane(OSSL_PKEY_PARAM_RSA_N);
  PerLane<const int64u> p_ = in_every_lane(OSSL_PKEY_PARAM_RSA_FACTOR1);
  PerLane<const int64u> q_ = in_every_lane(OSSL_PKEY_PARAM_RSA_FACTOR2);
  PerLane<const int64u> dp_ = in_every_lane(OSSL_PKEY_PARAM_RSA_EXPONENT1);
  PerLane<const int64u> dq_ = in_every_lane(OSSL_PKEY_PARAM_RSA_EXPONENT2);
  PerLane<const int64u> q_inverse_ = in_every_lane(OSSL_PKEY_PARAM_RSA_COEFFICIENT1);
  Bytes block_;
  std::vector<Bytes> results_;
  PerLane<const int8u> inputs_{};
  PerLane<int8u> outputs_{};
};

template <class Call, class... Arguments>
std::optional<speed::Peer> peer_of(std::size_t bits, const Arguments&... arguments) {
  if (bits % 1024 != 0 || bits > 4096 || mbx_is_crypto_mb_applicable(0) == 0) return {};
  return speed::Peer{"crypto_mb",
                     [=] { return [call = std::make_shared<Call>(arguments...)](std::size_t /*item*/) { (*call)(); }; },
                     kCryptoMbLanes};
}

}  // namespace

std::optional<speed::Peer> crypto_mb_power(const speed::PowerInputs& inputs) {
  return peer_of<CryptoMbPower>(8 * inputs.modulus().size(), inputs);
}
std::optional<speed::Peer> crypto_mb_private(std::size_t bits) { return peer_of<CryptoMbRsa>(bits, bits, true); }
std::optional<speed::Peer> crypto_mb_public(std::size_t bits) { return peer_of<CryptoMbRsa>(bits, bits, false); }
#else
std::optional<speed::Peer> crypto_mb_power(const speed::PowerInputs& /*inputs*/) { return {}; }
std::optional<speed::Peer> crypto_mb_private(std::size_t /*bits*/) { return {}; }
std::optional<speed::Peer> crypto_mb_public(std::size_t /*bits*/) { return {}; }
#endif

void add_crypto_mb(const std::string& name, const std::optional<speed::Peer>& peer) {
  if (!peer) return;
  add(name + "/crypto_mb", [make_worker = peer->make_worker](benchmark::State& state) {
    const auto work = make_worker();
    time_calls(state, nullptr, kCryptoMbLanes, [&] { work(0); });
  });
}

}  // namespace gpucrypt::bench
