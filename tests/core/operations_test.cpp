// What the engine does for any operation, from its declaration alone.
#include "support/operations.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "engine/run.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

TEST(SelfTest, PassesThePlainVersionAndCatchesAFlipInAnyResult) {
  for_each_operation([]<class Op>(Op, const typename Op::Shape& shape, const char* name) {
    EXPECT_TRUE(passes_self_test<Op>(shape, 5, Op::reference)) << name;
    EXPECT_FALSE(passes_self_test<Op>(shape, 5, [](const auto&, auto) {})) << name;
    for (const auto& column : Op::columns(shape)) {
      const auto with_a_flip = [&](const auto& same, auto items) {
        Op::reference(same, items);
        const_cast<std::uint8_t&>(column.of(items.back()).back()) ^= 1;
      };
      EXPECT_FALSE(column.is_output() && passes_self_test<Op>(shape, 5, with_a_flip)) << name << ": " << column.name;
    }
  });
}

template <class Op>
bool notices_a_zero(const typename Op::Shape& shape, std::size_t lane) {
  return !passes_self_test<Op>(shape, lane + 1, [&](const auto& same, auto items) {
    Op::reference(same, items);
    std::ranges::fill(items[lane].output(), 0);
  });
}

TEST(SelfTest, CatchesALaneWhosePowersAreAllZero) {
  for (const std::size_t bytes : {32, 64, 96, 128}) {
    for (std::size_t lane = 0; lane < 16; ++lane) {
      SCOPED_TRACE(testing::Message() << bytes << " bytes, lane " << lane);
      EXPECT_TRUE(notices_a_zero<FixedWindow>({bytes, 8}, lane));
      EXPECT_TRUE(notices_a_zero<FixedWindow>({bytes, 16, true}, lane));
      EXPECT_EQ(notices_a_zero<PlannedPower>({bytes, 1}, lane), lane != 2) << "only the third has no inverse";
    }
  }
}

TEST(SelfTest, HasSamplesOfBothOutcomes) {
  Samples<Crt> keys({.modulus_bytes = 128, .prime_bytes = 64}, 2);
  Crt::reference(keys.shape(), keys.items());
  EXPECT_TRUE(std::ranges::equal(keys.items()[0].output(), keys.items()[0].input));
  EXPECT_TRUE(keys.items()[1].faulty);
  Samples<PlannedPower> plans({.modulus_bytes = 64, .steps = 1}, 3);
  PlannedPower::reference(plans.shape(), plans.items());
  EXPECT_FALSE(plans.items()[0].no_inverse);
  EXPECT_TRUE(plans.items()[2].no_inverse);
}

// An operation that no back end has heard of. It spoils the first result of as many calls as its shape says.
struct Spoilers {
  std::atomic<int>* left;
};
struct NegationItem {
  const std::uint8_t* x = nullptr;
  std::uint8_t* negated = nullptr;
  const Spoilers* shape = nullptr;
  bool faulty = false;
};
struct Negate : ShapedOperation<Spoilers, NegationItem> {
  static auto columns(const Shape&) {
    return std::array{column<&Item::x>("x", Role::secret_input, 1),
                      column<&Item::negated>("-x", Role::secret_output, 1)};
  }
  static void reference(const Shape& shape, std::span<Item> items) {
    for (Item& item : items) item = {item.x, &(*item.negated = static_cast<std::uint8_t>(-*item.x)), item.shape};
    items.front().faulty = (*shape.left)-- > 0;
  }
  static Item sample(const Shape& shape, std::size_t, SampleArena& arena) {
    return {.x = arena.arbitrary_bytes(1).data(), .shape = &shape};
  }
  static Workload workload(const Shape& shape, std::size_t items) {
    return {.items = items, .item_seconds = 1e-9, .load = Load::of<Negate>(shape, items)};
  }
};

class AnyOperation : public BackendTest {};
GPUCRYPT_ON_EVERY_BACKEND(AnyOperation);

TEST_P(AnyOperation, MatchesItsPlainVersion) {
  for_each_operation([&]<class Op>(Op, const typename Op::Shape& shape, const char* name) {
    const std::uint64_t before = items_run();
    EXPECT_TRUE(passes_self_test<Op>(shape, 7, [&](const auto&, auto items) {
      std::vector reordered(items.begin(), items.end());
      run_once<Op>(EngineCore::enter(engine()), reordered, Attempt::first);
      const auto columns = Op::columns(shape);
      const auto& result = *std::ranges::find_if(columns, [](const auto& any) { return any.is_output(); });
      std::ranges::sort(reordered, {}, [&](const auto& item) {
        return std::ranges::find(items, result.of(item).data(), [&](const auto& any) { return result.of(any).data(); });
      });
      std::ranges::copy(reordered, items.begin());
    })) << name;
    EXPECT_EQ(items_run() - before, 7) << name;
  });
}

TEST_P(AnyOperation, IsSlicedCountedAndRetriedThoughItHasNoRunner) {
  std::atomic<int> spoilers = 1;
  const Spoilers shape{&spoilers};
  const Bytes numbers = Random(4).bytes(kLargestSlice + 5);
  Bytes negated(numbers.size());
  EngineCore& core = EngineCore::enter(engine());
  run_in_slices<Negate>(core, shape, numbers.size(),
                        [&](std::size_t i) { return NegationItem{&numbers[i], &negated[i], &shape}; });
  EXPECT_TRUE(std::ranges::equal(numbers, negated, [](int x, int y) { return (x + y) % 256 == 0; }));
  EXPECT_LE(spoilers, -2) << "two slices or more, and a second try";
  const Counters counters = engine().counters();
  EXPECT_EQ(counters.cpu_items + counters.reference_items, numbers.size());
  EXPECT_EQ(counters.faults, 1);

  spoilers = 2;
  NegationItem item{numbers.data(), negated.data(), &shape};
  EXPECT_FALSE(run<Negate>(core, {&item, 1}));
  EXPECT_EQ(engine().counters().faults, 3);
}

TEST(Buffer, CannotBeReadBeforeItIsWritten) {
  Buffer buffer(16);
  static_cast<void>(buffer.room_on_host());
  EXPECT_TRUE(throws([&] { return buffer.read(); }, ErrorCode::invalid_argument, "never computed"));
}

}  // namespace
}  // namespace gpucrypt::test
