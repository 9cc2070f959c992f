#include "support/own_process.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace gpucrypt::test {
namespace {

constexpr const char* kOwnProcess = "GPUCRYPT_TEST_OWN_PROCESS";

using Plant = void (*)(const char*, const char*);
Plant emulator_plant() { return reinterpret_cast<Plant>(dlsym(RTLD_DEFAULT, "ptxrun_plant")); }

}  // namespace

bool in_own_process(std::initializer_list<std::string> variables) {
  if (std::getenv(kOwnProcess) != nullptr) {
    alarm(600);  // so that a hang is a failure
    return true;
  }
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  std::string command = std::string("unset GTEST_OUTPUT; ") + kOwnProcess + "=1";
  for (const std::string& variable : variables) command += " " + variable;
  command += " exec /proc/" + std::to_string(getpid()) +
             "/exe --gtest_brief=1 --gtest_filter=" + test.test_suite_name() + "." + test.name() + " 2>&1";

  FILE* child = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): the words are the test's own
  std::string output;
  for (std::array<char, 256> line{}; child != nullptr && std::fgets(line.data(), line.size(), child) != nullptr;) {
    output += line.data();
  }
  const bool passed = child != nullptr && pclose(child) == 0 && output.find("PASSED  ] 1 test") != std::string::npos;
  EXPECT_TRUE(passed) << output;
  return false;
}

bool can_plant_faults() { return emulator_plant() != nullptr; }

void plant(const std::string& variable, const std::string& value) { emulator_plant()(variable.c_str(), value.c_str()); }

std::uint64_t bytes_copied(bool from_devices) {
  return reinterpret_cast<std::uint64_t (*)(bool)>(dlsym(RTLD_DEFAULT, "ptxrun_bytes_copied"))(from_devices);
}

}  // namespace gpucrypt::test
