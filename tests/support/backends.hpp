// One suite for all back ends:
//
//   class Power : public test::BackendTest {};
//   GPUCRYPT_ON_EVERY_BACKEND(Power);
//   TEST_P(Power, ...) { ... engine() ... }
//
// A case's name ends in its back end, so `ctest -R /cuda` picks the GPU's.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <string>

#include "gpucrypt/engine.hpp"

namespace gpucrypt::test {

/// Sets an environment variable for a scope.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  std::string name_;
  std::optional<std::string> before_;
};

/// Why the `cuda` back end cannot run, or nothing. With GPUCRYPT_TEST_NEEDS_CUDA set, a reason also fails the test,
/// so that a run meant for a GPU cannot pass by skipping.
std::string cuda_problem();

/// Whether the GPU is an emulator, on which a full 2048-bit power takes about 0.2 s.
bool cuda_is_emulated();

/// The parameter is "reference", "portable", "avx2", "avx512" (without IFMA), "ifma" or "cuda". A case is skipped if
/// the machine cannot run it.
class BackendTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  [[nodiscard]] const Engine& engine() const { return engine_; }
  [[nodiscard]] bool on_cuda() const { return GetParam() == "cuda"; }
  /// If so, a test should keep to a sample of its cases, or to short exponents.
  [[nodiscard]] bool emulated() const { return on_cuda() && cuda_is_emulated(); }
  /// How many items have run on the back end under test.
  [[nodiscard]] std::uint64_t items_run() const;

 private:
  Engine engine_;
};

}  // namespace gpucrypt::test

#define GPUCRYPT_ON_EVERY_BACKEND(Suite)                                                                        \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("reference", "portable", "avx2", "avx512", "ifma", "cuda"), \
                           [](const auto& backend) { return backend.param; })
