#include "speed/measure.hpp"

#include <gtest/gtest.h>

#include <memory>

namespace gpucrypt::test {
namespace {

class OneWrongItem final : public speed::Trial {
 public:
  explicit OneWrongItem(std::size_t wrong) : wrong_(wrong) {}
  void run() override {}
  [[nodiscard]] bool is_right(std::size_t item) const override { return item != wrong_; }

 private:
  std::size_t wrong_;
};

TEST(Speed, NoticesAWrongResultAnywhereInTheBatch) {
  constexpr std::size_t kBatch = 7;
  const Engine engine({.backend = Backend::cpu});
  for (std::size_t wrong = 0; wrong <= kBatch; ++wrong) {
    const auto make_trial = [&](const Engine&, std::size_t) { return std::make_unique<OneWrongItem>(wrong); };
    EXPECT_EQ(speed::measure(engine, make_trial, {.batch = kBatch, .seconds = 0}).right, wrong == kBatch);
  }
}

}  // namespace
}  // namespace gpucrypt::test
