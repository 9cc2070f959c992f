// One operation's results as the next one's operands, without a way through the host where there is a GPU.
#include <gtest/gtest.h>

#include <deque>
#include <memory>
#include <set>

#include "engine/run.hpp"
#include "ntru/polynomials.hpp"
#include "primitives/ntru/operations.hpp"
#include "primitives/ntru/params.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/own_process.hpp"

namespace gpucrypt::test {
namespace {

// a * h * h * ... for each of some a.
class Chain {
 public:
  Chain(const Engine& engine, std::size_t items) : engine_(engine), items_(items) {
    Random random(67);
    const auto fill = [&](std::size_t count) {
      const Bytes bytes = random.bytes(count * kStride);
      return SecretBytes(bytes.begin(), bytes.end());
    };
    links_.emplace_back(fill(1));
    links_.emplace_back(fill(items));
  }

  const Buffer& extend() {
    Buffer& a = links_.back();
    Buffer& product = links_.emplace_back(items_ * kStride);
    run_in_buffers<ntru::Convolve>(engine_, kShape, items_,
                                   {{{&a, 0, kStride}, {&links_[0]}, {}, {&product, 0, kStride}}});
    return product;
  }

  void expect_right() const {
    const auto item = [](const Buffer& buffer, std::size_t i) {
      return copy_of(buffer.read().subspan(i * kStride, 2 * kN));
    };
    for (std::size_t i = 0; i < items_; ++i) {
      Bytes expected = item(links_[1], i);
      for (std::size_t link = 2; link < links_.size(); ++link)
        expected = gmp_convolution({kN, 1 << 16}, expected, item(links_[0], 0));
      ASSERT_EQ(item(links_.back(), i), expected) << i;
    }
  }

  static constexpr std::size_t kN = 67;
  static constexpr std::size_t kStride = BufferColumn::stride_for(2 * kN);

 private:
  static constexpr Convolution kShape{.n = kN, .log_q = 16, .ternary = false, .shared_h = true};

  Engine engine_;
  std::size_t items_;
  std::deque<Buffer> links_;
};

// A constant polynomial.
Buffer three() { return Buffer(SecretBytes{3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}); }

void square(const Engine& engine, Buffer& from, Buffer& to) {
  run_in_buffers<ntru::Convolve>(engine, {.n = 8, .log_q = 16, .ternary = false}, 1, {{{&from}, {&from}, {}, {&to}}});
}

class Buffers : public BackendTest {};
GPUCRYPT_ON_EVERY_BACKEND(Buffers);

TEST_P(Buffers, CarryResultsToTheNextOperationWhereTheyWereComputed) {
  Chain chain(engine(), 37);
  const Buffer& first = chain.extend();
  const Buffer& second = chain.extend();
  EXPECT_EQ(second.is_on_host(), !on_cuda());
  chain.expect_right();
  EXPECT_EQ(first.is_on_host(), !on_cuda()) << "it was never fetched";
  EXPECT_EQ(items_run(), 2 * 37);
}

TEST_P(Buffers, LeaveRandomnessToBeDrawnAndMayBeEmpty) {
  constexpr std::size_t kItems = 3;
  const ntru::PrivateKey key = ntru::PrivateKey::generate(ntru::Params::hps2048509);
  const KemSet& set = ntru::kem_set(key.params());
  const std::size_t stride = BufferColumn::stride_for(set.packed_bytes);
  const ntru::PublicKey public_key = key.public_key();
  SecretBytes padded(public_key.encoded().begin(), public_key.encoded().end());
  padded.resize(stride);
  Buffer shared(padded);
  Buffer secrets(kItems * kKemSecretBytes);
  Buffer ciphertexts(kItems * stride);
  run_in_buffers<ntru::Encapsulate>(engine(), set, kItems,
                                    {{{&shared}, {}, {&secrets, 0, kKemSecretBytes}, {&ciphertexts, 0, stride}}});
  std::set<Bytes> different;
  for (std::size_t i = 0; i < kItems; ++i) {
    const Bytes secret = copy_of(secrets.read().subspan(i * kKemSecretBytes, kKemSecretBytes));
    const Results received = ntru::decapsulate(Engine({.backend = Backend::reference}), key,
                                               {ciphertexts.read().subspan(i * stride, set.packed_bytes)});
    EXPECT_EQ(copy_of(received.at(0)), secret);
    different.insert(secret);
  }
  EXPECT_EQ(different.size(), kItems);

  Buffer x = three();
  Buffer no_addend(SecretBytes{});
  Buffer nine(16);
  run_in_buffers<ntru::Convolve>(engine(), {.n = 8, .log_q = 16, .ternary = false}, 1,
                                 {{{&x}, {&x}, {&no_addend}, {&nine}}});
  EXPECT_EQ(nine.read()[0], 9);
}

TEST(CudaBuffers, KeepTheEngineWhoseDeviceHoldsThem) {
  if (!cuda_problem().empty()) GTEST_SKIP() << cuda_problem();
  auto part_of_engine = std::make_shared<int>();
  const std::weak_ptr<int> watch = part_of_engine;
  {
    Buffer x = three();
    {
      Buffer nine(16);
      square(Engine({.backend = Backend::cuda, .log = [kept = std::move(part_of_engine)](std::string_view) {}}), x,
             nine);
      ASSERT_FALSE(watch.expired());
      EXPECT_EQ(nine.read()[0], 9);
    }
    EXPECT_FALSE(watch.expired()) << "the operand has a copy there too";
  }
  EXPECT_TRUE(watch.expired());
}

TEST(CudaBuffers, StayOnTheHostIfTheDeviceHasNoRoom) {
  if (!cuda_problem().empty()) GTEST_SKIP() << cuda_problem();
  constexpr std::size_t kItems = 500;
  Chain chain(
      Engine({.backend = Backend::cuda, .devices = {0}, .device_memory_limit = 5 * kItems * Chain::kStride / 2}),
      kItems);
  EXPECT_FALSE(chain.extend().is_on_host());
  EXPECT_TRUE(chain.extend().is_on_host());
  EXPECT_TRUE(chain.extend().is_on_host());
  chain.expect_right();
}

TEST(CudaBuffers, DecideWhereTheNextOperationRuns) {
  if (!cuda_problem().empty()) GTEST_SKIP() << cuda_problem();
  const Engine demanding({.backend = Backend::cuda});
  const Engine automatic({.threads = 1});
  Buffer x = three();
  std::deque<Buffer> powers;
  square(demanding, x, powers.emplace_back(16));
  square(automatic, x, powers.emplace_back(16));
  EXPECT_EQ(automatic.counters().cuda_items, 0);
  square(automatic, powers[0], powers.emplace_back(16));
  EXPECT_EQ(automatic.counters().cuda_items, 1);
  EXPECT_EQ(powers[2].read()[0], 81);
}

TEST(CudaBuffers, SayThatTheirDeviceIsLost) {
  if (!can_plant_faults()) GTEST_SKIP() << "this needs the emulator, to plant a fault";
  if (!in_own_process()) return;
  Chain chain(Engine({.backend = Backend::cuda}), 3);
  const Buffer& product = chain.extend();
  plant("PTXRUN_FAIL", "cudaMemcpyAsync:1+:719");
  EXPECT_TRUE(throws([&] { return product.read(); }, ErrorCode::device_failure, "lay on device 0 alone"));
  EXPECT_FALSE(product.is_on_host());
}

}  // namespace
}  // namespace gpucrypt::test
