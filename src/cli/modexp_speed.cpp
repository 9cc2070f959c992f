// The modexp rows of `gpucrypt speed`: one modulus, and a base and a full-length exponent for each item.
#include <array>
#include <memory>
#include <string>

#include "cli/power_peers.hpp"
#include "cli/speed.hpp"
#include "gpucrypt/gmp.hpp"
#include "gpucrypt/modexp.hpp"

namespace gpucrypt::cli {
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

SpeedCase power_case(std::size_t bits) {
  return {"modexp" + std::to_string(bits), [bits](const Engine& engine, std::size_t items) {
            return std::make_unique<PowerTrial>(engine, items, bits);
          }};
}

[[maybe_unused]] const std::array kCases = {power_case(512),  power_case(1024), power_case(1536), power_case(2048),
                                            power_case(3072), power_case(4096), power_case(8192)};

}  // namespace
}  // namespace gpucrypt::cli
