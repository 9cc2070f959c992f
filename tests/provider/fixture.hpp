// What the provider's tests through libcrypto's API share.
#pragma once

#include <gtest/gtest.h>
#include <openssl/async.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <openssl/rsa.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace provider_test {

using Bytes = std::vector<unsigned char>;
using Counts = std::map<std::string, long>;
using KeyContext = std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)>;
using DigestContext = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

inline constexpr const char* kOurs = "provider=gpucrypt";
inline constexpr const char* kTheirs = "provider=default";
inline constexpr std::size_t kKeyBytes = 128;

// If set, it is called on the thread that draws a key's first blinding factor.
inline void (*before_blinding)() = nullptr;

inline std::ptrdiff_t entries_of(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), std::filesystem::directory_iterator());
}

class Provider : public testing::Test {
 public:
  void SetUp() override {
    setenv("GPUCRYPT_COUNTERS_FILE", counters_file_.c_str(), 1);
    setenv("GPUCRYPT_BACKEND", backend_, 1);
    setenv("GPUCRYPT_WAIT_US", wait_us_, 1);
    const auto modules = std::filesystem::read_symlink("/proc/self/exe").parent_path() / GPUCRYPT_MODULES;
    OSSL_PROVIDER_set_default_search_path(library_, modules.c_str());
    providers_ = {OSSL_PROVIDER_load(library_, "gpucrypt"), OSSL_PROVIDER_load(library_, "default")};
    ASSERT_NE(providers_[0], nullptr);
    key_ = EVP_PKEY_Q_keygen(library_, kOurs, "RSA", 8 * kKeyBytes);
    ASSERT_NE(key_, nullptr);
  }

  void TearDown() override {
    unload();
    std::filesystem::remove(counters_file_);
    ERR_clear_error();
  }

  // Returns what the provider last wrote.
  Counts unload() {
    EVP_PKEY_free(std::exchange(key_, nullptr));
    for (OSSL_PROVIDER* provider : std::exchange(providers_, {})) OSSL_PROVIDER_unload(provider);
    if (library_ != nullptr) OSSL_LIB_CTX_free(std::exchange(library_, nullptr));
    return counts();
  }

  [[nodiscard]] Counts counts() const {
    Counts counts;
    std::ifstream file(counters_file_);
    for (std::string name; file >> name;) file >> counts[name];
    return counts;
  }

  KeyContext context(const char* whose, int (*init)(EVP_PKEY_CTX*), int padding) const {
    KeyContext made(EVP_PKEY_CTX_new_from_pkey(library_, key_, whose), EVP_PKEY_CTX_free);
    EXPECT_EQ(init(made.get()), 1);
    EXPECT_EQ(EVP_PKEY_CTX_set_rsa_padding(made.get(), padding), 1);
    return made;
  }

  // Empty if it fails.
  static Bytes apply(decltype(EVP_PKEY_sign)* operation, const KeyContext& context, const Bytes& input,
                     std::size_t room = kKeyBytes) {
    Bytes output(room);
    output.resize(operation(context.get(), output.data(), &room, input.data(), input.size()) == 1 ? room : 0);
    return output;
  }

  [[nodiscard]] Bytes sign(const char* whose, unsigned char seed) const {
    return apply(EVP_PKEY_sign, context(whose, EVP_PKEY_sign_init, RSA_PKCS1_PADDING), Bytes(32, seed));
  }

  // Its salt makes a worker draw from libcrypto's generator, which keeps state for each thread.
  [[nodiscard]] bool signs_with_pss() const {
    return !apply(EVP_PKEY_sign, context(kOurs, EVP_PKEY_sign_init, RSA_PKCS1_PSS_PADDING), Bytes(20)).empty();
  }

 protected:
  const char* backend_ = "cpu";
  const char* wait_us_ = "";
  std::ptrdiff_t threads_before_loading_ = entries_of("/proc/self/task");
  OSSL_LIB_CTX* library_ = OSSL_LIB_CTX_new();
  EVP_PKEY* key_ = nullptr;

 private:
  std::vector<OSSL_PROVIDER*> providers_;
  std::string counters_file_ = testing::TempDir() + "gpucrypt-counters-" + std::to_string(getpid());
};

// One signature in an ASYNC job.
struct Job {
  const Provider* test = nullptr;
  unsigned char seed = 0;
  Bytes signature{};
  ASYNC_JOB* job = nullptr;
  std::shared_ptr<ASYNC_WAIT_CTX> waiting{ASYNC_WAIT_CTX_new(), ASYNC_WAIT_CTX_free};
  bool pss = false;
  int returned = 0;

  int resume() {
    const auto body = [](void* argument) {
      Job& self = **static_cast<Job**>(argument);
      if (self.pss) return static_cast<int>(self.test->signs_with_pss());
      self.signature = self.test->sign(kOurs, self.seed);
      return 1;
    };
    std::array self = {this};
    return ASYNC_start_job(&job, waiting.get(), &returned, body, static_cast<void*>(self.data()), sizeof self);
  }

  [[nodiscard]] std::vector<int> descriptors() const {
    std::size_t count = 0;
    ASYNC_WAIT_CTX_get_all_fds(waiting.get(), nullptr, &count);
    std::vector<int> fds(count);
    ASYNC_WAIT_CTX_get_all_fds(waiting.get(), fds.data(), &count);
    return fds;
  }

  [[nodiscard]] bool readable_within(int milliseconds) const {
    std::vector<pollfd> waits;
    for (const int fd : descriptors()) waits.push_back({.fd = fd, .events = POLLIN, .revents = 0});
    return poll(waits.data(), waits.size(), milliseconds) > 0;
  }

  bool finishes() { return readable_within(60'000) && resume() == ASYNC_FINISH; }
};

inline bool is_asleep_or_gone(const std::filesystem::path& task) {
  std::string line;
  return !std::getline(std::ifstream(task / "stat"), line) || line.find(") S ") != line.npos;
}

// AddressSanitizer's allocator does not survive a fork while another thread is in it.
inline void wait_until_other_threads_sleep() {
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    if (task.path().filename() == std::to_string(gettid())) continue;
    while (!is_asleep_or_gone(task.path())) usleep(1000);
  }
}

// libcrypto never frees a job that is not resumed, so children that leave one end without a check for leaks.
template <class Body>
bool succeeds_in_child(const Body& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(body() ? 0 : 1);
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace provider_test
