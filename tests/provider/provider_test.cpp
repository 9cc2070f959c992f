// The provider through libcrypto's API, held to the default provider: what no command reaches.
#include <openssl/rand.h>
#include <sys/random.h>

#include <latch>
#include <thread>

#include "fixture.hpp"

namespace {
bool module_gets_no_entropy = false;
}  // namespace

// This takes the place of the C library's. libcrypto asks for seeds, which are shorter than a key.
extern "C" __attribute__((visibility("default"))) int getentropy(void* buffer, std::size_t length) {
  if (length > provider_test::kKeyBytes) {
    if (module_gets_no_entropy) return -1;
    if (provider_test::before_blinding != nullptr) provider_test::before_blinding();
  }
  return std::cmp_equal(getrandom(buffer, length, 0), length) ? 0 : -1;
}

namespace provider_test {
namespace {

TEST_F(Provider, JobsPauseAndAreWokenThroughTheirDescriptors) {
  std::vector<Job> jobs(40);
  for (unsigned char seed = 0; Job& job : jobs) job = {.test = this, .seed = seed++};
  for (int round = 0; round < 2; ++round) {
    for (Job& job : jobs) ASSERT_EQ(job.resume(), ASYNC_PAUSE);
    for (Job& job : jobs) {
      ASSERT_TRUE(job.finishes());
      EXPECT_FALSE(job.readable_within(0));
      EXPECT_EQ(job.descriptors().size(), 1U);
      EXPECT_EQ(job.signature, sign(kTheirs, job.seed++));
    }
  }
  EXPECT_EQ(unload()["signatures"], 80);
}

TEST_F(Provider, JobsMayShareAWaitContext) {
  std::vector<Job> jobs(5);
  const auto shared = jobs.front().waiting;
  for (unsigned char seed = 0; Job& job : jobs) job = {.test = this, .seed = seed++, .waiting = shared};
  for (int round = 0; round < 2; ++round) {
    for (Job& job : jobs) ASSERT_EQ(job.resume(), ASYNC_PAUSE);
    for (Job& job : jobs) {
      do {
        ASSERT_TRUE(job.readable_within(60'000));
      } while (job.resume() == ASYNC_PAUSE);
      ASSERT_EQ(job.signature, sign(kTheirs, job.seed++));
    }
    EXPECT_FALSE(jobs.front().readable_within(0));
    EXPECT_EQ(jobs.front().descriptors().size(), jobs.size());
  }
}

TEST_F(Provider, ALoneJobPausesAndMayBeResumedEarly) {
  Job job{.test = this, .seed = 1};
  ASSERT_EQ(job.resume(), ASYNC_PAUSE);
  while (job.resume() == ASYNC_PAUSE) std::this_thread::yield();
  EXPECT_EQ(job.signature, sign(kTheirs, 1));
  EXPECT_FALSE(job.readable_within(0));
}

TEST_F(Provider, AJobWithoutAWaitContextStillSigns) {
  Job job{.test = this, .seed = 1};
  job.waiting.reset();
  EXPECT_EQ(job.resume(), ASYNC_FINISH);
  EXPECT_EQ(job.signature, sign(kTheirs, 1));
}

TEST_F(Provider, AConnectionMayBeFreedWhileItsJobIsPaused) {
  EXPECT_TRUE(succeeds_in_child([&] {
    Job first{.test = this, .seed = 1};
    if (first.resume() != ASYNC_PAUSE || !first.finishes()) return false;
    const std::ptrdiff_t descriptors = entries_of("/proc/self/fd");
    for (int i = 0; i < 100; ++i) {
      Job dropped{.test = this, .seed = 2};
      Job sharing{.test = this, .seed = 3, .waiting = dropped.waiting};
      if (dropped.resume() != ASYNC_PAUSE || sharing.resume() != ASYNC_PAUSE) return false;
    }
    // The counters file may be open just now.
    return entries_of("/proc/self/fd") <= descriptors + 1 && first.resume() == ASYNC_PAUSE && first.finishes() &&
           first.signature == sign(kTheirs, 1);
  }));
}

TEST_F(Provider, ThreadsShareAKey) {
  std::vector<Bytes> signatures(16);
  {
    std::vector<std::jthread> threads(16);
    for (unsigned char i = 0; i < 16; ++i) threads[i] = std::jthread([&, i] { signatures[i] = sign(kOurs, i); });
  }
  for (unsigned char i = 0; i < 16; ++i) EXPECT_EQ(signatures[i], sign(kTheirs, i));
  EXPECT_EQ(unload()["signatures"], 16);
}

TEST_F(Provider, ThreadsStartWithTheFirstSignatureAndEndWithUnloading) {
  const std::ptrdiff_t threads = entries_of("/proc/self/task");
  EXPECT_LE(threads, threads_before_loading_);
  Job job{.test = this, .seed = 1, .pss = true};
  ASSERT_EQ(job.resume(), ASYNC_PAUSE);
  ASSERT_TRUE(job.finishes());
  EXPECT_GT(entries_of("/proc/self/task"), threads);
  unload();
  // A joined thread leaves the list a moment later.
  for (int i = 0; i < 5000 && entries_of("/proc/self/task") > threads; ++i) usleep(1000);
  EXPECT_LE(entries_of("/proc/self/task"), threads);
}

TEST_F(Provider, AThreadThatDrewRandomBytesMayOutliveTheLibraryContext) {
  std::latch encrypted(1);
  std::latch freed(1);
  const std::jthread thread([&] {
    EXPECT_EQ(apply(EVP_PKEY_encrypt, context(kOurs, EVP_PKEY_encrypt_init, RSA_PKCS1_PADDING), {7}).size(), kKeyBytes);
    OPENSSL_thread_stop_ex(library_);
    encrypted.count_down();
    freed.wait();
  });
  encrypted.wait();
  unload();
  freed.count_down();
}

// These run in a new process, whose default context has made no generator yet.
TEST_F(Provider, PssIsForwardedIfTheDefaultContextHasNoGenerator) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    OSSL_PROVIDER_load(nullptr, "null");
    const bool signs = signs_with_pss() && sign(kOurs, 1) == sign(kTheirs, 1) && ERR_peek_error() == 0;
    Counts counts = unload();
    TearDown();
    _exit(signs && counts["forwarded_signatures"] == 1 && counts["signatures"] == 1 && counts["requests"] == 1 ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

TEST_F(Provider, WhatTheEngineFailsAtIsForwarded) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    // The primary generator is there, but a worker cannot make its own.
    RAND_get0_primary(nullptr);
    EVP_set_default_properties(nullptr, "provider=none");
    Job job{.test = this, .pss = true};
    const bool signs = job.resume() == ASYNC_PAUSE && job.finishes() && job.returned == 1;
    Counts counts = unload();
    TearDown();
    _exit(signs && counts["forwarded_signatures"] == 1 ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "OpenSSL takes over.*random bytes");
}

// Only blinding asks the kernel for random bytes here, so without them the library must fail and OpenSSL take over.
TEST_F(Provider, SigningAndDecryptingAreBlinded) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    module_gets_no_entropy = true;
    const Bytes block(kKeyBytes, 1);
    const Bytes root = apply(EVP_PKEY_sign, context(kOurs, EVP_PKEY_sign_init, RSA_NO_PADDING), block);
    const bool right = apply(EVP_PKEY_decrypt, context(kOurs, EVP_PKEY_decrypt_init, RSA_NO_PADDING), block) == root &&
                       !root.empty() && sign(kOurs, 1) == sign(kTheirs, 1);
    Counts counts = unload();
    TearDown();
    _exit(right && counts["forwarded_signatures"] == 2 && counts["forwarded_decryptions"] == 1 ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "OpenSSL takes over.*random");
}

TEST_F(Provider, AChildOfAParentThatHasSignedSignsAndCountsForItself) {
  ASSERT_EQ(sign(kOurs, 1), sign(kTheirs, 1));
  wait_until_other_threads_sleep();
  EXPECT_TRUE(succeeds_in_child([&] {
    Job job{.test = this, .seed = 2};
    return job.resume() == ASYNC_PAUSE && job.finishes() && job.signature == sign(kTheirs, 2) &&
           unload()["signatures"] == 1;
  }));
  EXPECT_EQ(sign(kOurs, 3), sign(kTheirs, 3));
  EXPECT_EQ(unload()["signatures"], 2);
}

class ProviderOnCuda : public Provider {
 public:
  ProviderOnCuda() { backend_ = "cuda"; }
};

TEST_F(ProviderOnCuda, AChildSignsWithItsParentsKey) {
  if (std::getenv("GPUCRYPT_TEST_NEEDS_CUDA") == nullptr) GTEST_SKIP() << "GPUCRYPT_TEST_NEEDS_CUDA is not set";
  EXPECT_TRUE(succeeds_in_child([&] {
    Job job{.test = this, .seed = 2};
    return job.resume() == ASYNC_PAUSE && job.finishes() && job.signature == sign(kTheirs, 2) &&
           unload()["cuda_items"] == 1;
  }));
}

TEST_F(Provider, AProgramMayEndWithJobsPaused) {
  for (const bool by_cleanup : {false, true}) {
    EXPECT_TRUE(succeeds_in_child([&] {
      // Handlers run in reverse, so this one comes after the provider's and before any check for leaks.
      if (std::atexit([] { _exit(0); }) != 0) return false;
      std::vector<Job> jobs(40);
      for (Job& job : jobs) (job = {.test = this, .pss = true}).resume();
      if (by_cleanup) OPENSSL_cleanup();
      std::exit(1);
    }));
    EXPECT_EQ(counts()["requests"], 40);
  }
}

TEST_F(Provider, CopiesOfAContextGoOnAlone) {
  const auto signatures = [&](const char* whose) {
    const DigestContext one(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    const DigestContext copy(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    std::vector<Bytes> made;
    const auto finish = [&](const DigestContext& context, const std::string& text) {
      std::size_t length = kKeyBytes;
      EXPECT_EQ(EVP_DigestSignUpdate(context.get(), text.data(), text.size()), 1);
      EXPECT_EQ(EVP_DigestSignFinal(context.get(), made.emplace_back(length).data(), &length), 1);
    };
    EVP_PKEY_CTX* options = nullptr;
    EXPECT_EQ(EVP_DigestSignInit_ex(one.get(), &options, "SHA384", library_, whose, key_, nullptr), 1);
    // Some versions of the default provider ignore a late change of digest, and others refuse it.
    EXPECT_TRUE(whose == kTheirs || EVP_PKEY_CTX_set_signature_md(options, EVP_sha256()) <= 0);
    finish(one, "shared");
    EXPECT_EQ(EVP_MD_CTX_copy_ex(copy.get(), one.get()), 1);
    finish(one, "left");
    finish(copy, "right");
    EXPECT_EQ(EVP_DigestSignInit_ex(one.get(), nullptr, nullptr, library_, whose, nullptr, nullptr), 1);
    finish(one, "anew");
    return made;
  };
  // A digest is fetched with the same properties, so here ours can only be preferred.
  EXPECT_EQ(signatures("?provider=gpucrypt"), signatures(kTheirs));

  const Bytes ciphertext = apply(EVP_PKEY_encrypt, context(kOurs, EVP_PKEY_encrypt_init, RSA_PKCS1_OAEP_PADDING), {7});
  EVP_PKEY_free(std::exchange(key_, EVP_PKEY_dup(key_)));
  KeyContext decrypting = context(kOurs, EVP_PKEY_decrypt_init, RSA_PKCS1_OAEP_PADDING);
  decrypting.reset(EVP_PKEY_CTX_dup(decrypting.get()));
  EXPECT_EQ(apply(EVP_PKEY_decrypt, decrypting, ciphertext), Bytes{7});
  decrypting.reset();
  Counts counts = unload();
  EXPECT_EQ(counts["signatures"], 4);
  EXPECT_EQ(counts["decryptions"], 1);
}

TEST_F(Provider, DecryptingChangesOnlyTheMessagesBytes) {
  for (const int padding : {RSA_PKCS1_PADDING, RSA_PKCS1_OAEP_PADDING}) {
    for (const std::size_t size : {1, 20, 86}) {
      Bytes expected(size, 7);
      const Bytes input = apply(EVP_PKEY_encrypt, context(kTheirs, EVP_PKEY_encrypt_init, padding), expected);
      const KeyContext decrypting = context(kOurs, EVP_PKEY_decrypt_init, padding);
      Bytes output(kKeyBytes, 0xaa);
      std::size_t length = output.size();
      EXPECT_EQ(EVP_PKEY_decrypt(decrypting.get(), output.data(), &length, input.data(), input.size()), 1);
      EXPECT_EQ(length, size);
      expected.resize(kKeyBytes, 0xaa);
      EXPECT_EQ(output, expected);
    }
  }
  EXPECT_EQ(unload()["decryptions"], 6);
}

TEST_F(Provider, AShortBufferIsRefused) {
  EXPECT_EQ(apply(EVP_PKEY_sign, context(kOurs, EVP_PKEY_sign_init, RSA_PKCS1_PADDING), {1}, kKeyBytes - 1), Bytes{});
  EXPECT_EQ(apply(EVP_PKEY_decrypt, context(kOurs, EVP_PKEY_decrypt_init, RSA_NO_PADDING), Bytes(kKeyBytes, 1), 9),
            Bytes{});
  EXPECT_NE(ERR_get_error(), 0UL);
}

TEST_F(Provider, ABadPremasterSecretBecomesARandomOne) {
  constexpr std::size_t kSecretAt = kKeyBytes - 48;
  Bytes good(kKeyBytes, 3);  // version 3.3
  good[0] = good[kSecretAt - 1] = 0;
  good[1] = 2;
  long decryptions = 0;
  const auto accepts = [&](const char* whose, const Bytes& block, unsigned negotiated) {
    const Bytes ciphertext = apply(EVP_PKEY_encrypt, context(kTheirs, EVP_PKEY_encrypt_init, RSA_NO_PADDING), block);
    const KeyContext decrypting = context(whose, EVP_PKEY_decrypt_init, RSA_PKCS1_WITH_TLS_PADDING);
    unsigned offered = 0x0303;
    const std::array params = {OSSL_PARAM_construct_uint(OSSL_ASYM_CIPHER_PARAM_TLS_CLIENT_VERSION, &offered),
                               OSSL_PARAM_construct_uint(OSSL_ASYM_CIPHER_PARAM_TLS_NEGOTIATED_VERSION, &negotiated),
                               OSSL_PARAM_construct_end()};
    EVP_PKEY_CTX_set_params(decrypting.get(), params.data());
    const Bytes secret = apply(EVP_PKEY_decrypt, decrypting, ciphertext, 48);
    const bool accepted = secret == Bytes(block.begin() + kSecretAt, block.end());
    EXPECT_EQ(secret.size(), 48U);
    EXPECT_EQ(secret == apply(EVP_PKEY_decrypt, decrypting, ciphertext, 48), accepted);
    EXPECT_EQ(ERR_peek_error(), 0UL);
    decryptions += whose == kOurs ? 2 : 0;
    return accepted;
  };
  EXPECT_TRUE(accepts(kOurs, good, 0));
  for (std::size_t at = 0; at < kSecretAt + 3; ++at) {
    for (const unsigned char value : {0, 1}) {
      Bytes block = good;
      block[at] = value;
      const unsigned negotiated = at > kSecretAt ? 0x0301 : 0;
      EXPECT_EQ(accepts(kOurs, block, negotiated), accepts(kTheirs, block, negotiated)) << at << " " << +value;
    }
  }
  good[kSecretAt] = good[kSecretAt + 1] = 0;
  EXPECT_FALSE(accepts(kOurs, good, 0));
  EXPECT_EQ(unload()["decryptions"], decryptions);
}

}  // namespace
}  // namespace provider_test
