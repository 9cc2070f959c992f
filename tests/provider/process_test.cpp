// The provider as a guest in a program's threads and jobs: who computes, cancelling, and the ways that a process ends.
#include <pthread.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "fixture.hpp"

namespace provider_test {
namespace {

TEST_F(Provider, OneThreadSignsByItself) {
  for (unsigned char seed = 0; seed < 100; ++seed) ASSERT_EQ(sign(kOurs, seed), sign(kTheirs, seed));
  EXPECT_LE(entries_of("/proc/self/task"), threads_before_loading_ + 1);  // the one that writes the counters
  Counts counts = unload();
  EXPECT_EQ(counts["computed_by_caller"], 100);
  EXPECT_EQ(counts["signatures"], 100);
}

// Two jobs in a row without company show that jobs need not have any.
void run_two_lone_jobs(const Provider& test) {
  for (int i = 0; i < 2; ++i) {
    Job job{.test = &test};
    ASSERT_EQ(job.resume(), ASYNC_PAUSE);
    ASSERT_TRUE(job.finishes());
  }
}

TEST_F(Provider, FurtherLoneJobsNeitherPauseNorGetADescriptor) {
  run_two_lone_jobs(*this);
  for (const bool pss : {false, true}) {
    Job job{.test = this, .seed = 1, .pss = pss};
    ASSERT_EQ(job.resume(), ASYNC_FINISH);
    EXPECT_EQ(job.returned, 1);
    EXPECT_TRUE(pss || job.signature == sign(kTheirs, 1));
    EXPECT_TRUE(job.descriptors().empty());
  }
  EXPECT_EQ(unload()["computed_by_caller"], 2);
}

// However slow the machine, every gap is short beside this wait.
class ProviderWithLongWait : public Provider {
 public:
  ProviderWithLongWait() { wait_us_ = "10000000"; }
};

TEST_F(ProviderWithLongWait, JobsThatComeInAStreamPauseAgain) {
  run_two_lone_jobs(*this);
  std::vector<Job> jobs(60);
  for (unsigned char seed = 0; Job& job : jobs) (job = {.test = this, .seed = seed++}).resume();
  long paused = 0;
  for (Job& job : jobs) {
    if (!job.descriptors().empty()) {
      ++paused;
      ASSERT_TRUE(job.finishes());
    }
    EXPECT_EQ(job.signature, sign(kTheirs, job.seed));
  }
  EXPECT_GT(paused, 0);
  EXPECT_EQ(unload()["computed_by_caller"], 60 - paused);
}

// The parameter says whether it signs in a job, and so through the queue.
class ProviderOnBothWays : public Provider, public testing::WithParamInterface<bool> {};
INSTANTIATE_TEST_SUITE_P(InAJob, ProviderOnBothWays, testing::Bool());

// Returns what `body` does. In a job, the thread sleeps inside the provider until a worker has the result.
int run_blocking(int (*body)(), bool in_job) {
  if (!in_job) return body();
  const auto without_pauses = [](void* argument) {
    ASYNC_block_pause();
    const int returned = (*static_cast<int (**)()>(argument))();
    ASYNC_unblock_pause();
    return returned;
  };
  Job job;
  void* argument = static_cast<void*>(&body);
  EXPECT_EQ(ASYNC_start_job(&job.job, job.waiting.get(), &job.returned, without_pauses, argument, sizeof body),
            ASYNC_FINISH);
  return job.returned;
}

TEST_P(ProviderOnBothWays, ACancelledThreadFinishesItsSignatureFirst) {
  static Bytes signature;
  static KeyContext signing(nullptr, EVP_PKEY_CTX_free);
  signing = context(kOurs, EVP_PKEY_sign_init, RSA_PKCS1_PADDING);
  const auto body = [](void* /*unused*/) -> void* {
    pthread_cancel(pthread_self());  // it stays pending until a call that may block
    run_blocking([] { return (signature = apply(EVP_PKEY_sign, signing, Bytes(32, 1))).empty() ? 0 : 1; }, GetParam());
    pthread_testcancel();
    return nullptr;
  };
  pthread_t thread{};
  void* ending = nullptr;
  ASSERT_EQ(pthread_create(&thread, nullptr, body, nullptr), 0);
  pthread_join(thread, &ending);
  signing.reset();
  EXPECT_EQ(ending, PTHREAD_CANCELED);
  EXPECT_EQ(std::exchange(signature, {}), sign(kTheirs, 1));
  EXPECT_EQ(unload()["computed_by_caller"], GetParam() ? 0 : 1);
}

// The child of a thread has only that thread, which ends as main() does with pthread_exit(): without a call of exit().
TEST_P(ProviderOnBothWays, AProcessEndsWithItsOwnLastThread) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer loses track of a child's first thread";
#endif
  pid_t child = -1;
  std::fflush(nullptr);
  std::thread([&] {
    child = fork();
    if (child != 0) return;
    if (std::atexit([] { _exit(0); }) != 0) _exit(1);
    Job job{.test = this, .pss = true};
    if (!(GetParam() ? job.resume() == ASYNC_PAUSE && job.finishes() : signs_with_pss())) _exit(1);
  }).join();
  // The provider's threads block every signal that could be a child's own alarm.
  int status = -1;
  for (int i = 0; i < 3000 && waitpid(child, &status, WNOHANG) == 0; ++i) usleep(10'000);
  if (status == -1) kill(child, SIGKILL);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(counts()["signatures"], 1);
}

// A process of its own, so that this handler is older than any static of the module's and runs after they have ended.
TEST(ProviderAtExit, AKeyLoadsAndSigns) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  struct Session : Provider {
    void TestBody() override {}
    void drop_key() { EVP_PKEY_free(std::exchange(key_, nullptr)); }
    bool signs_with_a_new_key() {
      key_ = EVP_PKEY_Q_keygen(library_, kOurs, "RSA", 8 * kKeyBytes);
      return sign(kOurs, 1) == sign(kTheirs, 1) && unload()["signatures"] == 1;
    }
  };
  const auto run = [] {
    static Session& session = *new Session;
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
    std::atexit([] {
      const bool signs = session.signs_with_a_new_key();
      session.TearDown();
      _exit(signs ? 0 : 1);
    });
    session.SetUp();
    session.drop_key();  // no key keeps alive what keys share
    std::exit(1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

// The worker is held up until it has seen the caller asleep, which a caller that spins never is.
TEST_F(Provider, AJobThatMayNotPauseSleepsInstead) {
  static std::atomic<bool> slept;
  static KeyContext signing(nullptr, EVP_PKEY_CTX_free);
  slept = false;
  signing = context(kOurs, EVP_PKEY_sign_init, RSA_PKCS1_PADDING);
  before_blinding = [] {
    const std::string caller = "/proc/self/task/" + std::to_string(getpid());
    for (int i = 0; i < 60'000 && !slept; ++i) {
      usleep(1000);
      slept = is_asleep_or_gone(caller);
    }
  };
  EXPECT_EQ(run_blocking([] { return apply(EVP_PKEY_sign, signing, Bytes(32)).empty() ? 0 : 1; }, true), 1);
  before_blinding = nullptr;
  EXPECT_TRUE(slept);
  signing.reset();
  EXPECT_EQ(unload()["computed_by_caller"], 0);
}

}  // namespace
}  // namespace provider_test
