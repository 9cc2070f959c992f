// What the tests of the CUDA back end's inner parts share. Every suite's name starts with Cuda.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "backend/cuda/device_set.hpp"
#include "primitives/rsa/cuda/crt_job.hpp"
#include "support/backends.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {

/// Whether to keep to short exponents: under an emulator, or with GPUCRYPT_TEST_SLOW_DEVICE set for a sanitizer.
bool device_is_slow();

/// Skips the test if there is no GPU.
class DeviceTest : public testing::Test {
 protected:
  void SetUp() override;

  cuda::Device& device() { return *devices_->devices().front(); }
  void run(cuda::Job& job) { devices_->run(job); }
  /// Batch sizes follow the device, so that an emulator and a real card reach the same kernels.
  std::size_t multiprocessors() { return static_cast<std::size_t>(device().info().multiprocessors); }

  Random random_{seed()};
  ThreadPool pool_{2};
  std::unique_ptr<cuda::DeviceSet> devices_;

 private:
  /// GPUCRYPT_TEST_SEED, or a constant.
  static unsigned long seed();
};

/// Powers, and their answers by GMP.
class Powers {
 public:
  using Planner = Plan (*)(ByteView);

  /// An item with the modulus or exponent of the one before shares its object.
  void add(const mpz_class& base, const mpz_class& exponent, const mpz_class& modulus, std::size_t modulus_bytes = 0);

  [[nodiscard]] std::span<PowerItem> items() const { return items_; }
  std::span<PlanItem> planned(Planner planner);

  void expect_right() const;
  /// After planned(): with `inverts`, a base that has no inverse must be reported, and no other.
  void expect_planned_right(bool inverts) const;

 private:
  void expect_right(const PowerItem& item) const;

  std::deque<Bytes> bytes_;
  std::deque<OddModulus> moduli_;
  std::deque<Plan> plans_;
  mutable std::vector<PowerItem> items_;
  std::vector<PlanItem> plan_items_;
};

struct TestKey {
  mpz_class n;
  mpz_class d;
  std::unique_ptr<CrtKey> crt;
};

TestKey rsa_key(std::size_t p_bits, std::size_t q_bits, Random& random, const mpz_class& e = 65537);
/// A key with e = d = 1 and one-byte exponents, which is quick to make and to use at any size.
TestKey identity_key(std::size_t p_bits, std::size_t q_bits, Random& random);

/// Private operations, and their answers by GMP.
class Signatures {
 public:
  void add(const TestKey& key, const mpz_class& input);
  void add_random(const TestKey& key, std::size_t count, Random& random);

  std::span<CrtItem> items() { return items_; }
  /// Every item is right, or else withheld and cleared. Returns how many were withheld.
  [[nodiscard]] std::size_t withheld() const;

 private:
  std::deque<Bytes> bytes_;
  std::vector<CrtItem> items_;
  std::map<const CrtKey*, const TestKey*> keys_;
};

/// The kernels that the back end would choose for a lone item.
cuda::CrtKernels kernels_for_one(const cuda::Device& device, const TestKey& key);

Bytes read_device(const void* memory, std::size_t bytes);

}  // namespace gpucrypt::test
