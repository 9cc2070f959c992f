// NTRU under valgrind, as .ci/steps/ntru.sh runs it: no branch or address depends on a secret, and none stays on the
// heap.
#include <algorithm>
#include <vector>

#include "gpucrypt/study.hpp"
#include "heap_watch.hpp"
#include "ntru/polynomials.hpp"
#include "primitives/ntru/params.hpp"
#include "valgrind.hpp"

namespace gpucrypt::test {
namespace {

// One item is multiplied alone. This many share the lanes, on every path that valgrind can run.
constexpr std::size_t kNtruItems = 5;

class NtruSecrets : public ValgrindTest {
 protected:
  void TearDown() override {
    if (!IsSkipped()) {
      EXPECT_EQ(reports(), 0);
    }
  }

  // The library marks the randomness that it draws, and so all that comes of it.
  static void expect_round_trip(const Engine& on, const ntru::PrivateKey& key, std::size_t count) {
    const ntru::Encapsulations made = ntru::encapsulate(on, key.public_key(), count);
    std::vector<Bytes> ciphertexts(count);
    std::ranges::transform(made.ciphertexts, ciphertexts.begin(), copy_of);
    ciphertexts.back()[3] ^= count > 1 ? 1 : 0;
    const Results secrets = ntru::decapsulate(on, key, ciphertexts);
    EXPECT_EQ(reveal(secrets, 0), reveal(made.secrets, 0));
    EXPECT_EQ(reveal(secrets, count - 1) == reveal(made.secrets, count - 1), count == 1);
  }

  Random random_{509};
};
GPUCRYPT_UNDER_VALGRIND(NtruSecrets);

TEST_P(NtruSecrets, KemFromKeyGenerationToRejection) {
  for (const ntru::Params params : ntru::kAllParams) {
    const auto key = ntru::PrivateKey::generate(params);
    EXPECT_GT(longest_secret_run(key.encoded()), key.encoded().size() / 2);
    expect_round_trip(engine(), key, 1);
    expect_round_trip(engine(), key, kNtruItems);
  }
}

TEST_P(NtruSecrets, ALoadedKeyOnTheReferenceBackEnd) {
  for (const ntru::Params params : {ntru::Params::hps2048509, ntru::Params::hrss701}) {
    const ntru::PrivateKey key(params, secret(ntru::PrivateKey::generate(params).encoded()));
    expect_round_trip(Engine({.backend = Backend::reference}), key, 2);
  }
}

TEST_P(NtruSecrets, ConvolutionsWithBothOperandsSecret) {
  const ntru::Ring ring{.n = 131, .q = 65536};
  const Bytes r = random_ternary(random_, ring.n);
  const Bytes h = random_.bytes(2 * ring.n);
  const Bytes expected = gmp_convolution(ring, widened(r), h);
  for (const std::size_t count : {std::size_t{1}, kNtruItems}) {
    const std::vector ternary(count, secret(r));
    const std::vector wide(count, secret(widened(r)));
    for (const std::vector<ByteView>& hs : {std::vector(1, secret(h)), std::vector(count, secret(h))}) {
      EXPECT_EQ(reveal(ntru::convolve_ternary(engine(), ring, ternary, hs), 0), expected);
      EXPECT_EQ(reveal(ntru::convolve(engine(), ring, wide, hs), 0), expected);
      EXPECT_EQ(reveal(study::convolve_ternary(engine(), ring, ternary, hs, study::Method::naive), 0), expected);
    }
  }
}

// So nothing takes the sparse method unless it is asked to.
TEST_P(NtruSecrets, ClassicNtruByDefault) {
  for (const study::ClassicParams params : {study::ClassicParams::n401, study::ClassicParams::n503}) {
    const study::ClassicPrivateKey key = study::create_keys(engine(), params, 1)[0];
    Bytes message(study::ring_of(params).n);  // so light that n503 all but never loses it
    message[7] = 0xff;
    const Results ciphertexts = study::encrypt(engine(), key.public_key, std::vector(kNtruItems, secret(message)));
    EXPECT_EQ(reveal(study::decrypt(engine(), key, ciphertexts), 0), message);
  }
}

TEST_P(NtruSecrets, NoneIsLeftOnTheHeap) {
  const auto use = [&](const Engine& on) {
    const auto key = ntru::PrivateKey::generate(ntru::Params::hps2048509);
    const ntru::PrivateKey loaded(key.params(), key.encoded());
    const ntru::Encapsulations made = ntru::encapsulate(on, loaded.public_key(), kNtruItems);
    EXPECT_TRUE(ntru::decapsulate(on, loaded, made.ciphertexts).all_ok());
  };
  const auto holds_secret = [](ByteView block) { return longest_secret_run(block) >= 16; };
  for (const Engine& on : {engine(), Engine({.backend = Backend::reference})}) {
    EXPECT_EQ(count_unwiped_blocks(holds_secret, [&] { use(on); }), 0);
  }
}

// The same check, on what it must catch.
class NtruSparseMethod : public ValgrindTest {};
GPUCRYPT_UNDER_VALGRIND(NtruSparseMethod);

TEST_P(NtruSparseMethod, IsCaught) {
  const Bytes r = {1, 0, 0xff};
  (void)study::convolve_ternary(engine(), {.n = 3, .q = 256}, {secret(r)}, {Bytes(6, 1)}, study::Method::sparse);
  EXPECT_GT(reports(), 0);
}

}  // namespace
}  // namespace gpucrypt::test
