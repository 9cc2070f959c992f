#pragma once

#include <string>

namespace gpucrypt::test {

struct ToolRun {
  int status;
  std::string out;
  std::string err;
};

/// Runs the built tool through the shell, with `input` as its standard input.
ToolRun run_tool(const std::string& arguments, const std::string& input = "");

}  // namespace gpucrypt::test
