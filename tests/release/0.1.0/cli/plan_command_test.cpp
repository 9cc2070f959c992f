// `gpucrypt plan`, and the plan files that `modexp` reads.
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <string>

#include "cli/tool.hpp"

namespace gpucrypt::test {
namespace {

bool mentions(const std::string& text, const std::string& words) { return text.find(words) != std::string::npos; }

ToolRun modexp_by_plan(const std::string& contents, const std::string& input) {
  const std::string path = testing::TempDir() + "gpucrypt-plan-" + std::to_string(getpid()) + ".json";
  std::ofstream(path) << contents;
  ToolRun run = run_tool("modexp --method 'file:" + path + "'", input);
  std::remove(path.c_str());
  return run;
}

std::string plan_file_with(const std::string& steps, const std::string& result = "2") {
  return R"({"format_version": 1, "steps": )" + steps + R"(, "result": )" + result + "}";
}

TEST(PlanCommand, ShowsOneMethod) {
  const ToolRun run = run_tool("plan --method clnw:3 11678");
  EXPECT_EQ(run.out,
            "method             clnw:3\n"
            "exponent           11678\n"
            "windows            1 011 011 001 111 0\n"
            "chain              1 2 3 6 7 2 4 8 11 22 44 88 91 182 364 728 729 1458 2916 5832 5839 11678\n"
            "squarings          15\n"
            "multiplications    6\n"
            "inversions         0\n"
            "steps              21\n"
            "table size         2\n"
            "slots              4\n");
  EXPECT_EQ(run.status, 0);
  EXPECT_TRUE(mentions(run_tool("plan --method m-ary:64 --hex 10001").out, "digits, base 64    16 0 1\n"));
}

TEST(PlanCommand, PrintsJson) {
  EXPECT_EQ(run_tool("plan --method cmm-sdr --json 3").out, R"({
  "format_version": 1,
  "method": "cmm-sdr",
  "exponent": "3",
  "squarings": 2,
  "multiplications": 1,
  "inversions": 1,
  "table_size": 0,
  "slots": 2,
  "radix": 2,
  "digits": [1, 0, -1],
  "chain": ["1", "2", "4", "-1", "3"],
  "result": 5,
  "steps": [
    ["square", 0],
    ["square", 2],
    ["invert", 0],
    ["multiply", 3, 4]]
}
)");
}

TEST(PlanCommand, ComparesMethodsAndGoesOnAfterOneFails) {
  const ToolRun run = run_tool("plan --method binary-ltr,naive --method m-ary:4 0x100000000");
  EXPECT_EQ(run.out,
            "method      squarings  multiplications  inversions    steps  table size    slots\n"
            "binary-ltr         32                0           0       32           0        2\n"
            "naive       error\n"
            "m-ary:4            32                1           0       33           2        2\n");
  EXPECT_EQ(run.err, "naive: the plan would take more than 1048576 steps\n");
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(mentions(run_tool("plan 11678").out, "\naddition-chain "));
}

TEST(PlanCommand, RefusesAWrongCall) {
  for (const auto& [arguments, words] : {std::pair("plan --method clnw 5", "clnw:L"),
                                         {"plan --method binary-ltr 12x", "the exponent holds 'x'"},
                                         {"plan --method binary-ltr", "EXPONENT"},
                                         {"modexp --method file:", "a file's name"},
                                         {"modexp --method file:no/such.json", "'no/such.json': No such file"},
                                         {"modexp --method file:.", "Is a directory"}}) {
    const ToolRun run = run_tool(arguments);
    EXPECT_EQ(run.status, 2) << arguments;
    EXPECT_EQ(run.out, "");
    EXPECT_TRUE(mentions(run.err, words)) << run.err;
  }
}

TEST(PlanFiles, WhatPlanPrintsRunsForItsExponentAlone) {
  for (const std::string method : {"cmm-sdr", "modified-m-ary:8", "vlnw:3:2", "addition-chain", "naive"}) {
    const ToolRun run =
        modexp_by_plan(run_tool("plan --json 11678 --method " + method).out, "2 3 5\n1998327 11678 20718393\n");
    EXPECT_EQ(run.out, "error\n14020776\n") << method;
    EXPECT_EQ(run.err, "line 1: the plan raises to 11678, not to 3\n");
    EXPECT_EQ(run.status, 1);
  }
  EXPECT_EQ(modexp_by_plan(run_tool("plan --json 0 --method binary-ltr").out, "2 0 5\n").out, "1\n");
}

TEST(PlanFiles, StepsOnOneKeepTheirNumbers) {
  const std::string plan = plan_file_with(R"([["square", 1], ["multiply", 2, 0], ["square", 3]])", "4");
  EXPECT_EQ(modexp_by_plan(plan, "7 2 100\n").out, "49\n");
}

TEST(PlanFiles, WholeNumbersMayHaveAPoint) {
  EXPECT_EQ(modexp_by_plan(plan_file_with(R"([["square", 0.0]])", "2.0"), "7 2 101\n").out, "49\n");
}

TEST(PlanFiles, MayComeFromWindows) {
  const std::string plan = plan_file_with("[\r\n[\"square\", 0]]") + "\r\n";
  std::string utf16 = "\xff\xfe";
  for (const char letter : plan) utf16 += {letter, '\0'};
  for (const std::string& file : {"\xef\xbb\xbf" + plan, utf16})
    EXPECT_EQ(modexp_by_plan(file, "7 2 101\n").out, "49\n");
}

TEST(PlanFiles, ABadOneIsRefusedWithItsCause) {
  const std::pair<std::string, std::string> files[] = {
      {"", "ends before"},
      {R"({"format_version": 1, "steps": [)", "ends before"},
      {"{\n\nsecret}", "line 3 is not JSON\n"},
      {std::string(100000, '['), "too deeply nested"},
      {run_tool("plan --json 5").out, "one object"},
      {run_tool("plan --json --brief --method naive 5").out, "--brief"},
      {R"({"steps": [], "result": 0})", "no \"format_version\""},
      {R"({"format_version": 2, "steps": [], "result": 0})", "only \"format_version\" 1"},
      {R"({"format_version": "1", "steps": [], "result": 0})", "not in quotes"},
      {R"({"format_version": 1, "steps": []})", "no \"result\""},
      {plan_file_with("7"), "must be a list"},
      {plan_file_with(R"([["cube", 0]])"), "value 2 must be"},
      {plan_file_with(R"([["multiply", 0]])"), "value 2 must be"},
      {plan_file_with(R"([["square", 2]])"), "value 2 must name a value by a number from 0 to 1"},
      {plan_file_with(R"([["square", -1]])"), "from 0 to 1"},
      {plan_file_with(R"([["square", 0.5]])"), "from 0 to 1"},
      {plan_file_with(R"([["square", 4294967296]])"), "from 0 to 1"},
      {plan_file_with(R"([["square", 1e999]])"), "too large"},
      {plan_file_with(R"([["square", 0]])", "3"), "\"result\" must name a value by a number from 0 to 2"},
      {plan_file_with(R"([["invert", 0]])"), "negative exponent"},
  };
  for (const auto& [contents, words] : files) {
    const ToolRun run = modexp_by_plan(contents, "2 2 5\n");
    EXPECT_EQ(run.status, 2) << words;
    EXPECT_EQ(run.out, "");
    EXPECT_TRUE(mentions(run.err, words)) << run.err;
  }
}

}  // namespace
}  // namespace gpucrypt::test
