#include "support/backends.hpp"

#include <cstdlib>
#include <utility>

#include "base/processor.hpp"

namespace gpucrypt::test {

ScopedVariable::ScopedVariable(std::string name, const std::string& value) : name_(std::move(name)) {
  if (const char* before = std::getenv(name_.c_str())) before_ = before;
  setenv(name_.c_str(), value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
  if (before_) {
    setenv(name_.c_str(), before_->c_str(), 1);
  } else {
    unsetenv(name_.c_str());
  }
}

std::string cuda_problem() {
  std::string problem = Engine({.backend = Backend::cuda}).info().cuda_problem;
  if (std::getenv("GPUCRYPT_TEST_NEEDS_CUDA") != nullptr) {
    EXPECT_EQ(problem, "");
  }
  return problem;
}

bool cuda_is_emulated() {
  static const bool emulated = [] {
    const EngineInfo info = Engine({.backend = Backend::cuda}).info();
    return !info.devices.empty() && info.devices.front().name.find("emulated") != std::string::npos;
  }();
  return emulated;
}

void BackendTest::SetUp() {
  const std::string& name = GetParam();
  if (name == "reference") {
    engine_ = Engine({.backend = Backend::reference});
  } else if (name == "cuda") {
    if (const std::string problem = cuda_problem(); !problem.empty()) GTEST_SKIP() << problem;
    engine_ = Engine({.backend = Backend::cuda});
  } else {
    const SimdLevel needed = name == "ifma"     ? SimdLevel::ifma
                             : name == "avx512" ? SimdLevel::avx512
                             : name == "avx2"   ? SimdLevel::avx2
                                                : SimdLevel::portable;
    if (supported_simd_level() < needed) GTEST_SKIP() << "this processor lacks " << name;
    const std::string path = name == "ifma" ? "avx512-ifma" : name;
    const ScopedVariable cap("GPUCRYPT_CPU", path);
    engine_ = Engine({.backend = Backend::cpu, .threads = 2});
    // A path that fails its known-answer test gives way to the next, which would then pass in its name.
    ASSERT_EQ(engine_.info().cpu_path, path);
  }
}

std::uint64_t BackendTest::items_run() const {
  const Counters counters = engine_.counters();
  if (on_cuda()) return counters.cuda_items;
  return GetParam() == "reference" ? counters.reference_items : counters.cpu_items;
}

}  // namespace gpucrypt::test
