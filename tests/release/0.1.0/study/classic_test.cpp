#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "gpucrypt/study.hpp"
#include "ntru/polynomials.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"

namespace gpucrypt::test {
namespace {

using study::ClassicParams;
using study::Method;

constexpr std::array kMethods = {Method::constant_time, Method::naive, Method::sparse, Method::unified};

// How often each value in [-q/2, q/2) occurs.
std::map<int, int> census(const ntru::Ring& ring, ByteView wide) {
  std::map<int, int> counts;
  for (std::size_t i = 0; i < ring.n; ++i) {
    ++counts[static_cast<int>((coefficient(wide, i) + ring.q / 2) % ring.q) - static_cast<int>(ring.q / 2)];
  }
  return counts;
}

Bytes wide_f(const study::ClassicPrivateKey& key) {
  Bytes f = widened(key.f);
  if (key.public_key.params == ClassicParams::n503) return f;
  for (std::size_t i = 0; i < key.f.size(); ++i) {
    const unsigned value = 3 * coefficient(f, i) + (i == 0 ? 1 : 0);
    f[2 * i] = static_cast<std::uint8_t>(value);
    f[2 * i + 1] = static_cast<std::uint8_t>(value >> 8);
  }
  return f;
}

class Study : public BackendTest {
 protected:
  // With at most that many non-zeros.
  std::vector<Bytes> light_polynomials(std::size_t count, std::size_t n, std::size_t non_zeros) {
    std::vector<Bytes> polynomials(count, Bytes(n));
    for (Bytes& each : polynomials) {
      for (std::size_t i = 0; i < non_zeros; ++i) each[random_.index(n)] = i % 2 == 0 ? 1 : 0xff;
    }
    return polynomials;
  }

  Random random_{401};
};
GPUCRYPT_ON_EVERY_BACKEND(Study);

TEST_P(Study, EveryMethodAgreesWithGmp) {
  for (const ntru::Ring ring : {ntru::Ring{1, 2}, {2, 65536}, {33, 4}, {209, 256}, {401, 2048}, {1024, 65536}}) {
    const std::vector<Bytes> r = {random_ternary(random_, ring.n), Bytes(ring.n, 0), Bytes(ring.n, 0xff)};
    for (const std::size_t h_count : {1, 3}) {
      if (ring.n == 1024 && h_count == 1) continue;
      std::vector<Bytes> h(h_count);
      for (Bytes& each : h) each = random_.bytes(2 * ring.n);
      for (const Method method : kMethods) {
        const Results products = study::convolve_ternary(engine(), ring, r, h, method);
        for (std::size_t i = 0; i < r.size(); ++i) {
          ASSERT_EQ(copy_of(products[i]), gmp_convolution(ring, widened(r[i]), h[i % h_count]))
              << "n " << ring.n << ", method " << static_cast<int>(method) << ", item " << i;
        }
      }
    }
  }
}

TEST_P(Study, KeysHaveTheirWeights) {
  using Counts = std::map<int, int>;
  for (const auto& key : study::create_keys(engine(), ClassicParams::n401, 3)) {
    const ntru::Ring ring{401, 2048};
    EXPECT_EQ(census(ring, widened(key.f)), (Counts{{-1, 101}, {0, 199}, {1, 101}}));
    EXPECT_EQ(census(ring, gmp_convolution(ring, wide_f(key), key.public_key.h)),
              (Counts{{-3, 133}, {0, 134}, {3, 134}}));
  }
  for (const auto& key : study::create_keys(engine(), ClassicParams::n503, 3)) {
    const ntru::Ring ring{503, 256};
    EXPECT_EQ(census(ring, widened(key.f)), (Counts{{-1, 215}, {0, 72}, {1, 216}}));
    EXPECT_EQ(census(ring, gmp_convolution(ring, wide_f(key), key.public_key.h)),
              (Counts{{-3, 72}, {0, 359}, {3, 72}}));
  }
}

// Under the key h = 1, the ciphertext of the message 0 is r itself.
TEST_P(Study, BlindingIsFreshAndHasItsWeight) {
  for (const auto& [params, ones, minus_ones] :
       {std::tuple(ClassicParams::n401, 51, 50), {ClassicParams::n503, 55, 55}}) {
    const ntru::Ring ring = study::ring_of(params);
    study::ClassicPublicKey key{.params = params, .h = Bytes(2 * ring.n)};
    key.h[0] = 1;
    const Results r = study::encrypt(engine(), key, std::vector(2, Bytes(ring.n)));
    EXPECT_EQ(census(ring, r.at(1))[1], ones);
    EXPECT_EQ(census(ring, r.at(1))[-1], minus_ones);
    EXPECT_NE(to_hex(r[0]), to_hex(r[1]));
  }
}

TEST_P(Study, EveryMethodCarriesClassicNtruFromKeysToMessages) {
  for (const ClassicParams params : {ClassicParams::n401, ClassicParams::n503}) {
    for (const Method method : kMethods) {
      SCOPED_TRACE(static_cast<int>(method));
      const std::size_t n = study::ring_of(params).n;
      const std::size_t count = method == Method::constant_time && !emulated() ? 20 : 2;
      const auto keys = study::create_keys(engine(), params, count, {.method = method});
      std::vector<study::ClassicPublicKey> public_keys(count);
      std::ranges::transform(keys, public_keys.begin(), &study::ClassicPrivateKey::public_key);
      // The keys are not seeded, so at N = 503 the weights are ones that no key can fail on: 3 * 20 + 60 < 128.
      const bool light = params == ClassicParams::n503;
      const std::vector<Bytes> messages = light_polynomials(count, n, light ? 60 : 1000);
      const std::vector<Bytes> r = light_polynomials(light ? count : 0, n, 20);
      const study::ClassicOptions options{.method = method, .blinding = r};

      const Results each =
          study::decrypt(engine(), keys, study::encrypt(engine(), public_keys, messages, options), options);
      const Results one =
          study::decrypt(engine(), keys[1], study::encrypt(engine(), public_keys[1], messages, options), options);
      for (std::size_t i = 0; i < count; ++i) {
        ASSERT_EQ(copy_of(each.at(i)), messages[i]);
        ASSERT_EQ(copy_of(one.at(i)), messages[i]);
      }
    }
  }
}

// About one in 20,000 fails.
TEST(ClassicNtru, FullWeightsRarelyFailAt503) {
  const Engine engine({.backend = Backend::cpu});
  Random random(9);
  std::vector<Bytes> messages(500);
  for (Bytes& message : messages) message = random_ternary(random, 503);
  const study::ClassicPrivateKey key = study::create_keys(engine, ClassicParams::n503, 1)[0];
  const Results back = study::decrypt(engine, key, study::encrypt(engine, key.public_key, messages));
  int failures = 0;
  for (std::size_t i = 0; i < messages.size(); ++i) failures += copy_of(back.at(i)) == messages[i] ? 0 : 1;
  EXPECT_LE(failures, 10);
}

TEST(ClassicNtru, BadInputIsNamed) {
  const Engine engine({.backend = Backend::cpu});
  const auto key = study::create_keys(engine, ClassicParams::n503, 1)[0];
  const Bytes zero(503);
  const Results sent =
      study::encrypt(engine, key.public_key, {Bytes(401), Bytes(503, 2), zero}, {.blinding = {zero, zero, zero}});
  EXPECT_EQ(sent.message(0), "the message has 401 bytes, not 503");
  EXPECT_EQ(sent.message(1), "the message has a coefficient other than -1, 0 and 1");
  const Results back = study::decrypt(engine, key, sent);
  EXPECT_EQ(back.message(0), "the ciphertext has 0 bytes, not 1006");
  EXPECT_EQ(copy_of(back.at(2)), zero);

  const std::vector<study::ClassicPublicKey> mixed = {key.public_key, {}};
  EXPECT_TRUE(throws([&] { (void)study::encrypt(engine, mixed, {zero, zero}); }, ErrorCode::invalid_argument,
                     "one parameter set"));
  EXPECT_TRUE(throws([&] { (void)study::encrypt(engine, key.public_key, {zero, zero}, {.blinding = {zero}}); },
                     ErrorCode::invalid_argument, "the message is given for 2"));
}

}  // namespace
}  // namespace gpucrypt::test
