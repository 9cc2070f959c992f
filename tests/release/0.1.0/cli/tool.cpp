#include "cli/tool.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace gpucrypt::test {
namespace {

std::string read_and_remove(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path).rdbuf();
  std::remove(path.c_str());
  return contents.str();
}

}  // namespace

ToolRun run_tool(const std::string& arguments, const std::string& input) {
  const std::string stem = testing::TempDir() + "gpucrypt-tool-" + std::to_string(getpid());
  std::ofstream(stem + ".in") << input;
  const std::string command =
      "'" GPUCRYPT_TOOL "' <'" + stem + ".in' >'" + stem + ".out' 2>'" + stem + ".err' " + arguments;
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor): the shell redirects
  std::remove((stem + ".in").c_str());
  return {WEXITSTATUS(status), read_and_remove(stem + ".out"), read_and_remove(stem + ".err")};
}

}  // namespace gpucrypt::test
