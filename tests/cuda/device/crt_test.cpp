// Private operations on the device: their answers, their faults, and the life of a key's copy.
#include <algorithm>
#include <functional>
#include <utility>

#include "backend/cuda/cuda_backend.hpp"
#include "cuda/device/fixture.hpp"
#include "primitives/modexp/cuda/default_kernels.hpp"
#include "primitives/rsa/cuda/crt_job.hpp"

namespace gpucrypt::test {
namespace {

using namespace cuda;

class CudaCrt : public DeviceTest {
 protected:
  void expect_right(Signatures& signatures) {
    if (!backend_) backend_.emplace(EngineOptions{}, pool_);
    backend_->run<Crt>(signatures.items());
    EXPECT_EQ(signatures.withheld(), 0);
  }

  void expect_right(const TestKey& key) {
    Signatures signatures;
    signatures.add(key, key.n - 2);
    signatures.add_random(key, device_is_slow() ? 1 : 100, random_);
    expect_right(signatures);
  }

  const DeviceKey& copy_of(const TestKey& key, KeyPart part = KeyPart::numbers) {
    return DeviceKey::of(*key.crt, device(), part);
  }

  std::optional<CudaBackend> backend_;
};

TEST_F(CudaCrt, TakesKeysOfEveryShape) {
  for (const auto& [p_bits, q_bits] : {std::pair(256, 256), {250, 263}, {600, 100}, {90, 530}}) {
    SCOPED_TRACE(p_bits);
    expect_right(rsa_key(p_bits, q_bits, random_));
  }
  for (const mpz_class& e : {mpz_class(3), mpz_class(power_of_two(70) + 25)})
    expect_right(rsa_key(256, 256, random_, e));
}

TEST_F(CudaCrt, TakesKeysOfEverySize) {
  for (const auto& [p_bits, q_bits] : {std::pair(512, 512),
                                       {768, 768},
                                       {1024, 1024},
                                       {1025, 1024},
                                       {1536, 1536},
                                       {2048, 2048},
                                       {3072, 3072},
                                       {4096, 4096},
                                       {200, 7992}}) {
    SCOPED_TRACE(p_bits);
    const bool quick = device_is_slow() ? p_bits != 1024 : p_bits > 2048 || q_bits > 2048;
    expect_right(quick ? identity_key(p_bits, q_bits, random_) : rsa_key(p_bits, q_bits, random_));
  }
}

TEST_F(CudaCrt, TakesInputsAtTheEdges) {
  const TestKey key = rsa_key(200, 256, random_);
  Bytes p(key.crt->p->bytes());
  store_limbs(p, key.crt->p->limbs());
  Signatures signatures;
  for (const mpz_class& input :
       std::vector<mpz_class>{0, 1, key.n - 1, to_mpz(p), key.n / to_mpz(p), key.n - to_mpz(p)}) {
    signatures.add(key, input);
  }
  expect_right(signatures);
}

TEST_F(CudaCrt, TakesAKeyForEachItem) {
  std::deque<TestKey> keys;
  Signatures signatures;
  for (int i = 0; i < 6; ++i) {
    signatures.add_random(keys.emplace_back(rsa_key(256 - i, 250, random_, i % 2 == 0 ? 17 : 65537)), 1 + i % 2,
                          random_);
  }
  // More keys than one piece uploads, and more items than a team kernel would be given.
  for (std::size_t i = 0; i < 150 * multiprocessors(); ++i) {
    signatures.add_random(keys.emplace_back(identity_key(256, 256, random_)), 1, random_);
  }
  expect_right(signatures);
}

TEST_F(CudaCrt, SignsOnTheTensorCores) {
  if (!has_tensor_kernel(device(), 32)) GTEST_SKIP() << "this needs sm_80";
  const TestKey key = rsa_key(600, 590, random_);
  Signatures signatures;
  signatures.add_random(key, 19, random_);
  CrtJob job(signatures.items(), {tensor_power_kernel(32), team_plan_kernel(12)});
  run(job);
  EXPECT_EQ(signatures.withheld(), 0);
}

TEST_F(CudaCrt, GivesOnlyBusyKeysAMatrix) {
  if (!has_tensor_kernel(device(), 32)) GTEST_SKIP() << "this needs sm_80";
  std::deque<TestKey> keys;
  Signatures signatures;
  for (const std::size_t count :
       {std::size_t{3}, kBusyRun + 1, std::size_t{1}, std::max(kBusyRun, 40 * multiprocessors())}) {
    signatures.add_random(keys.emplace_back(identity_key(1000, 20, random_)), count, random_);
  }
  expect_right(signatures);
  for (std::size_t i = 0; i < keys.size(); ++i)
    EXPECT_EQ(copy_of(keys[i], KeyPart::matrices).is_uploaded(), i % 2 == 1);
}

TEST_F(CudaCrt, WithholdsResultsOfAWrongKey) {
  for (SecretBytes CrtKey::* part : {&CrtKey::dp, &CrtKey::dq, &CrtKey::q_inverse}) {
    const TestKey good = rsa_key(128, 128, random_);
    const TestKey bad = rsa_key(128, 128, random_);
    (*bad.crt.*part)[9] ^= 4;
    Signatures signatures;
    signatures.add_random(good, 1, random_);
    signatures.add_random(bad, 2, random_);
    CrtJob job(signatures.items(), kernels_for_one(device(), good));
    run(job);
    EXPECT_EQ(signatures.withheld(), 2);
    EXPECT_FALSE(signatures.items()[0].faulty);
  }
}

class TamperedJob : public CrtJob {
 public:
  using CrtJob::CrtJob;
  void pack(const Piece& piece) override {
    CrtJob::pack(piece);
    on_upload(piece);
  }
  void unpack(const Piece& piece) override {
    on_download(piece);
    CrtJob::unpack(piece);
  }

  std::function<void(const Piece&)> on_upload = [](const Piece&) {};
  std::function<void(const Piece&)> on_download = [](const Piece&) {};
};

TEST_F(CudaCrt, AWrongResultNeverLeavesTheDevice) {
  const TestKey key = rsa_key(128, 128, random_);
  key.crt->dp[3] ^= 1;
  Signatures signatures;
  signatures.add_random(key, 1, random_);
  TamperedJob job(signatures.items(), kernels_for_one(device(), key));
  job.on_download = [](const Piece& piece) { EXPECT_EQ(to_mpz(piece.output.first(64)), 0); };
  run(job);
  EXPECT_EQ(signatures.withheld(), 1);
}

TEST_F(CudaCrt, CatchesDamageToEitherCopy) {
  const TestKey key = identity_key(256, 256, random_);
  constexpr std::size_t kBytes = 64;
  const std::vector<std::function<void(std::span<std::uint8_t>)>> damages = {
      [](auto numbers) { numbers[0] ^= 1; }, [](auto numbers) { numbers[kBytes - 2] ^= 0x80; },
      [](auto numbers) { numbers[3] ^= 0x80, numbers[11] ^= 0x80; },
      [](auto numbers) { std::ranges::fill(numbers.first(kBytes), 0); },
      [](auto numbers) { std::ranges::copy(numbers.subspan(kBytes, kBytes), numbers.begin()); }};
  for (const auto& damage : damages) {
    for (const bool upload : {true, false}) {
      Signatures signatures;
      signatures.add_random(key, 2, random_);
      TamperedJob job(signatures.items(), kernels_for_one(device(), key));
      (upload ? job.on_upload : job.on_download) = [&](const Piece& piece) {
        damage(upload ? piece.input : piece.output);
      };
      run(job);
      EXPECT_EQ(signatures.withheld(), 1);
      EXPECT_TRUE(signatures.items()[0].faulty);
    }
  }
}

TEST(CudaChecksum, FollowsItsDefinitionAtEveryLength) {
  Random random(1);
  for (const std::size_t length : {0, 1, 3, 4, 5, 7, 8, 9, 13, 257, 1023, 1024}) {
    const Bytes number = random.bytes(length);
    mpz_class sum = kChecksumBase;
    for (std::size_t i = 0; 4 * i < length; ++i) {
      sum += (to_mpz(number) >> 32 * i) % power_of_two(32) * gmp_power(kChecksumBase, i + 1, power_of_two(64));
    }
    EXPECT_EQ(checksum(number), mpz_class(sum % power_of_two(64)).get_ui()) << length;
  }
}

// That the damage shows proves that the second call did not upload the key again.
TEST_F(CudaCrt, UploadsAKeyOnceAndAgainAfterAFault) {
  const TestKey key = rsa_key(128, 128, random_);
  expect_right(key);
  ASSERT_EQ(cudaMemset(copy_of(key).data() + KeyLayout(*key.crt).dq, 0x55, 4), cudaSuccess);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  Signatures signatures;
  signatures.add_random(key, 1, random_);
  CudaBackend({}, pool_).run<Crt>(signatures.items());
  EXPECT_EQ(signatures.withheld(), 1);
  expect_right(signatures);
}

TEST_F(CudaCrt, WipesAndFreesAKeyThatOutlivesItsEngine) {
  for (const KeyPart part : {KeyPart::numbers, KeyPart::matrices}) {
    TestKey key = identity_key(1024, 1024, random_);
    TestKey neighbour = identity_key(1024, 1024, random_);  // keeps the slab, so that it can still be read
    const std::array<const CrtKey*, 2> both = {key.crt.get(), neighbour.crt.get()};
    upload_keys(both, part, *DeviceSet({}, pool_).devices().front(), pool_);

    const std::uint8_t* memory = copy_of(key, part).data();
    const std::size_t size = copy_of(key, part).size();
    EXPECT_EQ(read_device(memory, 128), Bytes(reinterpret_cast<const std::uint8_t*>(key.crt->p->limbs().data()),
                                              reinterpret_cast<const std::uint8_t*>(key.crt->p->limbs().data()) + 128));
    key.crt.reset();
    EXPECT_EQ(read_device(memory, size), Bytes(size, 0));

    neighbour.crt.reset();
    cudaPointerAttributes attributes{};
    EXPECT_FALSE(tolerate(cudaPointerGetAttributes(&attributes, memory)) && attributes.type == cudaMemoryTypeDevice);
  }
}

}  // namespace
}  // namespace gpucrypt::test
