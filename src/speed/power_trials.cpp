#include "speed/trials.hpp"

#include <memory>

#include "gpucrypt/gmp.hpp"
#include "gpucrypt/modexp.hpp"
#include "speed/power_peers.hpp"

namespace gpucrypt::speed {
namespace {

class PowerTrial final : public Trial {
 public:
  PowerTrial(const Engine& engine, std::size_t items, std::size_t bits)
      : engine_(engine), inputs_(items, bits), modulus_(inputs_.modulus()) {}

  void run() override { modexp::power(engine_, inputs_.bases(), inputs_.exponents(), modulus_, results_); }

  [[nodiscard]] bool is_right(std::size_t item) const override {
    return results_.ok(item) && to_mpz(results_[item]) == gmp_power(inputs_, item);
  }

  [[nodiscard]] std::vector<Peer> peers() const override {
    return {{"GMP", [this] { return [this](std::size_t item) { gmp_power(inputs_, item); }; }},
            {"OpenSSL", [this] {
               return [power = std::make_shared<OpensslPower>(inputs_)](std::size_t item) { (*power)(item); };
             }}};
  }

 private:
  Engine engine_;
  PowerInputs inputs_;
  modexp::Modulus modulus_;
  Results results_;
};

}  // namespace

MakeTrial power_trial(std::size_t bits) {
  return [bits](const Engine& engine, std::size_t items) { return std::make_unique<PowerTrial>(engine, items, bits); };
}

}  // namespace gpucrypt::speed
