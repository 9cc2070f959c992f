// The tool, run as a user would run it.
#include <gtest/gtest.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <string>

#include "cli/line_reader.hpp"
#include "cli/tool.hpp"
#include "support/backends.hpp"
#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

using namespace std::string_literals;

void expect_output(const std::string& arguments, const std::string& input, const std::string& output) {
  const ToolRun run = run_tool(arguments, input);
  EXPECT_EQ(run.out, output) << input.substr(0, 100);
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(run.status, 0);
}

void expect_refusal(const std::string& arguments, const std::string& words) {
  const ToolRun run = run_tool(arguments, "2 3 5\n");
  EXPECT_EQ(run.status, 2) << arguments;
  EXPECT_EQ(run.out, "");
  EXPECT_NE(run.err.find(words), std::string::npos) << run.err;
}

TEST(ModexpCommand, GivesTheThesisExample) {
  for (const char* backend : {"auto", "cpu --threads 3", "reference"}) {
    expect_output("modexp --method cmm-sdr --backend "s + backend, "1998327 11678 20718393\n", "14020776\n");
  }
}

TEST(ModexpCommand, UsesCudaOrSaysWhyNot) {
  const std::string problem = cuda_problem();
  if (problem.empty()) {
    const ToolRun run = run_tool("modexp --method cmm-sdr --backend cuda", "1998327 11678 20718393\n");
    EXPECT_EQ(run.out, "14020776\n");
    EXPECT_EQ(run.status, 0) << run.err;  // where an emulator may remark on itself
  } else {
    expect_refusal("modexp --backend cuda", problem);
    expect_refusal("speed --backend cuda", problem);
  }
  EXPECT_NE(run_tool("info").out.find(problem.empty() ? "cuda: usable" : "cuda: unusable: " + problem),
            std::string::npos);
}

TEST(ModexpCommand, ReadsLinesAsPeopleWriteThem) {
  for (const std::string& input : {
           "2 10 1000\n3 4 5"s,
           "\xef\xbb\xbf"
           "Base,Exponent,Modulus\r\n2,10,1000\r\n\r\n,,\r\n3,4,5,\r\n"s,
           "# powers\r  2;\t10 ; 1000  # first\r3 4 5\r"s,
           "sep=;\n\"2\";'10';\" 1000 \"\n\"\";\"\";\"\"\n\"3 4 5\"\n"s,
           "2E+00 1.0E+01 1.000e+3\n3 4 5\n"s,
           "0X2 0xA 0x3E8\n+3 004 5\n"s,
           "id modulus base exponent\nfirst 1000 2 10\nsecond 5 3 4\n"s,
           "\xff\xfe"
           "2\0 \0"
           "1\0"
           "0\0 \0"
           "1\0"
           "0\0"
           "0\0"
           "0\0\r\0\n\0"
           "3\0 \0"
           "4\0 \0"
           "5\0"s,
           "\xfe\xff\0"
           "2\0 \0"
           "1\0"
           "0\0 \0"
           "1\0"
           "0\0"
           "0\0"
           "0\0\n\0"
           "3\0 \0"
           "4\0 \0"
           "5"s,
       }) {
    expect_output("modexp", input, "24\n1\n");
  }
  expect_output("modexp --hex -", "b e m\nb e 0x101\n0 0 1\n", gmp_power(11, 14, 257).get_str(16) + "\n0\n");
  expect_output("modexp", "", "");
}

TEST(ModexpCommand, NamesTheCauseOfEachBadLineAndGoesOn) {
  const ToolRun run =
      run_tool("modexp", "2 3 0\n\n2 3\n2 3 -5\n2 ff 5\n2 3 7\n2 3 1.5E+20\n\"1,000\" 2 3\n2 \"3 5\n2 3 " +
                             std::string(6000, '9') + "\n0x" + std::string(4097, 'f') +
                             " 2 3\n2 3 0x\n2\xc2\xa0"
                             "0 3 5\n");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.out, "error\nerror\nerror\nerror\n1\nerror\nerror\nerror\nerror\nerror\nerror\nerror\n");
  EXPECT_EQ(run.err,
            "line 1: the modulus is 0\n"
            "line 3: expected 3 fields (base exponent modulus), found 2\n"
            "line 4: the modulus is negative\n"
            "line 5: the exponent holds 'f', which is not a decimal digit; for hex, write 0x first or pass --hex\n"
            "line 7: the modulus holds '.', which is not a digit; write it in full, with no decimal point, power of "
            "ten or separators\n"
            "line 8: the base holds ',', which is not a digit; write it in full, with no decimal point, power of ten "
            "or separators\n"
            "line 9: a quote is not closed\n"
            "line 10: the modulus has more than 16384 bits\n"
            "line 11: the base has more than 16384 bits\n"
            "line 12: the modulus has no digits\n"
            "line 13: the base holds the byte 0xc2, which is not a digit\n");
}

TEST(ModexpCommand, TakesNoSpreadsheetErrorForAComment) {
  const ToolRun run = run_tool("modexp", "#VALUE!,3,5\n\"#N/A\",3,5\n#2,3,7\n2,3,5\n");
  EXPECT_EQ(run.out, "error\nerror\n3\n");
  EXPECT_EQ(run.err,
            "line 1: a field holds the spreadsheet error #VALUE!\nline 2: a field holds the spreadsheet error #N/A\n");
}

TEST(ModexpCommand, SkipsALineThatIsTooLong) {
  const ToolRun run = run_tool("modexp", std::string(cli::LineReader::kLongestLine + 1, '1') + "\n2 3 5\n");
  EXPECT_EQ(run.out, "error\n3\n");
  EXPECT_EQ(run.err, "line 1: the line is longer than 64 MiB\n");
}

TEST(ModexpCommand, KeepsOrderOverManyBatches) {
  Random random(5);
  std::string input;
  std::string output;
  for (int i = 0; i < 5000; ++i) {
    const mpz_class base = random.number(90);
    const mpz_class modulus = random.number(1 + random.index(300));
    input += base.get_str() + " " + std::to_string(i) + " " + modulus.get_str() + "\r\n";
    output += gmp_power(base, i, modulus).get_str() + "\n";
  }
  expect_output("modexp --backend cpu", input, output);
}

TEST(ModexpCommand, AnswersWhileItsInputStaysOpen) {
  std::array<int, 2> answers{};
  ASSERT_EQ(pipe(answers.data()), 0);
  const std::string command = "'" GPUCRYPT_TOOL "' modexp >/dev/fd/" + std::to_string(answers[1]);
  FILE* questions = popen(command.c_str(), "w");  // NOLINT(bugprone-command-processor): the shell redirects
  std::fputs("2 3 5\n", questions);
  std::fflush(questions);
  pollfd ready{.fd = answers[0], .events = POLLIN, .revents = 0};
  std::string answer(2, ' ');
  EXPECT_TRUE(poll(&ready, 1, 60000) == 1 && read(answers[0], answer.data(), answer.size()) == 2);
  EXPECT_EQ(answer, "3\n");
  EXPECT_EQ(pclose(questions), 0);
}

TEST(Tool, RefusesAWrongCall) {
  expect_refusal("", "modexp");
  expect_refusal("powm", "powm");
  expect_refusal("modexp --method fastest", "there is no method 'fastest'");
  expect_refusal("modexp --backend gpu", "gpu");
  expect_refusal("modexp --threads 0", "--threads");
  expect_refusal("modexp no/such/file", "cannot open 'no/such/file'");
  expect_refusal("modexp .", "cannot read '.'");
  expect_refusal("modexp >/dev/full", "cannot write the output");
  expect_refusal("speed md5", "modexp1024");
}

TEST(Tool, MeasuresSpeedBesideGmp) {
  const ToolRun run = run_tool("speed --backend cpu --seconds 0 --batch 3 modexp1024");
  EXPECT_EQ(run.status, 0);
  for (const char* word : {"modexp1024", "GMP", "OpenSSL", "all right"})
    EXPECT_NE(run.out.find(word), std::string::npos) << run.out;
}

}  // namespace
}  // namespace gpucrypt::test
