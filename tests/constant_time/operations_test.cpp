// What each operation declares to be secret steers no branch and no address.
#include "support/operations.hpp"
#include "engine/run.hpp"
#include "valgrind.hpp"

namespace gpucrypt::test {
namespace {

class DeclaredSecrets : public ValgrindTest {};
GPUCRYPT_UNDER_VALGRIND(DeclaredSecrets);

TEST_P(DeclaredSecrets, SteerNothingAndReachTheSecretResults) {
  for_each_operation([&]<class Op>(Op, const typename Op::Shape& shape, const char* name) {
    Samples<Op> samples(shape, 5);
    const auto for_each_input = [&](const auto& apply) {
      for (const auto& column : Op::columns(shape)) {
        for (const auto& item : samples.items()) {
          if (column.is_secret() && !column.is_output()) apply(column.of(item));
        }
      }
    };
    const typename Op::Item* const items = samples.items().data();
    for_each_input(mark_secret);
    run_once<Op>(EngineCore::enter(engine()), samples.items(), Attempt::first);
    for_each_input(declassify_bytes);  // since samples may share a key with later self-tests
    EXPECT_EQ(reports(), 0) << name;
    for (const auto& column : Op::columns(shape)) {
      std::size_t secret = 0;
      for (std::size_t i = 0; i < 5; ++i) secret = std::max(secret, longest_secret_run(column.of(items[i])));
      EXPECT_EQ(secret != 0, column.role == Role::secret_output) << name << ": " << column.name;
    }
  });
}

}  // namespace
}  // namespace gpucrypt::test
