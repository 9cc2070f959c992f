#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <set>
#include <sstream>
#include <string>

#include "cli/tool.hpp"

namespace gpucrypt::test {
namespace {

namespace fs = std::filesystem;

class NtruCommand : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder_); }
  void TearDown() override { fs::remove_all(folder_); }

  [[nodiscard]] ToolRun keygen(const std::string& params, const std::string& more = "") const {
    return run_tool("ntru keygen --params " + params + " --out " + key_ + more);
  }
  [[nodiscard]] ToolRun encaps(const std::string& params, const std::string& more = "") const {
    return run_tool("ntru encaps --backend cpu --params " + params + " --key " + key_ + ".pub" + more);
  }
  [[nodiscard]] ToolRun decaps(const std::string& params, const std::string& input) const {
    return run_tool("ntru decaps --backend reference --params " + params + " --key " + key_, input);
  }

  fs::path folder_ = fs::path(testing::TempDir()) / ("ntru-command-" + std::to_string(getpid()));
  std::string key_ = folder_ / "key";
};

void expect_refusal(const ToolRun& run, const std::string& words) {
  EXPECT_EQ(run.status, 2);
  EXPECT_EQ(run.out, "");
  EXPECT_NE(run.err.find(words), std::string::npos) << run.err;
}

TEST_F(NtruCommand, SecretsComeBackInEverySet) {
  for (const char* params : {"ntruhps2048509", "ntruhps2048677", "ntruhps4096821", "NTRUHRSS701"}) {
    ASSERT_EQ(keygen(params, " --force").status, 0);
    EXPECT_EQ(fs::status(key_).permissions(), fs::perms::owner_read | fs::perms::owner_write);
    const ToolRun made = encaps(params, " --count 20");
    std::istringstream lines(made.out);
    std::string ciphertexts;
    std::string secrets;
    std::set<std::string> distinct;
    for (std::string ciphertext, secret; lines >> ciphertext >> secret;) {
      EXPECT_EQ(ciphertext.size(), 2 * fs::file_size(key_ + ".pub"));
      ciphertexts += ciphertext + "\n";
      secrets += secret + "\n";
      distinct.insert(secret);
    }
    EXPECT_EQ(distinct.size(), 20);
    EXPECT_EQ(decaps(params, ciphertexts).out, secrets);
    EXPECT_EQ(decaps(params, "ciphertext secret\n" + made.out).out, secrets);
  }
}

TEST_F(NtruCommand, ABadLineFailsAlone) {
  ASSERT_EQ(keygen("ntruhrss701").status, 0);
  const std::string line = encaps("ntruhrss701").out;
  const ToolRun run = decaps("ntruhrss701", std::string(2 * 699, '0') + "\n" + line.substr(0, 2 * 1138) + "\nxyz\n");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.out, "error\n" + line.substr(2 * 1138 + 1) + "error\n");
  EXPECT_NE(run.err.find("line 1: an ntruhrss701 ciphertext has 1138 bytes, not 699; that length would fit an "
                         "ntruhps2048509 ciphertext"),
            std::string::npos);
}

TEST_F(NtruCommand, AWrongCallIsRefused) {
  expect_refusal(keygen("kyber"), "the sets are ntruhps2048509");
  expect_refusal(encaps("ntruhrss701"), key_ + ".pub: No such file");
  ASSERT_EQ(keygen("ntruhrss701").status, 0);
  expect_refusal(keygen("ntruhrss701"), "--force");
  expect_refusal(encaps("ntruhps2048677"), "would fit an ntruhrss701 public key");
  expect_refusal(decaps("ntruhps2048677", ""), "would fit an ntruhrss701 private key");
  expect_refusal(encaps("ntruhrss701", " --count -1"), "--count");
  EXPECT_EQ(encaps("ntruhrss701", " --count 0").out, "");
  fs::resize_file(key_, 1 << 20);
  expect_refusal(decaps("ntruhrss701", ""), "far longer than any NTRU key");
}

}  // namespace
}  // namespace gpucrypt::test
