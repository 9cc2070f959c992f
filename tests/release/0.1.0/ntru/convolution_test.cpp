#include <gtest/gtest.h>

#include <vector>

#include "gpucrypt/ntru.hpp"
#include "ntru/polynomials.hpp"
#include "support/backends.hpp"

namespace gpucrypt::test {
namespace {

class NtruConvolution : public BackendTest {
 protected:
  void check(const ntru::Ring& ring, std::size_t items, bool ternary, bool shared) {
    SCOPED_TRACE(testing::Message() << "n " << ring.n << ", q " << ring.q << ", items " << items << ", ternary "
                                    << ternary << ", shared " << shared);
    std::vector<Bytes> r(items);
    std::vector<Bytes> h(shared ? 1 : items);
    for (Bytes& each : r) each = ternary ? random_ternary(random_, ring.n) : random_.bytes(2 * ring.n);
    for (Bytes& each : h) each = random_.bytes(2 * ring.n);
    const Results products =
        ternary ? ntru::convolve_ternary(engine(), ring, r, h) : ntru::convolve(engine(), ring, r, h);
    ASSERT_EQ(products.size(), items);
    for (std::size_t i = 0; i < items; ++i) {
      ASSERT_EQ(copy_of(products[i]), gmp_convolution(ring, ternary ? widened(r[i]) : r[i], h[shared ? 0 : i])) << i;
    }
  }

  Random random_{4};
};
GPUCRYPT_ON_EVERY_BACKEND(NtruConvolution);

TEST_P(NtruConvolution, EverySmallRing) {
  for (std::size_t n = 1; n <= 66; ++n) check({n, std::size_t{2} << n % 16}, 11, n % 2 == 0, n % 4 < 2);
  for (std::size_t n = 1; n <= 9; ++n) check({n, 65536}, 40, n % 2 == 1, true);
}

// Both sides of each change in the padding, and the schemes' own sizes.
TEST_P(NtruConvolution, LargeRings) {
  std::size_t turn = 0;
  for (const std::size_t n : {88,  89,  104, 105, 128, 129, 208, 209, 256, 257, 352,  353,
                              401, 416, 417, 503, 512, 513, 704, 705, 832, 833, 1023, 1024}) {
    check({n, 65536}, emulated() ? 3 : 10, turn % 2 == 0, turn % 4 < 2);
    check({n, 65536}, 1, turn % 2 == 1, true);
    ++turn;
  }
  for (const bool shared : {false, true}) check({1024, 2048}, emulated() ? 3 : 10, true, shared);
}

TEST_P(NtruConvolution, AnyNumberOfItems) {
  std::size_t total = 0;
  for (const std::size_t items : {0, 1, 2, 3, 5, 8, 9, 15, 16, 17, 31, 33, 65, 1100}) {
    check({37, 2048}, items, true, items % 2 == 1);
    total += items;
  }
  EXPECT_EQ(items_run(), total);
}

TEST_P(NtruConvolution, ExtremeCoefficients) {
  const ntru::Ring ring{401, 65536};
  std::vector<Bytes> wide;
  for (const std::uint8_t high : {0x00, 0x7f, 0x80, 0xff}) {
    for (const std::uint8_t low : {0x7f, 0x80, 0xff}) {
      Bytes& polynomial = wide.emplace_back(2 * ring.n, high);
      for (std::size_t i = 0; i < ring.n; ++i) polynomial[2 * i] = low;
    }
  }
  const Results squares = ntru::convolve(engine(), ring, wide, wide);
  const std::vector<Bytes> minus_ones(wide.size(), Bytes(ring.n, 0xff));
  const Results negated_sums = ntru::convolve_ternary(engine(), ring, minus_ones, wide);
  for (std::size_t i = 0; i < wide.size(); ++i) {
    EXPECT_EQ(copy_of(squares[i]), gmp_convolution(ring, wide[i], wide[i]));
    EXPECT_EQ(copy_of(negated_sums[i]), gmp_convolution(ring, widened(minus_ones[i]), wide[i]));
  }
}

TEST_P(NtruConvolution, ABadItemFailsAlone) {
  const Bytes x = {0, 1, 0};
  const Bytes h = {1, 0, 2, 0, 3, 0};
  const Results products = ntru::convolve_ternary(engine(), {3, 256}, {x, h, x, x}, {h, h, x, h});
  EXPECT_EQ(to_hex(products[0]), "030001000200");
  EXPECT_EQ(products.status(1), Status::wrong_length);
  EXPECT_EQ(products.message(1), "r has 6 bytes, not 3");
  EXPECT_EQ(products.message(2), "h has 3 bytes, not 6");
  EXPECT_EQ(to_hex(products[3]), "030001000200");
  EXPECT_EQ(items_run(), 2);
}

TEST(ConvolutionInput, OnlyThreeBytesAreTernary) {
  Bytes every_byte(256);
  for (std::size_t byte = 0; byte < 256; ++byte) every_byte[byte] = static_cast<std::uint8_t>(byte);
  const Results products =
      ntru::convolve_ternary(Engine({.backend = Backend::cpu}), {1, 4}, Batch::flat(every_byte, 1), {Bytes{1, 0}});
  for (std::size_t byte = 0; byte < 256; ++byte) {
    EXPECT_EQ(products.status(byte), byte <= 1 || byte == 255 ? Status::ok : Status::out_of_range) << byte;
  }
}

TEST(ConvolutionInput, ABadCallThrows) {
  const Engine engine({.backend = Backend::cpu});
  const Bytes one = {1, 0};
  Results results = ntru::convolve(engine, {1, 2}, {one}, {one});
  const auto message = [&](const ntru::Ring& ring, const Batch& a, const Batch& h) {
    return refusal(ErrorCode::invalid_argument, [&] { ntru::convolve(engine, ring, a, h, results); });
  };
  EXPECT_EQ(message({0, 2}, {}, {}), "a ring's n is from 1 to 1024, not 0");
  EXPECT_EQ(message({1025, 2}, {}, {}), "a ring's n is from 1 to 1024, not 1025");
  for (const std::size_t q : {0, 1, 3, 3329, 131072}) {
    EXPECT_EQ(message({1, q}, {}, {}), "a ring's q is a power of two from 2 to 65536, not " + std::to_string(q));
  }
  EXPECT_EQ(message({1, 2}, {one, one, one}, {one, one}), "there are 3 items, but h is given for 2");
  EXPECT_NE(message({1, 2}, {one}, results).find("also the call's input"), std::string::npos);
}

}  // namespace
}  // namespace gpucrypt::test
