#include <memory>
#include <vector>

#include "gpucrypt/gmp.hpp"
#include "gpucrypt/paillier.hpp"
#include "speed/trials.hpp"

namespace gpucrypt::speed {
namespace {

// Plaintext i is i. Without a ciphertext's randomness, GMP can only check it by decrypting.
class PaillierTrial final : public Trial {
 public:
  PaillierTrial(const Engine& engine, std::size_t items, std::size_t bits, bool decrypts)
      : engine_(engine),
        key_(paillier::PrivateKey::generate(engine, bits, {.short_randomness = false})),
        decrypts_(decrypts) {
    // (1 + n)^i is 1 + i n.
    const mpz_class of_zero = to_mpz(paillier::raw_encrypt(engine, key_, Bytes{0}).at(0));
    for (std::size_t i = 0; i < items; ++i)
      inputs_.push_back(to_bytes(decrypts ? mpz_class((1 + i * n_) * of_zero % (n_ * n_)) : mpz_class(i)));
  }

  void run() override {
    results_ = decrypts_ ? paillier::raw_decrypt(engine_, key_, inputs_)
                         : paillier::raw_encrypt(engine_, key_.public_key(), inputs_);
  }

  [[nodiscard]] bool is_right(std::size_t item) const override {
    if (item >= results_.size() || !results_.ok(item)) return false;
    mpz_class x = to_mpz(results_[item]);
    if (decrypts_) return x == item;
    const mpz_class square = n_ * n_;
    const mpz_class phi = (to_mpz(key_.p()) - 1) * (to_mpz(key_.q()) - 1);
    mpz_powm(x.get_mpz_t(), x.get_mpz_t(), phi.get_mpz_t(), square.get_mpz_t());
    return x == (1 + item * phi * n_) % square;
  }

 private:
  Engine engine_;
  paillier::PrivateKey key_;
  mpz_class n_ = to_mpz(key_.public_key().n());
  bool decrypts_;
  std::vector<Bytes> inputs_;
  Results results_;
};

}  // namespace

std::vector<PaillierTrialKind> paillier_trials(std::size_t bits) {
  const auto make = [bits](bool decrypts) -> MakeTrial {
    return [=](const Engine& engine, std::size_t items) {
      return std::make_unique<PaillierTrial>(engine, items, bits, decrypts);
    };
  };
  return {{"encrypt", make(false)}, {"decrypt", make(true)}};
}

}  // namespace gpucrypt::speed
