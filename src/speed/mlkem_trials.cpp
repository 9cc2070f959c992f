#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "gpucrypt/mlkem.hpp"
#include "speed/trials.hpp"

namespace gpucrypt::speed {
namespace {

enum class MlKemWork : std::uint8_t { keygen, encaps, encaps_new_keys, decaps };

class MlKemTrial final : public Trial {
 public:
  MlKemTrial(const Engine& engine, std::size_t items, mlkem::Params params, MlKemWork work, std::size_t most_keys)
      : engine_(engine), items_(items), params_(params), work_(work) {
    if (work == MlKemWork::keygen) return;
    keys_ = mlkem::generate_keys(engine, params, std::min(items, most_keys));
    for (std::size_t item = 0; item < items; ++item) {
      private_keys_.emplace_back(keys_[item % keys_.size()]);
      encoded_keys_.push_back(public_keys_.emplace_back(private_keys_.back().get().public_key()).encoded());
    }
    if (work == MlKemWork::decaps) mlkem::encapsulate(engine, public_keys_, items, made_);
  }

  void run() override {
    switch (work_) {
      case MlKemWork::keygen:
        keys_ = mlkem::generate_keys(engine_, params_, items_);
        return;
      case MlKemWork::encaps:
        return mlkem::encapsulate(engine_, public_keys_, items_, made_);
      case MlKemWork::encaps_new_keys:
        return mlkem::encapsulate(engine_, params_, encoded_keys_, made_);
      case MlKemWork::decaps:
        return mlkem::decapsulate(engine_, private_keys_, made_.ciphertexts, secrets_);
    }
  }

  [[nodiscard]] bool is_right(std::size_t item) const override {
    const mlkem::PrivateKey& key = keys_[item % keys_.size()];
    if (work_ == MlKemWork::keygen) {
      const std::vector<mlkem::PrivateKey> expected = mlkem::generate_keys_from(judge_, params_, {key.seed()});
      return std::ranges::equal(key.encoded(), expected[0].encoded());
    }
    const Results expected = mlkem::decapsulate(judge_, key, {made_.ciphertexts[item]});
    return expected.ok(0) && std::ranges::equal(made_.secrets[item], expected[0]) &&
           (work_ != MlKemWork::decaps || std::ranges::equal(secrets_[item], expected[0]));
  }

 private:
  Engine engine_;
  Engine judge_{{.backend = Backend::reference}};
  std::size_t items_;
  mlkem::Params params_;
  MlKemWork work_;
  std::vector<mlkem::PrivateKey> keys_;
  std::vector<std::reference_wrapper<const mlkem::PrivateKey>> private_keys_;
  std::vector<mlkem::PublicKey> public_keys_;
  std::vector<ByteView> encoded_keys_;
  mlkem::Encapsulations made_;
  Results secrets_;
};

}  // namespace

std::vector<MlKemTrialKind> mlkem_trials() {
  using enum mlkem::Params;
  // In a larger batch, keys come round again. These outgrow a core's caches, and a GPU gains nothing from a repeat.
  constexpr std::size_t kMostKeys = 8192;
  std::vector<MlKemTrialKind> kinds;
  for (const auto& set : {std::pair(mlkem512, "mlkem512-"), {mlkem768, "mlkem768-"}, {mlkem1024, "mlkem1024-"}}) {
    const auto add = [&](const std::string& name, MlKemWork work, std::size_t keys, bool in_speed) {
      const auto make = [=](const Engine& engine, std::size_t items) {
        return std::make_unique<MlKemTrial>(engine, items, set.first, work, keys);
      };
      kinds.push_back({set.second + name, make, in_speed});
    };
    add("keygen", MlKemWork::keygen, kMostKeys, true);
    add("encaps", MlKemWork::encaps, kMostKeys, true);
    add("decaps", MlKemWork::decaps, kMostKeys, true);
    add("encaps-new-keys", MlKemWork::encaps_new_keys, kMostKeys, false);
    add("encaps-one-key", MlKemWork::encaps, 1, false);
    add("decaps-one-key", MlKemWork::decaps, 1, false);
  }
  return kinds;
}

}  // namespace gpucrypt::speed
