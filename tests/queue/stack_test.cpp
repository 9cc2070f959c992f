// An ASYNC job of OpenSSL has 32 KB of stack. libssl and a signal's frame need their share, so the queue may take half.
#include <ucontext.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>

#include "gpucrypt/rsa.hpp"
#include "queue/fixture.hpp"
#include "support/seeded_rsa.hpp"

namespace gpucrypt::test {
namespace {

constexpr std::ptrdiff_t kMostStack = 16 * 1024;

std::ptrdiff_t stack_used_by(const std::function<void()>& body) {
  static const std::function<void()>* running = nullptr;
  running = &body;
  constexpr std::uint8_t kUntouched = 0xa5;
  Bytes stack(std::size_t{1} << 18, kUntouched);
  ucontext_t here{};
  ucontext_t there{};
  getcontext(&there);
  there.uc_stack = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  there.uc_link = &here;
  makecontext(&there, [] { (*running)(); }, 0);
  swapcontext(&here, &there);
  return stack.end() - std::ranges::find_if(stack, [](std::uint8_t byte) { return byte != kUntouched; });
}

TEST(QueueStack, SubmittingNeedsLittle) {
  if (kSanitized) GTEST_SKIP() << "sanitizers keep stacks of their own";
  const rsa::PrivateKey key = SeededKey(4096).key();
  Queue queue(Engine{});
  std::atomic<bool> signed_well = false;
  const std::ptrdiff_t used = stack_used_by([&] {
    queue.submit(rsa::sign_request(key, rsa::Pss{}, "message"),
                 [&](const Result& result) { signed_well = result.ok(); });
  });
  queue.close();
  EXPECT_TRUE(signed_well);
  EXPECT_LT(used, kMostStack);
}

// An engine reads GPUCRYPT_CPU when it is made.
Engine engine_on_path(const std::string& path) {
  if (path == "reference") return Engine({.backend = Backend::reference});
  const char* set = std::getenv("GPUCRYPT_CPU");
  const std::string before = set != nullptr ? set : "";
  setenv("GPUCRYPT_CPU", path.c_str(), 1);
  const Engine engine;
  setenv("GPUCRYPT_CPU", before.c_str(), 1);
  return engine;
}

// The first request of a queue also runs the known-answer tests, and the first with a key makes that key's constants.
TEST(QueueStack, ComputingNowNeedsLittleAtEverySizeOnEveryPath) {
  if (kSanitized) GTEST_SKIP() << "sanitizers keep stacks of their own";
  std::vector<SeededKey> keys;
  for (const std::size_t bits : {512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192, 16384}) keys.emplace_back(bits);
  keys.emplace_back(std::vector{seeded_prime(1088, 0), seeded_prime(960, 0)});
  constexpr rsa::Options kBlinded{.blinding = true};
  for (const std::string path : {"avx512-ifma", "avx512", "avx2", "portable", "reference"}) {
    Queue queue(engine_on_path(path));
    std::ptrdiff_t deepest = 0;
    for (const SeededKey& seeded : keys) {
      const rsa::PrivateKey key = seeded.key();
      std::vector<Request> requests = {rsa::sign_request(key, rsa::Pss{.hash = rsa::Hash::sha1}, "message", kBlinded)};
      // Padding takes the same stack at every size.
      if (seeded.bytes() == 256) {
        for (const rsa::EncryptionScheme& scheme : {rsa::EncryptionScheme(rsa::Oaep{}), {rsa::Pkcs1Encryption{}}}) {
          const Results sealed = rsa::encrypt(cpu_engine(1), key.public_key(), scheme, {"secret"});
          requests.push_back(rsa::decrypt_request(key, scheme, sealed[0], kBlinded));
        }
      }
      for (const Request& request : requests) {
        const std::ptrdiff_t used = stack_used_by([&] { EXPECT_TRUE(queue.compute_now(request).ok()); });
        EXPECT_LT(used, kMostStack) << path << ", " << 8 * seeded.bytes() << " bits";
        deepest = std::max(deepest, used);
      }
    }
    RecordProperty("deepest_" + path, static_cast<int>(deepest));
  }
}

}  // namespace
}  // namespace gpucrypt::test
